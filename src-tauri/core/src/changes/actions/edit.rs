//! Plans an edit, by a three-way merge of the original text, the edited text and the live object.

use std::sync::Arc;

use kubetend_common::{Error, Remark, Result, text::count};
use kubetend_kinds::untyped::{entries, meta, set, text, without_server_metadata};
use kubetend_kubeconfig::yaml::Document;
use serde_json::Value as Json;

use super::{at_line, parse};
use crate::changes::{
    Effect, Rewrite,
    address::Address,
    command_line::kubectl_arguments,
    merge::{MergeConflict, merge},
    plan::Plan,
    planner::{LiveObject, Planner},
    secret::{self, HIDDEN},
    shown::yaml,
    step::{Operation, PlannedStep, with_lines},
};

/// For a longer patch, the preview shows `kubectl edit` instead of `kubectl patch`.
const LONGEST_PATCH: usize = 1000;

pub async fn plan(planner: &Planner, rewrite: Rewrite) -> Result<Plan> {
    let Rewrite { object: mut object_ref, original, text: edited, settle, reveal } = rewrite;
    let original = parse_original(original).await?;
    let source = Arc::new(single_document(parse(edited).await?)?);
    check_identity(&original, &source)?;

    let mut address = planner.locate(&object_ref).await?;
    // The server may prefer another version by now, whose fields differ.
    address.kind.version = text(&original["apiVersion"]).rsplit('/').next().unwrap_or_default().to_owned();
    object_ref.uid = Some(meta(&original, "uid").to_owned());
    let LiveObject { address, object } = planner.read(address, &object_ref).await?;

    let is_secret = secret::is_secret(&address);
    let reveal = reveal.unwrap_or_default();
    let mut base = original.clone();
    let mut yours = source.json.clone();
    if is_secret {
        // A value that someone has changed since stays `<hidden>`, and so differs from theirs.
        let unchanged = planner.secret_versions.unchanged_since(&original, &object);
        base = secret::unmasked(&secret::as_stored(&address, &base), &unchanged);
        yours = secret::unmasked(&secret::as_stored(&address, &with_typed_values(&original, &source)?), &unchanged);
    }
    let from = without_server_metadata(&object);
    let base = without_server_metadata(&base);
    let yours = without_server_metadata(&yours);
    let to = merge(&base, &yours, &from, &settle.unwrap_or_default())
        .map_err(|conflicts| with_lines(conflict_error(&address, conflicts, reveal), &source))?;
    if is_secret && let Some(field) = secret::still_hidden(&to) {
        return Err(at_line(
            source.line_of(&field),
            &field,
            format!("{HIDDEN} stands for a value only under its own key"),
        ));
    }

    let patch = Some(json_patch::diff(&from, &to).to_string()).filter(|it| !is_secret && it.len() <= LONGEST_PATCH);
    let summary = format!("edit {}", address.title());
    let mut plan = match patch {
        Some(patch) => Plan::of(&address, summary, "patch", ["--type=json".into(), format!("--patch={patch}")]),
        None => Plan::of(&address, summary, "edit", []),
    };
    plan.recorded_arguments = Some(kubectl_arguments(&address, "edit", []));
    plan.reveal = reveal;
    if is_secret {
        binary_warnings(&original, &source.json).into_iter().for_each(|warning| plan.warn(warning));
    }

    let asks_for_a_change = from != to;
    let wanted_status = (from["status"] != to["status"]).then(|| to["status"].clone());
    let step =
        PlannedStep { source: Some(source), ..PlannedStep::new(address, Some(&object), Operation::Patch { from, to }) };
    let previewed = planner.preview(step, Some(object)).await?;
    let status = previewed.pair.after.as_ref().map(|after| &after["status"]);
    if wanted_status.is_some_and(|wanted| status != Some(&wanted)) {
        plan.warn("The server ignores changes to the status.".into());
    } else if asks_for_a_change && previewed.effect() == Effect::Unchanged {
        plan.warn("The server resets the fields that you changed.".into());
    }
    plan.add(previewed);
    Ok(plan)
}

async fn parse_original(text: String) -> Result<Json> {
    let last_document = parse(text).await.ok().and_then(|mut documents| documents.pop());
    match last_document {
        Some(document) if !meta(&document.json, "uid").is_empty() => Ok(document.json),
        _ => Err(Error::invalid("the original is not an object as it was read")),
    }
}

/// Moves what was typed over a `<hidden>` to `stringData`: it is the value itself, and not its base64.
fn with_typed_values(original: &Json, edited: &Document) -> Result<Json> {
    let mut secret = edited.json.clone();
    let is_typed = |(key, value): &(&str, &Json)| original["data"][key] == HIDDEN && *value != HIDDEN;
    for (key, value) in entries(&edited.json["data"]).filter(is_typed) {
        let field = format!("data.{key}");
        if !value.is_string() {
            return Err(at_line(edited.line_of(&field), &field, format!("{field} must be text; put it in quotes")));
        }
        set(&mut secret, &["data", key], None);
        set(&mut secret, &["stringData", key], Some(value.clone()));
    }
    Ok(secret)
}

/// Warns of each new key under `data` that does not decode to text. Many short passwords happen to be valid base64.
fn binary_warnings(original: &Json, edited: &Json) -> Vec<String> {
    let is_new_and_binary =
        |(key, value): &(&str, &Json)| original["data"][key].is_null() && secret::decoded(value).is_none();
    let warning = |(key, _)| {
        format!(
            "data.{key} is decoded as base64, and the result is not text. If you meant plain text, put it under stringData."
        )
    };
    entries(&edited["data"]).filter(is_new_and_binary).map(warning).collect()
}

fn single_document(documents: Vec<Document>) -> Result<Document> {
    let mut documents = documents.into_iter();
    match (documents.next(), documents.next()) {
        (_, Some(second)) => Err(at_line(second.line(), "", "an edit is of one object, and here a second begins")),
        (Some(first), _) if first.json.is_object() => Ok(first),
        (first, _) => Err(at_line(first.map_or(1, |it| it.line()), "", "the text is not an object")),
    }
}

fn check_identity(original: &Json, edited: &Document) -> Result<()> {
    for field in ["apiVersion", "kind", "metadata.name", "metadata.namespace"] {
        let pointer = format!("/{}", field.replace('.', "/"));
        if original.pointer(&pointer) != edited.json.pointer(&pointer) {
            let cause = format!("{field} cannot be changed; to make another object, apply the text");
            return Err(at_line(edited.line_of(field), field, cause));
        }
    }
    Ok(())
}

/// Returns the error that lists each conflicting field with both values, so that the user can choose.
fn conflict_error(address: &Address, conflicts: Vec<MergeConflict>, reveal: bool) -> Error {
    let show = |field: &str, value: Option<Json>| {
        let Some(value) = value else { return String::new() };
        let is_value = field == "data" || field.starts_with("data.");
        match secret::is_secret(address) {
            // An annotation may hold a copy of the values.
            true if !reveal && !field.starts_with("metadata.labels") => HIDDEN.into(),
            true if is_value => yaml(&secret::decoded(&value).map_or(value, Json::from)),
            _ => yaml(&value),
        }
    };
    let message = format!("someone else has also changed {} of {}", count(conflicts.len(), "field"), address.title());
    let remark = |MergeConflict { field, yours, theirs }| {
        let mut remark = Remark::new(&field, "someone else has changed this too");
        remark.yours = Some(show(&field, yours).trim_end().to_owned());
        remark.theirs = Some(show(&field, theirs).trim_end().to_owned());
        remark
    };
    Error::conflict(message).with_remarks(conflicts.into_iter().map(remark).collect())
}
