//! Server-side apply of every object in a text. If the server refuses one, there is no preview.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use indexmap::IndexMap;
use serde_json::Value as Json;
use tokio::time::Instant;

use super::{at_line, delete, parse};
use crate::{
    changes::{
        Effect, Manifests,
        address::{Address, CRDS},
        keepers,
        plan::{Plan, Planner},
        secret,
        step::{Deed, Done, Step},
        wire::MANAGER,
    },
    cluster::{Kind, KindList},
    model::{Error, ErrorCode, Remark, Result},
    object::{essence, list, meta, set, text},
    util::count,
    yaml::Document,
};

const MAX_OBJECTS: usize = 1000;
const SIDE_BY_SIDE: usize = 8;

struct Entry {
    address: Address,
    source: Arc<Document>,
    /// Whether the server knows its kind only once a CRD of the same text is applied.
    awaits_kind: bool,
}

pub async fn plan(planner: &Planner, manifests: Manifests) -> Result<Plan> {
    let Manifests { text, namespace, force } = manifests;
    let documents: Vec<_> = parse(text).await?.into_iter().flat_map(Document::unlisted).collect();
    if documents.is_empty() {
        return Err(Error::invalid("the text holds no object"));
    }
    if documents.len() > MAX_OBJECTS {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("the text holds more than {MAX_OBJECTS} objects")));
    }
    let (home, force) = (namespace.filter(|it| !it.is_empty()).unwrap_or(planner.home.clone()), force == Some(true));
    let words = ["apply", "--server-side", &format!("--field-manager={MANAGER}"), "--filename=-"].map(str::to_owned);
    let arguments =
        [format!("--namespace={home}")].into_iter().chain(words).chain(force.then(|| "--force-conflicts".into()));
    let mut plan = Plan { arguments: arguments.collect(), ..Plan::default() };

    let entries = entries(planner, documents, &home, &mut plan).await?;
    let made_here: Vec<_> = entries.iter().map(|entry| entry.address.name.clone()).collect();
    plan.summary = match &*entries {
        [one] => format!("apply {}", one.address.title()),
        all => format!("apply {}", count(all.len(), "object")),
    };
    let tried = stream::iter(entries).map(|entry| rehearse(planner, entry, force, &made_here)).buffered(SIDE_BY_SIDE);
    let mut refusals = Vec::new();
    for outcome in tried.collect::<Vec<_>>().await {
        match outcome {
            Ok((step, done, keepers)) => add(&mut plan, step, done, keepers),
            Err(refusal) => refusals.push(refusal),
        }
    }
    if refusals.is_empty() { Ok(plan) } else { Err(together(refusals)) }
}

/// Namespaces and CRDs come first, since the others may need them.
async fn entries(planner: &Planner, documents: Vec<Document>, home: &str, plan: &mut Plan) -> Result<Vec<Entry>> {
    let session = planner.wire.session()?;
    let mut served = session.kinds(None).await?;
    if documents.iter().any(|document| kind_of(&document.json, &served.kinds).is_none()) {
        served = session.kinds(Some(Instant::now())).await?;
    }
    let defined: Vec<_> = documents.iter().flat_map(|document| defined_by(&document.json)).collect();
    let mut entries = IndexMap::new();
    for document in documents {
        let entry = entry(document, &served, &defined, home)?;
        (planner.bounds)(entry.address.namespace.as_deref())?;
        let (key, line) = ((entry.address.argument(), entry.address.namespace.clone()), entry.source.line());
        if let Some(earlier) = entries.insert(key, entry) {
            let (title, first) = (earlier.address.title(), earlier.source.line());
            plan.warn(format!("{title} is in the text twice. Line {line} is applied, and line {first} is not."));
        }
    }
    let mut entries: Vec<_> = entries.into_values().collect();
    entries.sort_by_key(|entry| !entry.address.is(&["namespaces", CRDS]));
    Ok(entries)
}

fn entry(document: Document, served: &KindList, defined: &[Kind], home: &str) -> Result<Entry> {
    let (json, refuse) = (&document.json, |field, cause: String| at_line(document.line_of(field), field, cause));
    if !json.is_object() {
        return Err(refuse("", "this is not an object".into()));
    }
    for field in ["apiVersion", "kind", "metadata.name", "metadata.namespace"] {
        match json.pointer(&format!("/{}", field.replace('.', "/"))).unwrap_or(&Json::Null) {
            Json::String(value) if !value.is_empty() => {}
            Json::Null | Json::String(_) if field == "metadata.namespace" => {}
            Json::Null | Json::String(_) => return Err(refuse(field, format!("{field} is missing"))),
            _ => return Err(refuse(field, format!("{field} must be text; put it in quotes"))),
        }
    }
    let known = kind_of(json, &served.kinds);
    let new = kind_of(json, defined)
        .filter(|new| defined.iter().any(|it| it.resource == new.resource && it.version == new.version));
    let awaits_kind = known.is_none();
    let kind = known.or(new).ok_or_else(|| Error {
        code: ErrorCode::UnknownResource,
        ..refuse("kind", format!("the cluster has no kind {} in {}", text(&json["kind"]), text(&json["apiVersion"])))
    })?;
    let namespace = Some(meta(json, "namespace")).filter(|it| !it.is_empty()).unwrap_or(home);
    let address =
        Address::new(kind, namespace, meta(json, "name")).map_err(|error| refuse("metadata.name", error.message))?;
    if let Some(field) = secret::still_hidden(json).filter(|_| secret::is_secret(&address)) {
        return Err(refuse(&field, format!("{field} is {}, which is not its value", secret::HIDDEN)));
    }
    Ok(Entry { address, source: Arc::new(document), awaits_kind })
}

