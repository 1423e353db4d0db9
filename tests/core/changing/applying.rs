use super::*;

fn manifest(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  text: |\n    one\n    two\n")
}

#[test]
fn a_text_as_people_save_it_gives_the_same_objects() {
    let setup = Setup::new();
    let a = manifest("a");
    let b = manifest("b");
    let [first, second] = ["a", "b"].map(|name| config_map("shop", name, json!({ "text": "one\ntwo\n" })));
    let pretty = |json: &Json| serde_json::to_string_pretty(json).unwrap();
    let list = json!({ "apiVersion": "v1", "kind": "List", "items": [first, second] });
    let clean = changed_lines(&setup.preview(apply(format!("{a}---\n{b}"))).unwrap());
    assert_eq!(clean.iter().filter(|line| *line == "+two").count(), 2);
    for text in [
        format!("\u{feff}{a}---\n\u{feff}{b}"),
        format!("{a}---\n{b}").replace('\n', "\r\n"),
        format!("%YAML 1.1\n---\n# nothing\n---\n\n---\n{a}...\n--- # next\n{b}---\n"),
        format!("{}\n---\n{b}", pretty(&first).replace("  ", "\t")),
        format!("{}\n{second}", pretty(&first)),
        format!("\u{feff}{}", pretty(&list).replace('\n', "\r\n")),
        format!("apiVersion: v1\nkind: List\nitems:\n- {first}\n- {second}\n"),
    ] {
        assert_eq!(changed_lines(&setup.preview(apply(&text)).unwrap()), clean, "{text}");
    }
}

#[test]
fn what_kubectl_exported_applies_to_another_namespace_and_to_itself_unchanged() {
    let setup = Setup::new();
    let exported = setup.home.kubectl("get deploy,cm --namespace=shop --output=yaml --show-managed-fields");
    let effects = |text: &str| {
        setup.preview(apply_anywhere(text)).unwrap().objects.iter().map(|it| it.effect).collect::<Vec<_>>()
    };
    assert_eq!(effects(&exported), [Effect::Unchanged; 2]);
    assert_eq!(effects(&exported.replace("namespace: shop", "namespace: default")), [Effect::Created; 2]);
}

#[test]
fn a_crd_and_a_namespace_come_before_their_objects() {
    let setup = Setup::new();
    let backup =
        json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": { "name": "b", "namespace": "new" } });
    let text =
        [backup, config_map("new", "c", json!({})), backup_definition(), namespace("new")].map(|it| it.to_string());
    let preview = setup.preview(apply_anywhere(text.join("\n---\n"))).unwrap();
    let effects: Vec<_> = preview.objects.iter().map(|it| (it.title.split(' ').next().unwrap(), it.effect)).collect();
    let new = Effect::Created;
    let later = Effect::Unchecked;
    assert_eq!(
        effects,
        [("CustomResourceDefinition", new), ("Namespace", new), ("Backup", later), ("ConfigMap", later)]
    );
    assert_eq!(preview.irreversible.len(), 2);

    let record = setup.app.commit(&preview).unwrap();
    let made = [
        "/apis/demo.invalid/v1/namespaces/new/backups/b",
        "/api/v1/namespaces/new/configmaps/c",
        "/api/v1/namespaces/new",
    ];
    assert_eq!(made.map(|path| setup.exists(path)), [true; 3]);
    setup.app.undo(&record).unwrap();
    assert_eq!(made.map(|path| setup.exists(path)), [false, false, true]);
}

