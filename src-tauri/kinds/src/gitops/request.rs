//! The writes that ask a controller to act once, and how to tell that it has.

use serde_json::Value as Json;

use super::GitOpsObject;
use crate::{fields, untyped::set};

const FLUX_RECONCILE: &str = "reconcile.fluxcd.io/requestedAt";
const ARGO_REFRESH: &str = "argocd.argoproj.io/refresh";
const EXTERNAL_SECRET_REFRESH: &str = "force-sync";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControllerRequest {
    ArgoSync,
    ArgoRefresh,
    FluxReconcile,
    Resume,
}

/// The texts are the controller's own messages.
#[derive(Debug, PartialEq)]
pub enum RequestState {
    Unanswered,
    Running(String),
    Succeeded(String),
    Failed(String),
    /// Someone removed the request, or suspended the object, before the controller answered.
    Withdrawn,
}

/// `now` is an RFC 3339 timestamp. Flux only compares it with the last one.
pub fn request_reconcile(object: &mut Json, now: &str) {
    set(object, &["metadata", "annotations", FLUX_RECONCILE], Some(now.into()));
}

pub fn request_refresh(application: &mut Json) {
    set(application, &["metadata", "annotations", ARGO_REFRESH], Some("normal".into()));
}

/// Returns whether an update only asks a controller to act. No tool reverts that, and no undo takes it back.
pub fn is_only_request(before: &Json, after: &Json) -> bool {
    let is_request = |path: &String| match path.strip_prefix("metadata.annotations.") {
        Some(annotation) => [FLUX_RECONCILE, ARGO_REFRESH, EXTERNAL_SECRET_REFRESH].contains(&annotation),
        None => {
            (path.starts_with("operation.") || path.starts_with("status.operationState"))
                && before["kind"] == "Application"
        }
    };
    let changed = fields::changed(before, after);
    !changed.is_empty() && changed.iter().all(is_request)
}

impl ControllerRequest {
    /// Returns the request that an update makes, if it makes one.
    pub fn of(before: &GitOpsObject, after: &GitOpsObject) -> Option<Self> {
        let sets = |annotation| {
            let new = after.metadata().annotation(annotation);
            new.is_some() && new != before.metadata().annotation(annotation)
        };
        match (before, after) {
            (GitOpsObject::Application(old), GitOpsObject::Application(new))
                if new.is_syncing() && !old.is_syncing() =>
            {
                Some(Self::ArgoSync)
            }
            (_, GitOpsObject::Application(_)) if sets(ARGO_REFRESH) => Some(Self::ArgoRefresh),
            (_, GitOpsObject::Flux(new)) if !new.has_controller() => None,
            (_, GitOpsObject::Flux(_)) if sets(FLUX_RECONCILE) => Some(Self::FluxReconcile),
            _ => (after.is_automatic() && !before.is_automatic()).then_some(Self::Resume),
        }
    }

    /// `written` is the object just after the request was made.
    pub fn state(self, written: &GitOpsObject, now: &GitOpsObject) -> RequestState {
        let (written, application) = match (written, now) {
            (GitOpsObject::Application(written), GitOpsObject::Application(application)) => (written, application),
            (_, GitOpsObject::Flux(object)) if !object.is_suspended() => {
                // A later request is answered in place of this one.
                let is_handled = object.has_handled(object.metadata.annotation(FLUX_RECONCILE).unwrap_or_default());
                return if self == Self::Resume || is_handled {
                    object.reconcile_state()
                } else {
                    RequestState::Unanswered
                };
            }
            _ => return RequestState::Withdrawn,
        };
        match self {
            Self::ArgoSync => application.sync_state(written),
            Self::ArgoRefresh if application.metadata.annotation(ARGO_REFRESH).is_some() => RequestState::Unanswered,
            Self::Resume if !application.is_automated() => RequestState::Withdrawn,
            Self::Resume if application.is_syncing() => RequestState::Running("Syncing".into()),
            Self::Resume if !application.was_compared_since(written) => RequestState::Unanswered,
            _ => application.comparison_state(),
        }
    }
}
