//! Syncs and pauses, against stand-ins for Argo CD and Flux.

use kubetend_testkit::gitops::*;

use super::*;

const API: &str = "/apis/apps/v1/namespaces/shop/deployments/api";

fn install(setup: &Setup, commits: Vec<(&str, Vec<Json>)>, roots: &[Json]) -> GitOps {
    let mut gitops = GitOps::install(&setup.cluster.api);
    commits.into_iter().for_each(|(path, manifests)| gitops.commit(path, manifests));
    for root in roots {
        setup.cluster.api.create(root.clone());
    }
    gitops.settle();
    gitops.settle();
    gitops
}

fn api() -> Json {
    deployment("shop", "api", 2)
}

fn scale_api() -> Json {
    on("scale", "deploy", "api", json!({ "replicas": 5 }))
}

fn pause_owners(name: &str) -> Json {
    on("pauseOwners", "deploy", name, json!({}))
}

fn on_gitops(action: &str, kind: &str, name: &str) -> Json {
    let namespace = if kind == "application" { "argocd" } else { "flux-system" };
    json!({ "action": action, "resource": kind, "namespace": namespace, "name": name })
}

fn titles(preview: &Preview) -> Vec<&str> {
    preview.objects.iter().map(|object| object.title.as_str()).collect()
}

fn consequences(preview: &Preview) -> Vec<(ConsequenceKind, &str)> {
    preview.consequences.iter().map(|it| (it.kind, it.title.as_str())).collect()
}

fn with_suspend_in_git(mut kustomization: Json) -> Json {
    kustomization["spec"]["suspend"] = false.into();
    kustomization
}

/// Lets the controllers work until the record's progress has ended.
fn answer(setup: &Setup, gitops: &GitOps, record: &ChangeRecord) -> (ProgressState, String) {
    assert!(record.progress.as_ref().unwrap().message.ends_with("Waiting for the controller"));
    wait_for("the answer", || {
        gitops.step(true).unwrap();
        let progress = setup.app.record(record).progress.filter(|it| it.state != ProgressState::Running)?;
        Some((progress.state, progress.message))
    })
}

/// The scale lasts while the owners are paused. Once `owner` is resumed, it is reverted and no trace is left.
fn check_pause_lasts(setup: &Setup, gitops: &GitOps, expected: &[&str], owner: Json) {
    let declared = || {
        let kinds = "applications,applicationsets,kustomizations";
        let fields = "{range.items[*]}{.spec}{.metadata.labels}{.metadata.annotations}{end}";
        setup.home.kubectl(&format!("get {kinds} --all-namespaces --output=jsonpath={fields}"))
    };
    let before = declared();
    let replicas_after_scale = || {
        setup.make(scale_api());
        gitops.settle();
        setup.get(API)["spec"]["replicas"].take()
    };
    assert_eq!(replicas_after_scale(), 2);

    let preview = setup.preview(pause_owners("api")).unwrap();
    assert_eq!((titles(&preview), preview.managed.len()), (expected.to_vec(), 0));
    assert!(!preview.warnings.iter().any(|it| it.contains("will revert")), "{:?}", preview.warnings);
    let pause = setup.app.commit(&preview).unwrap();
    assert_eq!(replicas_after_scale(), 5);
    setup.app.undo(&pause).unwrap();
    gitops.settle();
    assert_eq!((setup.get(API)["spec"]["replicas"].take(), declared()), (2.into(), before.clone()));

    setup.make(pause_owners("api"));
    assert_eq!(replicas_after_scale(), 5);
    let resume = setup.preview(owner).unwrap();
    assert!(consequences(&resume).contains(&(ConsequenceKind::Synced, "Deployment shop/api")), "{resume:?}");
    assert_eq!(answer(setup, gitops, &setup.app.commit(&resume).unwrap()).0, ProgressState::Settled);
    gitops.settle();
    assert_eq!((setup.get(API)["spec"]["replicas"].take(), declared()), (2.into(), before));
}

#[test]
fn a_flux_pause_includes_the_parent_that_would_undo_it_and_no_other() {
    let setup = Setup::new();
    let root = kustomization("root", "root");
    let commits = vec![
        ("shop", vec![api()]),
        ("apps", vec![with_suspend_in_git(kustomization("shop", "shop"))]),
        ("root", vec![root.clone(), kustomization("apps", "apps")]),
    ];
    let gitops = install(&setup, commits, &[git_repository(), root]);
    let shop = object_path(&kustomization("shop", ""));
    setup.cluster.api.patch(&shop, json!({ "spec": { "suspend": true } }));
    gitops.settle();
    assert_eq!(setup.get(&shop)["spec"]["suspend"], false, "the parent undoes a plain suspend");

    let expected = ["Kustomization flux-system/apps", "Kustomization flux-system/shop"];
    check_pause_lasts(&setup, &gitops, &expected, on_gitops("resume", "kustomization", "shop"));
}

