//! The OIDC auth provider, with a scripted issuer that accepts each refresh token once.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use base64::{Engine, prelude::*};
use kubetend_core::*;
use kubetend_testkit::*;
use parking_lot::Mutex;

use crate::app::*;

const FAR: usize = 4_000_000_000;
const STORED: &str = "config view --raw -o jsonpath={.users[0].user.auth-provider.config.refresh-token}";

fn jwt(expiry: usize) -> String {
    format!("e30.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(format!("{{\"exp\":{expiry}}}")))
}

/// Trades `refresh-0` for `refresh-1` and an ID token, and so on. It answers only while `gate` is free.
fn issuer(gate: Arc<Mutex<()>>) -> ScriptedServer {
    let issued = AtomicUsize::new(0);
    ScriptedServer::start(move |exchange| {
        if exchange.target == "/realm/.well-known/openid-configuration" {
            return exchange.json(
                200,
                &json!({ "token_endpoint": format!("https://{}/token", exchange.header("host").unwrap()) }),
            );
        }
        let is_ours = exchange.header("authorization") == Some(&format!("Basic {}", BASE64_STANDARD.encode("app:shh")));
        if !is_ours || !exchange.body.ends_with(&format!("refresh_token=refresh-{}", issued.load(SeqCst))) {
            return exchange.json(400, &json!({ "error": "invalid_grant" }));
        }
        let number = issued.fetch_add(1, SeqCst) + 1;
        drop(gate.lock());
        exchange.json(200, &json!({ "id_token": jwt(FAR + number), "refresh_token": format!("refresh-{number}") }))
    })
}

/// Accepts the ID token with this number alone.
fn server(accepted: Arc<AtomicUsize>) -> ScriptedServer {
    ScriptedServer::pods(move |exchange| {
        let is_accepted =
            exchange.header("authorization") == Some(&format!("Bearer {}", jwt(FAR + accepted.load(SeqCst))));
        if is_accepted { one_pod(exchange) } else { exchange.json(401, &json!({})) }
    })
}

/// Its ID token has expired.
fn user(issuer: &ScriptedServer, refresh_token: &str) -> Json {
    let config = json!({
        "idp-issuer-url": format!("{}/realm", issuer.url()), "idp-certificate-authority-data": issuer.entry()["certificate-authority-data"],
        "client-id": "app", "client-secret": "shh", "id-token": jwt(1000), "refresh-token": refresh_token,
    });
    json!({ "auth-provider": { "name": "oidc", "config": config } })
}

#[test]
fn an_expired_token_is_refreshed_once_and_written_back_for_kubectl() {
    let issuer = issuer(Arc::default());
    let server = server(Arc::new(1.into()));
    let (home, app) = App::on(&[
        ("a", server.entry(), user(&issuer, "refresh-0")),
        ("revoked", server.entry(), user(&issuer, "revoked")),
    ]);
    let ids = app.start_many("a", 5);
    assert_eq!(app.next_change().changed, ["a"]);
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!(home.kubectl(STORED), "refresh-1");
    home.kubectl("get --raw /api/v1/pods");
    assert_eq!(issuer.requests("/token").len(), 1);

    let refusal = app.blocked(&app.start("revoked", "pods"));
    assert!(refusal.code == ErrorCode::LoginFailed && refusal.message.contains("invalid_grant"), "{refusal:?}");
}

#[test]
fn our_own_write_back_restarts_nothing_and_anothers_does() {
    let accepted = Arc::new(AtomicUsize::new(1));
    let issuer = issuer(Arc::default());
    let server = server(accepted.clone());
    let (home, app) = App::on(&[("a", server.entry(), user(&issuer, "refresh-0"))]);
    let id = app.live("a", "pods");
    let ended = app.client("a").unwrap().1;
    app.next_change();
    accepted.store(2, SeqCst);
    app.run(app.list_namespaces("a")).unwrap();
    app.next_change();
    assert_eq!((&*home.kubectl(STORED), server.requests("/pods").len(), ended.is_cancelled()), ("refresh-2", 2, false));
    assert!(!app.history_text().contains("restarted"), "{}", app.history_text());

    accepted.store(9, SeqCst);
    home.write("config", home.read("config").replace(&jwt(FAR + 2), &jwt(FAR + 9)));
    app.run(ended.cancelled());
    app.reaches(&id, WatcherState::Live);
    assert_eq!(issuer.requests("/token").len(), 2);
}

#[test]
fn an_exit_waits_for_a_token_that_is_on_its_way() {
    let gate = Arc::new(Mutex::new(()));
    let issuer = issuer(gate.clone());
    let server = server(Arc::default());
    let held = gate.lock();
    let (home, app) = App::on(&[("a", server.entry(), user(&issuer, "refresh-0"))]);
    app.start("a", "pods");
    wait_equal(|| issuer.requests("/token").len(), 1);
    let core = (*app).clone();
    let exit = app.runtime.spawn(async move { core.shutdown().await });
    wait_equal(|| app.list_watchers(), []);
    drop(held);
    app.run(exit).unwrap();
    // Whatever still ran would end here.
    drop(app);
    assert_eq!(home.kubectl(STORED), "refresh-1");
}
