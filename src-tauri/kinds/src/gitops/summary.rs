//! Adds to a GitOps object's summary what it waits for and what it manages.

use super::{FluxRef, GitOpsObject, ManagedObject};
use crate::{
    health::Tone,
    meta::ObjectReference,
    summary::{Fact, Link, SummaryBuilder, Target},
};

pub fn summarize(summary: &mut SummaryBuilder<'_>) {
    let Some(object) = GitOpsObject::parse(&summary.target.resource, summary.json) else { return };
    let dependencies = object.as_flux().map(|flux| flux.dependencies()).unwrap_or_default();
    let dependency_row = |FluxRef { resource, kind, namespace, name }| {
        let target = Target::new(&summary.target.context, &resource, &namespace, &name);
        Fact::new(&format!("{kind} {}", target.key()), "").with_link(target)
    };
    let rows = dependencies.into_iter().map(dependency_row).collect();
    summary.add_list("Depends on", rows, None);

    // The objects of another cluster get no link, since it would lead to this one.
    let is_here = match &object {
        GitOpsObject::Application(application) => application.remote_destination().is_none(),
        GitOpsObject::Flux(_) => summary.json["spec"]["kubeConfig"].is_null(),
    };
    let mut rows = Vec::new();
    for managed in object.managed_objects().unwrap_or_default() {
        let link = if is_here { link_to(summary, &managed) } else { None };
        rows.push(Fact { link, ..managed_row(&managed) });
    }
    summary.add_list("Manages", rows, None);
}

fn managed_row(object: &ManagedObject) -> Fact {
    let state = match (object.requires_pruning, object.is_out_of_sync) {
        (true, _) => "Requires pruning",
        (false, true) => "OutOfSync",
        (false, false) => return Fact::new(&object.title(), ""),
    };
    Fact::new(&object.title(), state).with_tone(Tone::Warning)
}

fn link_to(summary: &mut SummaryBuilder<'_>, object: &ManagedObject) -> Option<Link> {
    let api_version = Some(format!("{}/", object.group));
    let kind = summary.reader.served_kind(&ObjectReference {
        api_version,
        kind: object.kind.clone(),
        ..Default::default()
    })?;
    Some(Target::new(&summary.target.context, &kind.resource, &object.namespace, &object.name).into())
}
