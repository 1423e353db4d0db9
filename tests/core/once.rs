//! Reads that start no watcher.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

#[test]
fn get_and_list_give_what_a_watcher_holds_with_one_verb_and_no_watch() {
    let cluster = Cluster::start();
    for number in 0..250 {
        cluster.api.create(config_map("shop", &format!("map-{number:03}"), json!({ "n": number.to_string() })));
    }
    cluster.api.create(secret("shop", "key", json!({ "k": "hush" })));
    let rule = json!({ "apiGroups": [""], "resources": ["secrets", "configmaps"], "verbs": ["get"] });
    cluster.api.patch("/apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles/developer", json!({ "rules": [rule] }));
    let (_home, app) = App::on(&[
        ("lister", cluster.entry(), token(LISTER_TOKEN)),
        ("getter", cluster.entry(), token(DEVELOPER_TOKEN)),
    ]);
    let get = |resource: &str, name: &str| {
        let object = serde_json::from_value(json!({ "resource": resource, "namespace": "shop", "name": name }));
        app.run(app.get("getter", object.unwrap()))
    };
    let maps = WatchRequest::new("lister", "cm").namespace("shop");
    let listed = app.run(app.list(maps.clone())).unwrap();
    assert_eq!((listed.len(), json!(listed[7])), (250, json!(get("cm", "map-007").unwrap())));
    let rows = app.run(app.list(maps.clone().shape(Shape::Table).field_selector("metadata.name=map-007"))).unwrap();
    assert_eq!((rows.len(), json!(rows[0].cells)[0].take()), (1, json!("map-007")));
    assert_eq!(object(&get("secrets", "key").unwrap().unwrap())["data"], json!({ "k": "" }));
    assert!(get("cm", "none").unwrap().is_none());
    let codes = [get("nodes", "a"), get("nonsense", "a"), get("cm", "../secrets/key")].map(|it| it.unwrap_err().code);
    assert_eq!(codes, [ErrorCode::Forbidden, ErrorCode::UnknownResource, ErrorCode::InvalidArgument]);
    assert_eq!((app.list_connections().len(), cluster.finished("LIST", "configmaps") > 1), (0, true));

    let id = app.reaches(&app.start_watcher(maps).unwrap().id, WatcherState::Live).id;
    assert_eq!(json!(app.list_cached(&id).unwrap()), json!(listed));
}
