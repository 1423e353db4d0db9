use super::*;

/// Each context on one line: its pods, and the counts of each kind that has objects.
fn counts(answer: &Json) -> Vec<String> {
    let line = |overview: &Json| {
        let kinds = items(&overview["kinds"]).iter().filter(|kind| !items(&kind["counts"]).is_empty());
        let kinds: String = kinds.map(|kind| format!("; {} {}", text(&kind["resource"]), kind["counts"])).collect();
        format!("{}: {} pods{kinds}", text(&overview["context"]), overview["pods"]).replace('"', "")
    };
    items(&answer["contexts"]).iter().map(line).collect()
}

#[test]
fn the_overview_counts_the_verdicts_of_the_summaries_and_a_dead_context_holds_up_nothing() {
    let cluster = Cluster::start();
    let api = &cluster.api;
    let _kubelet = Kubelet::start(api);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (home, app) = App::on(&[
        cluster.context("lab"),
        ("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN })),
        (
            "dead",
            cluster.entry_at(&format!("https://{}", silent.local_addr().unwrap())),
            json!({ "token": ADMIN_TOKEN }),
        ),
    ]);
    app_with(api, "web", [Health::Running; 2], |_| {});
    app_with(api, "cart", [Health::Running, Health::Crashing], |_| {});
    api.create(deployment("shop", "idle", 0));
    let sources = json!([{ "context": "dead" }, { "context": "lab" }, { "context": "developer", "namespace": "shop" }]);
    let overview = app.ask(json!({ "about": "overview", "sources": sources }));
    let mut answer = Json::Null;
    let mut wait_for_counts = |deployments: &str| {
        let expected = [
            "dead: null pods".to_owned(),
            format!("lab: 4 pods; nodes [[Healthy,3]]; deployments.apps {deployments}"),
            format!("developer: 4 pods; deployments.apps {deployments}"),
        ];
        while counts(&answer) != expected || answer["contexts"][1]["version"].is_null() {
            answer = json!(app.run(overview.next()).answer);
        }
        answer["contexts"][1].clone()
    };

    let lab = wait_for_counts("[[Degraded,1],[Suspended,1],[Healthy,1]]");
    assert_eq!(lab["version"], api.get("/version")["gitVersion"]);
    assert_eq!(lab["capacity"][0]["text"], "400m requested · 12000m allocatable");
    assert_eq!(home.kubectl("describe nodes").matches("200m (5%)").count(), 2);

    // The Deployment itself does not change.
    let path = format!("/api/v1/namespaces/shop/pods/{}/status", pod_name("web", 0));
    api.patch(&path, json!({ "status": status(0, Health::NoImage, 0) }));
    api.patch(&path, json!({ "status": { "phase": "Running" } }));
    wait_for_counts("[[Degraded,2],[Suspended,1]]");
}
