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
    let bench = Bench::new();
    let node = "/api/v1/nodes/one";
    bench.cluster.api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "one" } }));
    let mut forced = apply(config_map("shop", "settings", json!({ "a": "2", "c": "3" })));
    forced["force"] = true.into();
    let changes = [
        (edit("deploy", "web", &bench.read("deploy", "web", false), &[("cpu: 100m", "cpu: 0.5")]), WEB),
        (scale(0), WEB),
        (on("setImage", "deploy", "web", json!({ "images": { "app": "web:2" } })), WEB),
        (on("pause", "deploy", "web", json!({})), WEB),
        (on("cordon", "no", "one", json!({})), node),
        (forced, SETTINGS),
    ];
    for (round, (change, path)) in changes.into_iter().enumerate() {
        let mut expected = bench.get(path);
        let record = bench.make(change);
        assert_ne!(content(bench.get(path)), content(expected.clone()));
        expected["metadata"]["labels"]["later"] = round.to_string().into();
        bench.cluster.api.patch(path, json!({ "metadata": { "labels": expected["metadata"]["labels"] } }));
        bench.app.undo(&record).unwrap();
        assert_eq!(content(bench.get(path)), content(expected), "{}", record.summary);
        assert_eq!(
            (bench.app.record(&record).state, code(bench.app.undo(&record))),
            (ChangeState::Undone, Some(ErrorCode::Conflict))
        );
    }
}

#[test]
fn an_undo_refuses_rather_than_overwrite_and_then_touches_nothing() {
    let bench = Bench::new();
    let scaled = bench.make(scale(5));
    bench.cluster.api.patch(WEB, json!({ "spec": { "replicas": 8 } }));
    assert_eq!(
        bench.app.undo(&scaled).unwrap_err().message,
        "spec.replicas of Deployment shop/web has been changed meanwhile"
    );
    bench.cluster.api.patch(WEB, json!({ "spec": { "replicas": 5 } }));
    bench.app.undo(&scaled).unwrap();

    let paths = ["one", "two"].map(|name| SETTINGS.replace("settings", name));
    let applied =
        bench.make(apply(["one", "two"].map(|name| config_map("shop", name, json!({})).to_string()).concat()));
    bench.cluster.api.patch(&paths[0], json!({ "data": { "added": "since" } }));
    assert_eq!(code(bench.app.undo(&applied)), Some(ErrorCode::Conflict));
    assert_eq!(paths.map(|path| bench.exists(&path)), [true; 2]);

    let deleted = bench.make(on("delete", "cm", "settings", json!({})));
    bench.cluster.api.create(config_map("shop", "settings", json!({ "new": "one" })));
    assert_eq!(bench.app.undo(&deleted).unwrap_err().message, "ConfigMap shop/settings has been created meanwhile");
}

#[test]
fn a_deleted_object_comes_back_as_it_last_was() {
    let bench = Bench::new();
    let of_kind = |version, kind, spec| json!({ "apiVersion": version, "kind": kind, "metadata": { "name": "web", "namespace": "shop" }, "spec": spec });
    bench.cluster.api.create(of_kind("v1", "Service", json!({ "type": "NodePort", "ports": [{ "port": 80 }] })));
    bench.cluster.api.create(of_kind("batch/v1", "Job", cron_job("shop", "web")["spec"]["jobTemplate"]["spec"].take()));
    for (resource, path) in [
        ("deploy", WEB),
        ("svc", "/api/v1/namespaces/shop/services/web"),
        ("job", "/apis/batch/v1/namespaces/shop/jobs/web"),
    ] {
        let preview = bench.preview(on("delete", resource, "web", json!({}))).unwrap();
        let last = bench.cluster.api.patch(path, json!({ "metadata": { "annotations": { "after": "the preview" } } }));
        let record = bench.app.commit(&preview).unwrap();
        assert!(preview.undoable && preview.confirm.is_none() && !bench.exists(path));
        bench.app.undo(&record).unwrap();
        let without_uid =
            |object: Json| content(object.clone()).to_string().replace(object["metadata"]["uid"].as_str().unwrap(), "");
        assert_eq!(without_uid(bench.get(path)), without_uid(last));
    }
}

