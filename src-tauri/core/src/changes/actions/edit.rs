//! An edit: what differs between two texts, done to the object as it is now.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{at_line, parse};
use crate::{
    changes::{
        Effect, Rewrite,
        address::Address,
        merge::{Clash, merge},
        plan::{Plan, Planner, Subject},
        secret::{self, HIDDEN},
        shown::yaml,
        step::{Deed, Step, pointed},
    },
    model::{Error, Remark, Result},
    object::{essence, holds_manifest, meta, text},
    util::count,
    yaml::Document,
};

/// A longer patch is of no use in the timeline.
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

    let (is_secret, reveal) = (secret::is_secret(&address), reveal.unwrap_or_default());
    let is_current = meta(&original, "resourceVersion") == meta(&object, "resourceVersion");
    let [base, yours] = [&original, &source.json].map(|it| {
        let folded = essence(&secret::folded(&address, it));
        if is_secret && is_current { secret::unmasked(&folded, &object) } else { folded }
    });
    let from = essence(&object);
    let to = merge(&base, &yours, &from, &settle.unwrap_or_default())
        .map_err(|clashes| pointed(unsettled(&address, clashes, reveal), &source))?;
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
    plan.reveal = reveal;
    let (is_asked, wanted_status) = (from != to, (from["status"] != to["status"]).then(|| to["status"].clone()));
    let step = Step { source: Some(source), ..Step::new(address, Some(&object), Deed::Patch { from, to }) };
    planner.rehearse(&mut plan, step, Some(object)).await?;
    let foreseen = plan.steps.first().and_then(|step| step.foreseen.as_ref());
    if wanted_status.is_some_and(|wanted| foreseen.is_some_and(|it| it["status"] != wanted)) {
        plan.warn("The server ignores changes to the status.".into());
    } else if is_asked && plan.sketches.iter().all(|it| it.effect == Effect::Unchanged) {
        plan.warn("The server turns what you changed back into what it was.".into());
    }
    Ok(plan)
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
            true if !reveal && (is_value || holds_manifest(text(&value))) => HIDDEN.into(),
            true if is_value => yaml(&secret::decoded(&value).map_or(value, Json::from)),
            _ => yaml(&value),
        }
    };
    let message = format!("someone else has changed {} of {} too", count(clashes.len(), "field"), address.title());
    let remark = |Clash { field, yours, theirs }| Remark {
        yours: Some(show(&field, yours).trim_end().to_owned()),
        theirs: Some(show(&field, theirs).trim_end().to_owned()),
        ..Remark::new(field, "someone else has changed this too")
    };
    Error::conflict(message).remarked(clashes.into_iter().map(remark).collect())
}
