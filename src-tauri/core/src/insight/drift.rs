//! For each name of a kind: whether it is the same in every context, and if not, where it differs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{
    compare::{comparable, digested},
    lens::{Lens, Memo, all, names, parse},
};
use crate::{
    cluster::{Session, escape},
    object::{containers, entries, list, meta, plain, set, template, text},
    util::sha256,
    view::ViewSource,
};

const MAX_ROWS: usize = 2000;
/// Those that people look for first, and whose values are short enough to show.
const SHOWN: [&str; 2] = ["image", "replicas"];

/// One kind across contexts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Drift {
    /// The ids, in the order of each row's cells.
    pub contexts: Vec<String>,
    /// Those that differ first, 2,000 at most.
    pub rows: Vec<DriftRow>,
    /// How many names there are in all.
    pub total: usize,
}

/// One name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DriftRow {
    /// `""` if each context is looked at in one namespace, which need not be the same.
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
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Sameness {
    /// Two of them differ.
    Different,
    /// A context lacks it.
    Missing,
    /// It is the same wherever it was seen, but a context was not.
    Unknown,
    /// It is the same in all.
    Same,
}

/// One name in one context.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DriftCell {
    /// Null if that is not known.
    pub exists: Option<bool>,
    /// Its namespace.
    pub namespace: String,
    /// Equal objects have equal numbers. The commonest has 0.
    pub variant: usize,
    /// Its image and its replicas, where those differ.
    pub text: String,
}

/// By aspect: its value if that may be shown, else a digest, which may not.
pub type Aspects = Arc<BTreeMap<String, String>>;

fn aspects(object: &Json) -> Aspects {
    let (mut rest, mut aspects) = (comparable(object), BTreeMap::new());
    let digest = |value: &Json| sha256(value.to_string().as_bytes());
    if let Some(pod) = template(object) {
        let each = |fields: &[&str]| {
            containers(pod)
                .map(|it| json!([it["name"], fields.iter().map(|field| &it[field]).collect::<Vec<_>>()]))
                .collect()
        };
        aspects.insert("image".into(), containers(pod).map(|it| text(&it["image"])).collect::<Vec<_>>().join(", "));
        aspects.insert("resources".into(), digest(&each(&["resources"])));
        aspects.insert("env".into(), digest(&each(&["env", "envFrom"])));
        for place in ["/spec/template/spec", "/spec/jobTemplate/spec/template/spec", "/spec"] {
            for field in ["containers", "initContainers"] {
                for container in
                    rest.pointer_mut(&format!("{place}/{field}")).and_then(Json::as_array_mut).into_iter().flatten()
                {
                    for field in ["image", "resources", "env", "envFrom"] {
                        set(container, &[field], None);
                    }
                }
            }
        }
    }
    aspects.insert("replicas".into(), plain(&object["spec"]["replicas"]));
    let data = ["data", "binaryData"].into_iter().flat_map(|field| entries(&object[field]));
    aspects.extend(data.map(|(key, value)| (format!("data: {key}"), digest(value))));
    aspects.insert("metadata".into(), digest(&rest["metadata"]));
    for path in [&["spec", "replicas"][..], &["data"], &["binaryData"], &["metadata"], &["apiVersion"], &["kind"]] {
        set(&mut rest, path, None);
    }
    aspects.insert("other".into(), digest(&rest));
    Arc::new(aspects)
}

/// Each with its namespace and its name. Also says whether these are all.
fn objects(
    lens: &mut Lens,
    resource: &str,
    source: &ViewSource,
    memo: &mut Memo<Aspects>,
) -> (Vec<([String; 2], Aspects)>, bool) {
    if resource != "secrets" {
        let sight = lens.see(all(source, resource));
        let each = sight.entries().map(|it| {
            (<[&str; 2]>::from(it.namespace_and_name()).map(str::to_owned), memo.of(it, |it| aspects(&parse(it))))
        });
        return (each.collect(), sight.is_whole);
    }
    // Helm's own are large, and differ by their nature.
    const NOT_HELMS: &str = "type!=helm.sh/release.v1";
    let sight = lens.see(names(source, resource).field_selector(NOT_HELMS));
    let place = source.namespace.as_ref().map(|it| format!("/namespaces/{}", escape(it))).unwrap_or_default();
    let path = format!("/api/v1{place}/secrets?fieldSelector={}", escape(NOT_HELMS));
    let read = |session: Session| async move {
        let each =
            |it: &Json| (["namespace", "name"].map(|field| meta(it, field).to_owned()), aspects(&digested(it.clone())));
        Ok(list(&session.object::<Json>(&path).await?["items"]).iter().map(each).collect::<Vec<_>>())
    };
    let fetched =
        sight.is_whole.then(|| lens.fetch([&source.context, resource, &place], sight.version(), read)).flatten();
    fetched.map_or((Vec::new(), false), |all| ((*all).clone(), true))
}

