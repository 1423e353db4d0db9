//! Flux's Kustomization, HelmRelease and sources. They share their conditions, `spec.suspend` and the way to request
//! a reconciliation, so one struct has the fields of all.

use serde::Deserialize;

use super::{FluxRef, ManagedObject, Origin, SyncMode, SyncStatus, request::RequestState, without_credentials};
use crate::{
    health::Condition,
    meta::{ObjectMeta, ObjectReference},
    resources::{HELM_CHARTS, HELM_RELEASES, KUSTOMIZATIONS, conventional_resource},
};

#[derive(Default, Deserialize)]
pub struct FluxObject {
    kind: String,
    pub metadata: ObjectMeta,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    suspend: bool,
    depends_on: Vec<ObjectReference>,
    source_ref: Option<ObjectReference>,
    path: String,
    prune: bool,
    chart: ChartTemplate,
    chart_ref: Option<ObjectReference>,
    drift_detection: DriftDetection,
    url: String,
    /// `oci` for a HelmRepository that is a registry.
    r#type: String,
}

#[derive(Default, Deserialize)]
struct ChartTemplate {
    spec: ChartSpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChartSpec {
    chart: String,
    source_ref: Option<ObjectReference>,
}

#[derive(Default, Deserialize)]
struct DriftDetection {
    mode: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    observed_generation: i64,
    conditions: Vec<Condition>,
    last_handled_reconcile_at: String,
    last_applied_revision: String,
    artifact: Artifact,
    inventory: Option<Inventory>,
    /// A HelmRelease's own HelmChart, as `namespace/name`.
    helm_chart: String,
    /// A HelmRelease's revisions, newest first.
    history: Vec<ReleaseSnapshot>,
}

#[derive(Default, Deserialize)]
struct Artifact {
    revision: String,
}

#[derive(Default, Deserialize)]
struct Inventory {
    entries: Vec<InventoryEntry>,
}

#[derive(Default, Deserialize)]
struct InventoryEntry {
    /// `namespace_name_group_kind`.
    id: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReleaseSnapshot {
    status: String,
    chart_version: String,
}

impl FluxObject {
    pub fn is_suspended(&self) -> bool {
        self.spec.suspend
    }

    /// Returns the last write of the manager that set `spec.suspend`. The object has been suspended since then or longer.
    pub fn suspended_since(&self) -> Option<i64> {
        self.metadata
            .managed_fields
            .iter()
            .filter(|it| it.owns_spec_field("suspend"))
            .filter_map(|it| it.time.ms())
            .min()
    }

    /// No controller reconciles a HelmRepository of the type `oci`.
    pub fn has_controller(&self) -> bool {
        self.spec.r#type != "oci"
    }

    pub fn prunes(&self) -> bool {
        self.spec.prune
    }

    pub(super) fn corrects_drift(&self) -> bool {
        self.kind != "HelmRelease" || self.spec.drift_detection.mode == "enabled"
    }

    /// Returns the source that it gets its manifests or its chart from.
    pub fn source(&self) -> Option<FluxRef> {
        let Spec { source_ref, chart_ref, chart, .. } = &self.spec;
        let reference = source_ref.as_ref().or(chart_ref.as_ref()).or(chart.spec.source_ref.as_ref())?;
        Some(self.resolve(
            &conventional_resource("source.toolkit.fluxcd.io", &reference.kind),
            &reference.kind,
            reference,
        ))
    }

    /// Returns the HelmChart that Flux has made for a HelmRelease.
    pub fn helm_chart(&self) -> Option<FluxRef> {
        let (namespace, name) = self.status.helm_chart.split_once('/')?;
        Some(FluxRef {
            resource: HELM_CHARTS.into(),
            kind: "HelmChart".into(),
            namespace: namespace.into(),
            name: name.into(),
        })
    }

    /// Returns the objects that must be ready before it is applied.
    pub fn dependencies(&self) -> Vec<FluxRef> {
        let resource = if self.kind == "HelmRelease" { HELM_RELEASES } else { KUSTOMIZATIONS };
        self.spec.depends_on.iter().map(|reference| self.resolve(resource, &self.kind, reference)).collect()
    }

