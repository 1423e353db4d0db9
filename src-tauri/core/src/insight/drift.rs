//! Compares the objects of one kind across contexts: whether each name is the same everywhere, and if not, where it
//! differs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexSet;
use kubetend_client::{Session, escape};
use kubetend_common::text::sha256;
use kubetend_kinds::{
    builtin::secret::is_secret,
    normalize,
    resources::SECRETS,
    untyped::{containers, entries, list, meta, plain, set, template, text},
};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{
    compare::hash_secret_values,
    reader::{ClusterReader, FetchKey, Memo, all_objects, parse_entry, table_rows},
};
use crate::view::ViewSource;

const MAX_ROWS: usize = 2000;
/// People look for these aspects first, and their values are short enough to show in a cell.
const SHOWN_ASPECTS: [&str; 2] = ["image", "replicas"];
/// Helm's release Secrets are left out, because they are large and differ between clusters by their nature.
const EXCLUDE_HELM_RELEASES: &str = "type!=helm.sh/release.v1";

/// How the objects of one kind differ across contexts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Drift {
    /// The contexts' ids, in the order of each row's cells.
    pub contexts: Vec<String>,
    /// One row for each name, 2,000 at most. The rows that differ come first.
    pub rows: Vec<DriftRow>,
    /// How many names there are in all.
    pub total: usize,
}

/// The objects of one name, across contexts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DriftRow {
    /// `""` if the question names one namespace for each context. Those namespaces need not be the same.
    pub namespace: String,
    /// The objects' name.
    pub name: String,
    /// How they compare.
    pub sameness: Sameness,
    /// Where they differ: `image`, `replicas`, `resources`, `env`, `data: <key>`, `metadata` or `other`.
    pub aspects: Vec<String>,
    /// One for each context.
    pub cells: Vec<DriftCell>,
}

/// How the objects of one name compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Sameness {
    /// Two of them differ.
    Different,
    /// A context has no object of this name.
    Missing,
    /// The objects that were read are the same, but a context was not read completely.
    Unknown,
    /// The object is the same in all contexts.
    Same,
}

/// One name in one context.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DriftCell {
    /// Whether the object exists. Null if that is not known.
    pub exists: Option<bool>,
    /// Its namespace.
    pub namespace: String,
    /// Equal objects have equal numbers. The commonest has 0.
    pub variant: usize,
    /// Its image and its replicas, where those differ.
    pub text: String,
}

/// The parts of an object that are compared separately, by the names in [`DriftRow::aspects`]. The value of one of
/// [`SHOWN_ASPECTS`] is its text. Any other value is a hash, which must not be shown.
pub type Aspects = Arc<BTreeMap<String, String>>;

#[derive(Clone)]
struct ListedObject {
    namespace: String,
    name: String,
    aspects: Aspects,
}

