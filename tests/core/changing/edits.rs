use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;

#[test]
fn only_what_the_user_changed_is_sent_and_the_rest_is_kept() {
    let setup = Setup::new();
    let original = setup.read("deploy", "web", false);
    let mut template = setup.get(WEB)["spec"]["template"].take();
    template["spec"]["containers"].as_array_mut().unwrap().insert(0, json!({ "name": "sidecar", "image": "side:1" }));
    setup.cluster.api.patch(WEB, json!({ "spec": { "replicas": 7, "template": template } }));

    let preview = setup.preview(edit("deploy", "web", &original, &[("web:1.42.0", "web:2")])).unwrap();
    assert_eq!(changed_lines(&preview), ["-- image: images.invalid/web:1.42.0", "+- image: images.invalid/web:2"]);
    setup.cluster.api.patch(WEB, json!({ "metadata": { "labels": { "late": "yes" } } }));
    setup.app.commit(&preview).unwrap();
    let web = setup.get(WEB);
    let images: Vec<_> =
        web["spec"]["template"]["spec"]["containers"].as_array().unwrap().iter().map(|it| &it["image"]).collect();
    assert_eq!(
        json!([web["spec"]["replicas"], web["metadata"]["labels"]["late"], images]),
        json!([7, "yes", ["side:1", "images.invalid/web:2"]])
    );
    let managers = items(&web["metadata"]["managedFields"]).iter().map(|it| text(&it["manager"]));
    assert_eq!(managers.filter(|name| name.starts_with("kubetend")).count(), 0);
}

#[test]
fn a_change_to_the_same_field_is_shown_and_settled() {
    let setup = Setup::new();
    let mut change = edit(
        "cm",
        "settings",
        &setup.read("cm", "settings", false),
        &[("a: \"1\"", "a: mine"), ("b: \"1\"", "b: mine")],
    );
    setup.cluster.api.patch(SETTINGS, json!({ "data": { "a": "theirs", "b": null } }));
    let error = setup.preview(change.clone()).unwrap_err();
    let sides: Vec<_> = error.remarks.iter().map(|it| json!([it.field, it.theirs, it.yours])).collect();
    assert_eq!(
        (error.code, json!(sides)),
        (ErrorCode::Conflict, json!([["data.a", "theirs", "mine"], ["data.b", "", "mine"]]))
    );
    assert_eq!(pointed_at(&error, change["text"].as_str().unwrap()), ["a: mine", "b: mine"]);

    change["settle"] = json!({ "data.a": "theirs", "data.b": "yours" });
    let overtaken = setup.preview(change.clone()).unwrap();
    setup.cluster.api.patch(SETTINGS, json!({ "data": { "b": "later" } }));
    assert_eq!(code(setup.app.commit(&overtaken)), Some(ErrorCode::Conflict));
    setup.make(change);
    assert_eq!(setup.get(SETTINGS)["data"], json!({ "a": "theirs", "b": "mine" }));
}

#[test]
fn an_edit_that_races_a_second_writer_200_times_loses_nothing() {
    let setup = Setup::new();
    let is_over = AtomicBool::new(false);
    let variable = |name: String| json!({ "name": name, "value": "x" });
    let add = |first: &str, name: String| {
        let patch = json!([{ "op": "add", "path": format!("/spec/template/spec/containers/0/env{first}"), "value": if first.is_empty() { json!([variable(name)]) } else { variable(name) } }]);
        setup.cluster.api.send("PATCH", WEB, "application/json-patch+json", Some(&patch)).unwrap();
    };
    add("", "COUNT_0".into());
    let rounds = std::sync::atomic::AtomicUsize::new(0);
    let theirs = std::thread::scope(|scope| {
        // It adds to the very list that is edited, at its front, so that every position moves.
        let writer = scope.spawn(|| {
            let mut written = 0;
            while !is_over.load(Relaxed) {
                if written < 2 * (rounds.load(Relaxed) + 1) {
                    add("/0", format!("THEIRS_{written}"));
                    written += 1;
                }
                std::thread::sleep(std::time::Duration::from_millis(fastrand::u64(0..written as u64 / 2 + 30)));
            }
            written
        });
        let edits = scope.spawn(|| {
            for round in 0..200 {
                let old = format!("- name: COUNT_{round}\n");
                let new = format!("- name: MINE_{round}\n        - name: COUNT_{}\n", round + 1);
                setup.make(edit("deploy", "web", &setup.read("deploy", "web", false), &[(&old, &new)]));
                rounds.fetch_add(1, Relaxed);
            }
        });
        let outcome = edits.join();
        is_over.store(true, Relaxed);
        outcome.unwrap();
        writer.join().unwrap()
    });
    let names = setup.get(WEB)["spec"]["template"]["spec"]["containers"][0]["env"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].clone())
        .collect::<Vec<_>>();
    let theirs = (0..theirs).rev().map(|it| format!("THEIRS_{it}"));
    let mine = (0..200).map(|it| format!("MINE_{it}"));
    assert_eq!(json!(names), json!(theirs.chain(mine).chain(["COUNT_200".into()]).collect::<Vec<_>>()));
    assert!(setup.sent().len() > 400, "no write ever came between a read and its patch");
}

