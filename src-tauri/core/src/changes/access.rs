//! Asks the server, by access reviews, which actions the user's role forbids on an object.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use kubetend_client::Session;
use kubetend_common::Result;
use kubetend_kinds::{
    resources::{CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, NODES, STATEFUL_SETS},
    untyped::text,
};
use serde_json::json;

use super::address::Address;

/// The actions that patch the object itself.
const PATCH_ACTIONS: &[&str] =
    &["cordon", "drain", "edit", "pause", "restart", "resume", "rollback", "setImage", "suspend", "sync", "uncordon"];

/// The `resourceAttributes` of a SelfSubjectAccessReview, without the namespace.
#[derive(Clone, Copy)]
struct ResourceAttributes<'a> {
    verb: &'a str,
    group: &'a str,
    resource: &'a str,
    subresource: &'a str,
    name: &'a str,
}

impl<'a> ResourceAttributes<'a> {
    fn for_resource(verb: &'a str, group: &'a str, resource: &'a str) -> Self {
        Self { verb, group, resource, subresource: "", name: "" }
    }

    fn for_object(verb: &'a str, address: &'a Address) -> Self {
        Self { name: &address.name, ..Self::for_resource(verb, &address.kind.group, address.kind.plural()) }
    }

    fn with_subresource(self, subresource: &'a str) -> Self {
        Self { subresource, ..self }
    }
}

/// A permission, and the actions that need it.
struct Requirement<'a> {
    actions: &'static [&'static str],
    attributes: ResourceAttributes<'a>,
}

/// Returns the reason for each forbidden action, by the action's name. `history` stands for listing the revisions.
pub async fn forbidden(session: &Session, address: &Address) -> Result<BTreeMap<String, String>> {
    let requirements = requirements(address);
    let namespace = address.namespace.as_deref();
    let reviews: Vec<_> = requirements.iter().map(|it| denial_reason(session, namespace, it.attributes)).collect();
    let reasons = try_join_all(reviews).await?;

    let mut forbidden = BTreeMap::new();
    for (requirement, reason) in requirements.iter().zip(reasons) {
        let Some(reason) = reason else { continue };
        for action in requirement.actions {
            forbidden.insert(action.to_string(), reason.clone());
        }
    }
    Ok(forbidden)
}

fn requirements(address: &Address) -> Vec<Requirement<'_>> {
    let patch = ResourceAttributes::for_object("patch", address);
    let mut requirements = vec![
        Requirement { actions: PATCH_ACTIONS, attributes: patch },
        Requirement { actions: &["delete"], attributes: ResourceAttributes::for_object("delete", address) },
    ];
    if address.kind.scalable {
        requirements.push(Requirement { actions: &["scale"], attributes: patch.with_subresource("scale") });
    }
    requirements.extend(requirement_of_kind(&address.kind.resource));
    requirements
}

/// Returns the permission on another resource that a kind's own actions need.
fn requirement_of_kind(resource: &str) -> Option<Requirement<'static>> {
    Some(match resource {
        CRON_JOBS => {
            Requirement { actions: &["run"], attributes: ResourceAttributes::for_resource("create", "batch", "jobs") }
        }
        NODES => Requirement {
            actions: &["drain"],
            attributes: ResourceAttributes::for_resource("create", "", "pods").with_subresource("eviction"),
        },
        DEPLOYMENTS => Requirement {
            actions: &["history", "rollback"],
            attributes: ResourceAttributes::for_resource("list", "apps", "replicasets"),
        },
        STATEFUL_SETS | DAEMON_SETS => Requirement {
            actions: &["history", "rollback"],
            attributes: ResourceAttributes::for_resource("list", "apps", "controllerrevisions"),
        },
        _ => return None,
    })
}

/// Returns whether the role may patch the object itself, and not only a subresource.
pub async fn may_patch(session: &Session, address: &Address) -> Result<bool> {
    let patch = ResourceAttributes::for_object("patch", address);
    let reason = denial_reason(session, address.namespace.as_deref(), patch).await?;
    Ok(reason.is_none())
}

/// Returns a sentence for the user if the server denies the request, and `None` otherwise.
async fn denial_reason(
    session: &Session,
    namespace: Option<&str>,
    attributes: ResourceAttributes<'_>,
) -> Result<Option<String>> {
    let ResourceAttributes { verb, group, resource, subresource, name } = attributes;
    let review = json!({
        "verb": verb,
        "group": group,
        "resource": resource,
        "subresource": subresource,
        "namespace": namespace,
        "name": name,
    });
    let status = session.access_review(review).await?;
    if status["allowed"] != false {
        return Ok(None);
    }
    let mut message = format!("Your role may not {verb} {resource}");
    if !subresource.is_empty() {
        message += &format!("/{subresource}");
    }
    if let Some(namespace) = namespace {
        message += &format!(" in {namespace}");
    }
    let reason = text(&status["reason"]);
    if !reason.is_empty() {
        message += &format!(": {reason}");
    }
    Ok(Some(message))
}
