//! Replies that a real API server cannot be made to give.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

fn on(server: &ScriptedServer) -> (Home, App) {
    App::on(&[("a", server.entry(), json!({}))])
}

#[test]
fn a_410_in_any_place_relists_and_subscribers_see_the_deletions() {
    for place in ["stream", "status", "page"] {
        let lists = AtomicUsize::new(0);
        let gone = json!({ "kind": "Status", "code": 410, "message": "too old" });
        let (go, wait) = std::sync::mpsc::channel::<()>();
        let wait = parking_lot::Mutex::new(wait);
        let server = ScriptedServer::pods(move |exchange| {
            if !exchange.is_watch() && exchange.query("continue").is_none() {
                return exchange.json(
                    200,
                    &match lists.fetch_add(1, SeqCst) {
                        0 => pod_list(
                            &["deleted", "kept"],
                            json!({ "resourceVersion": "1", "continue": (place == "page").then_some("more") }),
                        ),
                        _ => pod_list(&["kept", "new"], json!({ "resourceVersion": "2" })),
                    },
                );
            }
            if exchange.query("resourceVersion") == Some("2") {
                return exchange.quiet_watch();
            }
            let _ = wait.lock().recv();
            if place == "stream" {
                exchange.begin_stream().and_then(|()| exchange.event("ERROR", gone.clone()))
            } else {
                exchange.json(410, &gone)
            }
        });
        let (_home, app) = on(&server);
        let mut subscription = app.subscribe(WatchRequest::new("a", "pods"), "test").unwrap();
        let mut seen = ItemsByKey::new();
        app.follow(&mut subscription, &mut seen, |seen, _| seen.len() == 2);
        drop(go);
        let swap = app.follow(&mut subscription, &mut seen, |seen, _| !seen.contains_key("deleted") || seen.len() != 2);
        assert_eq!(
            json!([swap.reset, swap.deleted, swap.upserted.len(), seen.keys().collect::<Vec<_>>()]),
            json!([false, ["deleted"], 1, ["kept", "new"]]),
            "{place}"
        );
    }
}

#[test]
fn retry_after_is_honoured_and_a_stop_cuts_it_short() {
    let server = ScriptedServer::pods(|exchange| exchange.reply(429, "retry-after: 500\r\n", b"slow down"));
    let (_home, app) = on(&server);
    let info = app.reaches(&app.start("a", "pods"), WatcherState::Retrying);
    assert!(info.status.next_retry_at.unwrap() - info.started_at >= 500_000);
    assert_eq!((app.run(app.stop_watcher(&info.id)), server.requests("/pods").len()), (1, 1));
}

#[test]
fn failures_back_off_even_when_the_list_succeeds() {
    let server =
        ScriptedServer::pods(
            |exchange| if exchange.is_watch() { exchange.reply(200, "", b"") } else { one_pod(exchange) },
        );
    let (_home, app) = on(&server);
    app.start("a", "pods");
    let lists = wait_for("six attempts", || Some(server.requests("limit=")).filter(|lists| lists.len() >= 16));
    // Each attempt lists three times, because these pods have no uid to resume by.
    assert!((lists[15] - lists[14]).as_millis() >= 1400);
}

#[test]
fn oversized_and_malformed_replies_are_errors() {
    let server =
        ScriptedServer::pods(|exchange| match (exchange.target.split('/').nth(4).unwrap(), exchange.is_watch()) {
            ("huge-list", _) => {
                exchange.begin_stream().and_then(|()| (0..200).try_for_each(|_| exchange.chunk(&" ".repeat(1 << 20))))
            }
            ("huge-event", true) => {
                exchange.begin_stream().and_then(|()| (0..200).try_for_each(|_| exchange.chunk(&"x".repeat(1 << 20))))
            }
            ("html", _) => exchange.reply(200, "", b"<html>Sign in</html>"),
            ("bad-gzip", _) => exchange.reply(200, "content-encoding: gzip\r\n", b"nonsense"),
            ("nameless", _) => exchange.json(200, &json!({ "metadata": {}, "items": [{}] })),
            ("endless", _) => exchange.json(200, &pod_list(&["a"], json!({ "continue": "same" }))),
            ("bad-event", true) => exchange.reply(200, "", b"{\"type\":\"ADDED\",\"object\":7}\n"),
            _ => one_pod(exchange),
        });
    let (_home, app) = on(&server);
    for (space, cause) in [
        ("huge-list", "larger than 128 MiB"),
        ("huge-event", "larger than 16 MiB"),
        ("html", "not what the Kubernetes API sends"),
        ("bad-gzip", "damaged"),
        ("nameless", "without a name"),
        ("endless", "keeps repeating the pages"),
        ("bad-event", "not what the Kubernetes API sends"),
    ] {
        let id = app.start_watcher(WatchRequest::new("a", "pods").namespace(space)).unwrap().id;
        let error = wait_for(space, || app.info(&id).last_error);
        assert!(error.message.contains(cause), "{space}: {error:?}");
    }
}

