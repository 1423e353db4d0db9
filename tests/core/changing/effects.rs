//! A change is judged by what it does, however it is asked for.

use super::*;

fn claim(name: &str, owners: &[&Json]) -> Json {
    let spec = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    let owners: Json = owners.iter().copied().map(owner_reference).collect();
    object_of("v1", "PersistentVolumeClaim", name, json!({ "metadata": { "ownerReferences": owners }, "spec": spec }))
}

/// All that a preview says of a change's consequences.
fn judgement(preview: &Preview) -> Json {
    json!([preview.warnings, preview.irreversible, preview.confirm, preview.undoable])
}

fn random_workload(random: &mut fastrand::Rng, name: &str) -> Json {
    let mut workload = deployment("shop", name, random.usize(0..4));
    if random.bool() {
        let policy = |random: &mut fastrand::Rng| *random.choice(&["Delete", "Delete", "Retain"]).unwrap();
        workload["kind"] = "StatefulSet".into();
        workload["spec"]["persistentVolumeClaimRetentionPolicy"] =
            json!({ "whenScaled": policy(random), "whenDeleted": policy(random) });
    }
    if random.u8(..4) == 0 {
        let template = json!({ "spec": claim("", &[])["spec"] });
        workload["spec"]["template"]["spec"]["volumes"] =
            json!([{ "name": "scratch", "ephemeral": { "volumeClaimTemplate": template } }]);
    }
    let managers = ["meta.helm.sh/release-name", "argocd.argoproj.io/tracking-id", "example.invalid/nobody"];
    workload["metadata"]["annotations"] = json!({ *random.choice(&managers).unwrap(): "store" });
    workload
}

#[test]
fn an_action_an_edit_an_apply_and_an_undo_with_one_effect_are_judged_alike() {
    let setup = Setup::new();
    let mut random = fastrand::Rng::with_seed(23);
    let mut names_asked = 0;
    for round in 0..30 {
        let name = &format!("w{round}");
        let wanted = random_workload(&mut random, name);
        let resource = text(&wanted["kind"]).to_lowercase();
        if random.u8(..3) == 0 {
            let target = json!({ "apiVersion": "apps/v1", "kind": wanted["kind"], "name": name });
            let spec = json!({ "spec": { "scaleTargetRef": target, "maxReplicas": 9 } });
            setup.cluster.api.create(object_of("autoscaling/v1", "HorizontalPodAutoscaler", name, spec));
        }
        let creation = setup.make(apply(&wanted));
        let preview_undo = |record: &ChangeRecord| setup.preview(json!({ "action": "undo", "id": record.id })).unwrap();
        let deletion = setup.preview(on("delete", &resource, name, json!({}))).unwrap();
        assert_eq!(judgement(&preview_undo(&creation)), judgement(&deletion), "{wanted}");

        // A first change leads away from what is wanted, and each spelling leads back.
        let (action, [away, back], [old, new]) = if random.u8(..3) > 0 {
            let replicas = wanted["spec"]["replicas"].as_u64().unwrap();
            let values = [(replicas + random.u64(1..4)) % 4, replicas];
            ("scale", values.map(|it| json!({ "replicas": it })), values.map(|it| format!("\n  replicas: {it}")))
        } else {
            let values = ["other:1", text(&wanted["spec"]["template"]["spec"]["containers"][0]["image"])];
            ("setImage", values.map(|it| json!({ "images": { "app": it } })), values.map(|it| format!("image: {it}")))
        };
        let record = setup.make(on(action, &resource, name, away));
        let by_action = setup.preview(on(action, &resource, name, back)).unwrap();
        for other in [
            setup.preview(edit(&resource, name, &setup.read(&resource, name, false), &[(&old, &new)])).unwrap(),
            setup.preview(apply(&wanted)).unwrap(),
            preview_undo(&record),
        ] {
            assert_eq!(judgement(&other), judgement(&by_action), "{} of {wanted}", other.summary);
        }
        names_asked += usize::from(by_action.confirm.is_some());
    }
    assert!((3..27).contains(&names_asked), "{names_asked} of the cases lose something");
}

#[test]
fn nothing_is_sent_without_the_name_and_the_token_stays_valid() {
    let setup = Setup::new();
    let app = &setup.app;
    setup.cluster.api.create(claim("data", &[]));
    let preview = setup.preview(on("delete", "pvc", "data", json!({}))).unwrap();
    for typed in [None, Some(""), Some("Data")] {
        assert_eq!(code(app.run(app.commit_change(&preview.token, typed))), Some(ErrorCode::ConfirmationNeeded));
    }
    assert_eq!(setup.changes_sent(), 0);
    app.run(app.commit_change(&preview.token, Some("data"))).unwrap();
    assert_eq!(setup.changes_sent(), 1);
}

