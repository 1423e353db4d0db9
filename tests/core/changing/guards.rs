//! What keeps a change from the wrong cluster, the wrong object, or a second sending.

use super::*;

impl Bench {
    fn context<'a>(&self, name: &'a str) -> (&'a str, Json, Json) {
        (name, self.cluster.entry(), token(SECOND_TOKEN))
    }
}

#[test]
fn a_token_works_once_even_for_two_at_the_same_moment() {
    let bench = Bench::new();
    bench.cluster.api.create(cron_job("shop", "nightly"));
    let preview = bench.preview(on("run", "cj", "nightly", json!({}))).unwrap();
    let (app, commit) = (&bench.app, || bench.app.commit_change(&preview.token, None));
    let outcomes = app.run(async { tokio::join!(commit(), commit()) });
    assert_eq!(
        [code(outcomes.0), code(outcomes.1), code(app.commit(&preview))],
        [None, Some(ErrorCode::PreviewVoid), Some(ErrorCode::PreviewVoid)]
    );
    assert_eq!(code(app.run(app.commit_change("guess", None))), Some(ErrorCode::PreviewVoid));
    assert_eq!(bench.sent().iter().filter(|uri| !uri.contains("dryRun")).count(), 1);
}

#[test]
fn a_preview_is_void_once_its_context_has_changed_in_any_way() {
    let bench = Bench::new();
    let (lab, relay) = (bench.context("lab"), Relay::start(Protocol::Plain, bench.cluster.port));
    let elsewhere = ("lab", bench.cluster.entry_at(&relay.url("https")), token(SECOND_TOKEN));
    let upsets: [&dyn Fn(); 5] = [
        &|| bench.configure(&[offline("other")]),
        &|| bench.configure(&[bench.context("renamed")]),
        &|| bench.configure(std::slice::from_ref(&elsewhere)),
        &|| bench.configure(&[("lab", bench.cluster.entry(), token(ADMIN_TOKEN))]),
        &|| {
            bench.app.run(bench.app.stop_context("lab"));
            bench.configure(&[lab.clone(), offline("other")]);
        },
    ];
    for upset in upsets {
        let (preview, sent) = (bench.preview(scale(5)).unwrap(), bench.sent());
        upset();
        assert_eq!(code(bench.app.commit(&preview)), Some(ErrorCode::PreviewVoid));
        bench.configure(std::slice::from_ref(&lab));
        assert_eq!(code(bench.app.commit(&preview)), Some(ErrorCode::PreviewVoid), "it came back to life");
        assert_eq!(bench.sent(), sent);
    }
    let preview = bench.preview(scale(5)).unwrap();
    bench.configure(&[lab, offline("unrelated")]);
    bench.app.commit(&preview).unwrap();
    assert_eq!(bench.get(WEB)["spec"]["replicas"], 5);
}

#[test]
fn an_object_that_was_made_anew_is_refused() {
    let bench = Bench::new();
    let original = bench.read("deploy", "web", false);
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
    let previews = changes.clone().map(|change| bench.preview(change).unwrap());
    bench.cluster.api.delete(WEB);
    bench.cluster.api.create(deployment("shop", "web", 2));
    bench.cluster.api.create(config_map("shop", "raced", json!({})));
    let sent = bench.sent();
    assert_eq!(previews.map(|preview| code(bench.app.commit(&preview))), [Some(ErrorCode::Conflict); 5]);
    assert_eq!(code(bench.preview(changes[2].clone())), Some(ErrorCode::Conflict));
    assert_eq!(bench.sent(), sent);
}

#[test]
fn a_locked_context_sends_nothing_and_opens_no_shell() {
    let bench = Bench::new();
    let app = &bench.app;
    let (made, waiting) = (bench.make(scale(3)), bench.preview(scale(4)).unwrap());
    app.run(app.set_lock("lab", true)).unwrap();
    let sent = bench.sent();
    let refusals = [
        code(bench.preview(scale(5))),
        code(app.commit(&waiting)),
        code(app.undo(&made)),
        code(app.open_terminal(TerminalRequest::new("lab", "shop", "web"))),
        code(app.run(app.add_debug_container(DebugRequest::new("lab", "shop", "web", "uid", "busybox")))),
        code(app.run(app.copy_to_pod(CopyRequest::new("lab", "shop", "web", "/a", "/b")))),
    ];
    assert_eq!((refusals, bench.sent()), ([Some(ErrorCode::ContextLocked); 6], sent));

    bench.configure(&[bench.context("lab"), offline("other")]);
    assert_eq!(App::open(&bench.home).list_contexts().contexts[0].lock, Some(Lock::ByHand));
    app.run(app.set_lock("lab", false)).unwrap();
    app.commit(&waiting).unwrap();
    assert_eq!(bench.get(WEB)["spec"]["replicas"], 4);
}

