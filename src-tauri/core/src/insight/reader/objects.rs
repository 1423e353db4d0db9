//! Answers the queries of `kubetend_kinds` with a watcher for each. That suits a question about one object.

use std::sync::Arc;

use kubetend_common::WatchRequest;
use kubetend_kinds::{
    Object,
    reader::{ObjectKey, ObjectList, ObjectReader, Query},
};

use super::{ClusterReader, mentioning, parse_entry, source_of, table_rows, warning_events};
use crate::insight::Target;

pub struct WatchedObjects<'a> {
    pub reader: &'a mut ClusterReader,
    pub context: &'a str,
}

impl ClusterReader {
    /// Answers an optional query for a resource that the cluster is not known to serve.
    pub fn empty_list_if_not_served(&mut self, context: &str, query: &Query<'_>) -> Option<ObjectList> {
        let is_absent = query.is_optional && !self.is_served(context, query.resource);
        is_absent.then(|| ObjectList { objects: Vec::new(), is_complete: self.kinds(context).is_some() })
    }
}

impl ObjectReader for WatchedObjects<'_> {
    fn list(&mut self, query: Query<'_>) -> ObjectList {
        if let Some(empty) = self.reader.empty_list_if_not_served(self.context, &query) {
            return empty;
        }
        let mut request = WatchRequest::new(self.context, query.resource);
        request.namespace = query.namespace.map(str::to_owned);
        request.label_selector = query.label_selector.and_then(|selector| selector.to_query());
        request.field_selector = query.field_selector;
        let snapshot = self.reader.watch(request);
        let entries = snapshot.entries().filter(mentioning(query.mentioning));
        let objects = entries.map(|entry| Arc::new(Object::parse(query.resource, &parse_entry(entry))));
        ObjectList {
            objects: objects.take(query.limit.unwrap_or(usize::MAX)).collect(),
            is_complete: snapshot.is_complete,
        }
    }

    fn get(&mut self, key: ObjectKey<'_>) -> Option<Arc<Object>> {
        let json = self.reader.watch_object(&Target::from_key(self.context, key))?;
        Some(Arc::new(Object::parse(key.resource, &json)))
    }

    fn is_known_missing(&mut self, key: ObjectKey<'_>) -> bool {
        let target = Target::from_key(self.context, key);
        self.reader.watch(table_rows(&source_of(&target), key.resource)).is_known_missing(&target.key())
    }

    fn warnings(&mut self, object: &Object) -> Vec<Arc<Object>> {
        let request = warning_events(&source_of(&Target::of_object(self.context, object)));
        let resource = request.resource.clone();
        let snapshot = self.reader.watch(request);
        let entries = snapshot.entries().filter(mentioning(Some(&object.metadata.uid)));
        entries.map(|entry| Arc::new(Object::parse(&resource, &parse_entry(entry)))).collect()
    }
}
