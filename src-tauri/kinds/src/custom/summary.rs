//! Summarizes an object of a custom kind.

use serde_json::Value as Json;

use super::CustomObject;
use crate::{
    gitops,
    health::{Tone, Verdict},
    meta::{ObjectReference, Time},
    parse,
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{join_with_commas, sentence},
    },
    untyped::plain,
};

pub fn summarize(object: &CustomObject, summary: &mut SummaryBuilder<'_>) {
    let health = object.health(summary.now);
    let sentence = sentence(&health.cause, &health.detail);
    summary.mark_as_generic();
    for (name, value) in &object.rule_result.fields {
        add_field(summary, name, value);
    }

    if let Some(route) = &object.route {
        route.summarize(summary);
        // Healthy backends do not help a route that its gateway has not accepted.
        if health.verdict != Verdict::Healthy && summary.health_tone() != Some(Tone::Bad) {
            summary.set_health(health.verdict, sentence);
        }
        return;
    }

    let worst_pod = object.rule_result.pod_selector.as_ref().and_then(|_| summary.add_pod_list());
    // A finished run may keep the failed pods of its earlier attempts.
    let worst_pod = worst_pod.filter(|_| !object.is_inactive());
    summary.add_references();
    gitops::summarize(summary);
    // An object with neither a spec nor a status only holds data, and has no health to speak of.
    if health.verdict != Verdict::Unknown || object.rule_error.is_some() || summary.has_spec_or_status() {
        let contradicts = health.verdict == Verdict::Healthy && worst_pod.is_some();
        let state = if contradicts { "Reports that it is healthy, but a pod is not" } else { &sentence };
        summary.set_health_with_pod(health.verdict, state, worst_pod);
    }
}

/// A map with a `kind` and a `name` becomes a link, and a timestamp a time.
fn add_field(summary: &mut SummaryBuilder<'_>, name: &str, value: &Json) {
    let reference: ObjectReference = parse(value);
    let time: Time = parse(value);
    if !reference.kind.is_empty() && !reference.name.is_empty() {
        let namespace = reference.namespace.as_ref().unwrap_or(&summary.target.namespace);
        summary.add_object_reference(name, &reference, namespace);
    } else if time.ms().is_some() {
        summary.add_time(name, &time);
    } else if let Json::Array(items) = value {
        summary.add_text(name, &join_with_commas(items.iter().map(plain)));
    } else {
        summary.add_text(name, &plain(value));
    }
}
