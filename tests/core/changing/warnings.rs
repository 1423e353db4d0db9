use super::*;

#[test]
fn the_preview_says_who_will_put_a_value_back() {
    let setup = Setup::new();
    assert_eq!(setup.preview(scale(3)).unwrap().warnings, [""; 0]);
    for (place, key, value, who) in [
        ("annotations", "meta.helm.sh/release-name", "store", "The Helm release store"),
        (
            "annotations",
            "argocd.argoproj.io/tracking-id",
            "store:apps/Deployment:shop/web",
            "The Argo CD application store",
        ),
        ("labels", "kustomize.toolkit.fluxcd.io/name", "apps", "The Flux Kustomization apps"),
        ("labels", "helm.toolkit.fluxcd.io/name", "store", "The Flux HelmRelease store"),
    ] {
        setup.cluster.api.patch(WEB, json!({ "metadata": { place: { key: value } } }));
        for (change, outcome) in
            [(scale(3), "revert these values"), (on("delete", "deploy", "web", json!({})), "recreate it")]
        {
            let warnings = setup.preview(change).unwrap().warnings;
            assert!(
                warnings[0].starts_with(&format!("{who} manages Deployment shop/web, and will {outcome}")),
                "{warnings:?}"
            );
        }
        setup.cluster.api.patch(WEB, json!({ "metadata": { place: { key: null } } }));
    }
    setup.home.kubectl("autoscale deploy/web --namespace=shop --min=2 --max=6");
    let by_hand = edit("deploy", "web", &setup.read("deploy", "web", false), &[("replicas: 2", "replicas: 9")]);
    for change in [scale(9), by_hand] {
        assert_eq!(
            setup.preview(change).unwrap().warnings,
            ["The autoscaler web will set the replicas again, to between 2 and 6."]
        );
    }
    assert_eq!(setup.preview(on("restart", "deploy", "web", json!({}))).unwrap().warnings, [""; 0]);
}

#[test]
fn the_preview_has_the_servers_warnings_and_says_where_it_goes() {
    let setup = Setup::new();
    setup.cluster.api.patch(
        "/api/v1/namespaces/shop",
        json!({ "metadata": { "labels": { "pod-security.kubernetes.io/warn": "restricted" } } }),
    );
    let change = on("setImage", "deploy", "web", json!({ "images": { "app": "web:2" } }));
    let preview = wait_for("the label", || setup.preview(change.clone()).ok().filter(|it| !it.warnings.is_empty()));
    assert!(preview.warnings[0].starts_with("would violate PodSecurity \"restricted:latest\""), "{preview:?}");
    assert_eq!((&*preview.context, &preview.server), ("lab", &setup.cluster.api.url));
}

#[test]
fn the_preview_says_when_an_image_will_not_be_run() {
    let setup = Setup::new();
    let warnings = |image: &str| {
        setup.preview(on("setImage", "deploy", "web", json!({ "images": { "app": image } }))).unwrap().warnings
    };
    assert_eq!(warnings("host.invalid:5000/a/b_c:1.2-x@sha256:0f"), [""; 0]);
    assert_eq!(warnings("a/b:c/d:2"), ["\"a/b:c/d:2\" is not a valid image name, so no node can pull it."]);
    setup.make(on("pause", "deploy", "web", json!({})));
    assert_eq!(warnings("web:2"), ["Deployment shop/web is paused, so its pods stay as they are until it is resumed."]);
}

#[test]
fn the_preview_says_that_helm_may_keep_an_added_field_or_a_renumbered_port() {
    let setup = Setup::new();
    let metadata = json!({ "annotations": { "meta.helm.sh/release-name": "store" } });
    let spec = json!({ "clusterIP": "None", "ports": [{ "name": "http", "port": 80 }], "selector": { "app": "old" } });
    setup.cluster.api.create(object_of("v1", "Service", "front", json!({ "metadata": metadata, "spec": spec })));
    let original = setup.read("svc", "front", false);
    for (replacement, is_kept) in [
        (("app: old", "app: new"), false),
        (("  selector:\n    app: old\n", ""), false),
        (("app: old", "tier: new"), true),
        ((" port: 80", " port: 81"), true),
    ] {
        let warnings = setup.preview(edit("svc", "front", &original, &[replacement])).unwrap().warnings;
        assert_eq!(warnings.iter().any(|it| it.contains("may keep the fields that you add")), is_kept, "{warnings:?}");
    }
}
