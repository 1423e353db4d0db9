//! Server-side apply of every object in a text. If the server refuses one, there is no preview.

mod dependencies;
mod manifests;

use futures_util::{StreamExt, stream};
use kubetend_common::{Error, ErrorCode, Remark, Result, text::count};
use kubetend_kinds::untyped::{set, without_server_metadata};
use kubetend_kubeconfig::yaml::Document;
use serde_json::Value as Json;

pub use self::dependencies::awaits_other_step;
use self::manifests::Manifest;
use super::{at_line, parse};
use crate::changes::{
    Manifests,
    managed_fields::{MANAGER, with_last_applied, without_applied_fields},
    merge::overlay,
    plan::{Plan, PreviewedStep},
    planner::Planner,
    secret,
    step::{Operation, PlannedStep},
};

const MAX_OBJECTS: usize = 1000;
const DRY_RUNS_AT_A_TIME: usize = 8;

/// A step that the server has refused, or cannot try yet.
struct Refused {
    step: PlannedStep,
    found: Option<Json>,
    error: Error,
}

pub async fn plan(planner: &Planner, manifests: Manifests) -> Result<Plan> {
    let Manifests { text, namespace, force } = manifests;
    let namespace = namespace.filter(|it| !it.is_empty());
    let force = force == Some(true);
    let documents: Vec<_> = parse(text).await?.into_iter().flat_map(Document::into_items).collect();
    if documents.is_empty() {
        return Err(Error::invalid("the text holds no object"));
    }
    if documents.len() > MAX_OBJECTS {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("the text holds more than {MAX_OBJECTS} objects")));
    }

    let mut arguments = Vec::from_iter(namespace.iter().map(|namespace| format!("--namespace={namespace}")));
    arguments
        .extend(["apply", "--server-side", &format!("--field-manager={MANAGER}"), "--filename=-"].map(str::to_owned));
    arguments.extend(force.then(|| "--force-conflicts".into()));
    let mut plan = Plan::new(String::new(), arguments);
    let manifests = manifests::read(planner, documents, namespace.as_deref(), &mut plan).await?;
    plan.summary = match manifests.as_slice() {
        [only] => format!("apply {}", only.address.title()),
        all => format!("apply {}", count(all.len(), "object")),
    };

    let tries: Vec<_> = manifests.into_iter().map(|manifest| try_manifest(planner, manifest, force)).collect();
    let tries: Vec<_> = stream::iter(tries).buffered(DRY_RUNS_AT_A_TIME).collect().await;
    let mut errors = Vec::new();
    for tried in tries {
        match tried {
            Ok(previewed) => plan.add(previewed),
            Err(refused)
                if awaits_other_step(&refused.step.address, &refused.error, plan.steps.iter().map(|it| &it.pair)) =>
            {
                plan.add(estimate(planner, *refused).await?);
            }
            Err(refused) => errors.push(with_line(*refused)),
        }
    }
    if errors.is_empty() { Ok(plan) } else { Err(combine_errors(errors)) }
}

async fn try_manifest(planner: &Planner, manifest: Manifest, force: bool) -> Result<PreviewedStep, Box<Refused>> {
    let Manifest { address, source, in_served_version } = manifest;
    let mut body = without_server_metadata(&source.json);
    set(&mut body, &["metadata", "namespace"], address.namespace.clone().map(Json::from));
    let operation = Operation::Apply { manifest: body, force };

    let read = match (planner.client.find(&address).await, in_served_version) {
        (Ok(None), Some(served)) => planner.client.find(&served).await,
        (read, _) => read,
    };
    let found = read.as_ref().ok().cloned().flatten();
    let step = PlannedStep { source: Some(source), ..PlannedStep::new(address, found.as_ref(), operation) };
    let tried = match read {
        Ok(found) => planner.preview(step.clone(), found).await,
        Err(error) => Err(error),
    };
    tried.map_err(|error| Box::new(Refused { step, found, error }))
}

/// Previews a step that the server cannot dry-run yet, by merging the manifest into the fields that other managers own.
async fn estimate(planner: &Planner, refused: Refused) -> Result<PreviewedStep> {
    let Refused { step, found, .. } = refused;
    let mut after = found.as_ref().map(without_applied_fields).unwrap_or_default();
    if let Operation::Apply { manifest, .. } = &step.operation {
        let manifest = with_last_applied(manifest, found.as_ref().unwrap_or(&Json::Null));
        after = overlay(&after, &secret::as_stored(&step.address, &manifest));
    }
    let pair = step.pair(found, Some(after));
    planner.assess(step, pair, false).await
}

/// Returns the step's error. If that names no field, it gets the line on which the object begins.
fn with_line(refused: Refused) -> Error {
    let Refused { step: PlannedStep { address, source, .. }, mut error, .. } = refused;
    let Some(source) = source else { return error };
    // The server's 404 for a path that it does not have names no object.
    if error.has_status(404) && !error.message.contains('"') {
        let cause = format!("the cluster has no kind {} in {}", address.kind.kind, address.kind.api_version());
        return at_line(source.line_of("apiVersion"), "apiVersion", cause).with_code(ErrorCode::UnknownResource);
    }
    let is_about_the_connection =
        matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout | ErrorCode::Stopped);
    if error.remarks.is_empty() && !is_about_the_connection {
        let message = format!("{}: {}", address.title(), error.message);
        error.remarks.push(Remark::new("", message).at_line(source.line()));
    }
    error
}

/// Combines the errors into one. Its code is `FieldOwned` only if all have that code, so that forcing would fix them
/// all.
fn combine_errors(mut errors: Vec<Error>) -> Error {
    errors.sort_by_key(|error| error.code == ErrorCode::FieldOwned);
    let mut all = errors.remove(0);
    if !errors.is_empty() {
        all.message += &format!(" (and {} refused)", count(errors.len(), "more object"));
    }
    all.remarks.extend(errors.into_iter().flat_map(|error| error.remarks));
    all.remarks.sort_by_key(|remark| remark.line);
    all
}
