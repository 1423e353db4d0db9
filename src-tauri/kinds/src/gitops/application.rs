//! Argo CD's Application. API: argoproj/argo-cd, pkg/apis/application/v1alpha1/types.go

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{ManagedObject, Origin, SyncMode, SyncStatus, request::RequestState, without_credentials};
use crate::{
    effects::{Loss, ObjectUpdate, may_hold_data},
    meta::ObjectMeta,
    parse,
    resources::conventional_resource,
    untyped::set,
};

#[derive(Default, Deserialize)]
pub struct Application {
    pub metadata: ObjectMeta,
    spec: Spec,
    /// The sync that has been requested. The controller removes it when the sync has ended.
    operation: Option<Operation>,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    source: Option<Source>,
    sources: Vec<Source>,
    destination: Destination,
    sync_policy: SyncPolicy,
}

#[derive(Default, Deserialize)]
struct Source {
    #[serde(rename = "repoURL")]
    repo_url: String,
    path: String,
    chart: String,
}

#[derive(Default, Deserialize)]
struct Destination {
    server: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SyncPolicy {
    automated: Option<Automated>,
    sync_options: Vec<String>,
    retry: Json,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Automated {
    enabled: Option<bool>,
    prune: bool,
    self_heal: bool,
}

#[derive(Default, Deserialize)]
struct Operation {
    sync: SyncOperation,
}

#[derive(Default, Deserialize)]
struct SyncOperation {
    prune: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    sync: SyncResult,
    conditions: Vec<Condition>,
    operation_state: OperationState,
    reconciled_at: String,
    resources: Vec<Resource>,
}

/// The result of a comparison with the source, or of a sync.
#[derive(Default, Deserialize, PartialEq)]
struct SyncResult {
    status: String,
    revision: String,
    /// Set in place of `revision` if there are several sources.
    revisions: Vec<String>,
    /// Only a sync has these.
    resources: Vec<SyncedResource>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct SyncedResource {
    kind: String,
    namespace: String,
    name: String,
    /// Such as `PreSync`, or `""` if it is no hook.
    hook_type: String,
}

#[derive(Default, Deserialize)]
struct Condition {
    r#type: String,
    message: String,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct OperationState {
    phase: String,
    message: String,
    started_at: String,
    finished_at: String,
    sync_result: SyncResult,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    group: String,
    kind: String,
    namespace: String,
    name: String,
    status: String,
    hook: bool,
    requires_pruning: bool,
}

impl SyncResult {
    fn all_revisions(&self) -> &[String] {
        if self.revision.is_empty() { &self.revisions } else { std::slice::from_ref(&self.revision) }
    }
}

impl Application {
    pub fn is_automated(&self) -> bool {
        self.automated().is_some()
    }

    fn automated(&self) -> Option<&Automated> {
        self.spec.sync_policy.automated.as_ref().filter(|automated| automated.enabled != Some(false))
    }

    pub(super) fn self_heals(&self) -> bool {
        self.automated().is_some_and(|automated| automated.self_heal)
    }

    /// Returns whether the requested sync prunes, or else the next automated one.
    pub fn will_prune(&self) -> bool {
        match &self.operation {
            Some(operation) => operation.sync.prune,
            None => self.automated().is_some_and(|automated| automated.prune),
        }
    }

    pub fn is_syncing(&self) -> bool {
        self.operation.is_some()
    }

    /// Returns the server or the name of the cluster that it deploys to, or `None` if that is Argo CD's own.
    pub fn remote_destination(&self) -> Option<&str> {
        let Destination { server, name } = &self.spec.destination;
        let destination = if server.is_empty() { name } else { server };
        let is_own = ["", "in-cluster", "https://kubernetes.default.svc"].contains(&destination.trim_end_matches('/'));
        (!is_own).then_some(destination)
    }

    /// Returns the revisions that a sync would apply now.
    pub fn target_revision(&self) -> String {
        self.status.sync.all_revisions().join(", ")
    }

    /// Returns whether no sync has tried the target revision. Automated sync then starts one, even without self-heal.
    pub fn has_new_revision(&self) -> bool {
        self.status.sync.all_revisions() != self.status.operation_state.sync_result.all_revisions()
    }

    /// Returns the title and the type of each hook that the last sync ran. Argo CD does not list those of the next.
    pub fn last_hooks(&self) -> Vec<(String, &str)> {
        let hooks = self.status.operation_state.sync_result.resources.iter().filter(|it| !it.hook_type.is_empty());
        hooks.map(|hook| (format!("{} {}/{}", hook.kind, hook.namespace, hook.name), hook.hook_type.as_str())).collect()
    }

    /// An Application that is out of sync has applied an older revision than it was compared with.
    fn applied_revisions(&self) -> &[String] {
        let is_synced = self.status.sync.status == "Synced";
        if is_synced {
            self.status.sync.all_revisions()
        } else {
            self.status.operation_state.sync_result.all_revisions()
        }
    }

    pub fn origins(&self) -> Vec<Origin> {
        let sources = if self.spec.sources.is_empty() { self.spec.source.as_slice() } else { &self.spec.sources };
        let origin = |(index, source): (usize, &Source)| Origin {
            repository: without_credentials(&source.repo_url),
            path: source.path.clone(),
            chart: source.chart.clone(),
            revision: self.applied_revisions().get(index).cloned().unwrap_or_default(),
        };
        sources.iter().enumerate().map(origin).collect()
    }

    pub(super) fn sync_status(&self) -> SyncStatus {
        let state = match self.status.sync.status.as_str() {
            _ if self.is_syncing() => "Syncing",
            "" => "Unknown",
            state => state,
        };
        let operation = &self.status.operation_state;
        let failed_sync = matches!(operation.phase.as_str(), "Failed" | "Error").then_some(&operation.message);
        SyncStatus {
            state: state.into(),
            revision: self.applied_revisions().join(", "),
            error: self.error_condition().or(failed_sync).cloned().unwrap_or_default(),
            mode: if self.is_automated() { SyncMode::Automatic } else { SyncMode::Manual },
            paused_at: None,
        }
    }

    fn error_condition(&self) -> Option<&String> {
        self.status.conditions.iter().find(|it| it.r#type.ends_with("Error")).map(|it| &it.message)
    }

    pub fn managed_objects(&self) -> Vec<ManagedObject> {
        let managed = |resource: &Resource| ManagedObject {
            group: resource.group.clone(),
            kind: resource.kind.clone(),
            namespace: resource.namespace.clone(),
            name: resource.name.clone(),
            is_out_of_sync: resource.status == "OutOfSync",
            requires_pruning: resource.requires_pruning,
        };
        self.status.resources.iter().filter(|resource| !resource.hook).map(managed).collect()
    }

    /// Returns the `operation` that requests a sync. It names the revision that `status.resources` was compared with,
    /// so that a later commit cannot prune more.
    pub fn sync_operation(&self, prune: bool) -> Json {
        let mut operation =
            json!({ "initiatedBy": { "username": "kubetend" }, "sync": { "syncStrategy": { "hook": {} } } });
        let SyncResult { revision, revisions, .. } = &self.status.sync;
        let SyncPolicy { sync_options, retry, .. } = &self.spec.sync_policy;
        set(&mut operation, &["sync", "revision"], (!revision.is_empty()).then(|| json!(revision)));
        set(&mut operation, &["sync", "revisions"], (!revisions.is_empty()).then(|| json!(revisions)));
        set(&mut operation, &["sync", "syncOptions"], (!sync_options.is_empty()).then(|| json!(sync_options)));
        set(&mut operation, &["sync", "prune"], prune.then_some(true.into()));
        set(&mut operation, &["retry"], retry.is_object().then(|| retry.clone()));
        operation
    }

    /// `written` is the Application just after the sync was requested.
    pub(super) fn sync_state(&self, written: &Self) -> RequestState {
        let state = &self.status.operation_state;
        if *state == written.status.operation_state {
            return if self.is_syncing() { RequestState::Unanswered } else { RequestState::Withdrawn };
        }
        let message = format!("{}: {}", state.phase, state.message).trim_end_matches([':', ' ']).to_owned();
        match state.phase.as_str() {
            "Succeeded" => RequestState::Succeeded(message),
            "Failed" | "Error" => RequestState::Failed(message),
            _ => RequestState::Running(message),
        }
    }

    /// Returns whether the controller has compared it with its source since `earlier`.
    pub(super) fn was_compared_since(&self, earlier: &Self) -> bool {
        self.status.reconciled_at != earlier.status.reconciled_at
            || self.status.sync.status != earlier.status.sync.status
    }

    pub(super) fn comparison_state(&self) -> RequestState {
        if let Some(error) = self.error_condition() {
            return RequestState::Failed(error.clone());
        }
        RequestState::Succeeded(format!("{} at {}", self.status.sync.status, self.target_revision()))
    }
}

/// Returns the objects that are lost because the update makes Argo CD prune.
pub fn prune_losses(update: &ObjectUpdate<'_>) -> Vec<Loss> {
    let before: Application = update.parse_before();
    let after: Application = parse(update.after);
    let starts_sync = after.is_syncing() && !before.is_syncing();
    if !after.will_prune() || (before.will_prune() && !starts_sync) {
        return Vec::new();
    }
    let loss = |object: &ManagedObject| Loss {
        needs_name: may_hold_data(&conventional_resource(&object.group, &object.kind)),
        ..Loss::new(format!("Argo CD deletes {}, which its source no longer has.", object.title()))
    };
    after.managed_objects().iter().filter(|object| object.requires_pruning).map(loss).collect()
}
