//! Finding the contexts that are worth deleting.

use std::{net::TcpListener, sync::Arc};

use kubetend_core::*;
use kubetend_testkit::*;
use parking_lot::RwLock;

use crate::{app::*, editing::delete};

#[test]
fn a_refusal_is_an_answer_and_a_probe_needs_no_login() {
    let cluster = Cluster::start();
    let home = Home::default();
    let refusing = [401, 403].map(|status| {
        ScriptedServer::start(move |exchange| {
            assert_eq!(exchange.header("authorization"), None);
            exchange.json(status, &json!({}))
        })
    });
    let hanging_up = ScriptedServer::start(|_| Err(std::io::ErrorKind::Other.into()));
    home.write_config(&[
        ("plugin", cluster.entry(), home.short_lived_login()),
        ("401", refusing[0].entry(), token("a-secret")),
        ("403", refusing[1].entry(), token("a-secret")),
        ("another-authority", cluster.entry_at(&refusing[0].url()), json!({})),
        ("hangs-up-after-tls", hanging_up.entry(), json!({})),
    ]);
    let app = App::open(&home);
    for context in app.names() {
        assert_eq!(app.run(app.probe_context(&context)), Ok(None), "{context}");
    }
    assert_eq!(refusing.each_ref().map(|server| server.requests("/version").len()), [1, 1]);
    assert_eq!((home.read("runs"), app.list_connections().len()), (String::new(), 0));
}

#[test]
fn a_server_that_hangs_up_or_says_nothing_is_silent() {
    let server = ScriptedServer::pods(one_pod);
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let relay = Relay::start(Protocol::Plain, server.port());
    relay.set_blocked(true);
    let at = |url: String| json!({ "server": url, "insecure-skip-tls-verify": true });
    let (_home, app) = App::on(&[
        ("hangs-up", at(relay.url("https")), json!({})),
        ("plain", at(relay.url("http")), json!({})),
        ("mute", at(format!("https://{}", mute.local_addr().unwrap())), json!({})),
        ("unusable", json!({}), json!({})),
    ]);
    for (context, words) in [("hangs-up", "cannot reach"), ("plain", "cannot reach"), ("mute", "not answer for 10 s")] {
        let verdict = app.run(app.probe_context(context)).unwrap().expect(context);
        assert!(verdict.cause == DefunctCause::Silent && verdict.message.contains(words), "{verdict:?}");
    }
    let refusal = |context| app.run(app.probe_context(context)).unwrap_err().code;
    assert_eq!([refusal("unusable"), refusal("gone")], [ErrorCode::InvalidConfig, ErrorCode::UnknownContext]);
}

mod quick {
    use super::*;

    #[test]
    fn expired_and_dangling_contexts_are_found_and_deleted_in_one_step() {
        let home = Home::default();
        let server = ScriptedServer::pods(one_pod);
        home.write("old.crt", include_str!("expired.crt"));
        let pair = server.authority.client("me");
        home.write("new.crt", pair.certificate);
        home.write("key", pair.key);
        let certificate = |file: &str| json!({ "client-certificate": file, "client-key": "key" });
        let mut with_token = certificate("old.crt");
        with_token["token"] = "still-good".into();
        let terminal =
            json!({ "apiVersion": "client.authentication.k8s.io/v1", "command": "x", "interactiveMode": "Always" });
        let users = [
            ("valid", certificate("new.crt")),
            ("expired", certificate("old.crt")),
            ("has-a-token-too", with_token),
            ("needs-a-terminal", json!({ "exec": terminal })),
            ("no-file", certificate("gone.crt")),
            ("no-cluster", json!({})),
            ("no-user", json!({})),
        ];
        home.write_config(&users.map(|(name, user)| (name, server.entry(), user)));
        home.kubectl("config delete-cluster no-cluster");
        home.kubectl("config delete-user no-user");
        let before = home.read("config");
        let app = App::open(&home);
        let extra = home.write("extra", "contexts: [{name: bare, context: {}}]");
        app.run(app.add_source(&extra)).unwrap();

        let found = app.list_defunct();
        let missing =
            format!("user \"no-file\": client-certificate {} does not exist", home.path("gone.crt").display());
        assert_eq!(
            found.iter().map(|it| json!([it.context, it.cause, it.message])).collect::<Json>(),
            json!([
                [format!("{}#bare", extra.display()), "dangling", "it names no cluster"],
                ["expired", "expired", "its client certificate expired on 2021-03-04"],
                ["no-cluster", "dangling", "cluster \"no-cluster\" is not defined"],
                ["no-file", "dangling", missing],
                ["no-user", "dangling", "user \"no-user\" is not defined, so no credentials are sent"],
            ])
        );
        let record = app.run(app.edit(delete(&found.iter().map(|it| &*it.context).collect::<Vec<_>>(), true))).unwrap();
        assert_eq!(home.kubectl("config get-contexts -o name"), "has-a-token-too\nneeds-a-terminal\nvalid\n");
        app.run(app.undo_edit(&record.id)).unwrap();
        assert_eq!((home.read("config"), app.list_defunct(), server.requests("").len()), (before, found, 0));
    }

    #[test]
    fn sixteen_probes_run_at_once_and_a_stop_ends_them_all() {
        let gate = Arc::new(RwLock::new(()));
        let _shut = gate.write();
        let passage = gate.clone();
        let slow = ScriptedServer::start(move |exchange| {
            drop(passage.read());
            exchange.json(200, &json!({}))
        });
        let quick = ScriptedServer::pods(one_pod);
        let (_home, app) = App::on(&[("slow", slow.entry(), json!({})), ("quick", quick.entry(), json!({}))]);
        let start = |core: Kubetend| app.runtime.spawn(async move { core.probe_context("slow").await });
        let probes: Vec<_> = (0..40).map(|_| start(app.clone())).collect();
        wait_until("the first probes", || slow.requests("").len() >= 16);
        app.live("quick", "pods");
        assert_eq!(slow.requests("").len(), 16);
        app.run(app.stop_all());
        for probe in probes {
            assert_eq!(app.run(probe).unwrap().unwrap_err().code, ErrorCode::Stopped);
        }
    }
}
