use std::time::Duration;

use super::*;

#[test]
fn a_healthy_cluster_has_none_and_each_fault_comes_under_its_owner() {
    let cluster = Cluster::start();
    let (api, (_home, app)) = (&cluster.api, open(&cluster));
    app_with(api, "well", [Health::Running; 2], |_| {});
    app_with(api, "starting", [Health::Running, Health::Starting], |_| {});
    for object in [
        deployment("shop", "idle", 0),
        service("shop", "idle"),
        service("shop", "well"),
        ingress("shop", "fine", &["well"]),
        cron_job("shop", "nightly"),
    ] {
        api.create(object);
    }
    let nightly = owner("batch/v1", "CronJob", "nightly");
    api.create(job("nightly-1", &nightly, true));
    api.create(job("nightly-2", &nightly, false));
    api.create(pod("shop", "report", 0, Health::Completed));
    create_backups(api, &[("silent", "Completed", "1Gi")]);
    let insight = app.ask(json!({ "about": "problems", "sources": [{ "context": "lab" }] }));
    let frame =
        app.answers(&insight, |it| (causes(it), it["unjudged"].clone()), (Vec::new(), json!(["backups.demo.invalid"])));
    assert!(items(&frame["sources"]).iter().all(|it| it["status"]["state"] == "live"));

    app_with(api, "checkout", [Health::Crashing; 2], limited);
    app_with(api, "latent", [Health::Running; 2], |spec| {
        spec["containers"][0]["envFrom"] =
            json!([{ "configMapRef": { "name": "gone" } }, { "secretRef": { "name": "spare", "optional": true } }])
    });
    let mut agent = deployment("shop", "agent", 0);
    agent["spec"].as_object_mut().unwrap().remove("replicas");
    (agent["kind"], agent["status"]) = ("DaemonSet".into(), json!({ "desiredNumberScheduled": 3, "numberReady": 0 }));
    let pressure =
        [("Ready", "True"), ("MemoryPressure", "True")].map(|(kind, status)| json!({ "type": kind, "status": status }));
    let node = json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "full" }, "status": { "conditions": pressure } });
    for object in [
        agent,
        node,
        service("shop", "orphan"),
        ingress("shop", "broken", &["nowhere"]),
        job("once", &Json::Null, true),
    ] {
        api.create(object);
    }
    api.patch(
        "/apis/demo.invalid/v1/namespaces/shop/backups/silent",
        json!({ "status": { "conditions": [{ "type": "Ready", "status": "Unknown" }] } }),
    );
    let expected = [
        "agent: has too few ready pods",
        "broken: needs the Service nowhere, which does not exist",
        "checkout: was OOMKilled at its 256Mi limit",
        "full: reports MemoryPressure=True",
        "latent: needs the ConfigMap gone, which does not exist",
        "once: has failed",
        "orphan: selects no pods or workloads",
        "silent: reports Ready=Unknown",
    ];
    let groups = app.answers(&insight, causes, expected)["answer"]["groups"].take();
    let order: Vec<_> = items(&groups).iter().map(|it| text(&it["target"]["name"])).collect();
    assert_eq!((&order[..2], &groups[7]["tone"]), (&["full", "checkout"][..], &json!("warning")));
    assert_eq!(groups[1]["troubles"][0]["count"], 2);

    api.create(config_map("shop", "gone", json!({})));
    app.answers(&insight, |it| causes(it).len(), 7);
}

#[test]
fn a_missing_port_is_a_problem_and_a_job_that_failed_before_the_last_success_is_not() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    let mut front = ingress("shop", "front", &["web"]);
    front["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"]["number"] = 81.into();
    let mut nightly = cron_job("shop", "nightly");
    nightly["status"] = json!({ "lastSuccessfulTime": ago(-600) });
    let failed = job("nightly-1", &owner("batch/v1", "CronJob", "nightly"), true);
    for object in [deployment("shop", "web", 0), service("shop", "web"), front, nightly, failed] {
        cluster.api.create(object);
    }
    let insight = app.ask(json!({ "about": "problems", "sources": shop() }));
    app.answers(&insight, causes, ["front: needs port 81, which the Service web does not have"]);
}