#[test]
fn a_claim_that_the_garbage_collector_would_take_along_is_named() {
    let setup = Setup::new();
    let api = &setup.cluster.api;
    let delete = || setup.preview(on("delete", "cm", "settings", json!({}))).unwrap();
    let harmless = delete();
    assert_eq!(harmless.confirm, None);

    let settings = setup.get(SETTINGS);
    let web = api.patch(WEB, json!({ "metadata": { "ownerReferences": [owner_reference(&settings)] } }));
    let survivor = api.create(config_map("shop", "survivor", json!({})));
    api.create(claim("grandchild", &[&web]));
    api.create(claim("shared", &[&settings, &survivor]));
    let error = setup.app.commit(&harmless).unwrap_err();
    assert!(
        error.message.contains("now loses more than its preview said. The claim shop/grandchild is deleted"),
        "{error}"
    );

    let preview = delete();
    assert_eq!((preview.confirm.as_deref(), preview.irreversible.len()), (Some("settings"), 1), "{preview:?}");
    assert_eq!(setup.preview(on("delete", "cm", "settings", json!({ "cascade": "orphan" }))).unwrap().confirm, None);
}

#[test]
fn deleting_a_node_asks_for_its_name_where_a_drain_would() {
    let setup = Setup::new();
    setup.cluster.api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "one" } }));
    let delete = || setup.preview(on("delete", "nodes", "one", json!({}))).unwrap();
    assert_eq!(delete().confirm, None);
    let mut pod = bare_pod("shop", "bare");
    pod["spec"]["nodeName"] = "one".into();
    setup.cluster.api.create(pod);
    let preview = delete();
    assert_eq!(preview.confirm.as_deref(), Some("one"));
    assert_eq!(preview.irreversible[0], "shop/bare has no controller to recreate it.");
}

#[test]
fn a_policy_that_changes_after_the_preview_of_a_scale_refuses_it() {
    let setup = Setup::new();
    let mut set = deployment("shop", "db", 3);
    set["kind"] = "StatefulSet".into();
    setup.cluster.api.create(set);
    let preview = setup.preview(on("scale", "sts", "db", json!({ "replicas": 1 }))).unwrap();
    let policy = json!({ "spec": { "persistentVolumeClaimRetentionPolicy": { "whenScaled": "Delete" } } });
    setup.cluster.api.patch("/apis/apps/v1/namespaces/shop/statefulsets/db", policy);
    let error = setup.app.commit(&preview).unwrap_err();
    assert!(error.message.contains("The volume claims of db-1 to db-2 are deleted"), "{error}");
    assert_eq!(setup.changes_sent(), 0);
}

#[test]
fn an_address_and_a_finalizers_clean_up_are_said_to_be_lost() {
    let setup = Setup::new();
    let mut balanced = service("shop", "web");
    balanced["spec"]["type"] = "LoadBalancer".into();
    balanced["status"] = json!({ "loadBalancer": { "ingress": [{ "ip": "192.0.2.7" }] } });
    setup.cluster.api.create(balanced);
    let preview = setup.preview(on("delete", "svc", "web", json!({}))).unwrap();
    assert!(preview.irreversible[0].contains("192.0.2.7 permanently") && preview.confirm.is_some(), "{preview:?}");

    setup.cluster.api.patch(SETTINGS, json!({ "metadata": { "finalizers": ["example.invalid/dns"] } }));
    setup.cluster.api.delete(SETTINGS);
    let original = setup.read("cm", "settings", false);
    let preview = setup.preview(edit("cm", "settings", &original, &[("- example.invalid/dns", "  []")])).unwrap();
    assert!(preview.irreversible[0].contains("is deleted permanently") && !preview.undoable, "{preview:?}");
    let record = setup.app.commit(&preview).unwrap();
    assert!(!setup.exists(SETTINGS) && !record.undoable);
}

#[test]
fn a_debug_container_is_a_recorded_change_with_a_profile_that_its_namespace_admits() {
    let setup = Setup::new();
    let app = &setup.app;
    let mut pod = bare_pod("shop", "web");
    pod["spec"]["containers"][0]["securityContext"] = json!({
        "runAsNonRoot": true, "runAsUser": 1000, "allowPrivilegeEscalation": false,
        "capabilities": { "drop": ["ALL"] }, "seccompProfile": { "type": "RuntimeDefault" },
    });
    let pod = setup.cluster.api.create(pod);
    let mut request = DebugRequest::new("lab", "shop", "web", text(&pod["metadata"]["uid"]), "busybox");
    request.container = Some("app".into());
    let preview = || app.run(app.preview_debug_container(request.clone())).unwrap().preview;
    assert!(preview().command.ends_with("--profile=baseline") && !preview().undoable);

    let labels = json!({ "metadata": { "labels": { "pod-security.kubernetes.io/enforce": "restricted" } } });
    setup.cluster.api.patch("/api/v1/namespaces/shop", labels);
    wait_until("the label", || preview().command.ends_with("--profile=restricted"));
    let name = app.run(app.add_debug_container(request.clone())).unwrap();
    let added = setup.get("/api/v1/namespaces/shop/pods/web")["spec"]["ephemeralContainers"][0].take();
    assert_eq!(json!([added["name"], added["securityContext"]["runAsUser"]]), json!([name, 1000]));
    assert_eq!(app.list_changes()[0].summary, format!("add the debug container {name} to Pod shop/web"));
}
