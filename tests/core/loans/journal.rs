//! What the journal keeps of a borrower's writes.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

fn writes(app: &App) -> Vec<(String, Outcome)> {
    let objects = app.list_changes().into_iter().rev().flat_map(|record| record.objects);
    objects.map(|object| (object.title, object.outcome)).collect()
}

#[test]
fn writes_are_recorded_by_verb_and_object_without_their_bodies() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("lab")]);
    let (_, borrower) = app.lend("lab");
    let kubectl = |line: &str| borrower.kubectl(&home, &format!("-n shop {line}"));
    kubectl("create secret generic db --from-literal=password=hunter2").unwrap();
    kubectl("create secret generic db --from-literal=password=hunter2").unwrap_err();
    kubectl("label secret db a=b --dry-run=server").unwrap();
    kubectl("delete secret db --dry-run=server").unwrap();
    kubectl("delete secret db --wait=false").unwrap();
    let expected = [
        ("create secrets shop/db".to_owned(), Outcome::Made),
        ("create secrets shop/db".to_owned(), Outcome::NotMade),
        ("delete secrets shop/db".to_owned(), Outcome::Made),
    ];
    assert_eq!(writes(&app), expected);
    app.run(app.shutdown());

    let app = App::open(&home);
    assert_eq!(writes(&app), expected);
    let record = &app.list_changes()[0];
    assert_eq!((record.program.as_deref(), record.undoable, &record.command), (Some("kubectl"), false, &None));
    assert!(app.undo(record).is_err());
    for file in ["state/journal.sqlite", "state/journal.sqlite-wal"] {
        let stored = String::from_utf8_lossy(&std::fs::read(home.path(file)).unwrap_or_default()).into_owned();
        assert!(!stored.contains("hunter2") && !stored.contains("aHVudGVyMg"));
    }
}

#[test]
fn a_write_that_is_cut_off_is_unknown() {
    let server =
        ScriptedServer::start(
            |exchange| if exchange.is_change() { exchange.hang() } else { exchange.json(200, &json!({})) },
        );
    let (_home, app) = App::on(&[("lab", server.entry(), token("a"))]);
    let (id, borrower) = app.lend("lab");
    std::thread::scope(|scope| {
        scope.spawn(|| borrower.api.json("DELETE", "/api/v1/nodes/one", None).unwrap_err());
        wait_equal(|| server.requests("/nodes/one").len(), 1);
        assert_eq!(writes(&app), [("delete nodes one".into(), Outcome::Sending)]);
        app.run(app.stop_connection(&id));
    });
    let record = &app.list_changes()[0];
    assert_eq!((record.state, record.objects[0].checking), (ChangeState::Unknown, false));
}

#[test]
fn a_busy_program_does_not_push_out_a_change_that_can_be_undone() {
    let cluster = Cluster::start();
    cluster.api.create(config_map("shop", "settings", json!({})));
    let (_home, app) = App::on(&[cluster.context("lab")]);
    let deletion = json!({ "action": "delete", "resource": "configmaps", "namespace": "shop", "name": "settings" });
    let record = app.make("lab", deletion);
    let (_, borrower) = app.lend("lab");
    for number in 0..110 {
        let agent = format!("program-{number}");
        borrower.api.forward("DELETE", "/api/v1/namespaces/shop/configmaps/none", &[("user-agent", &agent)], "");
    }
    assert_eq!(app.list_changes().len(), 101);
    app.undo(&record).unwrap();
}
