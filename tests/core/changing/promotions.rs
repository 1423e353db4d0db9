//! Promotions from one context to another, and the manifests of a folder.

use super::*;

fn promotion(resource: &str, name: &str, fields: Json) -> Json {
    let from = json!({ "resource": resource, "namespace": "shop", "name": name });
    json!({ "action": "promote", "resource": resource, "namespace": "shop", "name": name, "fromContext": "staging", "from": from, "fields": fields })
}

#[test]
fn only_the_chosen_differences_are_carried_over_and_a_missing_object_is_copied() {
    let setup = Setup::new();
    let staging = Cluster::start();
    setup.configure(&[setup.cluster.context("lab"), staging.context("staging")]);
    let Setup { app, .. } = &setup;
    let mut web = deployment("shop", "web", 1);
    web["spec"]["template"]["spec"]["containers"][0]["image"] = "images.invalid/web:new".into();
    staging.api.create(web);
    let side =
        |context| json!({ "context": context, "resource": "deployments.apps", "namespace": "shop", "name": "web" });
    let comparison = app.ask(json!({ "about": "compare", "left": side("staging"), "right": side("lab") }));
    let image = r#"spec.template.spec.containers[name="app"].image"#;
    let paths = |answer: &Json| items(&answer["fields"]).iter().map(|it| it["path"].clone()).collect::<Vec<_>>();
    app.answers(&comparison, paths, ["spec.replicas", image]);

    app.run(app.set_lock("staging", true)).unwrap();
    let record = app.make("lab", promotion("deploy", "web", json!([image])));
    assert_eq!(record.summary, "promote 1 field of Deployment shop/web from staging");
    app.answers(&comparison, paths, ["spec.replicas"]);
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 2);
    assert_eq!(app.preview("lab", promotion("deploy", "web", json!([image]))).unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(app.preview("lab", promotion("deploy", "web", Json::Null)).unwrap_err().code, ErrorCode::Conflict);

    let source = staging.api.create(secret("shop", "login", json!({ "password": "staging-password" })));
    let change = promotion("secret", "login", Json::Null);
    let without_reveal =
        app.run(app.without_reveal().preview_change("lab", serde_json::from_value(change.clone()).unwrap()));
    assert_eq!(without_reveal.unwrap_err().code, ErrorCode::NotPermitted);
    let preview = app.preview("lab", change).unwrap();
    assert!(!json!(preview).to_string().contains(text(&source["data"]["password"])));
    app.commit(&preview).unwrap();
    assert_eq!(setup.get(&object_path(&source))["data"], source["data"]);
}

#[test]
fn a_folder_is_applied_in_whatever_encoding_its_files_were_saved() {
    let setup = Setup::new();
    let manifest =
        |name: &str| format!("apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {{name: {name}}}\r\ndata: {{a: é}}");
    setup.home.write("folder/a.YAML", format!("\u{feff}---\r\n{}", manifest("one")));
    let utf_16: Vec<_> = format!("\u{feff}{}", manifest("two")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    setup.home.write("folder/b.yml", utf_16);
    for ignored in ["folder/README.md", "folder/.#a.yaml", "folder/deeper/c.yaml"] {
        setup.home.write(ignored, "not: [a manifest");
    }
    let read = |folder: &str| setup.app.run(setup.app.read_manifests(setup.home.path(folder).to_str().unwrap()));
    let record =
        setup.app.make("lab", json!({ "action": "apply", "namespace": "shop", "text": read("folder").unwrap() }));
    assert_eq!(record.objects.len(), 2);
    assert_eq!(setup.get("/api/v1/namespaces/shop/configmaps/two")["data"]["a"], "é");
    assert!(read("nowhere").unwrap_err().message.contains("nowhere"));
}

#[test]
fn the_server_accepts_the_copy_of_a_job() {
    let Setup { app, cluster, .. } = &Setup::new();
    let spec = cron_job("shop", "once")["spec"]["jobTemplate"]["spec"].take();
    let metadata = json!({ "namespace": "shop", "name": "once" });
    cluster.api.create(json!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec }));
    let copy = app.run(app.read_copy("lab", ObjectRef::new("job", "shop", "once"), false)).unwrap();
    assert_eq!(app.make("lab", json!({ "action": "apply", "text": copy.text })).summary, "apply Job shop/once-copy");
}
