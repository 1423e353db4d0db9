use serde_json::{Value as Json, json};

use super::{
    pause::{self, PAUSE_KEY},
    request::{ControllerRequest, RequestState, is_only_request, request_reconcile},
    *,
};
use crate::{
    effects::{ChangeSubject, ObjectChange, RelatedObjects, losses},
    resources::KUSTOMIZATIONS,
};

const NOW: &str = "2027-01-04T10:00:00Z";

fn application() -> Json {
    let resources = json!([
        { "group": "apps", "kind": "Deployment", "namespace": "shop", "name": "web", "status": "OutOfSync" },
        { "kind": "PersistentVolumeClaim", "namespace": "shop", "name": "data", "requiresPruning": true },
        { "group": "batch", "kind": "Job", "namespace": "shop", "name": "migrate", "hook": true, "requiresPruning": true },
    ]);
    json!({
        "kind": "Application",
        "metadata": { "name": "shop", "labels": {}, "annotations": {} },
        "spec": {
            "source": { "repoURL": "https://bot:token@example.com/deploy.git", "path": "shop" },
            "syncPolicy": { "automated": { "selfHeal": true }, "syncOptions": ["A=b"], "retry": { "limit": 2 } },
        },
        "status": {
            "sync": { "status": "OutOfSync", "revision": "new" },
            "operationState": { "phase": "Succeeded", "startedAt": "1", "syncResult": { "revision": "old" } },
            "resources": resources,
        },
    })
}

fn kustomization(ready: &str) -> Json {
    json!({
        "kind": "Kustomization",
        "metadata": { "namespace": "flux", "name": "shop", "generation": 2, "labels": {}, "annotations": {} },
        "spec": { "sourceRef": { "kind": "GitRepository", "name": "deploy" } },
        "status": {
            "observedGeneration": 2,
            "conditions": [{ "type": "Ready", "status": ready, "message": "said" }],
            "inventory": { "entries": [{ "id": "_system__shop_rbac.authorization.k8s.io_ClusterRole" }, { "id": "shop_web__Service" }] },
        },
    })
}

fn object(json: &Json) -> GitOpsObject {
    GitOpsObject::parse(if json["kind"] == "Application" { APPLICATIONS } else { KUSTOMIZATIONS }, json).unwrap()
}

fn changed(json: &Json, change: impl FnOnce(&mut Json)) -> Json {
    let mut copy = json.clone();
    change(&mut copy);
    copy
}

fn with_sync(prune: bool) -> Json {
    changed(&application(), |it| it["operation"] = parse::<Application>(it).sync_operation(prune))
}

#[test]
fn an_origin_has_the_applied_revision_and_no_credentials() {
    let origin = &parse::<Application>(&application()).origins()[0];
    assert_eq!((origin.repository.as_str(), origin.revision.as_str()), ("https://example.com/deploy.git", "old"));
    for url in ["git@example.com:a/b.git", "oci://example.com/chart@sha256:1"] {
        assert_eq!(without_credentials(url), url);
    }
}

#[test]
fn a_sync_is_pinned_to_the_compared_revision_and_has_the_policys_options() {
    let sync = json!({ "revision": "new", "prune": true, "syncOptions": ["A=b"], "syncStrategy": { "hook": {} } });
    let operation = json!({ "initiatedBy": { "username": "kubetend" }, "sync": sync, "retry": { "limit": 2 } });
    assert_eq!(with_sync(true)["operation"], operation);
    assert!(is_only_request(&application(), &with_sync(true)));
}

#[test]
fn whatever_starts_pruning_loses_the_objects_that_the_source_lacks() {
    let losses = |after: &Json| {
        let subject = ChangeSubject { resource: APPLICATIONS.into(), ..ChangeSubject::default() };
        let found =
            losses(&subject, ObjectChange::Update { before: &application(), after }, &RelatedObjects::default());
        Vec::from_iter(found.into_iter().map(|loss| (loss.message, loss.needs_name)))
    };
    let claim = [("Argo CD deletes PersistentVolumeClaim shop/data, which its source no longer has.".to_owned(), true)];
    assert_eq!(losses(&with_sync(false)), []);
    assert_eq!(losses(&with_sync(true)), claim);
    assert_eq!(
        losses(&changed(&application(), |it| it["spec"]["syncPolicy"]["automated"]["prune"] = true.into())),
        claim
    );
}

