//! The chain of an object's owners: its controllers, its Helm release, and the GitOps objects up to the repository.

use std::sync::Arc;

use kubetend_client::{Session, name_selector};
use kubetend_common::{ErrorCode, WatchRequest};
use kubetend_kinds::{
    gitops::{FluxObject, FluxRef, GitOpsObject, Origin, SyncStatus, without_credentials},
    meta::{ObjectMeta, ObjectReference},
    owners::{Deployer, GitOpsRef, USUAL_ARGO_NAMESPACE, deployers},
    parse,
    resources::APPLICATIONS,
    untyped::meta,
};
use serde::Serialize;
use serde_json::Value as Json;

use super::{
    Target,
    reader::{ClusterReader, FetchKey, object_path, parse_entry},
};

/// Limits the walk, since owners may form a cycle.
const MAX_OWNERS: usize = 20;
/// A controller's own owners seldom change, so it gets no watcher.
const CONTROLLER_REFRESH_MS: u64 = 60_000;

/// One link of the chain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Owner {
    /// Such as `Deployment`, `Kustomization` or `Helm release`.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Null if it was not found. A Helm release has the resource `helm`.
    pub target: Option<Target>,
    /// What is uncertain about it, or `""`.
    pub note: String,
    /// Set for a GitOps object.
    pub status: Option<SyncStatus>,
    /// Whether it reverts a change in the cluster without waiting for a new revision.
    pub corrects_drift: bool,
    /// Where a GitOps object gets its manifests or its chart.
    pub origins: Vec<Origin>,
}

struct FoundObject {
    target: Target,
    json: Json,
}

/// An owner, and its object if that could be read.
type Step = (Owner, Option<FoundObject>);

impl Owner {
    fn new(kind: &str, name: &str, target: Option<Target>) -> Self {
        Self {
            kind: kind.into(),
            name: name.into(),
            target,
            note: String::new(),
            status: None,
            corrects_drift: false,
            origins: Vec::new(),
        }
    }
}

/// Returns the owners, the nearest first. An Application is also looked for in `other_contexts`.
pub fn answer(reader: &mut ClusterReader, target: &Target, other_contexts: &[String]) -> Vec<Owner> {
    let mut search = OwnerSearch { reader, other_contexts };
    let mut owners: Vec<Owner> = Vec::new();
    let mut current = search.watch(target.clone());
    while let Some((owner, found)) = current.and_then(|object| search.owner_of(&object)) {
        let is_known = owner.target.as_ref() == Some(target) || owners.iter().any(|it| it.target == owner.target);
        if is_known || owners.len() == MAX_OWNERS {
            break;
        }
        owners.push(owner);
        current = found;
    }
    owners
}

struct OwnerSearch<'a> {
    reader: &'a mut ClusterReader,
    other_contexts: &'a [String],
}