#[test]
fn an_old_server_with_a_broken_group_and_a_kind_without_tables_or_watches_works() {
    let server = ScriptedServer::start(|exchange| {
        let group = |name| json!({ "name": name, "versions": [{ "version": "v1" }] });
        match exchange.target.split('?').next().unwrap() {
            "/apis" => exchange.json(200, &json!({ "groups": [group("broken"), group("metrics")] })),
            "/apis/broken/v1" => exchange.reply(503, "", b""),
            "/apis/metrics/v1" => {
                exchange.json(200, &json!({ "resources": [{ "name": "loads", "kind": "Load", "verbs": ["list"] }] }))
            }
            "/apis/metrics/v1/loads" => one_pod(exchange),
            _ => exchange.discovery().map(drop),
        }
    });
    let (_home, app) = on(&server);
    let list = app.run(app.list_kinds("a", false)).unwrap();
    assert_eq!(
        json!([list.kinds.iter().map(|kind| &kind.resource).collect::<Vec<_>>(), list.broken_groups]),
        json!([["pods", "loads.metrics"], ["broken"]])
    );
    let id = app.start_watcher(WatchRequest::new("a", "loads.metrics").shape(Shape::Table)).unwrap().id;
    app.reaches(&id, WatcherState::Live);
    assert_eq!(
        (json!(app.list_cached(&id).unwrap()), server.requests("watch").len()),
        (json!([{ "key": "only", "cells": ["only", ""] }]), 0)
    );
}

#[test]
fn a_request_that_is_throttled_is_repeated_and_the_list_goes_on() {
    let requests = AtomicUsize::new(0);
    let server = ScriptedServer::start(move |exchange| {
        if requests.fetch_add(1, SeqCst) % 4 == 3 {
            return exchange.reply(429, "retry-after: 1\r\n", b"slow down");
        }
        match exchange.query("continue").map_or(0, |page| page.parse().unwrap()) {
            _ if exchange.discovery()? => Ok(()),
            _ if exchange.is_watch() => exchange.quiet_watch(),
            page => {
                let metadata =
                    json!({ "resourceVersion": "1", "continue": (page < 4).then(|| (page + 1).to_string()) });
                exchange.json(200, &pod_list(&[&format!("pod-{page}")], metadata))
            }
        }
    });
    let (_home, app) = on(&server);
    let info = app.info(&app.live("a", "pods"));
    assert_eq!((info.objects, info.last_error, server.requests("continue=1").len()), (5, None, 1));
}

#[test]
fn a_server_with_only_the_beta_of_aggregated_discovery_is_asked_twice() {
    let server = ScriptedServer::start(|exchange| {
        assert!(exchange.header("accept").unwrap().contains("v=v2beta1;as=APIGroupDiscoveryList"));
        let resource = |name, verbs| json!({ "resource": name, "scope": "Cluster", "verbs": verbs, "subresources": [{ "verbs": null }] });
        let resources = [resource("things", json!(["list"])), resource("reviews", Json::Null)];
        let group = |name, resources| json!({ "metadata": { "name": name }, "versions": [{ "version": "v1", "resources": resources }] });
        let groups = match &*exchange.target {
            "/api" => json!([group("", json!(resources))]),
            _ => json!([group("odd", json!(7)), group("fine", json!(resources))]),
        };
        exchange.json(
            200,
            &json!({ "kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2beta1", "items": groups }),
        )
    });
    let (_home, app) = on(&server);
    let list = app.run(app.list_kinds("a", true)).unwrap();
    let names: Vec<_> = list.kinds.iter().map(|kind| &kind.resource).collect();
    assert_eq!(
        json!([names, list.broken_groups, server.requests("").len()]),
        json!([["things", "things.fine"], ["odd"], 2])
    );
}