#[test]
fn a_refusal_points_at_its_line_and_nothing_is_applied() {
    let setup = Setup::new();
    let service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: s\nspec:\n  ports:\n  - port: 80\n    name: a\n  - name: b\n    port: 81\n";
    for (bad, line) in [
        (service.replace("81", "99999"), "port: 99999"),
        (service.replace("name: b", "nmae: b"), "- nmae: b"),
        (service.replace("port: 81", "port: many"), "port: many"),
        (service.replace("Service", "Servce"), "kind: Servce"),
        (service.replace("v1", "v9"), "apiVersion: v9"),
        (service.replace("name: s", "name: 7"), "name: 7"),
        (service.replace("  name: s\n", "  labels: {}\n"), "metadata:"),
        (service.replace("name: s", "name: s\n  namespace: nowhere"), "namespace: nowhere"),
        (service.replace("    port: 81", "\tport: 81"), "port: 81"),
        (manifest("b").replace("text: |", "count: 3\n  text: |"), "count: 3"),
        ("just words\n".to_owned(), "just words"),
    ] {
        let text = format!("{}---\n{bad}", manifest("good")).replace('\n', "\r\n");
        let error = setup.preview(apply(&text)).unwrap_err();
        assert_eq!(pointed_at(&error, &text).last(), Some(&line), "{error:?}");
        assert!(error.remarks[0].line > Some(9), "{error:?}");
    }
    assert_eq!(setup.preview(apply("# nothing\n---\n")).unwrap_err().message, "the text holds no object");
    assert_eq!(setup.sent().into_iter().filter(|uri| !uri.contains("dryRun=All")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn another_managers_field_is_taken_only_by_force() {
    let setup = Setup::new();
    let text = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  c: new\n  b: mine\n";
    let error = setup.preview(apply(text)).unwrap_err();
    assert_eq!((error.code, pointed_at(&error, text)), (ErrorCode::FieldOwned, vec!["b: mine"]));
    assert!(error.remarks[0].message.contains("kube-controller-manager"), "{error:?}");

    let mut forced = apply(text);
    forced["force"] = true.into();
    let overtaken = setup.preview(forced.clone()).unwrap();
    setup.cluster.api.patch(SETTINGS, json!({ "data": { "b": "theirs" } }));
    assert_eq!(
        setup.app.commit(&overtaken).unwrap_err().message,
        "data.b of ConfigMap shop/settings was changed after the preview"
    );
    setup.make(forced);
    assert_eq!(setup.get(SETTINGS)["data"], json!({ "a": "1", "b": "mine", "c": "new" }));
}

#[test]
fn an_object_that_is_refused_at_the_commit_has_a_result_of_its_own() {
    let setup = Setup::new();
    let bad = config_map("new", "bad", json!({ "not a key": "x" }));
    let text = [namespace("new"), bad, config_map("new", "good", json!({}))].map(|it| it.to_string()).join("\n");
    let error = setup.app.commit(&setup.preview(apply_anywhere(text)).unwrap()).unwrap_err();
    assert!(error.message.starts_with("only 2 of 3 objects went through"), "{error}");
    assert_eq!(error.remarks[0].line, Some(2));
    let record = setup.app.list_changes().remove(0);
    let effects: Vec<_> = record.objects.iter().map(|it| it.effect).collect();
    assert_eq!(
        (record.state, record.undoable, effects),
        (ChangeState::Failed, true, vec![Some(Effect::Created), None, Some(Effect::Created)])
    );
}

#[test]
fn a_namespace_that_differs_from_the_texts_is_refused_as_by_kubectl() {
    let setup = Setup::new();
    let text = config_map("default", "elsewhere", json!({})).to_string();
    let error = setup.preview(apply(&text)).unwrap_err();
    assert!(error.message.contains("\"default\" does not match the namespace \"shop\""), "{error}");
    let command = setup.preview(apply_anywhere(&text)).unwrap().command;
    assert_eq!(setup.shell(&command, &text), "configmap/elsewhere serverside-applied\n");
}

#[test]
fn a_missing_namespace_is_not_excused_by_an_object_of_its_name() {
    let setup = Setup::new();
    let text = documents([config_map("default", "absent", json!({})), config_map("absent", "a", json!({}))]);
    assert_eq!(setup.preview(apply_anywhere(text)).unwrap_err().message, "namespaces \"absent\" not found");
}

#[test]
fn a_pod_is_applied_with_its_priority_class_and_runtime_class() {
    let setup = Setup::new();
    let mut pod = bare_pod("shop", "urgent");
    pod["spec"]["priorityClassName"] = "high".into();
    pod["spec"]["runtimeClassName"] = "sandbox".into();
    let text = documents([
        pod,
        object_of("scheduling.k8s.io/v1", "PriorityClass", "high", json!({ "value": 77 })),
        object_of("node.k8s.io/v1", "RuntimeClass", "sandbox", json!({ "handler": "runsc" })),
    ]);
    setup.make(apply(text));
    assert_eq!(setup.get("/api/v1/namespaces/shop/pods/urgent")["spec"]["priority"], 77);
}

#[test]
fn an_object_is_applied_with_its_crds_new_field_or_version() {
    let setup = Setup::new();
    let crd = |fields: &[&str], versions: &[&str]| {
        let fields: Json = fields.iter().map(|name| (*name, json!({ "type": "string" }))).collect();
        let schema = json!({ "type": "object", "properties": { "spec": { "type": "object", "properties": fields } } });
        let version = |name: &&str| json!({ "name": name, "served": true, "storage": *name == "v1", "schema": { "openAPIV3Schema": schema } });
        let mut crd = backup_definition();
        crd["spec"]["versions"] = versions.iter().map(version).collect();
        crd
    };
    for (crd, version, spec) in [
        (crd(&["a"], &["v1"]), "v1", json!({ "a": "1" })),
        (crd(&["a", "b"], &["v1"]), "v1", json!({ "a": "1", "b": "2" })),
        (crd(&["a", "b"], &["v1", "v2"]), "v2", json!({ "a": "3", "b": "2" })),
    ] {
        let backup = object_of(&format!("demo.invalid/{version}"), "Backup", "b", json!({ "spec": spec }));
        let preview = setup.preview(apply(documents([crd, backup]))).unwrap();
        assert_eq!(preview.objects[1].effect, Effect::Unchecked);
        setup.app.commit(&preview).unwrap();
        assert_eq!(setup.get("/apis/demo.invalid/v1/namespaces/shop/backups/b")["spec"], spec);
    }
    let in_older_version = object_of("demo.invalid/v1", "Backup", "b", json!({ "spec": { "a": "4" } }));
    let preview = setup.preview(apply(documents([crd(&["a", "b"], &["v1", "v2"]), in_older_version]))).unwrap();
    assert_eq!(changed_lines(&preview), ["-a: \"3\"", "-b: \"2\"", "+a: \"4\""]);
}

#[test]
fn an_update_that_has_no_dry_run_shows_the_fields_that_it_prunes() {
    let setup = Setup::new();
    let crd = |fields: [&str; 2]| {
        let fields: Json = fields.map(|name| (name, json!({ "type": "string" }))).into_iter().collect();
        let mut crd = backup_definition();
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
            json!({ "type": "object", "properties": { "spec": { "type": "object", "properties": fields } } });
        crd
    };
    let backup = |spec: Json| object_of("demo.invalid/v1", "Backup", "b", json!({ "spec": spec }));
    setup.make(apply(documents([crd(["a", "b"]), backup(json!({ "a": "1" }))])));
    let preview = setup.preview(apply(documents([crd(["a", "c"]), backup(json!({ "c": "3" }))]))).unwrap();
    assert_eq!(preview.objects[1].effect, Effect::Unchecked);
    assert!(preview.objects[1].diff.contains("-  a: \"1\"\n+  c: \"3\"\n"), "{preview:?}");
    setup.app.commit(&preview).unwrap();
    assert_eq!(setup.get("/apis/demo.invalid/v1/namespaces/shop/backups/b")["spec"], json!({ "c": "3" }));
}

#[test]
fn a_key_that_a_colleague_applies_after_the_preview_is_not_pruned_unseen() {
    let setup = Setup::new();
    let colleague = App::with(Options::new(setup.home.path("theirs")).kubeconfigs([setup.home.config()]));
    let shared = |data| apply(config_map("shop", "shared", data));
    setup.make(shared(json!({ "a": "1" })));
    let preview = setup.preview(shared(json!({ "a": "2" }))).unwrap();
    colleague.make("lab", shared(json!({ "a": "1", "theirs": "new" })));

    let error = setup.app.commit(&preview).unwrap_err();
    assert_eq!(error.message, "data.theirs of ConfigMap shop/shared was changed after the preview");
    assert!(error.diff.unwrap().contains("\n-  theirs: new\n"));
    assert_eq!(setup.get("/api/v1/namespaces/shop/configmaps/shared")["data"], json!({ "a": "1", "theirs": "new" }));
    assert_eq!(setup.app.list_changes()[0].error.as_ref().unwrap().diff, None);
}

#[test]
fn an_apply_that_was_to_create_does_not_change_an_object_that_came_just_before_it() {
    let cluster = Cluster::start();
    let api = cluster.api.clone();
    let proxy = ScriptedServer::start(move |exchange| {
        if exchange.is_change() {
            api.json("POST", "/api/v1/namespaces/shop/configmaps", Some(&config_map("shop", "raced", json!({}))))
                .unwrap();
        }
        exchange.forward(&api)
    });
    let (_home, app) = App::on(&[("lab", proxy.entry(), token("any"))]);
    let preview = app.preview("lab", apply(config_map("shop", "raced", json!({ "a": "mine" })))).unwrap();
    assert_eq!(app.commit(&preview).unwrap_err().message, "ConfigMap shop/raced was created after the preview");
    assert_eq!(cluster.api.get("/api/v1/namespaces/shop/configmaps/raced")["data"], Json::Null);
}