/// In the version that the object names.
fn kind_of(object: &Json, kinds: &[Kind]) -> Option<Kind> {
    let api_version = text(&object["apiVersion"]);
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = kinds.iter().find(|kind| kind.group == group && object["kind"] == *kind.kind)?;
    Some(Kind { version: version.to_owned(), ..kind.clone() })
}

fn defined_by(crd: &Json) -> Vec<Kind> {
    let (spec, is_crd) = (&crd["spec"], crd["kind"] == "CustomResourceDefinition");
    let kind = |version: &Json| Kind {
        resource: format!("{}.{}", text(&spec["names"]["plural"]), text(&spec["group"])),
        kind: text(&spec["names"]["kind"]).into(),
        group: text(&spec["group"]).into(),
        version: text(&version["name"]).into(),
        namespaced: spec["scope"] == "Namespaced",
        short_names: Vec::new(),
        watchable: true,
        scalable: false,
    };
    list(&spec["versions"]).iter().filter(|_| is_crd).map(kind).collect()
}

/// Without a `Done`, the server could not try it.
async fn rehearse(
    planner: &Planner,
    entry: Entry,
    force: bool,
    made_here: &[String],
) -> Result<(Step, Option<Done>, Vec<String>)> {
    let Entry { address, source, awaits_kind } = entry;
    let mut manifest = essence(&source.json);
    set(&mut manifest, &["metadata", "namespace"], address.namespace.clone().map(Json::from));
    let place = |error| placed(error, &address, &source);
    let seen = if awaits_kind { None } else { planner.wire.find(&address).await.map_err(place)? };
    let deed = Deed::Apply { manifest, force, seen: seen.clone() };
    let step = Step { source: Some(source.clone()), ..Step::new(address.clone(), seen.as_ref(), deed) };
    if awaits_kind {
        return Ok((step, None, Vec::new()));
    }
    let (is_new, lacks) =
        (seen.is_none(), |error: &Error, name| error.message.contains(&format!("\"{name}\" not found")));
    match step.run_on(&planner.wire, seen).await {
        Ok(done) => {
            let keepers = keepers::of(&planner.wire, &address, &done, false).await;
            Ok((step, Some(done), keepers))
        }
        Err(error) if is_new && made_here.iter().any(|name| lacks(&error, name)) => Ok((step, None, Vec::new())),
        Err(error) if error.has_status(404) && !error.message.contains('"') => {
            let cause = format!("the cluster has no kind {} in {}", address.kind.kind, address.kind.api_version());
            Err(Error {
                code: ErrorCode::UnknownResource,
                ..at_line(source.line_of("apiVersion"), "apiVersion", cause)
            })
        }
        Err(error) => Err(place(error)),
    }
}

fn add(plan: &mut Plan, mut step: Step, done: Option<Done>, keepers: Vec<String>) {
    let is_checked = done.is_some();
    let as_written = || step.source.as_ref().map(|source| source.json.clone());
    let done = done.unwrap_or_else(|| Done { before: None, after: as_written(), warnings: Vec::new() });
    if done.before.is_none() && delete::holds_data(&step.address) {
        step.undoable = false;
        plan.irreversible
            .push(format!("An undo leaves {}, since deleting it deletes what is in it.", step.address.title()));
    }
    plan.add(step, done, keepers);
    if let Some(sketch) = plan.sketches.last_mut().filter(|_| !is_checked) {
        sketch.effect = Effect::Unchecked;
    }
}

/// A refusal that names no field points at its object.
fn placed(mut error: Error, address: &Address, source: &Document) -> Error {
    let is_about_the_link = matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout | ErrorCode::Stopped);
    if error.remarks.is_empty() && !is_about_the_link {
        let message = format!("{}: {}", address.title(), error.message);
        error.remarks.push(Remark { line: Some(source.line()), ..Remark::new("", message) });
    }
    error
}

/// It is a field manager's conflict only if forcing would settle all of it.
fn together(mut refusals: Vec<Error>) -> Error {
    refusals.sort_by_key(|error| error.code == ErrorCode::FieldOwned);
    let mut all = refusals.remove(0);
    if !refusals.is_empty() {
        all.message += &format!(" (and {} refused)", count(refusals.len(), "more object"));
    }
    all.remarks.extend(refusals.into_iter().flat_map(|error| error.remarks));
    all.remarks.sort_by_key(|remark| remark.line);
    all
}
