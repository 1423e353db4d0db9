//! Problems over many contexts. `FLEET_KINDS=300` runs it at full size, which takes minutes.

use super::*;

const CONTEXTS: usize = 50;

#[test]
fn fifty_contexts_stay_within_the_limit_miss_no_kind_and_leave_room_for_a_change_and_a_shell() {
    let kinds: usize = std::env::var("FLEET_KINDS").map_or(4, |number| number.parse().unwrap());
    let (cluster, _kubelet) = with_a_pod();
    let api = &cluster.api;
    for number in 0..kinds {
        let mut definition = backup_definition();
        definition["metadata"]["name"] = format!("kind{number}s.demo.invalid").into();
        definition["spec"]["names"] = json!({ "plural": format!("kind{number}s"), "kind": format!("Kind{number}") });
        api.create(definition);
    }
    for number in 0..kinds {
        let broken =
            in_shop("demo.invalid/v1", &format!("Kind{number}"), "broken", json!({ "status": { "phase": "Failed" } }));
        eventually(|| api.json("POST", &format!("/apis/demo.invalid/v1/namespaces/shop/kind{number}s"), Some(&broken)));
    }
    // With this many contexts, budgets and ConfigMaps get no watcher.
    let mut blocking = budget("shop", "web", 2);
    blocking["status"] = json!({ "expectedPods": 2, "desiredHealthy": 2 });
    api.create(blocking);
    app_with(api, "web", [Health::Running; 2], |spec| {
        spec["containers"][0]["envFrom"] = json!([{ "configMapRef": { "name": "gone" } }])
    });

    let names: Vec<_> = (0..CONTEXTS).map(|number| format!("lab-{number}")).collect();
    let (_home, app) = App::on(&names.iter().map(|name| cluster.context(name)).collect::<Vec<_>>());
    let sources: Json = names.iter().map(|name| json!({ "context": name })).collect();
    let insight = app.ask(json!({ "about": "problems", "sources": sources }));
    assert!(app.run(insight.next()).is_loading);
    app.make("lab-0", json!({ "action": "apply", "text": config_map("shop", "other", json!({})).to_string() }));

    let frame = app.answers(&insight, |it| it["total"].clone(), CONTEXTS * (kinds + 2));
    let not_live: Vec<_> = items(&frame["sources"]).iter().filter(|it| it["status"]["state"] != "live").collect();
    assert_eq!(not_live, [&Json::Null; 0]);
    let listed: Vec<_> = items(&frame["answer"]["listed"]).iter().map(text).collect();
    assert_eq!(listed.iter().filter(|resource| resource.ends_with(".demo.invalid")).count(), kinds - 2);
    assert!(listed.contains(&"poddisruptionbudgets.policy") && frame["answer"]["listedAt"].is_number(), "{listed:?}");
    wait_until("its share of watchers", || (250..=400).contains(&cluster.open_watches().values().sum::<i64>()));

    // Other watchers take what Problems has left.
    let start = |number| app.start_watcher(WatchRequest::new("lab-0", "pods").namespace(format!("n{number}")));
    assert_eq!((0..).find_map(|number| start(number).err()).unwrap().code, ErrorCode::LimitExceeded);
    app.make("lab-1", json!({ "action": "apply", "text": config_map("shop", "third", json!({})).to_string() }));
    let terminal = app.open_terminal(TerminalRequest::new("lab-2", "shop", "web")).unwrap();
    app.types(&terminal, "echo one\r", "\none");

    drop(insight);
    app.run(app.stop_all());
    wait_equal(|| cluster.watches("pods"), 0);
}