#[test]
fn a_refusal_of_an_edit_points_at_its_line() {
    let setup = Setup::new();
    let original = setup.read("deploy", "web", false);
    for (old, new) in [
        ("replicas: 2", "replicas: -1"),
        ("replicas: 2", "replicas: two"),
        ("replicas: 2", "replcas: 2"),
        ("containerPort: 8080", "containerPort: 808080"),
        ("name: web", "name: other"),
        ("dnsPolicy: ClusterFirst", "dnsPolicy: a: b"),
    ] {
        let change = edit("deploy", "web", &original, &[(old, new)]);
        let error = setup.preview(change.clone()).unwrap_err();
        let lines = pointed_at(&error, change["text"].as_str().unwrap());
        assert!(
            error.code == ErrorCode::InvalidArgument && lines.len() == 1 && lines[0].ends_with(new),
            "{lines:?} {error:?}"
        );
    }
    let status = setup.preview(edit("deploy", "web", &original, &[("status: {}", "status: {replicas: 9}")])).unwrap();
    assert_eq!(status.warnings, ["The server ignores changes to the status."]);
}

#[test]
fn a_secret_is_edited_as_text_only_when_revealed_and_is_in_no_record() {
    let setup = Setup::new();
    let path = "/api/v1/namespaces/shop/secrets/login";
    let values =
        json!({ "stringData": { "password": "old-secret", "user": "some-name" }, "data": { "binary": "/w==" } });
    let mut secret =
        json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "login", "namespace": "shop" } });
    secret["metadata"]["annotations"] = json!({ "copy": values.to_string(), "note": "metadata: plain" });
    (secret["stringData"], secret["data"]) = (values["stringData"].clone(), values["data"].clone());
    setup.cluster.api.create(secret);
    let data =
        || setup.app.run(setup.app.reveal_secret("lab", "shop", "login")).unwrap().into_values().collect::<Vec<_>>();

    let hidden = setup.read("secret", "login", false);
    assert!(hidden.contains("password: \"<hidden>\"") && hidden.contains("metadata: plain"), "{hidden}");
    let blind =
        edit("secret", "login", &hidden, &[("type: Opaque", "type: Opaque\nstringData: {password: new-secret}")]);
    let preview = setup.preview(blind).unwrap();
    assert_eq!(changed_lines(&preview), ["-password: \"<hidden>\"", "+password: \"<hidden, and changed>\""]);
    setup.app.commit(&preview).unwrap();
    assert_eq!(data(), ["base64:/w==", "new-secret", "some-name"]);
    let hidden = setup.read("secret", "login", false);
    let renamed = setup.preview(edit("secret", "login", &hidden, &[("user:", "login:")])).unwrap_err();
    let invalid = setup
        .preview(edit("secret", "login", &hidden, &[("user: \"<hidden>\"", "more: not-base64-secret")]))
        .unwrap_err();
    let copied = setup.preview(apply(&hidden)).unwrap_err();
    let deletion = setup.preview(on("delete", "secret", "login", json!({}))).unwrap();

    let mut open = edit(
        "secret",
        "login",
        &setup.read("secret", "login", true),
        &[("password: new-secret", "password: third-secret")],
    );
    open["reveal"] = true.into();
    assert_eq!(
        changed_lines(&setup.preview(open.clone()).unwrap()),
        ["-password: new-secret", "+password: third-secret"]
    );
    let record = setup.make(open);
    assert_eq!(data(), ["base64:/w==", "third-secret", "some-name"]);
    assert_eq!(setup.get(path)["metadata"]["annotations"]["copy"], values.to_string());
    setup.app.undo(&record).unwrap();
    assert_eq!(data()[1], "new-secret");

    let said = format!(
        "{hidden} {preview:?} {renamed:?} {invalid:?} {copied:?} {deletion:?} {:?} {}",
        setup.app.list_changes(),
        setup.app.history_text()
    );
    for value in ["-secret", "some-name", "c2VjcmV0", "c29tZS1uYW1l"] {
        assert!(!said.contains(value), "{value} is in {said}");
    }
    assert!(
        said.contains(
            "change made: edit Secret shop/login\nkubectl --context=lab --namespace=shop edit secrets/login\n"
        ),
        "{said}"
    );
}

