//! Changes to rows: the preview, the lock, the results and the undo.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

pub const WEB: &str = "/apis/apps/v1/namespaces/shop/deployments/web";
pub const READY: &str = "dialog .primary:enabled";

/// A window on the Deployments of the first context.
pub fn on_deployments(cluster: &Cluster, contexts: &[(&str, Json, Json)], args: &[&str]) -> (Home, Window) {
    cluster.api.create(deployment("shop", "web", 2));
    let home = Home::default();
    home.write_config(contexts);
    home.kubectl(&format!("config set-context {} --namespace=shop", contexts[0].0));
    let window = open(&home, args);
    window.click("nav button", "Deployments");
    window.sees(ROWS, "web");
    window.run("all('[role=grid]')[0].focus()");
    (home, window)
}

#[test]
fn production_is_unlocked_scaled_once_by_a_double_click_and_put_back() {
    let cluster = Cluster::audited();
    let (home, window) =
        on_deployments(&cluster, &[("shop-prod", cluster.entry(), json!({ "token": SECOND_TOKEN }))], &[]);
    home.kubectl("annotate deploy/web meta.helm.sh/release-name=store --token=admin-token");
    window.sees("header button", "Locked");
    window.press(&[SHIFT, "S"]);
    window.sees("dialog .banner", "shop-prod is locked");
    wait_equal(|| window.run("return all('[aria-label=Replicas]')[0].value"), "2");
    window.type_text("5");
    window.screenshot("change-locked");
    assert!(window.texts(READY).is_empty() && !cluster.audit().writes.iter().any(|it| it.user == "second"));

    window.click("dialog button", "Unlock for 15 minutes");
    window.sees(READY, "Scale");
    window.sees("dialog .where", &format!("shop-prod {}", cluster.api.url));
    window.sees("dialog .note", "The Helm release store manages Deployment shop/web");
    assert_eq!(window.texts(".diff :is(.removed, .added)"), ["- replicas: 2", "+ replicas: 5"]);
    window.screenshot("change");
    window.run("const it = all('dialog .primary')[0]; it.click(); it.click()");
    window.sees(".notice", "Sent: scale Deployment shop/web from 2 to 5, in shop-prod");
    window.sees("[aria-label^=Changes] li", "Under way");
    window.sees("header button", "Unlocked for 15 min");
    window.screenshot("changes");
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 5);

    window.reload();
    window.click("footer button", "1 change under way");
    window.click("button", "Undo: scale");
    window.sees(".diff .added", "replicas: 2");
    window.click(READY, "Undo");
    window.sees("[aria-label^=Changes] li", "Undone");
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 2);
    wait_equal(
        || cluster.audit().writes.iter().filter(|it| it.user == "second" && !it.uri.contains("dryRun")).count(),
        2,
    );
    window.press(&["w"]);
    window.click("[role=tab]", "Timeline");
    window.sees(".timeline", "kubectl --context=shop-prod --namespace=shop scale deployments.apps/web --replicas=5");
}

#[test]
fn rows_of_several_contexts_each_get_their_own_result() {
    let (cluster, other) = (Cluster::start(), Cluster::start());
    let long = "a-deployment-whose-name-is-as-long-as-names-can-be-made-at-all";
    for app in ["web", long] {
        other.api.create(deployment("shop", app, 1));
    }
    let reader = ("reader", cluster.entry(), json!({ "token": READER_TOKEN }));
    let (_home, window) = on_deployments(&cluster, &[cluster.context("one"), other.context("two"), reader], &[]);
    window.click("input", "Include two");
    window.click("input", "Include reader");
    wait_equal(|| window.texts(ROWS).len(), 4);
    window.run("all('[role=grid]')[0].focus()");
    window.press(&[CONTROL, "a"]);
    window.sees("header button", "4 selected");
    window.press(&["r"]);
    window.sees(READY, "Restart 3");
    window.sees("dialog [aria-label=reader]", "Forbidden");
    window.screenshot("change-many");
    other.api.delete(WEB);
    other.api.create(deployment("shop", "web", 1));
    window.press(&[CONTROL, ENTER]);
    window.sees("dialog footer", "2 done, 2 not");
    window.sees("dialog [aria-label=two]", "was deleted and made anew");
    window.screenshot("change-results");
    let is_restarted =
        |api: &Api, name| api.get(&WEB.replace("web", name))["spec"]["template"]["metadata"]["annotations"].is_object();
    assert_eq!(
        [is_restarted(&cluster.api, "web"), is_restarted(&other.api, long), is_restarted(&other.api, "web")],
        [true, true, false]
    );

    window.click("dialog button", "Preview again");
    window.click(READY, "Restart 1");
    wait_until("the restart", || is_restarted(&other.api, "web"));
    assert_eq!(cluster.api.get(WEB)["metadata"]["generation"], 2);
}

#[test]
fn what_the_role_forbids_is_disabled_with_the_reason() {
    let cluster = Cluster::start();
    let developer = ("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }));
    let (_home, window) = on_deployments(&cluster, &[developer], &[]);
    window.right_click(ROWS, "web");
    window.click("[aria-disabled=true]", "Delete…");
    window.sees("[role=tooltip]", "Your role may not delete deployments in shop");
    window.screenshot("change-forbidden");
}

#[test]
fn read_only_refuses_every_change_and_every_unlock() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("admin")], &["--read-only"]);
    window.sees("header button", "Read-only");
    let change = json!({ "action": "scale", "resource": "deploy", "namespace": "shop", "name": "web", "replicas": 0 });
    for (command, arguments) in [
        ("preview_change", json!({ "context": "admin", "change": change })),
        ("set_lock", json!({ "context": "admin", "locked": false })),
    ] {
        assert_eq!(window.invoke(command, arguments).unwrap_err()["code"], "contextLocked");
    }
    window.press(&[SHIFT, "A"]);
    window.sees(".notice", "the app was started with --read-only");
}

#[test]
fn a_namespace_is_deleted_only_by_its_name_and_an_open_preview_does_not_follow_its_context_elsewhere() {
    let (cluster, other) = (Cluster::start(), Cluster::start());
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.press(&[CONTROL, "d"]);
    window.sees(READY, "Delete");
    other.api.create(deployment("shop", "web", 2));
    home.write_config(&[other.context("lab")]);
    window.sees("dialog [role=alert]", "pointed at another cluster");
    window.fill("[aria-label=Cascade]", "orphan");
    wait_equal(|| window.texts("dialog [aria-busy=false] [role=alert]").len(), 1);
    assert_eq!(window.texts(READY), [""; 0]);
    window.press(&[ESCAPE]);

    command(&window, "namespaces", "Namespaces");
    window.right_click(ROWS, "shop");
    window.click("[role=menuitem]", "Delete…");
    window.sees("dialog .note", "Everything in the namespace is deleted with it");
    window.fill("[aria-label='Type shop']", "sho");
    window.press(&[CONTROL, ENTER]);
    window.screenshot("change-typed");
    assert_eq!(window.texts(READY), [""; 0]);
    window.fill("[aria-label='Type shop']", "shop");
    window.click(READY, "Delete");
    window.sees(ROWS, "shop Terminating");
    assert_eq!(cluster.api.get("/api/v1/namespaces/shop")["status"]["phase"], "Active");
}
