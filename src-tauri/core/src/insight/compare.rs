//! Two objects side by side, without what differs between any two.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value as Json;
use similar::{DiffTag, TextDiff};

use super::{
    Target,
    lens::{Lens, one, parse, secret_path},
};
use crate::{
    changes::yaml,
    cluster::Session,
    object::{entries, set, text, without_server_metadata},
    secret_annotations::SecretAnnotations,
    util::sha256,
};

const MAX_LINES: usize = 5000;
const LONGEST_LINE: usize = 2000;
const NOISY_ANNOTATIONS: [&str; 7] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.",
    "argocd.argoproj.io/tracking-id",
    "pv.kubernetes.io/",
];
const NOISY_LABELS: [&str; 4] =
    ["pod-template-hash", "controller-revision-hash", "controller-uid", "batch.kubernetes.io/controller-uid"];

/// Two objects as YAML, line by line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Comparison {
    /// Whether each exists. Null while that is not known, and then there are no lines.
    pub exists: [Option<bool>; 2],
    /// 5,000 at most.
    pub lines: Vec<Pairing>,
    /// How many lines differ, in all.
    pub differences: usize,
}

/// A line of each side. It differs if the two are not equal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Pairing {
    /// Null if only the right has a line here.
    pub left: Option<String>,
    /// Null if only the left has a line here.
    pub right: Option<String>,
    /// Whether they differ, if only past where a long line is cut.
    pub differs: bool,
}

fn quieten(metadata: Option<&mut Json>) {
    let Some(metadata) = metadata else { return };
    for (field, noisy) in [("annotations", &NOISY_ANNOTATIONS[..]), ("labels", &NOISY_LABELS)] {
        let kept = entries(&metadata[field]).filter(|(key, _)| !noisy.iter().any(|noise| key.starts_with(noise)));
        let kept: Json = kept.map(|(key, value)| (key, value.clone())).collect();
        let is_empty = entries(&kept).next().is_none();
        set(metadata, &[field], (!is_empty).then_some(kept));
    }
}

/// What someone has asked for, without the status and what the cluster has filled in.
pub fn comparable(object: &Json) -> Json {
    let mut object = without_server_metadata(object);
    for field in ["name", "namespace", "generateName", "ownerReferences", "finalizers"] {
        set(&mut object, &["metadata", field], None);
    }
    set(&mut object, &["status"], None);
    quieten(object.get_mut("metadata"));
    quieten(object.pointer_mut("/spec/template/metadata"));
    let is_headless = object["spec"]["clusterIP"] == "None";
    let assigned: &[&str] = match text(&object["kind"]) {
        "Service" if !is_headless => &["clusterIP", "clusterIPs", "healthCheckNodePort"],
        "Pod" => &["nodeName"],
        "PersistentVolumeClaim" => &["volumeName"],
        "Job" => &["selector"],
        _ => &[],
    };
    for field in assigned {
        set(&mut object, &["spec", field], None);
    }
    if object["spec"]["type"] == "LoadBalancer" {
        let ports = object.pointer_mut("/spec/ports").and_then(Json::as_array_mut);
        for port in ports.into_iter().flatten() {
            set(port, &["nodePort"], None);
        }
    }
    if object["kind"] == "Pod" {
        drop_token_volumes(&mut object);
    }
    object
}

/// Each pod's has a name of its own.
fn drop_token_volumes(value: &mut Json) {
    match value {
        Json::Array(items) => {
            items.retain(|item| !text(&item["name"]).starts_with("kube-api-access-"));
            items.iter_mut().for_each(drop_token_volumes);
        }
        Json::Object(fields) => fields.values_mut().for_each(drop_token_volumes),
        _ => {}
    }
}

/// A Secret with a digest for each value. No digest may leave the backend, since a short value could be guessed.
pub fn digested(mut secret: Json) -> Json {
    let rule = SecretAnnotations::new(entries(&secret["data"]).map(|(_, value)| text(value)));
    let values = secret.get_mut("data").and_then(Json::as_object_mut);
    for (_, value) in values.into_iter().flatten() {
        *value = sha256(text(value).as_bytes()).into();
    }
    if let Some(annotations) = secret.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut) {
        annotations.retain(|key, value| !rule.is_sensitive(key, text(value)));
    }
    secret
}

fn side(lens: &mut Lens, target: &Target) -> Option<Option<Json>> {
    let sight = lens.see(one(target));
    let Some(entry) = sight.get(&target.key()) else { return sight.is_whole.then_some(None) };
    let object = parse(entry);
    if object["kind"] != "Secret" || object["apiVersion"] != "v1" {
        return Some(Some(comparable(&object)));
    }
    let path = secret_path(&target.namespace, &target.name);
    let read = |session: Session| async move { session.object(&path).await.map(digested) };
    Some(Some(comparable(&*lens.fetch([&target.context, "secrets", &target.key()], entry.version(), read)?)))
}

pub fn answer(lens: &mut Lens, left: &Target, right: &Target) -> Comparison {
    let sides = [left, right].map(|target| side(lens, target));
    let exists = sides.each_ref().map(|side| side.as_ref().map(Option::is_some));
    let [Some(left), Some(right)] = sides else { return Comparison { exists, lines: Vec::new(), differences: 0 } };
    let shown = |(own, other, word): (&Option<Json>, &Option<Json>, &str)| {
        let mut own = own.clone()?;
        let is_secret = own["kind"] == "Secret" && own["apiVersion"] == "v1";
        for (key, value) in
            own.get_mut("data").and_then(Json::as_object_mut).filter(|_| is_secret).into_iter().flatten()
        {
            let differs = other.as_ref().and_then(|other| other["data"].get(key)).is_some_and(|other| other != value);
            *value = if differs { word } else { "<hidden>" }.into();
        }
        Some(yaml(&own))
    };
    let texts = [(&left, &right, "<hidden: one value>"), (&right, &left, "<hidden: another value>")]
        .map(|it| shown(it).unwrap_or_default());
    let [left, right] = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&left, &right);
    let line =
        |lines: &[&str], at: usize| lines.get(at).map(|line| line[..line.floor_char_boundary(LONGEST_LINE)].to_owned());
    let pair = |(tag, old, new): (DiffTag, std::ops::Range<usize>, std::ops::Range<usize>)| {
        let (left, right) = (&left[old], &right[new]);
        (0..left.len().max(right.len())).map(move |at| Pairing {
            left: line(left, at),
            right: line(right, at),
            differs: tag != DiffTag::Equal,
        })
    };
    let mut lines: Vec<_> = diff.ops().iter().map(|it| it.as_tag_tuple()).flat_map(pair).collect();
    let differences = lines.iter().filter(|it| it.differs).count();
    lines.truncate(MAX_LINES);
    Comparison { exists, lines, differences }
}