#[test]
fn an_argo_pause_includes_the_application_set_and_the_application_above_that() {
    let setup = Setup::new();
    let commits = vec![("shop", vec![api()]), ("root", vec![application_set("shops", &application("shop", "shop"))])];
    let gitops = install(&setup, commits, &[application("root", "root")]);
    let expected = ["Application argocd/root", "ApplicationSet argocd/shops", "Application argocd/shop"];
    check_pause_lasts(&setup, &gitops, &expected, on_gitops("resume", "application", "shop"));
}

#[test]
fn a_parent_is_resumed_with_its_last_child_and_pauses_stay_under_problems_after_a_restart() {
    let setup = Setup::new();
    let children = vec![application("shop", "shop"), application("till", "till")];
    let commits = vec![("shop", vec![api()]), ("till", vec![deployment("shop", "till", 1)]), ("root", children)];
    let gitops = install(&setup, commits, &[application("root", "root")]);
    setup.make(pause_owners("api"));
    setup.make(pause_owners("till"));
    let Setup { app, home, cluster: _cluster } = setup;
    app.run(app.shutdown());

    let app = App::open(&home);
    let problems = app.ask(json!({ "about": "problems", "sources": [{ "context": "lab", "namespace": "shop" }] }));
    let paused = |answer: &Json| {
        let groups =
            items(&answer["groups"]).iter().filter(|it| it["isPaused"] == true && it["verdict"] == "Suspended");
        groups.map(|group| text(&group["target"]["name"])).collect::<Vec<_>>().join(" ")
    };
    app.answers(&problems, paused, "root shop till");
    app.make("lab", on_gitops("resume", "application", "shop"));
    gitops.settle();
    app.answers(&problems, paused, "root till");
    app.make("lab", on_gitops("resume", "application", "till"));
    app.answers(&problems, paused, "");
}

#[test]
fn the_preview_gives_the_patch_to_commit_for_a_deployed_object_only() {
    let setup = Setup::new();
    let _gitops = install(&setup, vec![("shop", vec![api()])], &[application("shop", "shop")]);
    let managed = |change| setup.preview(change).unwrap().managed;
    let set_image = managed(on("setImage", "deploy", "api", json!({ "images": { "app": "app:2" } })));
    assert_eq!(
        set_image[0].patch.split_whitespace().collect::<Vec<_>>().join(" "),
        "apiVersion: apps/v1 kind: Deployment metadata: name: api namespace: shop \
         spec: template: spec: containers: - image: app:2 name: app"
    );
    assert!(managed(scale_api())[0].patch.ends_with("spec:\n  replicas: 5\n"));
    assert_eq!((managed(scale(5)), managed(on("restart", "deploy", "api", json!({})))), (vec![], vec![]));
    assert_eq!(
        setup.preview(pause_owners("web")).unwrap_err().message,
        "neither Argo CD nor Flux deploys Deployment shop/web"
    );
}

