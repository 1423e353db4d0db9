//! Verdicts on custom kinds, and the user's rule files.

use kubetend_testkit::{workloads::*, *};

use crate::*;

const RULES: &str = "\
version: 1
group: demo.invalid
rules:
  - kinds: [Backup]
    health: [{ when: spec.phase == 'Failed', verdict: Degraded, cause: has failed }]
    fields: [{ name: Stored, value: spec.size }]
  - kinds: [Restore]
    pods: sepc.selector
";

#[test]
fn problems_follows_a_rule_file_names_its_mistake_and_says_what_is_only_listed() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("orders", "Completed", "2Gi"), ("carts", "Failed", "1Gi")]);
    let mut reports = backup_definition();
    reports["metadata"]["name"] = "scanreports.demo.invalid".into();
    reports["spec"]["names"] = json!({ "plural": "scanreports", "kind": "ScanReport" });
    cluster.api.create(reports);
    eventually(|| cluster.api.json("GET", "/apis/demo.invalid/v1/scanreports", None));
    let (home, window) = on_cluster(&cluster, &[]);
    window.click("nav button", "Problems");
    window.sees(".note", "Listed every five minutes instead of watched");

    home.write(".config/kubetend/rules/backups.yaml", RULES);
    window.sees("[aria-label=Problems] li", "Has failed");
    window.sees(".banner", "backups.yaml:8: \"sepc\" is not a variable");
    window.screenshot("problems-rules");
    window.click("[data-stop]", "carts");
    window.sees("aside .health", "It has failed");
    window.sees("aside", "Stored 1Gi");
    window.screenshot("summary-custom");
}
