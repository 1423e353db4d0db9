//! The OIDC auth provider, with a scripted issuer that accepts each refresh token once.

use base64::{Engine, prelude::*};
use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

fn jwt(expiry: u64) -> String {
    format!("e30.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(format!("{{\"exp\":{expiry}}}")))
}

#[test]
fn an_expired_token_is_refreshed_once_and_written_back_for_kubectl() {
    const FAR: u64 = 4_000_000_000;
    let used = std::sync::Once::new();
    let issuer = Script::start(move |exchange| {
        if exchange.target == "/realm/.well-known/openid-configuration" {
            return exchange.json(
                200,
                &json!({ "token_endpoint": format!("https://{}/token", exchange.header("host").unwrap()) }),
            );
        }
        let mut granted = false;
        if exchange.body.contains("refresh_token=first")
            && exchange.header("authorization") == Some(&format!("Basic {}", BASE64_STANDARD.encode("app:shh")))
        {
            used.call_once(|| granted = true);
        }
        match granted {
            true => exchange.json(200, &json!({ "id_token": jwt(FAR), "refresh_token": "second" })),
            false => exchange.json(400, &json!({ "error": "invalid_grant" })),
        }
    });
    let server =
        Script::pods(|exchange| match exchange.header("authorization") == Some(&format!("Bearer {}", jwt(FAR))) {
            true => one_pod(exchange),
            false => exchange.json(401, &json!({})),
        });
    let user = |refresh_token| {
        let ca = &issuer.entry()["certificate-authority-data"];
        let config = json!({
            "idp-issuer-url": format!("{}/realm", issuer.url()), "idp-certificate-authority-data": ca,
            "client-id": "app", "client-secret": "shh", "id-token": jwt(1000), "refresh-token": refresh_token,
        });
        json!({ "auth-provider": { "name": "oidc", "config": config } })
    };
    let (home, app) = App::on(&[("a", server.entry(), user("first")), ("revoked", server.entry(), user("revoked"))]);
    let ids: Vec<_> = (0..5)
        .map(|space| app.start_watcher(WatchRequest::new("a", "pods").namespace(format!("n{space}"))).unwrap().id)
        .collect();
    assert_eq!(app.next_change().changed, ["a"]);
    ids.iter().for_each(|id| drop(app.reaches(id, WatcherState::Live)));
    assert_eq!(
        home.kubectl("config view --raw -o jsonpath={.users[0].user.auth-provider.config.refresh-token}"),
        "second"
    );
    home.kubectl("get --raw /api/v1/pods");
    assert_eq!(issuer.requests("/token").len(), 1);

    let refusal = app.blocked(&app.start("revoked", "pods"));
    assert!(refusal.code == ErrorCode::LoginFailed && refusal.message.contains("invalid_grant"), "{refusal:?}");
}
