//! Lists the custom kinds that are not watched, a few at a time, and keeps only what is wrong with their objects.

use std::sync::Arc;

use kubetend_client::{Kind, Session, escape};
use kubetend_common::{Error, ErrorCode, Result, clock::now_ms};
use kubetend_kinds::{
    custom::RuleSet,
    reader::ObjectKey,
    untyped::{meta, set},
};
use serde_json::Value as Json;

use super::object_state::ObjectState;
use crate::{
    insight::{
        reader::{ClusterReader, FetchKey},
        rule_folder::LoadedRules,
    },
    view::ViewSource,
};

const RELIST_INTERVAL_MS: u64 = 300_000;
const PAGE_SIZE: usize = 200;
const MAX_PAGES: usize = 5000;

pub struct ListedKind {
    pub resource: String,
    /// When the list began, in milliseconds since the epoch.
    pub listed_at: i64,
    pub object_count: usize,
    pub unjudged_count: usize,
    /// The objects that have, or may come to have, a problem. Each has its key, `namespace/name` or the name alone.
    pub states: Vec<(String, Arc<ObjectState>)>,
}

/// Returns the latest list, and starts another if that one is old or the rules have changed.
pub fn read(
    reader: &mut ClusterReader,
    rules: &LoadedRules,
    source: &ViewSource,
    kind: &Kind,
) -> Option<Arc<ListedKind>> {
    let path = kind.list_path(source.namespace.as_deref());
    let key = FetchKey::new(&source.context, &kind.resource, &path);
    // Both terms only ever grow, so the sum changes whenever one of them does.
    let version = key.periodic_version(RELIST_INTERVAL_MS) + rules.version;
    let kind = kind.clone();
    let rules = rules.set.clone();
    reader.fetch(key, version, |session| async move { list_all(&session, &rules, &kind, &path).await })
}

async fn list_all(session: &Session, rules: &RuleSet, kind: &Kind, path: &str) -> Result<ListedKind> {
    let resource = kind.resource.clone();
    let mut listed =
        ListedKind { resource, listed_at: now_ms(), object_count: 0, unjudged_count: 0, states: Vec::new() };
    let mut continue_token = String::new();
    for _ in 0..MAX_PAGES {
        let mut page: Json =
            session.get_json(&format!("{path}?limit={PAGE_SIZE}&continue={}", escape(&continue_token))).await?;
        for object in page.get_mut("items").and_then(Json::as_array_mut).into_iter().flatten() {
            // An aggregated server leaves the kind out of a list's items.
            set(object, &["kind"], Some(kind.kind.as_str().into()));
            listed.add(rules, object);
        }
        continue_token = meta(&page, "continue").to_owned();
        if continue_token.is_empty() {
            return Ok(listed);
        }
    }
    Err(Error::new(ErrorCode::LimitExceeded, format!("the list has more than {MAX_PAGES} pages")))
}

impl ListedKind {
    fn add(&mut self, rules: &RuleSet, object: &Json) {
        let state = ObjectState::of(rules, &self.resource, object);
        self.object_count += 1;
        self.unjudged_count += usize::from(state.is_unjudged);
        let depends_on_others = !state.required.is_empty() || state.custom_pods.is_some();
        if state.issues.is_empty() && !depends_on_others && state.rule_error.is_none() {
            return;
        }
        let key =
            ObjectKey { resource: &self.resource, namespace: meta(object, "namespace"), name: meta(object, "name") };
        self.states.push((key.cache_key(), Arc::new(state)));
    }
}
