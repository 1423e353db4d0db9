//! Verdicts and their causes, and the user's rule files.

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
    window.sees(".note", "Polled instead of watched");

    home.write(".config/kubetend/rules/backups.yaml", RULES);
    window.sees("[aria-label=Problems] li", "Has failed");
    window.sees(".banner", "backups.yaml:8: \"sepc\" is not a variable");
    window.check_screen("problems-rules");
    window.click("[data-stop]", "carts");
    window.sees("aside .health", "Has failed");
    window.sees("aside .verdict", "Degraded");
    window.sees("aside", "Stored 1Gi");
    window.check_screen("summary-custom");
}

#[test]
fn a_problem_has_its_start_and_its_last_change_a_url_leads_to_it_and_it_stays_as_recovered() {
    let cluster = Cluster::start();
    let api = &cluster.api;
    let mut web = deployment("shop", "web", 1);
    web["status"] = json!({ "replicas": 1, "updatedReplicas": 1 });
    api.create(web);
    let mut failing = pod("shop", "web", 0, Health::NoImage);
    failing["status"]["conditions"][0]["lastTransitionTime"] = ago(0).into();
    for object in [failing, service("shop", "web"), ingress("shop", "front", &["web"])] {
        api.create(object);
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.click("nav button", "Problems");
    window.sees("[aria-label=Problems] li .state", "Degraded");
    window.sees("[aria-label=Problems] li time", "for ");
    window.sees("[aria-label=Problems] .change", "before: Deployment web");

    command(&window, "https://front.invalid/web/cart", "Trace this URL");
    window.sees("dialog", "Ingress shop/front, by its rule front.invalid/web");
    window.sees("dialog .broken", "Stops here: no pod is ready");
    window.check_screen("url");
    window.fill("dialog input", "front.invalid/website");
    window.press(&[keys::ENTER]);
    window.sees("dialog", "No Ingress or HTTPRoute");
    window.click("dialog button", "Close");

    api.create(pod("shop", "report", 1, Health::Crashing));
    let pod_path = format!("/api/v1/namespaces/shop/pods/{}/status", pod_name("web", 0));
    api.patch(&pod_path, json!({ "status": status(0, Health::Running, 0) }));
    api.patch("/apis/apps/v1/namespaces/shop/deployments/web/status", json!({ "status": { "readyReplicas": 1 } }));
    window.sees("[aria-label=Recovered] li", "1 pod: cannot pull images.invalid/web:1.42.0");
    window.check_screen("problems-recovered");
}

#[test]
fn a_workloads_row_has_the_verdict_of_its_pane_and_a_table_without_trouble_reads_no_pod() {
    let cluster = Cluster::start();
    let api = &cluster.api;
    for (name, health) in [("crashing", Health::Crashing), ("starting", Health::Starting), ("ready", Health::Running)] {
        let mut workload = deployment("shop", name, 1);
        let ready = u8::from(name == "ready");
        workload["status"] =
            json!({ "replicas": 1, "updatedReplicas": 1, "readyReplicas": ready, "availableReplicas": ready });
        api.create(workload);
        api.create(pod("shop", name, 0, health));
    }
    let home = Home::default();
    home.write_config(&[cluster.context("prod")]);
    let window = open(&home, &["--idle-period", "1", "-A", "deploy"]);
    wait_equal(|| window.texts(&format!("{ROWS} .badge-bad[data-badge=Degraded]")), ["crashing"]);
    wait_equal(|| window.texts(&format!("{ROWS} .badge-warning[data-badge=Progressing]")), ["starting"]);
    assert_eq!(cluster.watches("pods"), 2);
    window.click(ROWS, "crashing");
    window.sees("aside .verdict", "Degraded");
    window.check_screen("table-verdicts");

    window.click("button", "Close details");
    window.fill("[aria-label=Filter]", "ready");
    wait_equal(|| cluster.open_watches().into_keys().collect::<Vec<_>>(), ["deployments"]);
}

#[test]
fn a_custom_object_has_the_log_of_the_pods_that_its_rule_names() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("orders", "Running", "2Gi")]);
    cluster.api.create(pod("shop", "orders", 0, Health::Starting));
    let (home, window) = on_cluster(&cluster, &[]);
    command(&window, "backups", "Backups");
    window.sees(ROWS, "orders");
    command(&window, "Logs", "Logs");
    window.sees("body", "No pods are known for orders");

    let rule = "{ version: 1, group: demo.invalid, rules: [{ kinds: [Backup], pods: \"{'app': metadata.name}\" }] }";
    home.write(".config/kubetend/rules/backups.yaml", rule);
    window.click(ROWS, "orders");
    window.sees("aside [aria-label=Pods]", &pod_name("orders", 0));
    command(&window, "Logs", "Logs");
    window.sees("[data-region=dock] [role=tab]", "app=orders");
}

#[test]
fn a_row_with_no_status_column_shows_its_failure_and_a_missing_config_map_is_a_risk() {
    let cluster = Cluster::start();
    let api = &cluster.api;
    let mut definition = backup_definition();
    definition["spec"]["versions"][0]["additionalPrinterColumns"] = Json::Null;
    api.create(definition);
    for (name, phase) in [("orders", "Ready"), ("carts", "Failed")] {
        let backup = json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": { "name": name }, "status": { "phase": phase } });
        eventually(|| api.json("POST", "/apis/demo.invalid/v1/namespaces/shop/backups", Some(&backup)));
    }
    let mut web = deployment("shop", "web", 1);
    web["spec"]["template"]["spec"]["containers"][0]["envFrom"] = json!([{ "configMapRef": { "name": "gone" } }]);
    web["status"] = json!({ "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1 });
    api.create(web);
    api.create(pod("shop", "web", 0, Health::Running));
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "backups", "Backups");
    window.sees(ROWS, "orders");
    assert_eq!(window.texts(&format!("{ROWS} [data-badge=Degraded]")), ["carts"]);
    window.check_screen("table-custom");

    window.click("nav button", "Problems");
    window.sees("[aria-label=Problems] li .state", "Healthy, at risk");
    window.click("[data-stop]", "web");
    window.sees("aside .verdict", "Healthy, at risk");
    window.check_screen("at-risk");
}