impl OwnerSearch<'_> {
    fn watch(&mut self, target: Target) -> Option<FoundObject> {
        Some(FoundObject { json: self.reader.watch_object(&target)?, target })
    }

    fn owner_of(&mut self, object: &FoundObject) -> Option<Step> {
        let metadata: ObjectMeta = parse(&object.json["metadata"]);
        if let Some(reference) = metadata.controller() {
            return Some(self.controller(&object.target, reference));
        }
        let mut not_found = None;
        for deployer in deployers(&object.json) {
            match deployer {
                Deployer::Helm { namespace, name } => {
                    let release = Target::new(&object.target.context, "helm", &namespace, &name);
                    return Some((Owner::new("Helm release", &name, Some(release)), None));
                }
                Deployer::GitOps(reference) => match self.gitops_deployer(object, &reference) {
                    Some(step) => return Some(step),
                    None => not_found = not_found.or(reference.is_certain.then_some(reference)),
                },
            }
        }
        let reference = not_found.filter(|_| !self.reader.is_loading())?;
        let place = if reference.resource == APPLICATIONS { "any ticked context" } else { "this context" };
        let note = format!("not found in {place}");
        Some((Owner { note, ..Owner::new(reference.kind(), &reference.name, None) }, None))
    }

    fn controller(&mut self, child: &Target, reference: &ObjectReference) -> Step {
        let kinds = self.reader.kinds(&child.context).unwrap_or_default();
        let Some(kind) = kinds.find_referenced(reference) else {
            return (Owner::new(&reference.kind, &reference.name, None), None);
        };
        let namespace = if kind.namespaced { child.namespace.as_str() } else { "" };
        let target = Target::new(&child.context, &kind.resource, namespace, &reference.name);
        let path = object_path(kind, namespace, &reference.name);
        let key = FetchKey::new(&child.context, &kind.resource, &path);
        let version = key.periodic_version(CONTROLLER_REFRESH_MS);
        let read = |session: Session| async move {
            match session.get_json::<Json>(&path).await {
                Err(error) if error.code == ErrorCode::NotFound => Ok(Err("no longer exists")),
                Err(error) if error.code == ErrorCode::Forbidden => Ok(Err("your role may not read it")),
                outcome => outcome.map(Ok),
            }
        };
        let owner = Owner::new(&reference.kind, &reference.name, Some(target.clone()));
        match self.reader.fetch(key, version, read).map(Arc::unwrap_or_clone) {
            Some(Ok(json)) => (owner, Some(FoundObject { target, json })),
            Some(Err(why)) => (Owner { note: why.into(), ..owner }, None),
            None => (owner, None),
        }
    }

    fn gitops_deployer(&mut self, object: &FoundObject, reference: &GitOpsRef) -> Option<Step> {
        let context = &object.target.context;
        let is_served = self.reader.is_served(context, reference.resource);
        let candidates = if is_served { self.named(context, reference) } else { Vec::new() };
        let (found, note) = match reference.choose(&object.json, candidates, |it| &it.json) {
            Some(found) => (found, String::new()),
            None if reference.resource == APPLICATIONS && reference.is_certain && !self.reader.is_loading() => {
                self.remote_application(object, reference)?
            }
            None => return None,
        };
        let parsed = GitOpsObject::parse(reference.resource, &found.json)?;
        let origins = match &parsed {
            GitOpsObject::Application(application) => application.origins(),
            GitOpsObject::Flux(flux) => vec![flux.origin(self.flux_source(&found.target.context, flux).as_ref())],
        };
        let owner = Owner {
            note,
            status: Some(parsed.status()),
            corrects_drift: parsed.corrects_drift(),
            origins,
            ..Owner::new(reference.kind(), &reference.name, Some(found.target.clone()))
        };
        Some((owner, Some(found)))
    }

    fn flux_source(&mut self, context: &str, object: &FluxObject) -> Option<FluxObject> {
        let FluxRef { resource, namespace, name, .. } = object.source()?;
        Some(parse(&self.watch(Target::new(context, &resource, &namespace, &name))?.json))
    }

    /// Returns the objects of a context that have the reference's name.
    fn named(&mut self, context: &str, reference: &GitOpsRef) -> Vec<FoundObject> {
        let mut request = WatchRequest::new(context, reference.resource).field_selector(name_selector(&reference.name));
        request.namespace = reference.namespace.clone();
        let mut snapshot = self.reader.watch(request.clone());
        if request.namespace.is_none() && self.reader.is_forbidden(&request) {
            snapshot = self.reader.watch(request.namespace(USUAL_ARGO_NAMESPACE));
        }
        let found = |json: Json| FoundObject {
            target: Target::new(context, reference.resource, meta(&json, "namespace"), &reference.name),
            json,
        };
        snapshot.entries().map(|entry| found(parse_entry(entry))).collect()
    }

    /// Finds the Application in another context. Its destination may name the object's cluster in another way than the
    /// kubeconfig does, so one that is not known to match gets a note.
    fn remote_application(&mut self, object: &FoundObject, reference: &GitOpsRef) -> Option<(FoundObject, String)> {
        let own_context = &object.target.context;
        let mut candidates = Vec::new();
        for context in self.other_contexts.iter().filter(|context| *context != own_context) {
            for found in self.named(context, reference) {
                let parsed = GitOpsObject::parse(APPLICATIONS, &found.json).filter(|it| it.lists(&object.json));
                let destination = parsed.and_then(|it| Some(it.as_application()?.remote_destination()?.to_owned()));
                candidates.extend(destination.map(|destination| (found, destination)));
            }
        }
        let server = self.reader.server_of(own_context).unwrap_or_default();
        let is_ours = |destination: &str| destination.trim_end_matches('/') == server.trim_end_matches('/');
        if let Some(index) = candidates.iter().position(|(_, destination)| is_ours(destination)) {
            return Some((candidates.swap_remove(index).0, String::new()));
        }
        // Two contexts may lead to the one cluster that has the Application.
        candidates.dedup_by(|(one, _), (other, _)| meta(&one.json, "uid") == meta(&other.json, "uid"));
        let [(found, destination)] = <[_; 1]>::try_from(candidates).ok()?;
        Some((found, format!("this may be the wrong Application: it deploys to {}", without_credentials(&destination))))
    }
}
