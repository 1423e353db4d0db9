//! Pausing an owner from a change's preview, syncing, and an operator's own actions.

use kubetend_testkit::{gitops::*, workloads::*, *};

use crate::*;

const READY: &str = "dialog .primary:enabled";
const LASTING: &str = "[aria-label='Make it last']";

fn with_application(cluster: &Cluster) -> GitOps {
    let mut gitops = GitOps::install(&cluster.api);
    gitops.commit("shop", [deployment("shop", "web", 2), config_map("shop", "flags", json!({ "a": "1" }))]);
    cluster.api.create(application("shop", "shop"));
    gitops.settle();
    gitops
}

#[test]
fn a_change_is_not_sent_if_its_pause_fails_and_the_choice_to_pause_is_kept() {
    let cluster = Cluster::start();
    let gitops = with_application(&cluster);
    let replicas = || cluster.api.get("/apis/apps/v1/namespaces/shop/deployments/web")["spec"]["replicas"].take();
    let (_home, window) = on_lab(&cluster, &["-n", "shop", "deploy/web"]);
    window.click("aside button", "Scale");
    window.fill("dialog input:not([type=checkbox])", "4");
    window.click(&format!("{LASTING} label"), "Pause the Application shop first");
    window.fill("dialog input:not([type=checkbox])", "");
    window.fill("dialog input:not([type=checkbox])", "5");
    window.sees("dialog .diff .added", "replicas: 5");
    window.sees(READY, "Pause, and scale");

    let automated = json!({ "spec": { "syncPolicy": { "automated": { "prune": true } } } });
    cluster.api.patch(&object_path(&application("shop", "")), automated);
    window.click(READY, "Pause, and scale");
    window.sees(LASTING, "Your change was not sent");
    window.check_screen("lasting-fix-refused");
    assert_eq!(replicas(), 2);
    window.click("dialog button", "Preview the pause again");
    window.click(READY, "Pause, and scale");
    window.sees("dialog li", "from 2 to 5 Done");
    gitops.settle();
    assert_eq!(replicas(), 5);
}

#[test]
fn a_sync_says_what_it_prunes_and_is_followed_to_its_end() {
    let cluster = Cluster::start();
    let mut gitops = with_application(&cluster);
    gitops.commit("shop", [deployment("shop", "web", 2)]);
    let refresh = json!({ "metadata": { "annotations": { "argocd.argoproj.io/refresh": "normal" } } });
    cluster.api.patch(&object_path(&application("shop", "")), refresh);
    gitops.settle();
    let (_home, window) = on_lab(&cluster, &[]);
    window.press(&["6"]);
    window.sees("[aria-label=GitOps] li", "OutOfSync");
    window.press(&["j"]);
    window.press(&["r"]);
    window.sees(".consequence", "Kept ConfigMap shop/flags");
    window.click("dialog label", "Prune");
    window.sees(".consequence", "Pruned ConfigMap shop/flags");
    window.check_screen("sync");
    window.click(READY, "Sync");
    window.sees("[aria-label^=Changes] li", "Waiting for the controller");
    gitops.settle();
    window.sees("[aria-label^=Changes] li", "successfully synced");
    window.click("[data-stop]", "shop");
    window.sees("aside [aria-label=Manages]", "Deployment shop/web");
    assert_eq!(window.texts("aside [aria-label=Actions] button"), ["Sync", "Refresh", "Suspend", "Edit"]);
}

#[test]
fn a_certificate_is_renewed_from_its_pane() {
    let cluster = Cluster::start();
    cluster.api.define_kind("cert-manager.io/v1", "Certificate", true);
    let status = json!({ "conditions": [{ "type": "Ready", "status": "True" }] });
    let metadata = json!({ "namespace": "shop", "name": "web" });
    cluster.api.create(
        json!({ "apiVersion": "cert-manager.io/v1", "kind": "Certificate", "metadata": metadata, "status": status }),
    );
    let (_home, window) = on_lab(&cluster, &["-n", "shop", "certificate/web"]);
    window.click("aside button", "Renew");
    window.sees("dialog .diff .added", "reason: ManuallyTriggered");
    window.check_screen("rule-action");
    window.click(READY, "Renew");
    window.sees("aside .verdict", "Progressing");
    assert_eq!(window.texts("aside [aria-label=Actions] button"), ["Edit"]);
}
