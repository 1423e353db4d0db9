use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

#[test]
fn no_marker_reaches_a_result_an_event_or_the_history() {
    let home = Home::default();
    let marked = MarkedCredentials::start();
    marked.write_config(&home);
    let app = App::open(&home);
    let mut said = String::new();
    let mut hear = |what: &dyn std::fmt::Debug| said += &format!("{what:?}\n");
    for context in app.names() {
        let id = app.start(&context, "pods");
        hear(&wait_for(&context, || app.info(&id).last_error));
        hear(&app.run(app.check_connection(&context)));
        hear(&app.run(app.list_kinds(&context, true)));
        hear(&app.run(app.reveal_secret(&context, "shop", "any")));
        hear(&app.run(app.export_context(&context, home.config())));
    }
    hear(&app.run(app.preview_delete(&app.names())));
    hear(&app.run(app.preview_import(ImportSource::File(home.config()))));
    hear(&app.run(app.edit(Edit::Rename { context: "token".into(), name: "basic".into() })));
    for broken in MarkedCredentials::BROKEN_FILES {
        let source = ImportSource::Text(broken.into());
        hear(&source);
        hear(&app.run(app.preview_import(source)).unwrap_err());
        let before = app.list_contexts().problems;
        home.write("config", broken);
        hear(&wait_for("the problem", || Some(app.list_contexts()).filter(|list| list.problems != before)));
    }
    hear(&(app.list_watchers(), app.history(), app.drain()));
    assert!(
        said.contains("echo: Bearer •••") && said.contains("given --client-secret=•••"),
        "the errors were not provoked:\n{said}"
    );
    MarkedCredentials::assert_kept(&said);
}

#[test]
fn a_secrets_values_come_only_from_reveal() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("a")]);
    let apply = |name: &str| {
        let metadata = json!({ "name": name, "annotations": { "owner": "payments" } });
        let secret = json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": { "password": "MARKER" }, "data": { "binary": "/w==" } });
        home.write("secret.json", secret.to_string());
        home.kubectl("apply -n shop -f secret.json");
    };
    apply("listed");
    let start = |resource, shape| app.start_watcher(WatchRequest::new("a", resource).shape(shape)).unwrap().id;
    let ids = [start("secrets", Shape::Objects), start("Secret", Shape::Objects), start("secrets", Shape::Table)];
    app.all_reach(&ids, WatcherState::Live);
    apply("watched");
    for id in &ids {
        wait_equal(|| app.keys(id).len(), 2);
        let text = json!(app.list_cached(id).unwrap()).to_string();
        assert!(!text.contains("MARKER") && !text.contains(&BASE64_STANDARD.encode("MARKER")), "{text}");
    }
    let shown = object(&app.get_cached(&ids[0], "shop/watched").unwrap().unwrap());
    assert_eq!(
        json!([shown["data"], shown["metadata"]["annotations"]["owner"]]),
        json!([{ "binary": "", "password": "" }, "payments"])
    );
    assert_eq!(
        json!(app.run(app.reveal_secret("a", "shop", "watched")).unwrap()),
        json!({ "binary": "base64:/w==", "password": "MARKER" })
    );
}
