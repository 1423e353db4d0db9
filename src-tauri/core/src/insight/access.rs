//! Answers who may make a request, and what a subject may do. The rules are in `kubetend_kinds::access`.

use std::sync::Arc;

use kubetend_client::KindList;
use kubetend_common::{Error, Result};
use kubetend_kinds::{
    Object,
    access::{AccessRequest, AllowedSubject, GrantedRole, Rbac, Subject},
    resources::{CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, NAMESPACES, ROLE_BINDINGS, ROLES, group_of},
};
use serde::{Deserialize, Serialize};

use super::reader::{ClusterReader, Memo, all_objects, parse_entry};
use crate::view::ViewSource;

const MAX_FIELD_BYTES: usize = 1024;

/// A request to the API server, as `kubectl auth can-i` takes it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct WhoCan {
    /// A context's id.
    pub context: String,
    /// Such as `get` or `delete`.
    pub verb: String,
    /// Any name that kubectl takes, with a subresource after a slash (`pods/exec`), or a path such as `/metrics`.
    pub resource: String,
    /// Without it, the request is for all namespaces. It is ignored for a kind that has none.
    pub namespace: Option<String>,
    /// Without it, the request is for all objects.
    pub name: Option<String>,
}

/// The answer to the question `whoCan`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AllowedSubjects {
    /// Users, groups and service accounts, in that order. Each comes once for each binding that allows it.
    pub subjects: Vec<AllowedSubject>,
    /// Whether discovery lacks the resource. Rules may still name it, as `users` for impersonation.
    pub is_unknown_resource: bool,
}

pub type ParsedObjects = Memo<Arc<Object>>;

impl WhoCan {
    /// Creates the question for all objects in all namespaces.
    pub fn new(context: &str, verb: &str, resource: &str) -> Self {
        Self { context: context.into(), verb: verb.into(), resource: resource.into(), namespace: None, name: None }
    }

    pub(super) fn validate(&self) -> Result<()> {
        for (field, text) in [("verb", &self.verb), ("resource", &self.resource)] {
            if text.is_empty() || text.len() > MAX_FIELD_BYTES || text.contains(char::is_whitespace) {
                return Err(Error::invalid(format!("the {field} must be one word of {MAX_FIELD_BYTES} bytes at most")));
            }
        }
        Ok(())
    }

    /// Returns the request as the authorizer would see it, and whether discovery lacks its resource.
    fn resolve(&self, kinds: &KindList) -> (AccessRequest, bool) {
        let verb = self.verb.to_lowercase();
        if self.resource.starts_with('/') {
            return (AccessRequest { verb, path: self.resource.clone(), ..AccessRequest::default() }, false);
        }
        let (typed, subresource) = self.resource.split_once('/').unwrap_or((&self.resource, ""));
        let kind = kinds.find(typed);
        let resource = kind.map_or(typed, |kind| &kind.resource);
        let name = self.name.clone().unwrap_or_default();
        let namespace = match kind {
            // A request for one Namespace counts as a request in that namespace.
            _ if resource == NAMESPACES => name.clone(),
            Some(kind) if !kind.namespaced => String::new(),
            _ => self.namespace.clone().unwrap_or_default(),
        };
        let request = AccessRequest {
            verb,
            group: group_of(resource).into(),
            resource: resource.split('.').next().unwrap_or_default().into(),
            subresource: subresource.into(),
            namespace,
            name,
            path: String::new(),
        };
        (request, kind.is_none() && !typed.starts_with('*'))
    }
}

pub fn who_can(reader: &mut ClusterReader, question: &WhoCan, parsed: &mut ParsedObjects) -> AllowedSubjects {
    let context = &question.context;
    let mut objects = watch(reader, ViewSource::new(context, None), [CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS], parsed);
    let Some(kinds) = reader.kinds(context) else {
        return AllowedSubjects { subjects: Vec::new(), is_unknown_resource: false };
    };
    let (request, is_unknown_resource) = question.resolve(&kinds);
    if !request.namespace.is_empty() {
        let source = ViewSource::new(context, Some(&request.namespace));
        objects.extend(watch(reader, source, [ROLES, ROLE_BINDINGS], parsed));
    }
    parsed.evict_unused();
    AllowedSubjects { subjects: Rbac::new(context, &objects).who_can(&request), is_unknown_resource }
}

pub fn roles_of(
    reader: &mut ClusterReader,
    context: &str,
    subject: &Subject,
    parsed: &mut ParsedObjects,
) -> Vec<GrantedRole> {
    let resources = [CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS, ROLES, ROLE_BINDINGS];
    let objects = watch(reader, ViewSource::new(context, None), resources, parsed);
    parsed.evict_unused();
    Rbac::new(context, &objects).roles_of(subject)
}

fn watch<const N: usize>(
    reader: &mut ClusterReader,
    source: ViewSource,
    resources: [&str; N],
    parsed: &mut ParsedObjects,
) -> Vec<Arc<Object>> {
    let mut objects = Vec::new();
    for resource in resources {
        for entry in reader.watch(all_objects(&source, resource)).entries() {
            objects.push(parsed.get_or_compute(entry, |entry| Arc::new(Object::parse(resource, &parse_entry(entry)))));
        }
    }
    objects
}
