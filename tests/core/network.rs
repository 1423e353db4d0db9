//! Proxies, cuts, silence and clusters that change under a watcher.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

fn with(mut entry: Json, key: &str, value: impl Into<Json>) -> Json {
    entry[key] = value.into();
    entry
}

#[test]
fn proxies_server_names_and_prefixes_are_honoured() {
    let cluster = Cluster::start();
    let prefixed = ScriptedServer::pods(one_pod);
    let http = Relay::start(Protocol::HttpProxy, cluster.port);
    let socks = Relay::start(Protocol::Socks5, cluster.port);
    let hidden = || cluster.entry_at("https://cluster.invalid:6443");
    let by_name = || cluster.entry_at(&format!("https://localhost:{}", cluster.port));
    let contexts = [
        ("http", with(hidden(), "proxy-url", http.url("http").replace("//", "//me:p%40ss@"))),
        ("socks", with(hidden(), "proxy-url", socks.url("socks5").replace("//", "//me:p%40ss@"))),
        ("named", with(by_name(), "tls-server-name", "cluster.invalid")),
        ("insecure", json!({ "server": by_name()["server"], "insecure-skip-tls-verify": true })),
        ("prefix", with(prefixed.entry(), "server", format!("{}/k8s/clusters/c-1/", prefixed.url()))),
        ("misnamed", by_name()),
    ];
    let (_home, app) = App::on(&contexts.clone().map(|(name, entry)| (name, entry, token(ADMIN_TOKEN))));
    for (name, _) in &contexts[..5] {
        app.live(name, "pods");
    }
    assert!(
        http.proxy_handshakes()[0].starts_with("CONNECT cluster.invalid:6443 ")
            && http.proxy_handshakes()[0].contains("Basic bWU6cEBzcw==")
    );
    // Large enough for the server to compress it, if it is asked to.
    let data = json!({ "text": "x".repeat(300_000) });
    cluster.api.create(config_map("shop", "large", data.clone()));
    assert!(object(&app.get_cached(&app.live("http", "configmaps"), "shop/large").unwrap().unwrap())["data"] == data);
    assert_eq!(socks.proxy_handshakes(), ["me:p@ss@cluster.invalid"]);
    assert_eq!(prefixed.requests("/k8s/clusters/c-1/api/v1/pods?").len(), 2);
    assert!(
        app.reaches(&app.start("misnamed", "pods"), WatcherState::Retrying)
            .status
            .error
            .unwrap()
            .message
            .contains("not valid for name")
    );
}

/// These take 20 to 40 s each, so they share one test.
#[test]
fn silence_is_noticed_and_a_quiet_watch_is_left_alone() {
    let cluster = Cluster::start();
    let http1 = ScriptedServer::pods(one_pod);
    let hanging = ScriptedServer::pods(|exchange| exchange.hang());
    let stalling = ScriptedServer::pods(|exchange| exchange.begin_stream().and_then(|()| exchange.hang()));
    let dripping = ScriptedServer::pods(|exchange| {
        exchange.begin_stream()?;
        loop {
            exchange.chunk(" ").and_then(|()| exchange.pause(std::time::Duration::from_millis(200)))?;
        }
    });
    cluster.api.create(bare_pod("shop", "before"));
    let relays = [cluster.port, http1.port()].map(|port| Relay::start(Protocol::Plain, port));
    let (_home, app) = App::on(&[
        through("http2", &cluster, &relays[0]),
        ("http1", with(http1.entry(), "server", relays[1].url("https")), json!({})),
        ("hanging", hanging.entry(), json!({})),
        ("stalling", stalling.entry(), json!({})),
        ("dripping", dripping.entry(), json!({})),
        cluster.context("quiet2"),
        ("quiet1", http1.entry(), json!({})),
    ]);
    let lists = ["hanging", "stalling", "dripping"].map(|context| app.start(context, "pods"));
    let [pinged, unpinged, quiet @ ..] =
        ["http2", "http1", "quiet2", "quiet1"].map(|context| app.live(context, "pods"));
    relays.iter().for_each(Relay::silence);
    cluster.api.delete("/api/v1/namespaces/shop/pods/before");
    cluster.api.create(bare_pod("shop", "after"));
    wait_equal(|| app.keys(&quiet[0]), ["shop/after"]);

    assert!(wait_for("the failed ping", || app.info(&pinged).last_error).message.contains("stopped answering"));
    for id in lists.iter().chain([&unpinged]) {
        assert_eq!(wait_for("the timeout", || app.info(id).last_error).code, ErrorCode::Timeout);
    }
    let stale = |event: &Event| matches!(event, Event::WatcherChanged(info) if info.id == pinged && info.status.stale_since.is_some() && info.objects == 1);
    assert!(app.drain().iter().any(stale));
    wait_equal(|| (app.keys(&pinged), app.info(&unpinged).reconnects), (vec!["shop/after".to_owned()], 1));
    assert_eq!(relays.each_ref().map(|relay| relay.proxy_handshakes().len()), [2, 2]);
    assert_eq!(quiet.map(|id| app.info(&id).last_error), [None, None]);
}

#[test]
fn forbidden_and_deleted_resources_block_their_own_watcher() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("nightly", "Completed", "1Gi")]);
    let (_home, app) = App::on(&[cluster.context("admin"), ("developer", cluster.entry(), token(DEVELOPER_TOKEN))]);
    let start = |resource| app.start_watcher(WatchRequest::new("developer", resource).namespace("shop")).unwrap().id;
    let allowed = start("pods");
    let forbidden = start("secrets");
    let info = app.reaches(&forbidden, WatcherState::Blocked);
    assert!(info.status.error.unwrap().message.contains("cannot list resource \"secrets\""));
    app.reaches(&allowed, WatcherState::Live);

    let backups = app.live("admin", "backups.demo.invalid");
    cluster.api.delete("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/backups.demo.invalid");
    assert_eq!((app.blocked(&backups).code, app.keys(&backups).len()), (ErrorCode::UnknownResource, 0));
    create_backups(&cluster.api, &[("again", "Completed", "1Gi")]);
    app.restart_watcher(&backups);
    wait_equal(|| app.keys(&backups), ["shop/again"]);
    assert_eq!(app.info(&allowed).last_error, None);
}

mod quick {
    use super::*;

    #[test]
    fn the_environments_proxy_is_used_but_not_for_loopback_nor_over_proxy_url() {
        if let Some(options) = in_child() {
            let app = App::with(options);
            for name in app.names() {
                app.live(&name, "pods");
            }
            return;
        }
        let server = ScriptedServer::pods(one_pod);
        let home = Home::default();
        let general = Relay::start(Protocol::HttpProxy, server.port());
        let own = Relay::start(Protocol::HttpProxy, server.port());
        let at = |port: u16| with(server.entry(), "server", format!("https://cluster.invalid:{port}"));
        home.write_config(&[
            ("far", at(1), json!({})),
            ("near", server.entry(), json!({})),
            ("own", with(at(2), "proxy-url", own.url("http")), json!({})),
        ]);
        passes(
            child(&home, "")
                .env_remove("HTTPS_PROXY")
                .env("https_proxy", general.url("http").trim_start_matches("http://"))
                .env("NO_PROXY", "cluster.invalid:2,"),
        );
        assert_eq!((general.proxy_handshakes().len(), own.proxy_handshakes().len()), (1, 1));
        assert!(general.proxy_handshakes()[0].starts_with("CONNECT cluster.invalid:1 "));
    }
}
