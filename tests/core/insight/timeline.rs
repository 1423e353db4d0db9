use super::*;

fn of_kind(kind: &'static str) -> impl Fn(&Json) -> Vec<String> {
    move |answer| {
        items(&answer["moments"])
            .iter()
            .filter(|it| it["kind"] == kind)
            .map(|it| format!("{}: {}", text(&it["subject"]), text(&it["text"])))
            .collect()
    }
}

#[test]
fn the_cluster_remembers_with_nothing_having_watched() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    app_with(&cluster.api, "web", [Health::Running, Health::Crashing], limited);
    let dying = cluster.api.get(&format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 1)));
    cluster.api.create(event(&dying, "Warning", "BackOff", "again"));
    cluster.api.create(event(
        &cluster.api.create(pod("shop", "other", 2, Health::Running)),
        "Warning",
        "Unrelated",
        "no",
    ));
    cluster.api.create(helm_release("shop", "web", 1, "deployed", "hidden-tag"));
    home.kubectl("annotate deploy/web --namespace=shop meta.helm.sh/release-name=web");
    home.kubectl("set image deploy/web --namespace=shop app=web:2");
    let uid = cluster.api.get("/apis/apps/v1/namespaces/shop/deployments/web")["metadata"]["uid"].take();
    // The second was gone back to after the third.
    for (number, now) in [(1, "1"), (2, "4"), (3, "3")] {
        let mut set = deployment("shop", "web", 0);
        (set["kind"], set["metadata"]["name"]) = ("ReplicaSet".into(), format!("web-{number}").into());
        set["metadata"]["annotations"] = json!({ "deployment.kubernetes.io/revision": now });
        if number == 2 {
            set["metadata"]["annotations"]["deployment.kubernetes.io/revision-history"] = "2".into();
        }
        set["metadata"]["ownerReferences"] = owner("apps/v1", "Deployment", "web");
        set["metadata"]["ownerReferences"][0]["uid"] = uid.clone();
        set["spec"]["template"]["spec"]["containers"][0]["image"] = format!("web:{number}").into();
        cluster.api.create(set);
    }
    let answer = app.answers(
        &app.ask(about("history", "deployments.apps", "shop", "web")),
        |it| of_kind("warning")(it).len(),
        1,
    )["answer"]
        .take();
    assert_eq!(
        of_kind("rollout")(&answer),
        [
            "3, with web:3. Later rolled back, by revision 4",
            "4 (first used at this time, as 2), with web:2",
            "1, with web:1"
        ]
        .map(|it| format!("Deployment web: Revision {it}"))
    );
    for diff in ["-  - image: web:1\n+  - image: web:2", "-  - image: web:2\n+  - image: web:3"] {
        assert!(items(&answer["moments"]).iter().any(|it| text(&it["diff"]).contains(diff)), "{answer}");
    }
    assert!(
        of_kind("write")(&answer)
            .contains(&"Deployment web: kubectl-set last wrote to it, and owns containers[app].image".into()),
        "{answer}"
    );
    assert_eq!(
        of_kind("restart")(&answer),
        [format!("Pod {}: app was OOMKilled at its 256Mi limit (7 restarts in all)", pod_name("web", 1))]
    );
    assert_eq!(of_kind("helm")(&answer), ["Helm release web: Revision 1 of shop-app 2.1.0, now deployed"]);
    let all = app.ask(json!({ "about": "timeline", "sources": shop() }));
    app.answers(&all, |it| of_kind("warning")(it).len(), 2);
    home.kubectl("scale deploy/web --namespace=shop --replicas=3");
    app.answers(&all, of_kind("seen"), ["Deployment web: Changed"]);
    app.answers(
        &app.ask(about("history", "deployments.apps", "shop", "web")),
        of_kind("seen"),
        ["Deployment web: Changed"],
    );
}

#[test]
fn what_was_seen_is_kept_within_a_bound_with_its_gaps_and_not_for_another_cluster() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    cluster.api.create(config_map("shop", "settings", json!({ "a": "0" })));
    let set = |value: usize| {
        cluster.api.patch("/api/v1/namespaces/shop/configmaps/settings", json!({ "data": { "a": value.to_string() } }))
    };
    let ask = || app.ask(about("history", "configmaps", "shop", "settings"));
    let newest_diff = |it: &Json| {
        items(&it["moments"])
            .iter()
            .find(|it| it["kind"] == "seen")
            .map(|it| text(&it["diff"]).lines().find(|it| it.starts_with('+')).unwrap().to_owned())
    };
    let insight = ask();
    app.answers(&insight, |it| of_kind("gap")(it).len(), 1);
    set(1);
    app.answers(&insight, newest_diff, Some("+  a: \"1\"".into()));
    drop(insight);
    set(2);
    let watcher = app.list_watchers().into_iter().find(|it| it.request.resource == "configmaps").unwrap().id;
    wait_until("the cache", || object(&app.list_cached(&watcher).unwrap()[0])["data"]["a"] == "2");

    let insight = ask();
    let answer = app.answers(&insight, |it| of_kind("gap")(it).len(), 2)["answer"].take();
    assert!(of_kind("gap")(&answer)[0].contains("Not watched for") && of_kind("seen")(&answer).len() == 1, "{answer}");
    for value in 3..110 {
        set(value);
        app.answers(&insight, newest_diff, Some(format!("+  a: \"{value}\"")));
    }
    set(110);
    app.answers(
        &insight,
        |it| (of_kind("seen")(it).len(), of_kind("gap")(it)),
        (99, vec![": Changes that were seen before this are no longer kept".into()]),
    );

    let relay = Relay::start(Protocol::Plain, cluster.port);
    home.write_config(&[through("lab", &cluster, &relay)]);
    app.answers(&insight, |it| of_kind("seen")(it).len(), 0);
}