#[test]
fn what_cannot_be_undone_says_so_first_and_asks_for_its_name() {
    let bench = Bench::new();
    create_backups(&bench.cluster.api, &[]);
    let spec = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    bench.cluster.api.create(json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": "data", "namespace": "shop" }, "spec": spec }));
    for (resource, name, loss) in [
        ("pvc", "data", "data is deleted"),
        ("crd", "backups.demo.invalid", "Every Backup"),
        ("ns", "shop", "Everything in"),
    ] {
        let preview = bench.preview(on("delete", resource, name, json!({}))).unwrap();
        assert!(preview.irreversible[0].contains(loss) && !preview.undoable, "{preview:?}");
        assert_eq!(preview.confirm.as_deref(), Some(name));
        let record = bench.app.commit(&preview).unwrap();
        assert_eq!((record.undoable, code(bench.app.undo(&record))), (false, Some(ErrorCode::InvalidArgument)));
    }
}

#[test]
fn an_undo_follows_its_cluster_through_new_credentials_a_rename_and_another_address() {
    let bench = Bench::new();
    let relay = Relay::start(Protocol::Plain, bench.cluster.port);
    for (name, entry) in [
        ("lab", bench.cluster.entry_at(&relay.url("https"))),
        ("lab", bench.cluster.entry()),
        ("renamed", bench.cluster.entry()),
    ] {
        let record = bench.make(scale(3));
        bench.configure(&[(name, entry, token(ADMIN_TOKEN))]);
        assert_eq!(bench.app.record(&record).context, name);
        bench.app.undo(&record).unwrap();
        assert_eq!(bench.get(WEB)["spec"]["replicas"], 2);
    }
    bench.configure(&[offline("other")]);
    assert!(bench.app.list_changes().iter().all(|record| !record.undoable));
}

#[test]
fn an_undo_goes_through_another_context_of_the_same_cluster() {
    let bench = Bench::new();
    let relay = Relay::start(Protocol::Plain, bench.cluster.port);
    let other = ("other", bench.cluster.entry_at(&relay.url("https")), token(ADMIN_TOKEN));
    bench.configure(&[("lab", bench.cluster.entry(), token(SECOND_TOKEN)), other.clone()]);
    let record = bench.make(scale(5));
    bench.app.preview("other", scale(6)).unwrap();

    bench.configure(&[other]);
    assert_eq!(bench.app.record(&record).context, "other");
    bench.app.undo(&record).unwrap();
    assert_eq!(bench.get(WEB)["spec"]["replicas"], 2);
}

#[test]
fn a_records_command_names_a_context_that_leads_to_its_cluster_now() {
    let bench = Bench::new();
    let record = bench.make(scale(3));
    let context_flag = || Some(bench.app.record(&record).command?.split(' ').nth(1)?.to_owned());
    assert_eq!(context_flag().as_deref(), Some("--context=lab"));
    let elsewhere = ("lab", json!({ "server": "https://other.invalid" }), token("other"));
    bench.configure(&[elsewhere.clone(), ("old", bench.cluster.entry(), token(SECOND_TOKEN))]);
    wait_equal(context_flag, Some("--context=old".to_owned()));
    bench.configure(&[elsewhere]);
    wait_equal(context_flag, None);
}

#[test]
fn an_undo_is_refused_in_another_cluster_behind_the_same_address() {
    let clusters = [Cluster::start(), Cluster::start()];
    let apis = clusters.each_ref().map(|cluster| cluster.api.clone());
    let proxy = Script::start(move |exchange| {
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
    let bench = Bench::new();
    let owner = owner_reference(&bench.get(WEB));
    bench.cluster.api.patch(SETTINGS, json!({ "metadata": { "ownerReferences": [owner] } }));
    let record = bench.make(on("delete", "cm", "settings", json!({})));
    let undo = json!({ "action": "undo", "id": record.id });
    let with_owner = bench.preview(undo.clone()).unwrap();
    bench.cluster.api.delete(WEB);
    assert!(bench.app.commit(&with_owner).unwrap_err().message.contains("the garbage collector deletes it"));

    let preview = bench.preview(undo).unwrap();
    assert_eq!(
        preview.warnings,
        ["ConfigMap shop/settings is recreated without its owner, the Deployment web, which is gone."]
    );
    bench.app.commit(&preview).unwrap();
    assert_eq!(bench.get(SETTINGS)["metadata"]["ownerReferences"], Json::Null);
}

#[test]
fn an_undo_can_be_undone() {
    let bench = Bench::new();
    let undo = bench.app.undo(&bench.make(scale(5))).unwrap();
    bench.app.undo(&undo).unwrap();
    assert_eq!(bench.get(WEB)["spec"]["replicas"], 5);
}
