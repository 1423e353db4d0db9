//! The objects of Argo CD and Flux: their state, what they manage, and the patches that sync and pause them.
//!
//! Each patch is the one that `argocd` or `flux` sends, or that its API server makes for that command.

mod application;
mod flux;
pub mod pause;
pub mod request;
mod summary;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_json::Value as Json;

pub use self::{application::Application, flux::FluxObject};
pub(crate) use self::{application::prune_losses, summary::summarize};
use crate::{
    meta::ObjectMeta,
    parse,
    resources::{APPLICATIONS, FLUX_SOURCES, GITOPS_DEPLOYERS},
    untyped::{api_group, meta, text},
};

pub enum GitOpsObject {
    Application(Box<Application>),
    Flux(Box<FluxObject>),
}

/// What an Application, a Kustomization, a HelmRelease or a source reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SyncStatus {
    /// Argo CD's `Synced`, `OutOfSync` or `Syncing`, Flux's `Ready`, `Not ready` or `Reconciling`, or `Unknown`.
    pub state: String,
    /// The commit, digest or chart version that was last applied or fetched.
    pub revision: String,
    /// The controller's last error, or `""`.
    pub error: String,
    /// Whether its controller acts without being asked.
    pub mode: SyncMode,
    /// When Kubetend paused it, in milliseconds since the epoch.
    pub paused_at: Option<i64>,
}

/// Whether a GitOps controller acts without being asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum SyncMode {
    /// It does.
    #[default]
    Automatic,
    /// An Application without automated sync.
    Manual,
    /// It is suspended, or Kubetend has paused it.
    Suspended,
}

/// Where a GitOps object gets its manifests. A part that is not known is `""`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Origin {
    /// The URL, without any user or password.
    pub repository: String,
    /// The folder in the repository.
    pub path: String,
    /// The name of the Helm chart.
    pub chart: String,
    /// The commit, digest or chart version that was last applied.
    pub revision: String,
}

/// An object that a GitOps object has applied, or would apply.
#[derive(Debug, PartialEq)]
pub struct ManagedObject {
    pub group: String,
    pub kind: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    pub name: String,
    /// Only Argo CD says this.
    pub is_out_of_sync: bool,
    /// Whether the source no longer has it. Only Argo CD says this.
    pub requires_pruning: bool,
}

/// Names another object of Flux.
#[derive(Clone, Debug, PartialEq)]
pub struct FluxRef {
    pub resource: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// The resources that [`GitOpsObject`] can be.
pub fn resources() -> impl Iterator<Item = &'static str> + Clone {
    GITOPS_DEPLOYERS.into_iter().chain(FLUX_SOURCES)
}

pub fn is_gitops(resource: &str) -> bool {
    resources().any(|it| it == resource)
}

impl GitOpsObject {
    /// Returns `None` for any other resource.
    pub fn parse(resource: &str, json: &Json) -> Option<Self> {
        if resource == APPLICATIONS {
            return Some(Self::Application(parse(json)));
        }
        is_gitops(resource).then(|| Self::Flux(parse(json)))
    }

    pub fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::Application(application) => &application.metadata,
            Self::Flux(object) => &object.metadata,
        }
    }

    pub fn as_application(&self) -> Option<&Application> {
        match self {
            Self::Application(application) => Some(application),
            Self::Flux(_) => None,
        }
    }

    /// Returns whether its controller reverts a change in the cluster without waiting for a new revision.
    pub fn corrects_drift(&self) -> bool {
        match self {
            Self::Application(application) => application.self_heals(),
            Self::Flux(object) => !object.is_suspended() && object.corrects_drift(),
        }
    }

    pub fn as_flux(&self) -> Option<&FluxObject> {
        match self {
            Self::Application(_) => None,
            Self::Flux(object) => Some(object),
        }
    }

    /// Returns whether its controller acts without being asked.
    pub fn is_automatic(&self) -> bool {
        match self {
            Self::Application(application) => application.is_automated(),
            Self::Flux(object) => !object.is_suspended(),
        }
    }

    pub fn status(&self) -> SyncStatus {
        let status = match self {
            Self::Application(application) => application.sync_status(),
            Self::Flux(object) => object.sync_status(),
        };
        match pause::PauseMark::of(self) {
            Some(mark) => SyncStatus { mode: SyncMode::Suspended, paused_at: mark.time(), ..status },
            None => status,
        }
    }

    /// Returns `None` if the object does not list them.
    pub fn managed_objects(&self) -> Option<Vec<ManagedObject>> {
        match self {
            Self::Application(application) => Some(application.managed_objects()),
            Self::Flux(object) => object.managed_objects(),
        }
    }

    /// Returns whether it lists `object` among those that it manages.
    pub fn lists(&self, object: &Json) -> bool {
        self.managed_objects().unwrap_or_default().iter().any(|managed| {
            managed.group == api_group(object)
                && managed.kind == text(&object["kind"])
                && managed.namespace == meta(object, "namespace")
                && managed.name == meta(object, "name")
        })
    }
}

impl ManagedObject {
    /// Such as `Deployment shop/web`.
    pub fn title(&self) -> String {
        let separator = if self.namespace.is_empty() { "" } else { "/" };
        format!("{} {}{separator}{}", self.kind, self.namespace, self.name)
    }
}

/// Removes the user and the password of a URL, which may be a token. `git@host:path` has no secret, and stays.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
    let authority = rest.split('/').next().unwrap_or_default();
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}
