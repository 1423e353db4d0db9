//! Builds the requests that answers give to a [`super::ClusterReader`].

use kubetend_client::{Kind, escape, name_selector};
use kubetend_common::{Shape, WatchRequest};
use kubetend_kinds::resources::EVENTS;

use crate::{insight::Target, view::ViewSource};

/// Asks for every object of a resource, in full.
pub fn all_objects(source: &ViewSource, resource: &str) -> WatchRequest {
    WatchRequest::new(&source.context, resource).in_namespace(source.namespace.clone())
}

/// Asks for table rows only. They are enough to know which objects exist, and a table of the same resource shares
/// the watcher.
pub fn table_rows(source: &ViewSource, resource: &str) -> WatchRequest {
    all_objects(source, resource).shape(Shape::Table)
}

pub fn warning_events(source: &ViewSource) -> WatchRequest {
    all_objects(source, EVENTS).field_selector("type=Warning")
}

/// Returns the object's context and namespace. For a cluster-scoped object, the source covers all namespaces.
pub fn source_of(target: &Target) -> ViewSource {
    let namespace = (!target.namespace.is_empty()).then_some(target.namespace.as_str());
    ViewSource::new(&target.context, namespace)
}

pub fn single_object(target: &Target) -> WatchRequest {
    all_objects(&source_of(target), &target.resource).field_selector(name_selector(&target.name))
}

/// No cache holds a Secret's values, so an answer reads this path with [`super::ClusterReader::fetch`].
pub fn secret_path(namespace: &str, name: &str) -> String {
    format!("/api/v1/namespaces/{}/secrets/{}", escape(namespace), escape(name))
}

pub fn object_path(kind: &Kind, namespace: &str, name: &str) -> String {
    format!("{}/{}", kind.list_path(Some(namespace)), escape(name))
}
