//! What becomes of a loan when its context changes.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

#[test]
fn it_goes_on_through_new_credentials_and_a_rename_and_ends_with_its_context() {
    let cluster = Cluster::audited();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (home, app) = App::on(&[through("lab", &cluster, &relay)]);
    let (id, borrower) = app.lend("lab");
    assert_eq!(relay.open(), 0);
    let mut command = borrower.kubectl_command(&home, "get configmaps -n shop --watch-only -o name");
    let mut watch = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut printed = BufReader::new(watch.0.stdout.take().unwrap()).lines();
    let mut watch_sees = |name: &str| {
        cluster.api.create(config_map("shop", name, json!({})));
        assert_eq!(printed.next().unwrap().unwrap(), format!("configmap/{name}"));
    };
    wait_equal(|| cluster.watches("configmaps"), 1);
    watch_sees("first");
    let info = app.connection(&id);
    assert_eq!((info.kind, info.loan.unwrap().program.as_deref()), (ConnectionKind::Loan, Some("kubectl")));
    assert!(info.traffic.unwrap().received > 1000);

    home.kubectl(&format!("config set-credentials lab --token={READER_TOKEN}"));
    app.next_change();
    assert_eq!(borrower.user().unwrap(), "reader");
    watch_sees("second");

    home.kubectl("config rename-context lab staging");
    assert_eq!(app.next_change().ended, []);
    assert_eq!(app.connection(&id).context, "staging");
    app.run(app.set_lock("staging", true)).unwrap();
    assert!(borrower.kubectl(&home, "create namespace a").unwrap_err().contains("staging is locked"));
    watch_sees("third");

    home.kubectl("config delete-context staging");
    assert_eq!(app.next_change().ended[0].id, id);
    assert!(!borrower.kubeconfig.exists());
    borrower.wait_until_ended();
    wait_equal(|| (cluster.watches("configmaps"), relay.open(), watch.has_ended()), (0, 0, true));
}

#[test]
fn it_ends_when_its_context_leads_to_another_cluster() {
    // As with Teleport, one address serves two clusters, and the credential chooses between them.
    let proxy = ScriptedServer::start(|exchange| {
        let uid = exchange.header("authorization").unwrap().to_owned();
        exchange.json(200, &json!({ "metadata": { "uid": uid } }))
    });
    let (home, app) = App::on(&[("lab", proxy.entry(), token("first")), offline("moved")]);
    let (_, borrower) = app.lend("lab");
    let (_, moved) = app.lend("moved");
    borrower.api.get("/version");
    home.write_config(&[("lab", proxy.entry(), token("second")), ("moved", proxy.entry(), token("first"))]);
    app.next_change();
    moved.wait_until_ended();
    borrower.api.json("DELETE", "/api/v1/nodes/one", None).unwrap_err();
    borrower.wait_until_ended();
    assert!(proxy.requests("/nodes/one").is_empty());
}

#[test]
#[cfg(unix)]
fn loans_share_the_contexts_one_login_and_say_why_it_failed() {
    let cluster = Cluster::start();
    let home = Home::default();
    let version = "client.authentication.k8s.io/v1";
    let answer = json!({ "apiVersion": version, "kind": "ExecCredential", "status": { "token": ADMIN_TOKEN } });
    let login = |name: &str, script: &str| json!({ "exec": { "apiVersion": version, "command": home.write_script(name, script), "interactiveMode": "Never" } });
    let working = login("working", &format!("echo run >>{}; echo '{answer}'", home.path("runs").display()));
    let failing = login("failing", "echo the SSO session has expired >&2; exit 1");
    home.write_config(&[("lab", cluster.entry(), working), ("expired", cluster.entry(), failing)]);
    let app = App::open(&home);
    app.live("lab", "pods");
    for _ in 0..2 {
        app.lend("lab").1.kubectl(&home, "get namespaces").unwrap();
    }
    assert_eq!(home.read("runs"), "run\n");

    let (id, borrower) = app.lend("expired");
    let failure = borrower.kubectl(&home, "get pods").unwrap_err();
    assert!(failure.contains("the SSO session has expired"), "{failure}");
    assert_eq!(app.connection(&id).error.unwrap().code, ErrorCode::LoginFailed);
}

#[test]
fn a_borrower_that_stops_reading_holds_up_only_its_own_request() {
    let cluster = Cluster::audited();
    let (home, app) = App::on(&[cluster.context("lab")]);
    let (id, borrower) = app.lend("lab");
    // Nobody reads its output, so it soon stops reading from the loan.
    let mut command =
        borrower.kubectl_command(&home, "get --raw /api/v1/namespaces/shop/configmaps?watch=true&resourceVersion=0");
    let _stalled = Process::spawn(command.stdout(Stdio::piped()));
    wait_equal(|| cluster.watches("configmaps"), 1);
    let table =
        app.start_watcher(WatchRequest::new("lab", "configmaps").namespace("shop").shape(Shape::Table)).unwrap();
    let data = json!({ "text": "x".repeat(1_000_000) });
    for number in 0..24 {
        cluster.api.create(config_map("shop", &format!("large-{number}"), data.clone()));
    }
    wait_equal(|| app.keys(&table.id).len(), 24);
    assert_eq!(borrower.user().unwrap(), "admin");
    // Socket buffers take a few megabytes. The rest has stayed with the server.
    assert!(app.connection(&id).traffic.unwrap().received < 16_000_000);
}

#[test]
#[cfg(unix)]
fn the_next_start_clears_what_a_killed_process_left_and_nothing_of_a_running_one() {
    if let Some(options) = in_child() {
        let app = App::with(options);
        let (_, borrower) = app.lend("lab");
        println!("\nlent {}", borrower.kubeconfig.display());
        return signal(std::process::id(), "KILL");
    }
    let (home, running) = App::on(&[offline("lab")]);
    let (_, kept) = running.lend("lab");
    let printed = String::from_utf8(child(&home, "").output().unwrap().stdout).unwrap();
    let left = Borrower::new(printed.lines().find_map(|line| line.strip_prefix("lent ")).unwrap());
    drop(App::open(&home));
    left.wait_until_ended();
    assert!(kept.kubeconfig.exists());
    running.run(running.shutdown());
    assert!(!kept.kubeconfig.exists());
}
