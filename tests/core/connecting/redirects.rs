//! What goes along with a redirect.

use std::sync::Arc;

use kubetend_testkit::workloads::config_map;
use parking_lot::Mutex;

use super::*;

#[test]
fn a_write_follows_only_a_redirect_that_repeats_it_at_the_same_origin() {
    let cluster = Cluster::start();
    cluster.api.create(config_map("shop", "settings", json!({})));
    let delete = json!({ "action": "delete", "resource": "configmaps", "namespace": "shop", "name": "settings" });
    for (status, origin, is_made) in [(302, "", false), (307, &*cluster.api.url, false), (307, "", true)] {
        let moved = format!(
            "set $case $request_method$arg_again; if ($case = DELETE) {{ return {status} {origin}$uri?again=1&$args; }}"
        );
        let nginx = Nginx::start(&cluster, "http2", &moved);
        let (_home, app) = App::on(&[("a", cluster.entry_at(&nginx.url()), admin())]);
        match app.preview("a", delete.clone()).and_then(|preview| app.commit(&preview)) {
            Ok(record) => assert!(is_made, "{record:?}"),
            Err(error) => assert!(!is_made && error.message.contains("it was not sent on"), "{error}"),
        }
        assert_eq!(cluster.api.json("GET", "/api/v1/namespaces/shop/configmaps/settings", None).is_err(), is_made);
    }
}

mod quick {
    use super::*;

    #[test]
    fn another_origin_gets_no_credentials_and_its_watch_ends_with_the_context() {
        let heads = Arc::new(Mutex::new(String::new()));
        let heard = heads.clone();
        let other = ScriptedServer::pods(move |exchange| {
            *heard.lock() += &exchange.head.to_lowercase();
            one_pod(exchange)
        });
        let relay = Relay::start(Protocol::Plain, other.port());
        let url = relay.url("https");
        let server = ScriptedServer::start(move |exchange| {
            exchange.reply(307, &format!("location: {url}{}\r\n", exchange.target), b"")
        });
        let mut entry = server.entry();
        entry["certificate-authority-data"] = data(format!("{}{}", server.authority.pem, other.authority.pem));
        let (home, app) = App::on(&[("a", entry, json!({ "token": "the-token", "as": "the-boss" }))]);
        assert_eq!(app.keys(&app.live("a", "pods")), ["only"]);
        let heads = heads.lock().clone();
        assert!(heads.contains("watch=true") && !heads.contains("the-token") && !heads.contains("the-boss"), "{heads}");
        home.kubectl("config delete-context a");
        wait_equal(|| relay.open(), 0);
    }

    #[test]
    fn a_redirect_to_another_origin_is_not_followed_back_to_the_cluster() {
        let cluster_url = Arc::new(Mutex::new(String::new()));
        let redirect_to = cluster_url.clone();
        let other = ScriptedServer::start(move |exchange| {
            let location = format!("location: {}/returned\r\n", redirect_to.lock());
            exchange.reply(307, &location, b"")
        });
        let targets = Arc::new(Mutex::new(Vec::new()));
        let received = targets.clone();
        let location = format!("location: https://127.0.0.1:{}/\r\n", other.port());
        let server = ScriptedServer::start(move |exchange| {
            received.lock().push(exchange.target.clone());
            exchange.reply(307, &location, b"")
        });
        *cluster_url.lock() = format!("https://127.0.0.1:{}", server.port());
        let mut entry = server.entry();
        entry["certificate-authority-data"] = data(format!("{}{}", server.authority.pem, other.authority.pem));
        let (_home, app) = App::on(&[("a", entry, json!({ "token": "the-token", "as": "the-boss" }))]);

        let error = app.run(app.list_namespaces("a")).unwrap_err();
        assert!(error.message.contains("and back again"), "{error}");
        assert!(!targets.lock().iter().any(|target| target == "/returned"));
    }
}