#[test]
fn production_starts_locked_and_an_unlock_is_for_one_cluster_and_one_run() {
    let bench = Bench::new();
    let app = &bench.app;
    bench.configure(&[bench.context("shop-prod")]);
    assert_eq!(code(app.preview("shop-prod", scale(3))), Some(ErrorCode::ContextLocked));
    assert_eq!(bench.sent(), [""; 0]);

    app.run(app.set_lock("shop-prod", false)).unwrap();
    app.make("shop-prod", scale(3));
    assert_eq!(App::open(&bench.home).list_contexts().contexts[0].lock, Some(Lock::Production));
    bench.configure(&[offline("shop-prod")]);
    assert_eq!(code(app.preview("shop-prod", scale(4))), Some(ErrorCode::ContextLocked));
}

#[test]
fn production_in_one_namespace_locks_that_and_what_has_none_in_every_context_of_the_cluster() {
    let bench = Bench::new();
    let app = &bench.app;
    bench.configure(&[bench.context("lab"), bench.context("store")]);
    app.drain();
    bench.home.kubectl("config set-context store --namespace=shop");
    app.next_change();
    let waiting = bench.preview(scale(3)).unwrap();
    app.run(app.set_production("store", Production::Namespace)).unwrap();

    let sent = bench.sent();
    let elsewhere = config_map("default", "free", json!({}));
    let refusals = [
        code(app.commit(&waiting)),
        code(bench.preview(scale(3))),
        code(bench.preview(apply_anywhere(namespace("new")))),
        code(bench.preview(apply_anywhere(documents([elsewhere.clone(), config_map("shop", "a", json!({}))])))),
    ];
    assert_eq!((refusals, bench.sent()), ([Some(ErrorCode::ContextLocked); 4], sent));
    bench.make(apply_anywhere(elsewhere));
}

#[test]
fn read_only_cannot_be_unlocked() {
    let bench = Bench::new();
    let app = App::with(options(&bench.home).read_only(true));
    assert_eq!(
        [code(app.run(app.set_lock("lab", false))), code(app.preview("lab", scale(3)))],
        [Some(ErrorCode::ContextLocked); 2]
    );
    assert_eq!(bench.sent(), [""; 0]);
}

#[test]
fn a_limit_holds_for_every_object_of_a_text_and_for_anothers_token() {
    let bench = Bench::new();
    let app = &bench.app;
    let limited = app.limit_changes(|_, namespace| match namespace {
        Some("default") => Ok(()),
        _ => Err(Error::new(ErrorCode::NotPermitted, "not there")),
    });
    let (made, waiting) = (bench.make(scale(3)), bench.preview(scale(4)).unwrap());
    let (sent, inside) = (bench.sent(), config_map("default", "inside", json!({})));
    let preview = |text: String| app.run(limited.preview_change("lab", Change::Apply(Manifests::new(text))));
    let refusals = [
        code(preview(format!("{inside}{}", config_map("shop", "outside", json!({}))))),
        code(preview(format!("{inside}{}", namespace("default")))),
        code(app.run(limited.commit_change(&waiting.token, None))),
        code(app.run(limited.undo_change(&made.id, None))),
        code(app.run(limited.read_object("lab", ObjectRef::new("deploy", "shop", "web"), false))),
    ];
    assert_eq!(
        (refusals, bench.sent(), limited.list_changes()),
        ([Some(ErrorCode::NotPermitted); 5], sent, Vec::new())
    );
    app.run(limited.commit_change(&preview(inside.to_string()).unwrap().token, None)).unwrap();
}

#[test]
fn what_a_role_forbids_is_named_and_what_kubectl_can_do_with_it_works() {
    let bench = Bench::new();
    let rules = json!([
        { "apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["list"] },
        { "apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": ["patch"] },
    ]);
    bench.cluster.api.grant("scaler", Some("shop"), rules);
    bench.configure(&[("lab", bench.cluster.entry(), json!({ "token": SECOND_TOKEN, "as": "scaler" }))]);
    let forbidden = || bench.app.run(bench.app.check_changes("lab", ObjectRef::new("deploy", "shop", "web"))).unwrap();
    wait_until("the role", || !forbidden().contains_key("scale"));
    assert_eq!(forbidden()["delete"], "Your role may not delete deployments in shop");
    assert_eq!(forbidden()["restart"], "Your role may not patch deployments in shop");

    assert_eq!(code(bench.preview(on("restart", "deploy", "web", json!({})))), Some(ErrorCode::Forbidden));
    bench.app.undo(&bench.make(scale(0))).unwrap();
    bench.make(scale(6));
    assert_eq!(bench.get(WEB)["spec"]["replicas"], 6);
}

#[test]
fn a_role_that_may_only_scale_is_warned_of_the_next_applys_conflict() {
    let bench = Bench::new();
    bench.shell("kubectl apply --server-side -f -", &deployment("shop", "applied", 1).to_string());
    let warns = || {
        let preview = bench.preview(on("scale", "deploy", "applied", json!({ "replicas": 2 })));
        preview.is_ok_and(|it| it.warnings.iter().any(|warning| warning.contains("--force-conflicts")))
    };
    assert!(!warns());
    let rules = json!([
        { "apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["get", "list"] },
        { "apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": ["get", "patch"] },
    ]);
    bench.cluster.api.grant("scaler", Some("shop"), rules);
    bench.configure(&[("lab", bench.cluster.entry(), json!({ "token": SECOND_TOKEN, "as": "scaler" }))]);
    wait_until("the warning", warns);
}
