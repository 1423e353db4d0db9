//! What outlasts a quit and `kill -9`.

use std::fs;

use super::*;

const JOURNAL: &str = "state/journal.sqlite";

#[test]
fn a_change_is_undone_after_a_restart_and_a_rename_but_a_secrets_is_not() {
    let setup = Setup::new();
    setup.cluster.api.create(secret("shop", "login", json!({ "password": "old" })));
    let deleted = setup.make(on("delete", "cm", "settings", json!({})));
    let preview = setup.preview(on("delete", "secret", "login", json!({}))).unwrap();
    assert!(preview.undoable && preview.warnings[0].ends_with("its undo lasts only while Kubetend runs."));
    let secret = setup.app.commit(&preview).unwrap();

    let Setup { app, home, cluster } = setup;
    drop(app);
    home.write_config(&[cluster.context("renamed")]);
    let app = App::open(&home);
    let listed: Vec<_> = app.list_changes().into_iter().map(|it| (it.id, it.context, it.undoable)).collect();
    assert_eq!(listed, [(secret.id.clone(), "renamed".into(), false), (deleted.id.clone(), "renamed".into(), true)]);
    assert_eq!(code(app.undo(&secret)), Some(ErrorCode::InvalidArgument));
    app.undo(&deleted).unwrap();
    assert_eq!(cluster.api.get(SETTINGS)["data"], json!({ "a": "1", "b": "1" }));
}

#[test]
fn after_a_restart_the_undo_of_an_apply_names_the_secret_that_it_leaves() {
    let Setup { app, home, cluster: _cluster } = Setup::new();
    let text = documents([secret("shop", "login", json!({ "password": "a" })), config_map("shop", "new", json!({}))]);
    let record = app.make("lab", apply(text));
    drop(app);
    let preview = App::open(&home).preview("lab", json!({ "action": "undo", "id": record.id })).unwrap();
    assert_eq!(preview.objects.iter().map(|object| &*object.title).collect::<Vec<_>>(), ["ConfigMap shop/new"]);
    assert!(preview.warnings.iter().any(|it| it.starts_with("Secret shop/login stays as it is")), "{preview:?}");
}

#[test]
fn a_record_is_stored_whole_if_the_journal_loses_its_rows_during_the_commit() {
    let setup = Setup::new();
    let api = setup.cluster.api.clone();
    let journal = setup.home.path(JOURNAL);
    let proxy = ScriptedServer::start(move |exchange| {
        if exchange.is_change() {
            let statements = "PRAGMA busy_timeout = 5000; PRAGMA foreign_keys = ON; DELETE FROM changes";
            rusqlite::Connection::open(&journal).unwrap().execute_batch(statements).unwrap();
        }
        exchange.forward(&api)
    });
    setup.configure(&[("lab", proxy.entry(), token("any"))]);
    let record = setup.make(apply(documents(["one", "two"].map(|name| config_map("shop", name, json!({}))))));
    assert_eq!(outcomes(&App::open(&setup.home).record(&record)), [Outcome::Made; 2]);
}

#[test]
fn two_instances_share_their_records_and_undo_each_once() {
    let setup = Setup::new();
    let second = App::open(&setup.home);
    let record = setup.make(scale(5));
    wait_equal(|| second.list_changes().len(), 1);
    second.undo(&record).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 2);
    setup.app.run(setup.app.stop_context("lab"));
    setup.cluster.api.patch(WEB, json!({ "spec": { "replicas": 5 } }));
    wait_equal(|| setup.app.record(&record).state, ChangeState::Undone);
    assert_eq!(code(setup.app.undo(&record)), Some(ErrorCode::Conflict));
}

#[test]
fn a_drain_and_a_draft_outlast_kill_9() {
    let drain = on("drain", "nodes", "one", json!({ "force": true, "gracePeriod": 7 }));
    let drafts = [json!({ "text": "kind: Pod" }), json!({ "text": "kind: Secret" })];
    if let Some(options) = in_child() {
        let app = App::with(options);
        assert_eq!(app.run(app.save_drafts(drafts.to_vec())).unwrap(), [1]);
        app.make("lab", drain);
        loop {
            std::thread::park();
        }
    }
    let setup = Setup::new();
    setup.cluster.api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "one" } }));
    let mut pod = bare_pod("shop", "slow");
    pod["spec"]["nodeName"] = "one".into();
    setup.cluster.api.create(pod);
    let app = &setup.app;
    let progress = || app.list_changes().pop().and_then(|record| record.progress).map(|it| it.message);

    let process = Process::spawn(&mut child(&setup.home, ""));
    wait_equal(progress, Some("Waiting for 1 pod to stop".to_owned()));
    assert_eq!(app.list_changes()[0].unfinished_drains, []);
    assert_eq!(app.run(app.list_drafts()).unwrap().len(), 0);
    drop(process);

    wait_equal(progress, Some("Not followed to its end: Kubetend was closed".to_owned()));
    let unfinished =
        json!({ "context": "lab", "node": "one", "force": true, "deleteEmptyDirData": false, "gracePeriod": 7 });
    assert_eq!(json!(app.list_changes()[0].unfinished_drains), json!([unfinished]));
    assert_eq!(app.run(app.list_drafts()).unwrap(), drafts[..1]);
    setup.make(drain);
    assert_eq!(app.list_changes()[1].unfinished_drains, []);
}