pub fn answer(lens: &mut Lens, resource: &str, sources: &[ViewSource], memo: &mut Memo<Aspects>) -> Drift {
    let contexts: indexmap::IndexSet<_> = sources.iter().map(|it| it.context.clone()).collect();
    let by_name_alone = contexts.len() == sources.len() && sources.iter().all(|it| it.namespace.is_some());
    let (mut names, mut is_whole) = (BTreeMap::<_, Vec<_>>::new(), vec![true; contexts.len()]);
    for source in sources {
        let (column, (objects, are_all)) =
            (contexts.get_index_of(&source.context).unwrap_or_default(), objects(lens, resource, source, memo));
        is_whole[column] &= are_all;
        for ([namespace, name], aspects) in objects {
            let key = (if by_name_alone { String::new() } else { namespace.clone() }, name);
            names.entry(key).or_insert_with(|| vec![None; contexts.len()])[column] = Some((namespace, aspects));
        }
    }
    memo.sweep();
    // A context may be asked about fewer namespaces than the others.
    let looks_in = |context: &str, namespace: &str| {
        let covers = |it: &ViewSource| it.context == context && it.namespace.as_ref().is_none_or(|it| it == namespace);
        namespace.is_empty() || sources.iter().any(covers)
    };
    let each = |((namespace, name), found): ((String, String), Vec<_>)| {
        let is_known =
            contexts.iter().zip(&is_whole).map(|(context, is_whole)| *is_whole && looks_in(context, &namespace));
        let is_known: Vec<_> = is_known.collect();
        row(namespace, name, &found, &is_known)
    };
    let mut rows: Vec<_> = names.into_iter().map(each).collect();
    rows.sort_by_key(|row| row.sameness);
    let total = rows.len();
    rows.truncate(MAX_ROWS);
    Drift { contexts: contexts.into_iter().collect(), rows, total }
}

fn row(namespace: String, name: String, found: &[Option<(String, Aspects)>], is_whole: &[bool]) -> DriftRow {
    let present: Vec<_> = found.iter().flatten().map(|(_, aspects)| aspects).collect();
    let differs = |aspect: &&String| present.iter().any(|it| it.get(*aspect) != present[0].get(*aspect));
    let mut aspects: Vec<_> =
        present.iter().flat_map(|it| it.keys()).collect::<BTreeSet<_>>().into_iter().filter(differs).cloned().collect();
    aspects.sort_by_key(|it| (!SHOWN.contains(&it.as_str()), it == "metadata" || it == "other"));
    let mut variants: Vec<_> = present.iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
    variants.sort_by_key(|variant| Reverse(present.iter().filter(|it| it == variant).count()));
    let cell = |(found, is_whole): (&Option<(String, Aspects)>, &bool)| {
        let Some((namespace, own)) = found else {
            return DriftCell {
                exists: is_whole.then_some(false),
                namespace: String::new(),
                variant: 0,
                text: String::new(),
            };
        };
        let shown = SHOWN.into_iter().filter(|it| aspects.iter().any(|aspect| aspect == it));
        let words = shown.filter_map(|aspect| {
            Some(match (aspect, own.get(aspect)?.as_str()) {
                ("replicas", "1") => "1 replica".into(),
                ("replicas", count) => format!("{count} replicas"),
                (_, value) => value.to_owned(),
            })
        });
        let variant = variants.iter().position(|it| **it == own).unwrap_or_default();
        DriftCell {
            exists: Some(true),
            namespace: namespace.clone(),
            variant,
            text: words.collect::<Vec<_>>().join(", "),
        }
    };
    let cells: Vec<_> = found.iter().zip(is_whole).map(cell).collect();
    let sameness = match cells.iter().map(|it| it.exists).collect::<Vec<_>>() {
        _ if !aspects.is_empty() => Sameness::Different,
        all if all.contains(&Some(false)) => Sameness::Missing,
        _ if is_whole.contains(&false) => Sameness::Unknown,
        _ => Sameness::Same,
    };
    DriftRow { namespace, name, sameness, aspects, cells }
}
