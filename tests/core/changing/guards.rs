//! What keeps a change from the wrong cluster, the wrong object, or a second sending.

use super::*;

impl Setup {
    fn context<'a>(&self, name: &'a str) -> (&'a str, Json, Json) {
        (name, self.cluster.entry(), token(SECOND_TOKEN))
    }
}

#[test]
fn a_token_works_once_even_for_two_at_the_same_moment() {
    let setup = Setup::new();
    setup.cluster.api.create(cron_job("shop", "nightly"));
    let preview = setup.preview(on("run", "cj", "nightly", json!({}))).unwrap();
    let app = &setup.app;
    let commit = || setup.app.commit_change(&preview.token, None);
    let outcomes = app.run(async { tokio::join!(commit(), commit()) });
    assert_eq!(
        [code(outcomes.0), code(outcomes.1), code(app.commit(&preview))],
        [None, Some(ErrorCode::PreviewVoid), Some(ErrorCode::PreviewVoid)]
    );
    assert_eq!(code(app.run(app.commit_change("guess", None))), Some(ErrorCode::PreviewVoid));
    assert_eq!(setup.sent().iter().filter(|uri| !uri.contains("dryRun")).count(), 1);
}

#[test]
fn a_preview_is_void_once_its_context_has_changed_in_any_way() {
    let setup = Setup::new();
    let lab = setup.context("lab");
    let relay = Relay::start(Protocol::Plain, setup.cluster.port);
    let elsewhere = ("lab", setup.cluster.entry_at(&relay.url("https")), token(SECOND_TOKEN));
    let upsets: [&dyn Fn(); 5] = [
        &|| setup.configure(&[offline("other")]),
        &|| setup.configure(&[setup.context("renamed")]),
        &|| setup.configure(std::slice::from_ref(&elsewhere)),
        &|| setup.configure(&[("lab", setup.cluster.entry(), token(ADMIN_TOKEN))]),
        &|| {
            setup.app.run(setup.app.stop_context("lab"));
            setup.configure(&[lab.clone(), offline("other")]);
        },
    ];
    for upset in upsets {
        let preview = setup.preview(scale(5)).unwrap();
        let sent = setup.sent();
        upset();
        assert_eq!(code(setup.app.commit(&preview)), Some(ErrorCode::PreviewVoid));
        setup.configure(std::slice::from_ref(&lab));
        assert_eq!(code(setup.app.commit(&preview)), Some(ErrorCode::PreviewVoid), "it came back to life");
        assert_eq!(setup.sent(), sent);
    }
    let preview = setup.preview(scale(5)).unwrap();
    setup.configure(&[lab, offline("unrelated")]);
    setup.app.commit(&preview).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 5);
}

#[test]
fn an_object_that_was_made_anew_is_refused() {
    let setup = Setup::new();
    let original = setup.read("deploy", "web", false);
    let changes = [
        scale(5),
        on("delete", "deploy", "web", json!({})),
        edit("deploy", "web", &original, &[("replicas: 2", "replicas: 3")]),
        apply(format!(
            "{}\n{}",
            config_map("shop", "first", json!({})),
            json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web", "labels": { "a": "b" } } })
        )),
        apply(config_map("shop", "raced", json!({ "a": "mine" }))),
    ];
    let previews = changes.clone().map(|change| setup.preview(change).unwrap());
    setup.cluster.api.delete(WEB);
    setup.cluster.api.create(deployment("shop", "web", 2));
    setup.cluster.api.create(config_map("shop", "raced", json!({})));
    let sent = setup.sent();
    assert_eq!(previews.map(|preview| code(setup.app.commit(&preview))), [Some(ErrorCode::Conflict); 5]);
    assert_eq!(code(setup.preview(changes[2].clone())), Some(ErrorCode::Conflict));
    assert_eq!(setup.sent(), sent);
}

#[test]
fn a_locked_context_sends_nothing_and_opens_no_shell() {
    let setup = Setup::new();
    let app = &setup.app;
    let made = setup.make(scale(3));
    let waiting = setup.preview(scale(4)).unwrap();
    app.run(app.set_lock("lab", true)).unwrap();
    let sent = setup.sent();
    let refusals = [
        code(setup.preview(scale(5))),
        code(app.commit(&waiting)),
        code(app.undo(&made)),
        code(app.open_terminal(TerminalRequest::new("lab", "shop", "web"))),
        code(app.run(app.add_debug_container(DebugRequest::new("lab", "shop", "web", "uid", "busybox")))),
        code(app.run(app.copy_to_pod(CopyRequest::new("lab", "shop", "web", "/a", "/b")))),
    ];
    assert_eq!((refusals, setup.sent()), ([Some(ErrorCode::ContextLocked); 6], sent));

    setup.configure(&[setup.context("lab"), offline("other")]);
    assert_eq!(App::open(&setup.home).list_contexts().contexts[0].lock, Some(Lock::ByHand));
    app.run(app.set_lock("lab", false)).unwrap();
    app.commit(&waiting).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 4);
}

