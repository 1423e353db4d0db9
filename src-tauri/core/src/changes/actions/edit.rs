//! An edit: what differs between two texts, done to the object as it is now.

use std::sync::Arc;

use kubetend_common::{Error, Remark, Result, text::count};
use kubetend_kinds::untyped::{entries, meta, set, text, without_server_metadata};
use kubetend_kubeconfig::yaml::Document;
use serde_json::Value as Json;

use super::{at_line, parse};
use crate::changes::{
    Effect, Rewrite,
    address::Address,
    kubectl::kubectl_arguments,
    merge::{Clash, merge},
    plan::Plan,
    planner::{Planner, Subject},
    secret::{self, HIDDEN},
    shown::yaml,
    step::{Operation, Step, with_lines},
};

/// A longer patch is of no use as a command.
const LONGEST_PATCH: usize = 1000;

pub async fn plan(planner: &Planner, rewrite: Rewrite) -> Result<Plan> {
    let Rewrite { object: mut meant, original, text: edited, settle, reveal } = rewrite;
    let original = parse(original).await.ok().and_then(|mut documents| documents.pop()).map(|it| it.json);
    let original = original.filter(|it| !meta(it, "uid").is_empty());
    let original = original.ok_or_else(|| Error::invalid("the original is not an object as it was read"))?;
    let source = Arc::new(only(parse(edited).await?)?);
    check_identity(&original, &source)?;

    let mut address = planner.locate(&meant).await?;
    // The server may prefer another version by now, whose fields differ.
    address.kind.version = text(&original["apiVersion"]).rsplit('/').next().unwrap_or_default().to_owned();
    meant.uid = Some(meta(&original, "uid").to_owned());
    let Subject { address, object } = planner.read(address, &meant).await?;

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
    let to =
        merge(&without_server_metadata(&base), &without_server_metadata(&yours), &from, &settle.unwrap_or_default())
            .map_err(|clashes| with_lines(unsettled(&address, clashes, reveal), &source))?;
    if let Some(field) = secret::still_hidden(&to).filter(|_| is_secret) {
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
    let step = Step { source: Some(source), ..Step::new(address, Some(&object), Operation::Patch { from, to }) };
    let previewed = planner.preview(step, Some(object)).await?;
    let status = previewed.pair.after.as_ref().map(|after| &after["status"]);
    if wanted_status.is_some_and(|wanted| status != Some(&wanted)) {
        plan.warn("The server ignores changes to the status.".into());
    } else if asks_for_a_change && previewed.effect() == Effect::Unchanged {
        plan.warn("The server turns what you changed back into what it was.".into());
    }
    plan.add(previewed);
    Ok(plan)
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

/// A new key under `data` is base64, as Kubernetes has it. Many short passwords are valid base64 too.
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

fn only(documents: Vec<Document>) -> Result<Document> {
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

fn unsettled(address: &Address, clashes: Vec<Clash>, reveal: bool) -> Error {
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
    let message = format!("someone else has changed {} of {} too", count(clashes.len(), "field"), address.title());
    let remark = |Clash { field, yours, theirs }| {
        let mut remark = Remark::new(&field, "someone else has changed this too");
        remark.yours = Some(show(&field, yours).trim_end().to_owned());
        remark.theirs = Some(show(&field, theirs).trim_end().to_owned());
        remark
    };
    Error::conflict(message).with_remarks(clashes.into_iter().map(remark).collect())
}
