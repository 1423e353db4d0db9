//! The objects of a release's newest manifest, with their health and their drift from that manifest.

use std::sync::Arc;

use kubetend_client::Session;
use kubetend_common::{ErrorCode, Result};
use kubetend_kinds::{
    custom::RuleSet,
    health::{Tone, Verdict},
    helm::drifted_fields,
    resources::SECRETS,
    untyped::{meta, text},
};
use serde::Serialize;
use serde_json::Value as Json;

use super::{RevisionRow, revisions_of};
use crate::{
    changes::{Address, as_stored},
    insight::{
        Target,
        reader::{ClusterReader, FetchKey, all_objects, parse_entry, secret_path, single_object, source_of},
        summary::health_from,
    },
};

/// Each cluster-scoped object takes a watcher, and each workload a few.
const MAX_OBJECTS_READ: usize = 200;
const MAX_DRIFTED_FIELDS: usize = 20;

/// One object of a release's manifest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReleaseObject {
    /// Its `resource` is `""` if the cluster does not serve its kind.
    pub target: Target,
    /// Such as `Deployment`.
    pub kind: String,
    /// Whether it is known not to exist.
    pub is_missing: bool,
    /// As in its summary. Null for a kind that has no health, and until it is known.
    pub verdict: Option<Verdict>,
    /// The tone of the verdict.
    pub tone: Tone,
    /// The paths of the fields that differ from the manifest, 20 at most. Null if it has not been compared.
    pub drift: Option<Vec<String>>,
}

struct ManifestObject {
    /// `None` if the cluster does not serve its kind.
    address: Option<Address>,
    json: Json,
}

pub fn objects(
    reader: &mut ClusterReader,
    rules: &RuleSet,
    context: &str,
    namespace: &str,
    name: &str,
) -> Vec<ReleaseObject> {
    let Some(newest) = revisions_of(reader, context, namespace, name).into_iter().next() else { return Vec::new() };
    let key = FetchKey::new(context, newest.resource, "manifest");
    let version = newest.entry.version();
    let manifest = reader.fetch(key, version, |session| read_manifest(session, newest)).unwrap_or_default();
    let mut objects = Vec::new();
    for (index, ManifestObject { address, json }) in manifest.iter().enumerate() {
        let resource = address.as_ref().map_or("", |address| &address.kind.resource);
        let namespace = address.as_ref().and_then(|address| address.namespace.as_deref()).unwrap_or_default();
        let mut object = ReleaseObject {
            target: Target::new(context, resource, namespace, meta(json, "name")),
            kind: text(&json["kind"]).into(),
            is_missing: address.is_none(),
            verdict: None,
            tone: Tone::Plain,
            drift: None,
        };
        if address.is_some() && index < MAX_OBJECTS_READ {
            object.compare_with_live(reader, rules, json, version);
        }
        objects.push(object);
    }
    objects
}

async fn read_manifest(session: Session, row: RevisionRow) -> Result<Vec<ManifestObject>> {
    let namespace = row.entry.namespace_and_name().0.to_owned();
    let mut objects = Vec::new();
    for json in row.read_record(&session).await?.objects()? {
        objects.push(match Address::of_manifest(&session, &json, &namespace).await {
            Ok(address) => ManifestObject { json: as_stored(&address, &json), address: Some(address) },
            Err(error) if error.code == ErrorCode::UnknownResource => ManifestObject { address: None, json },
            Err(error) => return Err(error),
        });
    }
    Ok(objects)
}

impl ReleaseObject {
    fn compare_with_live(
        &mut self,
        reader: &mut ClusterReader,
        rules: &RuleSet,
        manifest: &Json,
        manifest_version: u64,
    ) {
        let target = &self.target;
        let is_namespaced = !target.namespace.is_empty();
        let request =
            if is_namespaced { all_objects(&source_of(target), &target.resource) } else { single_object(target) };
        let snapshot = reader.watch(request.clone());
        self.is_missing = snapshot.is_known_missing(&target.key());
        let Some(entry) = snapshot.get(&target.key()) else { return };
        if let Some(health) = health_from(reader, rules, target, request) {
            self.verdict = Some(health.verdict);
            self.tone = health.tone;
        }
        let live = parse_entry(entry);
        self.drift = if target.resource == SECRETS {
            secret_drift(reader, target, manifest, entry.version().wrapping_add(manifest_version))
        } else {
            // The fields of another API version may have other names.
            (live["apiVersion"] == manifest["apiVersion"]).then(|| drifted_fields(manifest, &live))
        };
        if let Some(paths) = &mut self.drift {
            paths.truncate(MAX_DRIFTED_FIELDS);
        }
    }
}

/// No cache holds a Secret's values, so it is read from the server.
fn secret_drift(reader: &mut ClusterReader, secret: &Target, manifest: &Json, version: u64) -> Option<Vec<String>> {
    let path = secret_path(&secret.namespace, &secret.name);
    let key = FetchKey::new(&secret.context, SECRETS, &format!("drift of {path}"));
    let manifest = manifest.clone();
    let read = |session: Session| async move { Ok(drifted_fields(&manifest, &session.get_json(&path).await?)) };
    reader.fetch(key, version, read).map(Arc::unwrap_or_clone)
}
