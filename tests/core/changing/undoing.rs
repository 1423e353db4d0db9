use super::*;

/// What a user could have changed.
fn content(mut object: Json) -> Json {
    json!([
        object["spec"].take(),
        object["data"].take(),
        object["metadata"]["labels"].take(),
        object["metadata"]["annotations"].take()
    ])
}

#[test]
fn each_change_is_taken_back_and_another_field_that_changed_meanwhile_stays() {
    let setup = Setup::new();
    let node = "/api/v1/nodes/one";
    setup.cluster.api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "one" } }));
    let mut forced = apply(config_map("shop", "settings", json!({ "a": "2", "c": "3" })));
    forced["force"] = true.into();
    let changes = [
        (edit("deploy", "web", &setup.read("deploy", "web", false), &[("cpu: 100m", "cpu: 0.5")]), WEB),
        (scale(0), WEB),
        (on("setImage", "deploy", "web", json!({ "images": { "app": "web:2" } })), WEB),
        (on("pause", "deploy", "web", json!({})), WEB),
        (on("cordon", "no", "one", json!({})), node),
        (forced, SETTINGS),
    ];
    for (round, (change, path)) in changes.into_iter().enumerate() {
        let mut expected = setup.get(path);
        let record = setup.make(change);
        assert_ne!(content(setup.get(path)), content(expected.clone()));
        expected["metadata"]["labels"]["later"] = round.to_string().into();
        setup.cluster.api.patch(path, json!({ "metadata": { "labels": expected["metadata"]["labels"] } }));
        setup.app.undo(&record).unwrap();
        assert_eq!(content(setup.get(path)), content(expected), "{}", record.summary);
        assert_eq!(
            (setup.app.record(&record).state, code(setup.app.undo(&record))),
            (ChangeState::Undone, Some(ErrorCode::Conflict))
        );
    }
}

#[test]
fn an_undo_refuses_rather_than_overwrite_and_then_touches_nothing() {
    let setup = Setup::new();
    let scaled = setup.make(scale(5));
    setup.cluster.api.patch(WEB, json!({ "spec": { "replicas": 8 } }));
    assert_eq!(
        setup.app.undo(&scaled).unwrap_err().message,
        "spec.replicas of Deployment shop/web was changed after the preview"
    );
    setup.cluster.api.patch(WEB, json!({ "spec": { "replicas": 5 } }));
    setup.app.undo(&scaled).unwrap();

    let paths = ["one", "two"].map(|name| SETTINGS.replace("settings", name));
    let applied =
        setup.make(apply(["one", "two"].map(|name| config_map("shop", name, json!({})).to_string()).concat()));
    setup.cluster.api.patch(&paths[0], json!({ "data": { "added": "since" } }));
    assert_eq!(code(setup.app.undo(&applied)), Some(ErrorCode::Conflict));
    assert_eq!(paths.map(|path| setup.exists(&path)), [true; 2]);

    let deleted = setup.make(on("delete", "cm", "settings", json!({})));
    setup.cluster.api.create(config_map("shop", "settings", json!({ "new": "one" })));
    assert_eq!(setup.app.undo(&deleted).unwrap_err().message, "ConfigMap shop/settings was created after the preview");
}

#[test]
fn a_deleted_object_comes_back_as_it_last_was() {
    let setup = Setup::new();
    let of_kind = |version, kind, spec| json!({ "apiVersion": version, "kind": kind, "metadata": { "name": "web", "namespace": "shop" }, "spec": spec });
    setup.cluster.api.create(of_kind("v1", "Service", json!({ "type": "NodePort", "ports": [{ "port": 80 }] })));
    setup.cluster.api.create(of_kind("batch/v1", "Job", cron_job("shop", "web")["spec"]["jobTemplate"]["spec"].take()));
    for (resource, path) in [
        ("deploy", WEB),
        ("svc", "/api/v1/namespaces/shop/services/web"),
        ("job", "/apis/batch/v1/namespaces/shop/jobs/web"),
    ] {
        let preview = setup.preview(on("delete", resource, "web", json!({}))).unwrap();
        let last = setup.cluster.api.patch(path, json!({ "metadata": { "annotations": { "after": "the preview" } } }));
        let record = setup.app.commit(&preview).unwrap();
        assert!(preview.undoable && preview.confirm.is_none() && !setup.exists(path));
        setup.app.undo(&record).unwrap();
        let without_uid =
            |object: Json| content(object.clone()).to_string().replace(object["metadata"]["uid"].as_str().unwrap(), "");
        assert_eq!(without_uid(setup.get(path)), without_uid(last));
    }
}