#[test]
fn a_sync_prunes_only_what_its_preview_listed() {
    let setup = Setup::new();
    let spec = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    let claim = object_of("v1", "PersistentVolumeClaim", "data", json!({ "spec": spec }));
    let flags = config_map("shop", "flags", json!({ "a": "1" }));
    let mut gitops =
        install(&setup, vec![("shop", vec![api(), claim.clone(), flags.clone()])], &[application("shop", "shop")]);
    gitops.commit("shop", [api(), flags.clone()]);
    let refresh = setup.make(on_gitops("refresh", "application", "shop"));
    assert_eq!(answer(&setup, &gitops, &refresh), (ProgressState::Settled, format!("OutOfSync at {}", gitops.head())));
    assert!(!refresh.undoable);

    let mut sync = on_gitops("sync", "application", "shop");
    let keeping = setup.preview(sync.clone()).unwrap();
    assert_eq!(
        (consequences(&keeping), &keeping.confirm),
        (vec![(ConsequenceKind::Kept, "PersistentVolumeClaim shop/data")], &None)
    );
    sync["prune"] = true.into();
    let pruning = setup.preview(sync.clone()).unwrap();
    assert_eq!(consequences(&pruning), [(ConsequenceKind::Pruned, "PersistentVolumeClaim shop/data")]);
    assert_eq!(pruning.confirm.as_deref(), Some("shop"));

    // A later commit drops another object.
    gitops.commit("shop", [api()]);
    let record = setup.app.commit(&pruning).unwrap();
    assert_eq!(code(setup.preview(sync)), Some(ErrorCode::Conflict));
    assert_eq!(setup.get(&object_path(&application("shop", "")))["status"]["operationState"], Json::Null);
    assert!(!record.undoable);
    assert_eq!(
        answer(&setup, &gitops, &record),
        (ProgressState::Settled, "Succeeded: successfully synced (all tasks run)".into())
    );
    let live_claim = setup.cluster.api.json("GET", &object_path(&claim), None);
    assert!(live_claim.is_err() || live_claim.unwrap()["metadata"]["deletionTimestamp"].is_string());
    assert!(setup.exists(&object_path(&flags)));
}

#[test]
fn without_self_heal_a_resume_reverts_at_once_only_if_there_is_a_new_commit() {
    let setup = Setup::new();
    let mut shop = application("shop", "shop");
    shop["spec"]["syncPolicy"]["automated"] = json!({});
    let mut gitops = install(&setup, vec![("shop", vec![api()])], &[shop]);
    setup.make(pause_owners("api"));
    setup.make(scale_api());
    let note = |gitops: &GitOps| {
        gitops.settle();
        setup.preview(on_gitops("resume", "application", "shop")).unwrap().consequences.remove(0).note
    };
    assert_eq!(note(&gitops), "at the next commit, since self-heal is off");
    gitops.commit("other", []);
    setup.make(on_gitops("refresh", "application", "shop"));
    assert_eq!(note(&gitops), "");
}

#[test]
fn flux_is_followed_until_it_has_answered_and_a_new_revision_warns_of_pruning() {
    let setup = Setup::new();
    let roots = [git_repository(), kustomization("shop", "shop"), kustomization("typo", "shpo")];
    let mut gitops = install(&setup, vec![("shop", vec![api()])], &roots);
    let failed = answer(&setup, &gitops, &setup.make(on_gitops("sync", "kustomization", "typo")));
    assert_eq!(failed, (ProgressState::Failed, "kustomization path not found: ./shpo".into()));
    assert_eq!(setup.preview(on_gitops("sync", "kustomization", "shop")).unwrap().warnings, [""; 0]);

    setup.make(on_gitops("suspend", "kustomization", "shop"));
    assert_eq!(code(setup.preview(on_gitops("sync", "kustomization", "shop"))), Some(ErrorCode::Conflict));
    gitops.commit("shop", []);
    let refresh = setup.make(on_gitops("refresh", "kustomization", "shop"));
    assert_eq!(refresh.objects[0].title, "GitRepository flux-system/deploy");
    assert!(answer(&setup, &gitops, &refresh).1.contains(&gitops.head()));
    let resume = setup.preview(on_gitops("resume", "kustomization", "shop")).unwrap();
    assert!(
        resume.warnings[0].contains("deletes any of its 1 object missing from the new revision"),
        "{:?}",
        resume.warnings
    );
}

#[test]
fn a_parent_that_the_role_may_not_change_is_a_warning() {
    let setup = Setup::new();
    let commits = vec![("shop", vec![api()]), ("root", vec![application("shop", "shop")])];
    let _gitops = install(&setup, commits, &[application("root", "root")]);
    let applications = |verb, names| json!({ "apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": [verb], "resourceNames": names });
    setup.cluster.api.grant(
        "team",
        Some("argocd"),
        json!([applications("get", json!(null)), applications("patch", json!(["shop"]))]),
    );
    setup.cluster.api.grant(
        "team",
        Some("shop"),
        json!({ "apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["get"] }),
    );
    setup.configure(&[("lab", setup.cluster.entry(), json!({ "token": ADMIN_TOKEN, "as": "team" }))]);
    let preview = eventually(|| setup.preview(pause_owners("api")).map_err(|error| error.message));
    assert_eq!(titles(&preview), ["Application argocd/shop"]);
    assert!(
        preview.warnings[0].starts_with("Its parent Application argocd/root cannot be changed"),
        "{:?}",
        preview.warnings
    );
}
