//! Inputs past each limit get a clear refusal, in a process that may take 1 GiB.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const CAP: &str = "ulimit -d 1048576";

/// Whether this is the process with the cap. The other one runs it.
fn is_capped() -> bool {
    let is_child = in_child().is_some();
    if !is_child {
        passes(&mut child(&Home::default(), CAP));
    }
    is_child
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).unwrap()
}

/// One member of a gzip stream serves for each mebibyte of it.
fn bomb(start: &str, filling: &str, mebibytes: usize, end: &str) -> Vec<u8> {
    [gzip(start), gzip(&filling.repeat((1 << 20) / filling.len())).repeat(mebibytes), gzip(end)].concat()
}

#[test]
fn kubeconfigs() {
    if !is_capped() {
        return;
    }
    let doubling: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (text, cause) in [
        (format!("{{\"x\":[{}0]}}", "0,".repeat(3 << 20)), "more than 128 MiB to read"),
        (format!("x: [{}0]", "0,".repeat(3 << 20)), "two million marks"),
        (format!("[{}", "\"\"".repeat(3 << 20)), "two million marks"),
        // The most that the parser is let hold.
        (format!("{{x: [{}0]}}", "0,".repeat(999_000)), "apiVersion"),
        (format!("a0: &a0 x\n{doubling}"), "more than 128 MiB to read"),
        (format!("x: {}", "[".repeat(200)), "line 1"),
        (" ".repeat(65 << 20), "larger than 64 MiB"),
    ] {
        let home = Home::default();
        home.write("config", text.replacen("{x:", "{apiVersion: v2, x:", 1));
        let problems = options(&home).read_contexts().problems;
        assert!(problems[0].message.contains(cause), "{problems:?}");
    }
}

#[test]
fn lists() {
    if !is_capped() {
        return;
    }
    let head = r#"{"metadata":{},"#;
    let row = format!(r#"{head}"rows":[{{"object":{{"metadata":{{"name":"a"}}}},"cells":["#);
    let bombs = [
        ("rows", bomb(&format!("{head}\"rows\":["), "{},", 4, "{}]}")),
        ("cells", bomb(&row, r#"{"":0},"#, 8, "0]}]}")),
        ("object", bomb(&format!(r#"{head}"items":[{{"metadata":{{"name":"a"}},"spec":["#), r#"{"":0},"#, 8, "0]}]}")),
    ];
    let server = ScriptedServer::pods(move |exchange| {
        let space = exchange.target.split('/').nth(4).unwrap();
        let page = exchange.query("continue").map_or(0, |it| it.parse().unwrap());
        if let Some((_, bomb)) = bombs.iter().find(|(name, _)| *name == space) {
            return exchange.reply(200, "content-encoding: gzip\r\n", bomb);
        }
        let next: usize = if space == "cycle" { 1 + page % 2 } else { page + 1 };
        exchange.json(200, &pod_list(&[], json!({ "continue": next.to_string() })))
    });
    let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
    for (space, cause) in [
        ("cycle", "keeps repeating the pages"),
        ("endless", "more than 5000 pages"),
        ("rows", "too many items (500000 at most)"),
        ("cells", "more than 512 MiB to read"),
        ("object", "more than 512 MiB to read"),
    ] {
        let id = app.start_watcher(WatchRequest::new("a", "pods").namespace(space)).unwrap().id;
        let error = wait_for(space, || app.info(&id).last_error);
        assert!(error.message.contains(cause), "{space}: {error:?}");
        app.run(app.stop_all());
    }
}

#[test]
fn a_cache() {
    if !is_capped() {
        return;
    }
    let rest = gzip(r#""columnDefinitions":[{"name":"Text"}],"rows":["#);
    let cell = gzip(&format!(r#"}}}},"cells":["{}"]}}]}}"#, "x".repeat(8 << 20)));
    let server = ScriptedServer::pods(move |exchange| {
        let page: usize = exchange.query("continue").map_or(0, |it| it.parse().unwrap());
        let start = gzip(&format!(r#"{{"metadata":{{"continue":"{}"}},"#, page + 1));
        let name = gzip(&format!(r#"{{"object":{{"metadata":{{"name":"p{page}""#));
        exchange.reply(200, "content-encoding: gzip\r\n", &[&start[..], &rest, &name, &cell].concat())
    });
    let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
    let id = app.start_watcher(WatchRequest::new("a", "pods").shape(Shape::Table)).unwrap().id;
    let mut pages = 0;
    // Each page may take as long as a test waits for anything.
    while app.info(&id).last_error.is_none() {
        wait_until("a page", || app.info(&id).objects > pages || app.info(&id).last_error.is_some());
        pages += 1;
    }
    assert_eq!(app.blocked(&id).message, "its objects take more than 512 MiB; choose a namespace or a selector");
    assert_eq!(app.info(&id).bytes, 0);
}

#[test]
fn discovery() {
    if !is_capped() {
        return;
    }
    let group = format!("{},", json!({ "versions": [{ "resources": vec![json!({ "verbs": ["list"] }); 1000] }] }));
    for (reply, cause) in [
        (bomb(r#"{"items":[["#, "0,", 127, "0]]}"), "larger than 16 MiB"),
        (bomb(r#"{"items":["#, "{},", 1, "{}]}"), "too many items (5000 at most)"),
        (bomb(r#"{"items":["#, &group, 2, "{}]}"), "more than 50000 kinds"),
    ] {
        let server = ScriptedServer::start(move |exchange| exchange.reply(200, "content-encoding: gzip\r\n", &reply));
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let error = app.run(app.list_kinds("a", true)).unwrap_err();
        assert!(error.code == ErrorCode::LimitExceeded && error.message.contains(cause), "{error}");
    }
}

#[test]
fn manifests_selectors_plugins_and_releases() {
    let cluster = in_child().is_none().then(Cluster::start);
    let home = Home::default();
    // The server would not start under the cap.
    if let Some(cluster) = cluster {
        let mut release = helm_release("shop", "web", 1, "deployed", "1");
        let record = gzip(&format!(r#"{{"padding":"{}"}}"#, "x".repeat(65 << 20)));
        release["stringData"]["release"] = BASE64_STANDARD.encode(record).into();
        cluster.api.create(release);
        let flood =
            json!({ "exec": { "apiVersion": crate::logins::V1, "command": "yes", "interactiveMode": "Never" } });
        home.write_config(&[cluster.context("a"), ("flood", cluster.entry(), flood)]);
        passes(&mut child(&home, CAP));
        return;
    }
    let app = App::with(in_child().unwrap());
    let doubling: String = (1..17).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (text, cause) in [
        (format!("---\na0: &a0 x\n{doubling}").repeat(1000), "more than 128 MiB to read"),
        (" ".repeat(33 << 20), "32 MiB"),
    ] {
        let error = app.preview("a", json!({ "action": "apply", "text": text })).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    let long = WatchRequest::new("a", "pods").label_selector("a,".repeat(3000));
    assert_eq!(app.start_watcher(long).unwrap_err().message, "a selector may be 4096 bytes long at most");
    assert!(app.run(app.list_namespaces("flood")).unwrap_err().message.contains("printed more than 1 MiB"));
    let insight = app.ask(json!({ "about": "releases", "sources": [{ "context": "a" }] }));
    let frame = wait_for("the release", || Some(app.run(insight.next())).filter(|frame| !frame.is_loading));
    assert!(json!(frame.sources).to_string().contains("is larger than 64 MiB"), "{frame:?}");
}