#[test]
fn the_schema_has_a_kinds_fields_and_their_help() {
    let setup = Setup::new();
    let schema = setup.app.run(setup.app.get_schema("lab", "apps/v1", "Deployment")).unwrap();
    let image = &schema.definitions["io.k8s.api.core.v1.Container"]["properties"]["image"]["description"];
    assert!(image.as_str().unwrap().starts_with("Container image name") && schema.root.ends_with("v1.Deployment"));
    assert!(!schema.definitions.contains_key("io.k8s.api.apps.v1.StatefulSet"));
    for (version, kind) in [("v1", "Nope"), ("nope/v1", "Pod"), ("../..", "Pod")] {
        assert_eq!(code(setup.app.run(setup.app.get_schema("lab", version, kind))), Some(ErrorCode::NotFound));
    }
}

#[test]
fn what_is_typed_over_a_hidden_value_is_stored_as_typed() {
    let setup = Setup::new();
    setup.cluster.api.create(secret("shop", "login", json!({ "password": "old" })));
    let typing = |typed: &str| {
        edit("secret", "login", &setup.read("secret", "login", false), &[("password: \"<hidden>\"", typed)])
    };
    for typed in ["hunter22", "not base64!"] {
        setup.make(typing(&format!("password: {typed}")));
        assert_eq!(setup.app.run(setup.app.reveal_secret("lab", "shop", "login")).unwrap()["password"], typed);
    }
    assert!(setup.preview(typing("password: 007")).unwrap_err().message.ends_with("put it in quotes"));
    let warnings = setup.preview(typing("user: root")).unwrap().warnings;
    assert!(warnings[0].starts_with("data.user is decoded as base64"), "{warnings:?}");
}

#[test]
fn a_conflict_in_a_secret_is_true_and_masked() {
    let setup = Setup::new();
    let apply_with_kubectl = |values| setup.shell("kubectl apply -f -", &secret("shop", "login", values).to_string());
    apply_with_kubectl(json!({ "user": "first-user", "password": "first-password" }));
    let original = setup.read("secret", "login", false);
    let mine = ("password: \"<hidden>\"", "password: my-password");

    apply_with_kubectl(json!({ "user": "second-user", "password": "first-password" }));
    let preview = setup.preview(edit("secret", "login", &original, &[mine])).unwrap();
    assert_eq!(changed_lines(&preview), ["-password: \"<hidden>\"", "+password: \"<hidden, and changed>\""]);

    apply_with_kubectl(json!({ "user": "second-user", "password": "second-password" }));
    let no_annotation = ("    kubectl.kubernetes.io/last-applied-configuration: \"<hidden>\"\n", "");
    let error = setup.preview(edit("secret", "login", &original, &[mine, no_annotation])).unwrap_err();
    assert_eq!((error.code, &*error.remarks[0].field), (ErrorCode::Conflict, "data.password"));
    assert!(error.remarks.iter().all(|it| it.theirs.as_deref() == Some("<hidden>")), "{error:?}");
}
