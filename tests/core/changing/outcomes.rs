//! What is reported of several objects, rows or contexts.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use Outcome::{Made, NotMade, Undone};

use super::*;

fn commit_together(app: &App, previews: &[Preview]) -> ChangeRecord {
    let requests: Vec<_> = previews.iter().map(|it| CommitRequest::new(&it.token, it.confirm.as_deref())).collect();
    app.run(app.commit_changes(&requests)).unwrap()
}

#[test]
fn twenty_rows_are_one_record_with_one_undo() {
    let setup = Setup::new();
    let names: Vec<_> = (0..20).map(|number| format!("row{number}")).collect();
    let delete = |name: &String| {
        setup.cluster.api.create(config_map("shop", name, json!({ "name": name })));
        setup.preview(on("delete", "cm", name, json!({}))).unwrap()
    };
    let record = commit_together(&setup.app, &names.iter().map(delete).collect::<Vec<_>>());
    assert_eq!((&*record.summary, outcomes(&record)), ("delete ConfigMap shop/row0, and 19 more", vec![Made; 20]));
    assert_eq!(setup.app.list_changes().len(), 1);

    setup.cluster.api.create(config_map("shop", "row0", json!({ "name": "another" })));
    let undo = setup.app.undo(&record).unwrap();
    assert!(undo.summary.ends_with("(19 of 20 objects)"), "{}", undo.summary);
    assert_eq!(outcomes(&setup.app.record(&record)), [vec![Made], vec![Undone; 19]].concat());
    let stored: Vec<_> =
        names.iter().map(|it| setup.get(&SETTINGS.replace("settings", it))["data"]["name"].take()).collect();
    assert_eq!((&stored[0], json!(stored[1..])), (&json!("another"), json!(names[1..])));
}

#[test]
fn one_context_takes_a_change_that_another_refuses() {
    let setup = Setup::new();
    let other = Cluster::start();
    other.api.create(deployment("shop", "web", 2));
    setup.configure(&[("lab", setup.cluster.entry(), token(SECOND_TOKEN)), other.context("other")]);
    let previews = || ["lab", "other"].map(|context| setup.app.preview(context, scale(5)).unwrap());
    let replicas = || [&setup.cluster, &other].map(|cluster| cluster.api.get(WEB)["spec"]["replicas"].take());

    let both = commit_together(&setup.app, &previews());
    assert_eq!((replicas(), &both.contexts), ([json!(5), json!(5)], &vec!["lab".to_owned(), "other".to_owned()]));
    setup.app.undo(&both).unwrap();
    assert_eq!(replicas(), [2, 2]);

    let previews = previews();
    other.api.patch(WEB, json!({ "spec": { "replicas": 3 } }));
    let record = commit_together(&setup.app, &previews);
    assert_eq!((record.state, outcomes(&record)), (ChangeState::Failed, vec![Made, NotMade]));
    assert!(record.error.as_ref().unwrap().message.starts_with("only 1 of 2 objects went through: spec.replicas"));
    assert!(
        record.objects[1].error.as_ref().unwrap().diff.as_ref().unwrap().contains("-  replicas: 3\n+  replicas: 5")
    );
    setup.app.undo(&record).unwrap();
    assert_eq!(replicas(), [2, 3]);
}

#[test]
fn an_undo_that_one_context_refuses_is_made_in_the_other() {
    let setup = Setup::new();
    let other = Cluster::start();
    other.api.create(deployment("shop", "web", 2));
    setup.configure(&[("lab", setup.cluster.entry(), token(SECOND_TOKEN)), other.context("other")]);
    let previews = ["lab", "other"].map(|context| setup.app.preview(context, scale(5)).unwrap());
    let record = commit_together(&setup.app, &previews);
    other.api.patch(WEB, json!({ "spec": { "replicas": 3 } }));

    let undo = setup.app.undo(&record).unwrap();
    assert!(undo.summary.ends_with("(1 of 2 objects)"), "{}", undo.summary);
    assert_eq!(outcomes(&setup.app.record(&record)), [Undone, Made]);
    assert_eq!([&setup.cluster, &other].map(|cluster| cluster.api.get(WEB)["spec"]["replicas"].take()), [2, 3]);
}

#[test]
fn a_long_apply_goes_on_with_a_new_token_and_stops_at_another_cluster() {
    let clusters = [Cluster::start(), Cluster::start()];
    let apis = clusters.each_ref().map(|cluster| cluster.api.clone());
    let home = std::sync::Arc::new(Home::default());
    let entry = std::sync::Arc::new(std::sync::OnceLock::<Json>::new());
    let changes = AtomicUsize::new(0);
    let proxy_home = home.clone();
    let proxy_entry = entry.clone();
    let proxy = ScriptedServer::start(move |exchange| {
        let api = &apis[usize::from(exchange.header("authorization") == Some("Bearer elsewhere"))];
        let next_token = match exchange.is_change().then(|| changes.fetch_add(1, Relaxed)) {
            Some(2) => "rotated",
            Some(7) => "elsewhere",
            _ => return exchange.forward(api),
        };
        proxy_home.write_config(&[("lab", proxy_entry.get().unwrap().clone(), token(next_token))]);
        exchange.hang()
    });
    home.write_config(&[("lab", entry.get_or_init(|| proxy.entry()).clone(), token("first"))]);
    let app = App::open(&home);

    let text = documents((0..9).map(|number| config_map("shop", &format!("c{number}"), json!({}))));
    let record = commit_together(&app, &[app.preview("lab", apply(text)).unwrap()]);
    assert_eq!(outcomes(&record), [vec![Made; 6], vec![Outcome::Unknown], vec![NotMade; 2]].concat());
    let count = |cluster: &Cluster| items(&cluster.api.get("/api/v1/namespaces/shop/configmaps")["items"]).len();
    assert_eq!(clusters.each_ref().map(count), [6, 0]);
}

#[test]
fn a_drain_goes_on_past_a_pod_that_cannot_be_evicted() {
    let setup = Setup::new();
    let api = &setup.cluster.api;
    api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "one" } }));
    api.create(namespace("ending"));
    for (namespace, name) in [("ending", "stuck"), ("shop", "guarded"), ("shop", "free")] {
        let mut pod = bare_pod(namespace, name);
        pod["metadata"]["labels"] = json!({ "app": name });
        pod["spec"]["nodeName"] = "one".into();
        pod["spec"]["terminationGracePeriodSeconds"] = 0.into();
        pod["status"] = json!({ "phase": "Running" });
        api.create(pod);
    }
    for name in ["first", "second"] {
        let mut budget = budget("shop", "guarded", 1);
        budget["metadata"]["name"] = name.into();
        api.create(budget);
    }
    api.delete("/api/v1/namespaces/ending");

    let drain = || setup.preview(on("drain", "nodes", "one", json!({ "force": true }))).unwrap();
    let preview = wait_for("the namespace's end", || Some(drain()).filter(|it| it.warnings.len() == 2));
    assert!(preview.warnings[0].starts_with("ending/stuck cannot be evicted"), "{preview:?}");
    assert!(preview.warnings[1].starts_with("shop/guarded cannot be evicted, and will stay"), "{preview:?}");
    let record = setup.app.commit(&preview).unwrap();
    wait_until("the eviction", || !setup.exists("/api/v1/namespaces/shop/pods/free"));
    api.delete("/api/v1/namespaces/ending/pods/stuck");
    wait_equal(|| setup.app.record(&record).progress.unwrap().message, "1 pod could not be evicted");
    assert_eq!(setup.app.record(&record).unfinished_drains, []);
}