#[derive(Default)]
struct Listing {
    objects: Vec<ListedObject>,
    is_complete: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowKey {
    /// Empty if objects are matched by name alone.
    namespace: String,
    name: String,
}

/// The object that one context has in a row.
#[derive(Clone)]
struct CellObject {
    namespace: String,
    aspects: Aspects,
}

pub fn answer(reader: &mut ClusterReader, resource: &str, sources: &[ViewSource], memo: &mut Memo<Aspects>) -> Drift {
    let contexts: IndexSet<_> = sources.iter().map(|source| source.context.clone()).collect();
    let has_one_namespace_each = contexts.len() == sources.len() && sources.iter().all(|it| it.namespace.is_some());
    let mut objects_by_row: BTreeMap<RowKey, Vec<Option<CellObject>>> = BTreeMap::new();
    let mut is_column_complete = vec![true; contexts.len()];
    for source in sources {
        let column = contexts.get_index_of(&source.context).unwrap_or_default();
        // The question may use any name that kubectl accepts, such as `secret` or `svc`.
        let kinds = reader.kinds(&source.context).unwrap_or_default();
        let resource = kinds.find(resource).map_or(resource, |kind| &kind.resource);
        let listing = if resource == SECRETS {
            list_secrets(reader, source)
        } else {
            list_objects(reader, resource, source, memo)
        };
        is_column_complete[column] &= listing.is_complete;
        for ListedObject { namespace, name, aspects } in listing.objects {
            let key =
                RowKey { namespace: if has_one_namespace_each { String::new() } else { namespace.clone() }, name };
            let row = objects_by_row.entry(key).or_insert_with(|| vec![None; contexts.len()]);
            row[column] = Some(CellObject { namespace, aspects });
        }
    }
    memo.evict_unused();

    let mut rows = Vec::with_capacity(objects_by_row.len());
    for (key, objects) in objects_by_row {
        let columns = contexts.iter().zip(&is_column_complete);
        let is_known: Vec<_> = columns
            .map(|(context, is_complete)| *is_complete && covers_namespace(sources, context, &key.namespace))
            .collect();
        rows.push(build_row(key, &objects, &is_known));
    }
    rows.sort_by_key(|row| row.sameness);
    let total = rows.len();
    rows.truncate(MAX_ROWS);
    Drift { contexts: contexts.into_iter().collect(), rows, total }
}

/// A question may name fewer namespaces for one context than for the others.
fn covers_namespace(sources: &[ViewSource], context: &str, namespace: &str) -> bool {
    let covers =
        |source: &ViewSource| source.context == context && source.namespace.as_ref().is_none_or(|it| it == namespace);
    namespace.is_empty() || sources.iter().any(covers)
}

fn list_objects(reader: &mut ClusterReader, resource: &str, source: &ViewSource, memo: &mut Memo<Aspects>) -> Listing {
    let snapshot = reader.watch(all_objects(source, resource));
    // Before discovery, an alias such as `secret` is not recognised. Cached Secrets are blank, and would look equal.
    if snapshot.entries().next().is_some_and(|entry| is_secret(&parse_entry(entry))) {
        return Listing::default();
    }
    let objects = snapshot.entries().map(|entry| {
        let (namespace, name) = entry.namespace_and_name();
        let aspects = memo.get_or_compute(entry, |entry| split_into_aspects(resource, &parse_entry(entry)));
        ListedObject { namespace: namespace.to_owned(), name: name.to_owned(), aspects }
    });
    Listing { objects: objects.collect(), is_complete: snapshot.is_complete }
}

/// No cache holds a Secret's values. So this watches only the table rows, and lists the Secrets again whenever a row
/// changes.
fn list_secrets(reader: &mut ClusterReader, source: &ViewSource) -> Listing {
    let rows = reader.watch(table_rows(source, SECRETS).field_selector(EXCLUDE_HELM_RELEASES));
    if !rows.is_complete {
        return Listing::default();
    }
    let scope = source.namespace.as_ref().map(|it| format!("/namespaces/{}", escape(it))).unwrap_or_default();
    let path = format!("/api/v1{scope}/secrets?fieldSelector={}", escape(EXCLUDE_HELM_RELEASES));
    let read = |session: Session| async move {
        let response: Json = session.get_json(&path).await?;
        let secrets = list(&response["items"]).iter().map(|secret| ListedObject {
            namespace: meta(secret, "namespace").to_owned(),
            name: meta(secret, "name").to_owned(),
            aspects: split_into_aspects(SECRETS, &hash_secret_values(secret.clone())),
        });
        Ok(secrets.collect::<Vec<_>>())
    };
    match reader.fetch(FetchKey::new(&source.context, SECRETS, &scope), rows.version_hash(), read) {
        Some(secrets) => Listing { objects: Arc::unwrap_or_clone(secrets), is_complete: true },
        None => Listing::default(),
    }
}

fn split_into_aspects(resource: &str, object: &Json) -> Aspects {
    // Each aspect's fields are removed from `rest`, and what remains becomes the aspect `other`.
    let mut rest = normalize(resource, object);
    let mut aspects = BTreeMap::new();
    if let Some(pod) = template(object) {
        let images: Vec<_> = containers(pod).map(|container| text(&container["image"])).collect();
        aspects.insert("image".into(), images.join(", "));
        aspects.insert("resources".into(), hash_container_fields(pod, &["resources"]));
        aspects.insert("env".into(), hash_container_fields(pod, &["env", "envFrom"]));
        remove_container_fields(&mut rest, &["image", "resources", "env", "envFrom"]);
    }
    aspects.insert("replicas".into(), plain(&object["spec"]["replicas"]));
    let data = ["data", "binaryData"].into_iter().flat_map(|field| entries(&object[field]));
    aspects.extend(data.map(|(key, value)| (format!("data: {key}"), hash(value))));
    aspects.insert("metadata".into(), hash(&rest["metadata"]));
    for path in [&["spec", "replicas"][..], &["data"], &["binaryData"], &["metadata"], &["apiVersion"], &["kind"]] {
        set(&mut rest, path, None);
    }
    aspects.insert("other".into(), hash(&rest));
    Arc::new(aspects)
}

fn hash(value: &Json) -> String {
    sha256(value.to_string().as_bytes())
}

fn hash_container_fields(pod: &Json, fields: &[&str]) -> String {
    let per_container = containers(pod).map(|container| {
        let values: Vec<_> = fields.iter().map(|field| &container[field]).collect();
        json!([container["name"], values])
    });
    hash(&per_container.collect())
}

fn remove_container_fields(object: &mut Json, fields: &[&str]) {
    for pod_spec in ["/spec/template/spec", "/spec/jobTemplate/spec/template/spec", "/spec"] {
        for list_name in ["containers", "initContainers"] {
            let containers = object.pointer_mut(&format!("{pod_spec}/{list_name}")).and_then(Json::as_array_mut);
            for container in containers.into_iter().flatten() {
                for field in fields {
                    set(container, &[field], None);
                }
            }
        }
    }
}

/// Both slices have one item for each context. `is_known` says whether that context was listed completely for this
/// row's namespace.
fn build_row(key: RowKey, objects: &[Option<CellObject>], is_known: &[bool]) -> DriftRow {
    let present: Vec<_> = objects.iter().flatten().map(|object| &object.aspects).collect();
    let differing = differing_aspects(&present);
    let variants = variants_by_frequency(&present);
    let to_cell = |(object, is_known): (&Option<CellObject>, &bool)| match object {
        Some(CellObject { namespace, aspects }) => DriftCell {
            exists: Some(true),
            namespace: namespace.clone(),
            variant: variants.iter().position(|variant| *variant == aspects).unwrap_or_default(),
            text: cell_text(aspects, &differing),
        },
        None => {
            DriftCell { exists: is_known.then_some(false), namespace: String::new(), variant: 0, text: String::new() }
        }
    };
    let cells: Vec<_> = objects.iter().zip(is_known).map(to_cell).collect();
    let sameness = if !differing.is_empty() {
        Sameness::Different
    } else if cells.iter().any(|cell| cell.exists == Some(false)) {
        Sameness::Missing
    } else if is_known.contains(&false) {
        Sameness::Unknown
    } else {
        Sameness::Same
    };
    DriftRow { namespace: key.namespace, name: key.name, sameness, aspects: differing, cells }
}

/// Returns the names of the aspects in which the objects differ: the shown ones first, and the vague ones last.
fn differing_aspects(objects: &[&Aspects]) -> Vec<String> {
    let names: BTreeSet<_> = objects.iter().flat_map(|aspects| aspects.keys()).collect();
    let differs = |name: &str| objects.iter().any(|aspects| aspects.get(name) != objects[0].get(name));
    let mut differing: Vec<_> = names.into_iter().filter(|name| differs(name)).cloned().collect();
    differing.sort_by_key(|name| {
        let is_shown = SHOWN_ASPECTS.contains(&name.as_str());
        let is_vague = name == "metadata" || name == "other";
        (!is_shown, is_vague)
    });
    differing
}

/// Returns the distinct objects, the most common one first.
fn variants_by_frequency<'a>(objects: &[&'a Aspects]) -> Vec<&'a Aspects> {
    let distinct: IndexSet<_> = objects.iter().copied().collect();
    let mut variants: Vec<_> = distinct.into_iter().collect();
    variants.sort_by_key(|variant| Reverse(objects.iter().filter(|object| *object == variant).count()));
    variants
}

fn cell_text(aspects: &Aspects, differing: &[String]) -> String {
    let names = SHOWN_ASPECTS.into_iter().filter(|shown| differing.iter().any(|name| name == shown));
    let parts = names.filter_map(|name| {
        let value = aspects.get(name)?;
        Some(match (name, value.as_str()) {
            ("replicas", "1") => "1 replica".into(),
            ("replicas", count) => format!("{count} replicas"),
            _ => value.clone(),
        })
    });
    parts.collect::<Vec<_>>().join(", ")
}
