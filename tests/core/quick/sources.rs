//! Added sources, and the settings file that remembers them.

use std::fs;

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, editing::delete};

const NAME: &str = "kubernetes-admin@kubernetes";

#[test]
fn each_file_of_an_added_folder_stands_alone() {
    let servers: Vec<_> = (0..5).map(|_| ScriptedServer::pods(one_pod)).collect();
    let config = |number: usize| Home::config_text(&[(NAME, servers[number].entry(), json!({}))]);
    let home = Home::default();
    let impostor = format!("{}#{NAME}", home.path("clusters/0.yaml").display());
    home.write_config(&[offline(NAME), offline(&impostor)]);
    for number in 0..4 {
        home.write(&format!("clusters/{number}.yaml"), config(number));
    }
    for name in ["0.yaml.bak", "0.yaml~", ".0.yaml.swp", "0.yaml.lock", "0.yaml.bak.2026", "cache/config"] {
        home.write(&format!("clusters/{name}"), config(0));
    }
    home.write("clusters/README.md", "# Notes\nAsk: someone: else");
    home.write("clusters/pod.yaml", "kind: Pod");
    let app = App::open(&home);
    app.run(app.add_source(home.path("clusters"))).unwrap();
    app.run(app.add_source(home.path(""))).unwrap();
    assert_eq!(app.run(app.add_source(home.path("clusters/"))).unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(app.run(app.add_source(home.path("gone"))).unwrap_err().code, ErrorCode::NotFound);
    let mut ids = app.next_change().added;
    home.write("clusters/4.yaml", config(4));
    ids.extend(app.next_change().added);
    assert_eq!((ids.len(), app.names().len(), app.list_contexts().problems), (5, 7, vec![]));
    assert!(!ids.contains(&impostor));
    for id in &ids {
        app.live(id, "pods");
    }
    assert!(servers.iter().all(|server| server.requests("watch").len() == 1));
    assert_eq!(options(&home).read_contexts(), app.list_contexts());

    fs::remove_file(home.path("clusters/4.yaml")).unwrap();
    assert_eq!(app.next_change().removed, ids[4..]);
    assert_eq!(app.run(app.preview_delete(&ids[..2])).unwrap().watchers, 2);
    let record = app.run(app.edit(delete(&[&ids[1], &ids[2]], true))).unwrap();
    assert_eq!(app.list_watchers().len(), 2);
    app.run(app.undo_edit(&record.id)).unwrap();
    assert_eq!([1, 2].map(|number| home.read(&format!("clusters/{number}.yaml"))), [1, 2].map(config));
    app.run(app.remove_source(home.path("clusters"))).unwrap();
    assert_eq!((app.names().len(), app.list_watchers().len()), (2, 0));
}

#[test]
fn settings_of_format_1_open_whole_and_keep_what_they_do_not_know() {
    let home = Home::default();
    home.write_config(&[offline("a")]);
    let mut stored = json!({
        "version": 1, "sources": [home.write("extra", Home::config_text(&[offline("b")]))],
        "marks": { "a": { "favourite": true, "colour": "purple" } }, "preferences": { "followCurrent": true }, "addedLater": [1],
    });
    home.write("state/settings.json", stored.to_string());
    let app = App::open(&home);
    assert_eq!(
        json!([app.names(), app.list_contexts().contexts[0].mark, app.preference("followCurrent")]),
        json!([["a", "b"], stored["marks"]["a"], true])
    );
    app.run(app.set_preference("x", 1.into())).unwrap();
    stored["preferences"]["x"] = 1.into();
    let saved: Json = serde_json::from_str(&home.read("state/settings.json")).unwrap();
    for (field, value) in stored.as_object().unwrap() {
        assert_eq!(&saved[field], value);
    }
}

#[test]
fn damaged_settings_are_set_aside_and_later_ones_left_alone() {
    let home = Home::default();
    home.write("state/settings.json", "{\"version\": 1, \"sour");
    let app = App::open(&home);
    let aside = fs::read_dir(home.path("state")).unwrap().next().unwrap().unwrap().path();
    assert!(app.settings_notice().unwrap().contains(aside.to_str().unwrap()));
    assert_eq!(fs::read_to_string(aside).unwrap(), "{\"version\": 1, \"sour");

    home.write("state/settings.json", "{\"version\": 2}");
    let app = App::open(&home);
    assert!(app.settings_notice().unwrap().contains("later release"));
    app.run(app.set_preference("x", 1.into())).unwrap_err();
    assert_eq!(home.read("state/settings.json"), "{\"version\": 2}");
}

#[test]
fn a_hosts_source_is_listed_as_added_and_standalone() {
    let home = Home::default();
    home.write_config(&[offline("a")]);
    let source = home.write("source", Home::config_text(&[offline("x")]));
    let options = options(&home).source(&source);
    let list = options.read_contexts();
    let app = App::with(options);
    assert_eq!(app.list_contexts(), list);
    let sources: Json = list.sources.iter().map(|it| json!([it.path, it.added, it.exists])).collect();
    assert_eq!(sources, json!([[home.config(), false, true], [source, true, true]]));
    let context = list.contexts.iter().find(|it| it.name == "x").unwrap();
    assert_eq!((&context.id, context.standalone), (&format!("{}#x", source.display()), true));
}

#[test]
fn an_unset_preference_is_null() {
    assert_eq!(App::open(&Home::default()).preference("unset"), Json::Null);
}

#[test]
fn a_context_on_plain_http_lists_no_login() {
    let (_home, app) = App::on(&[("a", json!({ "server": "http://127.0.0.1:1" }), token("unused"))]);
    assert_eq!(app.list_contexts().contexts[0].login, LoginMethod::None);
}
