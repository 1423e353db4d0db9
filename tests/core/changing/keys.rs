//! Changes to the keys of ConfigMaps and Secrets.

use super::*;

fn set_keys(resource: &str, name: &str, keys: Json, restart: bool) -> Json {
    json!({ "action": "setKeys", "resource": resource, "namespace": "shop", "name": name, "keys": keys, "restart": restart })
}

fn use_settings(setup: &Setup) {
    let volumes = json!([{ "name": "settings", "configMap": { "name": "settings" } }]);
    setup.cluster.api.patch(WEB, json!({ "spec": { "template": { "spec": { "volumes": volumes } } } }));
}

fn is_restarted(setup: &Setup) -> bool {
    setup.get(WEB)["spec"]["template"]["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"].is_string()
}

#[test]
fn text_and_bytes_are_stored_as_kubectl_would_and_only_the_users_are_restarted() {
    let setup = Setup::new();
    use_settings(&setup);
    setup.cluster.api.create(deployment("shop", "other", 1));
    let keys = json!({ "a": { "base64": "/wA=" }, "b": null, "c": { "base64": "aGk=" }, "d": { "text": "x\r\n" } });
    let without_restart = setup.app.preview("lab", set_keys("cm", "settings", keys.clone(), false)).unwrap();
    assert_eq!(
        json!(without_restart.consequences),
        json!([{ "kind": "notRestarted", "title": "Deployment shop/web", "note": "" }])
    );

    let record = setup.app.make("lab", set_keys("cm", "settings", keys, true));
    assert_eq!(record.summary, "change 4 keys of ConfigMap shop/settings, and restart 1 workload");
    let stored = setup.get(SETTINGS);
    assert_eq!(
        [&stored["data"], &stored["binaryData"]],
        [&json!({ "c": "hi", "d": "x\r\n" }), &json!({ "a": "/wA=" })]
    );
    assert!(is_restarted(&setup));
    setup.app.undo(&record).unwrap();
    assert_eq!(setup.get(SETTINGS)["data"], json!({ "a": "1", "b": "1" }));
}

#[test]
fn nothing_is_restarted_if_someone_else_has_changed_the_key() {
    let setup = Setup::new();
    use_settings(&setup);
    let mut change = set_keys("cm", "settings", json!({ "a": { "text": "mine" } }), true);
    change["resourceVersion"] = setup.get(SETTINGS)["metadata"]["resourceVersion"].take();
    let preview = setup.app.preview("lab", change.clone()).unwrap();
    setup.cluster.api.patch(SETTINGS, json!({ "data": { "a": "theirs" } }));
    assert_eq!(setup.app.commit(&preview).unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(setup.app.preview("lab", change).unwrap_err().code, ErrorCode::Conflict);
    assert!(setup.get(SETTINGS)["data"]["a"] == "theirs" && !is_restarted(&setup));
}

#[test]
fn a_secrets_values_are_in_no_preview_no_diff_and_no_quoted_text() {
    let Setup { app, cluster, .. } = &Setup::new();
    let path = object_path(&cluster.api.create(secret("shop", "login", json!({ "kept": "old-password" }))));
    let preview =
        app.preview("lab", set_keys("secret", "login", json!({ "new": { "text": "new-password" } }), false)).unwrap();
    let record = app.commit(&preview).unwrap();
    assert_eq!(cluster.api.get(&path)["data"], json!({ "kept": "b2xkLXBhc3N3b3Jk", "new": "bmV3LXBhc3N3b3Jk" }));
    let diffs = app.run(app.list_change_diffs(&record.id)).unwrap();
    assert!(diffs[0].diff.contains("+  new: "), "{diffs:?}");
    let copy = app.run(app.read_copy("lab", ObjectRef::new("secret", "shop", "login"), false)).unwrap();
    let shown = json!([preview, diffs, copy]).to_string();
    assert!(!shown.contains("-password") && !shown.contains("LXBhc3N3b3Jk"), "{shown}");

    let line = || vec!["connecting with old-password".to_owned()];
    assert_eq!(app.run(app.hide_secret_values("lab", "shop", line())).unwrap(), ["connecting with <hidden>"]);
    assert!(app.run(app.without_reveal().hide_secret_values("lab", "shop", line())).is_err());
}