#[test]
fn what_cannot_be_undone_says_so_first_and_asks_for_its_name() {
    let setup = Setup::new();
    create_backups(&setup.cluster.api, &[]);
    let spec = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    setup.cluster.api.create(json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": "data", "namespace": "shop" }, "spec": spec }));
    for (resource, name, loss) in [
        ("pvc", "data", "data is deleted"),
        ("crd", "backups.demo.invalid", "Every Backup"),
        ("ns", "shop", "Everything in"),
    ] {
        let preview = setup.preview(on("delete", resource, name, json!({}))).unwrap();
        assert!(preview.irreversible[0].contains(loss) && !preview.undoable, "{preview:?}");
        assert_eq!(preview.confirm.as_deref(), Some(name));
        let record = setup.app.commit(&preview).unwrap();
        assert_eq!((record.undoable, code(setup.app.undo(&record))), (false, Some(ErrorCode::InvalidArgument)));
    }
}

#[test]
fn an_undo_follows_its_cluster_through_new_credentials_a_rename_and_another_address() {
    let setup = Setup::new();
    let relay = Relay::start(Protocol::Plain, setup.cluster.port);
    for (name, entry) in [
        ("lab", setup.cluster.entry_at(&relay.url("https"))),
        ("lab", setup.cluster.entry()),
        ("renamed", setup.cluster.entry()),
    ] {
        let record = setup.make(scale(3));
        setup.configure(&[(name, entry, token(ADMIN_TOKEN))]);
        assert_eq!(setup.app.record(&record).context, name);
        setup.app.undo(&record).unwrap();
        assert_eq!(setup.get(WEB)["spec"]["replicas"], 2);
    }
    setup.configure(&[offline("other")]);
    assert!(setup.app.list_changes().iter().all(|record| !record.undoable));
}

#[test]
fn an_undo_goes_through_another_context_of_the_same_cluster() {
    let setup = Setup::new();
    let relay = Relay::start(Protocol::Plain, setup.cluster.port);
    let other = ("other", setup.cluster.entry_at(&relay.url("https")), token(ADMIN_TOKEN));
    setup.configure(&[("lab", setup.cluster.entry(), token(SECOND_TOKEN)), other.clone()]);
    let record = setup.make(scale(5));
    setup.app.preview("other", scale(6)).unwrap();

    setup.configure(&[other]);
    assert_eq!(setup.app.record(&record).context, "other");
    setup.app.undo(&record).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 2);
}

#[test]
fn a_records_command_names_a_context_that_leads_to_its_cluster_now() {
    let setup = Setup::new();
    let record = setup.make(scale(3));
    let context_flag = || Some(setup.app.record(&record).command?.split(' ').nth(1)?.to_owned());
    assert_eq!(context_flag().as_deref(), Some("--context=lab"));
    let elsewhere = ("lab", json!({ "server": "https://other.invalid" }), token("other"));
    setup.configure(&[elsewhere.clone(), ("old", setup.cluster.entry(), token(SECOND_TOKEN))]);
    wait_equal(context_flag, Some("--context=old".to_owned()));
    setup.configure(&[elsewhere]);
    wait_equal(context_flag, None);
}

#[test]
fn an_undo_is_refused_in_another_cluster_behind_the_same_address() {
    let clusters = [Cluster::start(), Cluster::start()];
    let apis = clusters.each_ref().map(|cluster| cluster.api.clone());
    let proxy = ScriptedServer::start(move |exchange| {
        let is_second = exchange.header("authorization") == Some("Bearer second");
        exchange.forward(&apis[usize::from(is_second)])
    });
    clusters[0].api.create(config_map("shop", "settings", json!({})));
    let (home, app) = App::on(&[("lab", proxy.entry(), token("first"))]);
    let log_in = |to: &str| {
        app.drain();
        home.write_config(&[("lab", proxy.entry(), token(to))]);
        app.next_change();
    };
    let exists = || clusters.each_ref().map(|cluster| cluster.api.json("GET", SETTINGS, None).is_ok());
    let record = app.make("lab", on("delete", "cm", "settings", json!({})));

    log_in("second");
    assert_eq!(
        app.undo(&record).unwrap_err().message,
        "the context lab does not lead to the cluster that the change was made in"
    );
    assert_eq!(exists(), [false, false]);
    log_in("first");
    app.undo(&record).unwrap();
    assert_eq!(exists(), [true, false]);
}

#[test]
fn an_object_whose_owner_has_gone_is_made_again_without_it() {
    let setup = Setup::new();
    let owner = owner_reference(&setup.get(WEB));
    setup.cluster.api.patch(SETTINGS, json!({ "metadata": { "ownerReferences": [owner] } }));
    let record = setup.make(on("delete", "cm", "settings", json!({})));
    let undo = json!({ "action": "undo", "id": record.id });
    let with_owner = setup.preview(undo.clone()).unwrap();
    setup.cluster.api.delete(WEB);
    assert!(setup.app.commit(&with_owner).unwrap_err().message.contains("the garbage collector deletes it"));

    let preview = setup.preview(undo).unwrap();
    assert_eq!(
        preview.warnings,
        ["ConfigMap shop/settings is recreated without its owner, the Deployment web, which is gone."]
    );
    setup.app.commit(&preview).unwrap();
    assert_eq!(setup.get(SETTINGS)["metadata"]["ownerReferences"], Json::Null);
}

#[test]
fn an_undo_can_be_undone() {
    let setup = Setup::new();
    let undo = setup.app.undo(&setup.make(scale(5))).unwrap();
    setup.app.undo(&undo).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 5);
}
