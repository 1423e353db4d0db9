//! Causes that lie in other objects than the one that suffers.

use super::*;

fn everywhere(app: &App) -> Insight {
    app.ask(json!({ "about": "problems", "sources": [{ "context": "lab" }] }))
}

fn recovered(answer: &Json) -> Vec<Json> {
    items(&answer["recovered"]).iter().map(|it| it["target"]["name"].clone()).collect()
}

#[test]
fn a_failed_node_is_one_problem_with_its_pods_beneath_and_then_recovers() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    let ready = |status| json!({ "conditions": [{ "type": "Ready", "status": status, "lastTransitionTime": "2026-01-01T00:00:00Z" }] });
    cluster.api.create(
        json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": NODES[0] }, "status": ready("Unknown") }),
    );
    app_with(&cluster.api, "web", [Health::Starting, Health::Running], |_| {});
    app_with(&cluster.api, "cart", [Health::Crashing, Health::Running], |_| {});
    let insight = everywhere(&app);
    let frame = app.answers(&insight, causes, ["worker-1: has stopped reporting", "worker-1: is on this node"]);
    let group = &frame["answer"]["groups"][0];
    assert_eq!(group["troubles"][1]["pods"], json!(["cart", "web"].map(|app| format!("shop/{}", pod_name(app, 0)))));
    assert_eq!(group["since"], 1_767_225_600_000_i64);

    cluster.api.patch("/api/v1/nodes/worker-1/status", json!({ "status": ready("True") }));
    app.answers(&insight, recovered, ["worker-1"]);
    cluster.api.delete("/api/v1/nodes/worker-1");
    app.answers(&insight, |it| recovered(it).len(), 0);
}

#[test]
fn a_problem_does_not_count_as_recovered_when_its_context_is_stopped() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    app_with(&cluster.api, "web", [Health::Crashing; 2], limited);
    let insight = everywhere(&app);
    app.answers(&insight, |it| causes(it).len(), 1);
    app.run(app.stop_context("lab"));
    let frame = wait_for("the stop", || {
        Some(app.run(insight.next()))
            .filter(|frame| frame.sources.iter().all(|it| it.status.state == WatcherState::Stopped))
    });
    assert_eq!(json!(frame.answer)["recovered"], json!([]));
}

#[test]
fn an_api_service_with_no_backend_is_a_problem_and_its_summary_shows_the_step() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    let spec = json!({
        "group": "usage.invalid", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1,
        "insecureSkipTLSVerify": true, "service": { "namespace": "shop", "name": "usage" },
    });
    let service = json!({ "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": { "name": "v1.usage.invalid" }, "spec": spec });
    cluster.api.create(service);
    let detail = |it: &Json| text(&it["groups"][0]["troubles"][0]["detail"]).starts_with("ServiceNotFound");
    app.answers(&everywhere(&app), |it| it["total"] == 1 && detail(it), true);
    let summary = app.ask(about("summary", "apiservices.apiregistration.k8s.io", "", "v1.usage.invalid"));
    let step = |it: &Json| (it["verdict"].clone(), it["chapters"][1]["facts"][0]["value"].clone());
    app.answers(&summary, step, (json!("Degraded"), json!("Stops here: the Service shop/usage does not exist")));
}

#[test]
fn the_pods_that_a_rule_names_come_under_their_custom_object() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    let rule = "{ version: 1, group: demo.invalid, rules: [{ kinds: [Backup], pods: \"{'app': metadata.name}\" }] }";
    home.write("state/rules/backups.yaml", rule);
    create_backups(&cluster.api, &[("orders", "Running", "1Gi")]);
    cluster.api.create(pod("shop", "orders", 0, Health::NoImage));
    app.answers(&everywhere(&app), causes, ["orders: cannot pull images.invalid/orders:1.42.0"]);
    let summary = app.ask(about("summary", "backups.demo.invalid", "shop", "orders"));
    app.answers(
        &summary,
        |it| (it["verdict"].clone(), it["podSelector"].clone()),
        (json!("Degraded"), json!("app=orders")),
    );
}

#[test]
fn a_url_is_followed_by_the_most_exact_rule_to_the_step_that_breaks() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    app_with(&cluster.api, "web", [Health::Running; 2], |_| {});
    let mut front = ingress("shop", "front", &["web", "cart"]);
    front["spec"]["defaultBackend"] = json!({ "service": { "name": "web", "port": { "number": 81 } } });
    for object in [service("shop", "web"), service("shop", "cart"), front] {
        cluster.api.create(object);
    }
    for (url, last_step) in [
        ("https://FRONT.invalid/web/a?b", "none isolates its pods"),
        ("https://front.invalid/cart", "Stops here: no pod has the labels app=cart"),
        ("https://front.invalid/cartoon", "Stops here: the Service web has no port 81"),
        ("http://web.shop.svc.cluster.local", "none isolates its pods"),
        ("http://gone.shop.svc:8080", "Stops here: the Service shop/gone does not exist"),
        ("https://other.invalid/web", ""),
    ] {
        let last_steps = |answer: &Json| -> String {
            items(&answer["paths"])
                .iter()
                .map(|path| text(&items(&path["steps"]["facts"]).last().unwrap()["value"]))
                .collect()
        };
        app.answers(&app.ask(json!({ "about": "url", "url": url, "sources": shop() })), last_steps, last_step);
    }
}

#[test]
fn a_service_account_has_the_roles_that_other_namespaces_give_it() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    cluster.api.create(in_shop("v1", "ServiceAccount", "runner", json!({})));
    home.kubectl("create rolebinding ours --namespace=default --clusterrole=view --serviceaccount=shop:runner");
    home.kubectl("create rolebinding theirs --namespace=default --clusterrole=edit --serviceaccount=default:runner");
    let roles = |it: &Json| {
        let chapter = items(&it["chapters"]).iter().filter(|chapter| chapter["title"] == "Roles");
        let facts =
            chapter.flat_map(|chapter| items(&chapter["facts"])).filter(|fact| !text(&fact["value"]).contains("group"));
        facts.map(|fact| fact["name"].clone()).collect::<Vec<_>>()
    };
    app.answers(&app.ask(about("summary", "serviceaccounts", "shop", "runner")), roles, ["ClusterRole view"]);
}

#[test]
fn a_custom_object_that_tries_again_or_is_suspended_has_not_recovered() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    create_backups(&cluster.api, &[("retrying", "", ""), ("suspended", "", ""), ("well", "", "")]);
    let set = |name: &str, ready: &str, suspend: bool| {
        let condition = json!({ "type": "Ready", "status": ready, "lastTransitionTime": ago(0) });
        let patch = json!({ "spec": { "suspend": suspend }, "status": { "conditions": [condition] } });
        cluster.api.patch(&format!("/apis/demo.invalid/v1/namespaces/shop/backups/{name}"), patch);
    };
    for name in ["retrying", "suspended", "well"] {
        set(name, "False", false);
    }
    let insight = everywhere(&app);
    app.answers(&insight, |it| causes(it).len(), 3);
    set("retrying", "Unknown", false);
    set("suspended", "False", true);
    set("well", "True", false);
    app.answers(&insight, |it| (causes(it).len(), recovered(it)), (0, vec![json!("well")]));
}