    fn resolve(&self, resource: &str, kind: &str, reference: &ObjectReference) -> FluxRef {
        let namespace = reference.namespace.as_ref().filter(|it| !it.is_empty()).unwrap_or(&self.metadata.namespace);
        FluxRef {
            resource: resource.into(),
            kind: kind.into(),
            namespace: namespace.clone(),
            name: reference.name.clone(),
        }
    }

    /// `source` is the object that [`Self::source`] names, if it could be read.
    pub fn origin(&self, source: Option<&Self>) -> Origin {
        Origin {
            repository: without_credentials(&source.unwrap_or(self).spec.url),
            path: self.spec.path.clone(),
            chart: self.spec.chart.spec.chart.clone(),
            revision: self.revision().into(),
        }
    }

    pub fn revision(&self) -> &str {
        let Status { last_applied_revision, artifact, history, .. } = &self.status;
        let deployed = history.iter().find(|release| release.status == "deployed");
        let candidates = deployed.map(|release| &release.chart_version).into_iter();
        candidates
            .chain([last_applied_revision, &artifact.revision])
            .find(|it| !it.is_empty())
            .map_or("", String::as_str)
    }

    /// Returns whether the controller has seen the current spec.
    pub fn is_observed(&self) -> bool {
        // After a failure, some controllers update only the condition's generation.
        let by_condition = self.ready().map_or(0, |ready| ready.observed_generation);
        by_condition.max(self.status.observed_generation.try_into().unwrap_or(0)) >= self.metadata.generation
    }

    pub fn is_ready(&self) -> bool {
        self.is_observed() && self.ready().and_then(Condition::value) == Some(true)
    }

    fn ready(&self) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| condition.r#type == "Ready")
    }

    pub(super) fn sync_status(&self) -> SyncStatus {
        let failure = self.ready().filter(|ready| ready.value() == Some(false));
        let state = match self.ready() {
            None => "Unknown",
            Some(_) if failure.is_some() => "Not ready",
            Some(_) if self.is_ready() => "Ready",
            // Suspending changes the generation, and the controller then reports nothing.
            Some(_) if self.is_suspended() => "Unknown",
            Some(_) => "Reconciling",
        };
        SyncStatus {
            state: state.into(),
            revision: self.revision().into(),
            error: failure.map(|ready| ready.message.clone()).unwrap_or_default(),
            mode: if self.is_suspended() { SyncMode::Suspended } else { SyncMode::Automatic },
            paused_at: None,
        }
    }

    pub fn managed_objects(&self) -> Option<Vec<ManagedObject>> {
        Some(self.status.inventory.as_ref()?.entries.iter().filter_map(|entry| parse_inventory_id(&entry.id)).collect())
    }

    pub(super) fn has_handled(&self, requested_at: &str) -> bool {
        self.status.last_handled_reconcile_at == requested_at
    }

    pub(super) fn reconcile_state(&self) -> RequestState {
        let Some(ready) = self.ready().filter(|_| self.is_observed()) else { return RequestState::Unanswered };
        let message = if ready.message.is_empty() { ready.reason.clone() } else { ready.message.clone() };
        match ready.value() {
            Some(true) => RequestState::Succeeded(message),
            Some(false) => RequestState::Failed(message),
            None => RequestState::Running(message),
        }
    }
}

/// A colon in the name of an RBAC object is written as two underscores.
fn parse_inventory_id(id: &str) -> Option<ManagedObject> {
    let (namespace, rest) = id.split_once('_')?;
    let (rest, kind) = rest.rsplit_once('_')?;
    let (name, group) = rest.rsplit_once('_')?;
    Some(ManagedObject {
        group: group.into(),
        kind: kind.into(),
        namespace: namespace.into(),
        name: name.replace("__", ":"),
        is_out_of_sync: false,
        requires_pruning: false,
    })
}