#[test]
fn a_sync_is_not_answered_by_the_result_of_an_earlier_one() {
    let written = with_sync(false);
    assert_eq!(ControllerRequest::of(&object(&application()), &object(&written)), Some(ControllerRequest::ArgoSync));
    let state = |now: &Json| ControllerRequest::ArgoSync.state(&object(&written), &object(now));
    let in_phase =
        |phase| changed(&written, |it| it["status"]["operationState"] = json!({ "phase": phase, "message": "m" }));
    assert_eq!(state(&written), RequestState::Unanswered);
    assert_eq!(state(&application()), RequestState::Withdrawn);
    assert_eq!(state(&in_phase("Running")), RequestState::Running("Running: m".into()));
    assert_eq!(state(&in_phase("Error")), RequestState::Failed("Error: m".into()));
    assert_eq!(state(&in_phase("Succeeded")), RequestState::Succeeded("Succeeded: m".into()));
}

#[test]
fn flux_has_answered_once_it_has_handled_the_request() {
    let requested = |ready| changed(&kustomization(ready), |it| request_reconcile(it, NOW));
    let handled = |ready| changed(&requested(ready), |it| it["status"]["lastHandledReconcileAt"] = NOW.into());
    let state = |now: Json| ControllerRequest::FluxReconcile.state(&object(&requested("True")), &object(&now));
    assert_eq!(state(requested("True")), RequestState::Unanswered);
    assert_eq!(state(handled("Unknown")), RequestState::Running("said".into()));
    assert_eq!(state(handled("False")), RequestState::Failed("said".into()));
    assert_eq!(state(handled("True")), RequestState::Succeeded("said".into()));
    assert_eq!(state(changed(&requested("True"), |it| it["spec"]["suspend"] = true.into())), RequestState::Withdrawn);
}

#[test]
fn flux_names_its_source_and_its_objects() {
    let object = object(&kustomization("True"));
    let source = object.as_flux().unwrap().source().unwrap();
    assert_eq!((source.resource.as_str(), source.namespace.as_str()), (FLUX_SOURCES[0], "flux"));
    let titles: Vec<_> = object.managed_objects().unwrap().iter().map(ManagedObject::title).collect();
    assert_eq!(titles, ["ClusterRole system:shop", "Service shop/web"]);
}

#[test]
fn a_parent_stays_paused_until_its_last_child_is_resumed_and_is_then_as_it_was() {
    for (resource, original) in [(APPLICATIONS, application()), (KUSTOMIZATIONS, kustomization("True"))] {
        let mut json = original.clone();
        pause::pause(resource, &mut json, "a", NOW);
        pause::pause(resource, &mut json, "b", "2027-01-05T10:00:00Z");
        pause::remove_pause_reasons(resource, &mut json, &["a".into()]);
        let status = object(&json).status();
        assert_eq!((status.mode, status.paused_at), (SyncMode::Suspended, Some(1_799_056_800_000)));
        pause::remove_pause_reasons(resource, &mut json, &["b".into()]);
        assert_eq!(json, original);
    }
}

#[test]
fn a_mark_of_version_1_is_read_unless_another_tool_has_resumed_the_object() {
    let mark =
        r#"{"version":1,"at":"2027-01-04T10:00:00Z","for":["Application argocd/shop"],"automated":{"prune":true}}"#;
    let mut json = changed(&application(), |it| it["metadata"]["annotations"][PAUSE_KEY] = mark.into());
    assert_eq!(object(&json).status().mode, SyncMode::Automatic);
    json["spec"]["syncPolicy"] = json!({});
    pause::resume(APPLICATIONS, &mut json);
    assert_eq!(json["spec"]["syncPolicy"], json!({ "automated": { "prune": true } }));
}

#[test]
fn a_flux_parent_resumes_only_a_child_whose_manifest_sets_suspend() {
    let would_resume = |manager, field: &str| {
        let entry = json!({ "manager": manager, "operation": "Apply", "fieldsV1": { "f:spec": { field: {} } } });
        pause::would_resume(KUSTOMIZATIONS, KUSTOMIZATIONS, &json!({ "metadata": { "managedFields": [entry] } }))
    };
    assert!(would_resume("kustomize-controller", "f:suspend"));
    assert!(!would_resume("kustomize-controller", "f:path"));
    assert!(would_resume("another", "f:path"));
}