#[test]
fn a_write_is_stored_as_made_before_its_fields_are_given_back() {
    let setup = Setup::new();
    let api = setup.cluster.api.clone();
    let journal = setup.home.path(JOURNAL);
    let (stored, at_second_patch) = std::sync::mpsc::channel();
    let proxy = ScriptedServer::start(move |exchange| {
        if exchange.target.contains("fieldManager=kubetend-managed-fields") {
            let journal = rusqlite::Connection::open(&journal).unwrap();
            let outcome =
                journal.query_row("SELECT json ->> 'outcome' FROM objects", [], |row| row.get::<_, String>(0));
            stored.send(outcome.unwrap()).unwrap();
        }
        exchange.forward(&api)
    });
    setup.configure(&[("lab", proxy.entry(), token("any"))]);
    setup.make(on("setImage", "deploy", "web", json!({ "images": { "app": "web:2" } })));
    assert_eq!(at_second_patch.try_recv().unwrap(), "made");
}

#[test]
fn a_damaged_journal_is_kept_and_named_and_changes_go_on() {
    let setup = Setup::new();
    setup.home.write(JOURNAL, "not a database\n".repeat(100));
    setup.app.undo(&setup.make(scale(3))).unwrap();
    let problem = setup.app.list_contexts().problems.pop().unwrap();
    let (_, kept) = problem.message.split_once("it is kept as ").unwrap();
    assert_eq!(fs::read_to_string(kept).unwrap(), "not a database\n".repeat(100));
}

#[test]
fn nothing_is_sent_while_the_journal_cannot_be_written_and_reading_goes_on() {
    let setup = Setup::new();
    fs::create_dir_all(setup.home.path(JOURNAL)).unwrap();
    let error = setup.app.commit(&setup.preview(scale(3)).unwrap()).unwrap_err();
    assert!(
        error.message.starts_with("cannot write the journal") && error.message.ends_with("nothing was sent"),
        "{error}"
    );
    assert_eq!((setup.changes_sent(), setup.app.list_changes().len()), (0, 0));
    assert_eq!(setup.app.keys(&setup.app.live("lab", "deployments")), ["shop/web"]);

    fs::remove_dir(setup.home.path(JOURNAL)).unwrap();
    setup.make(scale(3));
    assert_eq!(setup.app.list_contexts().problems, []);
}

#[test]
fn a_journal_of_format_1_opens_whole() {
    let Setup { app, home, cluster } = Setup::new();
    drop(app);
    // The scale that the sample was sending at the crash.
    home.kubectl("scale deploy/web --namespace=shop --replicas=1");
    home.kubectl(r#"patch deploy/web --namespace=shop --field-manager=kubetend --patch={"spec":{"replicas":2}}"#);
    let uid = |path: &str| text(&cluster.api.get(path)["metadata"]["uid"]).to_owned();
    let sql = include_str!("journal-v1.sql")
        .replace("{NOW}", &jiff::Timestamp::now().as_millisecond().to_string())
        .replace("{CLUSTER}", &uid("/api/v1/namespaces/kube-system"))
        .replace("{UID}", &uid(WEB));
    rusqlite::Connection::open(home.write(JOURNAL, "")).unwrap().execute_batch(&sql).unwrap();

    let app = App::open(&home);
    wait_equal(|| outcomes(&app.list_changes()[0]), [Outcome::Made, Outcome::Made, Outcome::Unknown]);
    let record = app.list_changes().remove(0);
    assert_eq!((&*record.unfinished_drains[0].node, record.objects[2].warning.as_deref()), ("one", Some("A warning")));
    assert_eq!(app.run(app.list_drafts()).unwrap(), [json!({ "text": "kind: Pod" })]);
    app.undo(&record).unwrap();
    assert_eq!(cluster.api.get("/api/v1/namespaces/shop/configmaps/gone")["data"]["a"], "kept");
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 1);
}