#[test]
fn it_says_what_a_role_may_not_see_and_judges_the_rest() {
    let cluster = Cluster::start();
    app_with(&cluster.api, "web", [Health::NoImage, Health::Running], |spec| {
        spec["containers"][0]["envFrom"] = json!([{ "secretRef": { "name": "unseen" } }])
    });
    let (_home, app) = App::on(&[("lab", cluster.entry(), token(DEVELOPER_TOKEN))]);
    let insight = app.ask(json!({ "about": "problems", "sources": shop() }));
    let frame = app.answers(&insight, causes, ["web: cannot pull images.invalid/web:1.42.0"]);
    let forbidden: Vec<_> = items(&frame["sources"])
        .iter()
        .filter(|it| it["status"]["error"]["code"] == "forbidden")
        .map(|it| text(&it["resource"]))
        .collect();
    assert!(
        forbidden.contains(&"secrets") && forbidden.contains(&"nodes") && !forbidden.contains(&"pods"),
        "{forbidden:?}"
    );
}

#[test]
fn every_question_stops_with_its_context_holds_a_stop_and_leaves_no_watch() {
    let cluster = Cluster::start();
    let home = Home::default();
    app_with(&cluster.api, "web", [Health::Crashing; 2], limited);
    cluster.api.create(helm_release("shop", "web", 1, "deployed", "1"));
    home.write_config(&[cluster.context("lab")]);
    let app = App::with(options(&home).idle_period(Duration::from_millis(300)));
    let target = about("summary", "deployments.apps", "shop", "web");
    let states = |insight: &Insight, wanted: WatcherState| {
        wait_until("its sources", || {
            let frame = app.run(insight.next());
            !frame.is_loading && frame.sources.iter().all(|it| it.status.state == wanted)
        });
    };
    for question in [
        json!({ "about": "problems", "sources": shop() }),
        json!({ "about": "timeline", "sources": shop() }),
        json!({ "about": "releases", "sources": shop() }),
        json!({ "about": "release", "context": "lab", "namespace": "shop", "name": "web", "reveal": [1, 1] }),
        json!({ "about": "drift", "resource": "secrets", "sources": shop() }),
        json!({ "about": "compare", "left": target, "right": target }),
        about("history", "deployments.apps", "shop", "web"),
        target.clone(),
    ] {
        let insight = app.ask(question.clone());
        states(&insight, WatcherState::Live);
        app.run(app.stop_context("lab"));
        states(&insight, WatcherState::Stopped);
        assert_eq!(app.list_watchers(), [], "{question}");
        insight.resume(Some("lab"));
        states(&insight, WatcherState::Live);
        drop(insight);
        wait_until("no watch", || cluster.open_watches().is_empty() && app.list_watchers().is_empty());
    }
    let insight = app.ask(json!({ "about": "problems", "sources": shop() }));
    app.answers(&insight, |it| causes(it).len(), 1);
    home.write_config(&[offline("other")]);
    app.answers(&insight, |it| (causes(it).len(), it["checked"].clone()), (0, json!(0)));
    wait_until("no watch", || cluster.open_watches().is_empty());
}

#[test]
fn a_tables_problems_has_what_its_cells_do_not_spell_out() {
    let cluster = Cluster::start();
    let (api, (_home, app)) = (&cluster.api, open(&cluster));
    let mut failed = pod("shop", "failed", 0, Health::Completed);
    failed["status"]["phase"] = "Failed".into();
    let conditions =
        [("Ready", "True"), ("MemoryPressure", "True")].map(|(kind, status)| json!({ "type": kind, "status": status }));
    let mut set = deployment("shop", "set", 3);
    set["kind"] = "ReplicaSet".into();
    let node = json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "full" }, "status": { "conditions": conditions } });
    let mut stalled = deployment("shop", "stalled", 1);
    let deadline = json!({ "type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded" });
    stalled["status"] = json!({
        "replicas": 2, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1, "conditions": [deadline],
    });
    for object in [failed, pod("shop", "done", 1, Health::Completed), set, node, stalled] {
        api.create(object);
    }
    for (resource, expected) in [
        ("pods", (1, true)),
        ("replicasets", (1, true)),
        ("deploy", (1, true)),
        ("nodes", (1, true)),
        ("configmaps", (0, false)),
    ] {
        let query = serde_json::from_value(json!({ "problemsOnly": true, "usage": resource == "nodes" })).unwrap();
        let view = app.open_view(resource, vec![ViewSource::new("lab", None)], query, "test").unwrap();
        wait_until(resource, || {
            let frame = app.run(view.next());
            frame.sources[0].status.state == WatcherState::Live && (frame.total, frame.is_judged) == expected
        });
    }
}