#[test]
fn production_starts_locked_and_an_unlock_is_for_one_cluster_and_one_run() {
    let setup = Setup::new();
    let app = &setup.app;
    setup.configure(&[setup.context("shop-prod")]);
    assert_eq!(code(app.preview("shop-prod", scale(3))), Some(ErrorCode::ContextLocked));
    assert_eq!(setup.sent(), [""; 0]);

    app.run(app.set_lock("shop-prod", false)).unwrap();
    app.make("shop-prod", scale(3));
    assert_eq!(App::open(&setup.home).list_contexts().contexts[0].lock, Some(Lock::Production));
    setup.configure(&[offline("shop-prod")]);
    assert_eq!(code(app.preview("shop-prod", scale(4))), Some(ErrorCode::ContextLocked));
}

#[test]
fn production_in_one_namespace_locks_that_and_what_has_none_in_every_context_of_the_cluster() {
    let setup = Setup::new();
    let app = &setup.app;
    setup.configure(&[setup.context("lab"), setup.context("store")]);
    app.drain();
    setup.home.kubectl("config set-context store --namespace=shop");
    app.next_change();
    let waiting = setup.preview(scale(3)).unwrap();
    app.run(app.set_production("store", Production::Namespace)).unwrap();

    let sent = setup.sent();
    let elsewhere = config_map("default", "free", json!({}));
    let refusals = [
        code(app.commit(&waiting)),
        code(setup.preview(scale(3))),
        code(setup.preview(apply_anywhere(namespace("new")))),
        code(setup.preview(apply_anywhere(documents([elsewhere.clone(), config_map("shop", "a", json!({}))])))),
    ];
    assert_eq!((refusals, setup.sent()), ([Some(ErrorCode::ContextLocked); 4], sent));
    setup.make(apply_anywhere(elsewhere));
}

#[test]
fn read_only_cannot_be_unlocked() {
    let setup = Setup::new();
    let app = App::with(options(&setup.home).read_only(true));
    assert_eq!(
        [code(app.run(app.set_lock("lab", false))), code(app.preview("lab", scale(3)))],
        [Some(ErrorCode::ContextLocked); 2]
    );
    assert_eq!(setup.sent(), [""; 0]);
}

#[test]
fn a_limit_holds_for_every_object_of_a_text_and_for_anothers_token() {
    let setup = Setup::new();
    let app = &setup.app;
    let limited = app.limit_changes(|_, namespace| match namespace {
        Some("default") => Ok(()),
        _ => Err(Error::new(ErrorCode::NotPermitted, "not there")),
    });
    let made = setup.make(scale(3));
    let waiting = setup.preview(scale(4)).unwrap();
    let sent = setup.sent();
    let inside = config_map("default", "inside", json!({}));
    let preview = |text: String| app.run(limited.preview_change("lab", Change::Apply(Manifests::new(text))));
    let refusals = [
        code(preview(format!("{inside}{}", config_map("shop", "outside", json!({}))))),
        code(preview(format!("{inside}{}", namespace("default")))),
        code(app.run(limited.commit_change(&waiting.token, None))),
        code(app.run(limited.undo_change(&made.id, None))),
        code(app.run(limited.read_object("lab", ObjectRef::new("deploy", "shop", "web"), false))),
    ];
    assert_eq!(
        (refusals, setup.sent(), limited.list_changes()),
        ([Some(ErrorCode::NotPermitted); 5], sent, Vec::new())
    );
    app.run(limited.commit_change(&preview(inside.to_string()).unwrap().token, None)).unwrap();
}

#[test]
fn what_a_role_forbids_is_named_and_what_kubectl_can_do_with_it_works() {
    let setup = Setup::new();
    let rules = json!([
        { "apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["list"] },
        { "apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": ["patch"] },
    ]);
    setup.cluster.api.grant("scaler", Some("shop"), rules);
    setup.configure(&[("lab", setup.cluster.entry(), json!({ "token": SECOND_TOKEN, "as": "scaler" }))]);
    let forbidden = || setup.app.run(setup.app.check_changes("lab", ObjectRef::new("deploy", "shop", "web"))).unwrap();
    wait_until("the role", || !forbidden().contains_key("scale"));
    assert_eq!(forbidden()["delete"], "Your role may not delete deployments in shop");
    assert_eq!(forbidden()["restart"], "Your role may not patch deployments in shop");

    assert_eq!(code(setup.preview(on("restart", "deploy", "web", json!({})))), Some(ErrorCode::Forbidden));
    setup.app.undo(&setup.make(scale(0))).unwrap();
    setup.make(scale(6));
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 6);
}

#[test]
fn a_role_that_may_only_scale_is_warned_of_the_next_applys_conflict() {
    let setup = Setup::new();
    setup.shell("kubectl apply --server-side -f -", &deployment("shop", "applied", 1).to_string());
    let warns = || {
        let preview = setup.preview(on("scale", "deploy", "applied", json!({ "replicas": 2 })));
        preview.is_ok_and(|it| it.warnings.iter().any(|warning| warning.contains("--force-conflicts")))
    };
    assert!(!warns());
    let rules = json!([
        { "apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["get", "list"] },
        { "apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": ["get", "patch"] },
    ]);
    setup.cluster.api.grant("scaler", Some("shop"), rules);
    setup.configure(&[("lab", setup.cluster.entry(), json!({ "token": SECOND_TOKEN, "as": "scaler" }))]);
    wait_until("the warning", warns);
}
