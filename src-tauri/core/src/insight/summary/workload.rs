//! Deployments and their like, Jobs, CronJobs and autoscalers.

use serde_json::Value as Json;

use super::{
    Fact, map,
    page::{Page, ailment, joined, lines, readiness_tone, row, with},
    pod,
};
use crate::{
    insight::{health, references},
    object::{condition, controller, entries, list, meta, number, plain, template, text},
    util::count,
    watch::Tone,
};

fn lead(page: &mut Page<'_>, tone: Tone, state: String, worst: Option<(Tone, String)>) {
    match worst {
        Some((pods, why)) => page.health(pods.max(tone).min(Tone::Bad), format!("{state}: {why}")),
        None => page.health(tone, state),
    }
}

fn template_of(page: &mut Page<'_>) {
    if let Some(template) = template(page.object) {
        pod::spec(page, template);
    }
}

pub fn write(page: &mut Page<'_>) {
    let (object, (ready, wanted)) = (page.object, health::readiness(page.object).unwrap_or_default());
    let (spec, status) = (&object["spec"], &object["status"]);
    let updated = status.get("updatedReplicas").or(status.get("updatedNumberScheduled")).unwrap_or(&Json::Null);
    page.fact("Replicas", joined([format!("{wanted} wanted, {ready} ready"), with("{} up to date", updated)], ", "));
    let notes = &object["metadata"]["annotations"];
    page.fact(
        "Revision",
        joined(
            [plain(&notes["deployment.kubernetes.io/revision"]), plain(&notes["kubernetes.io/change-cause"])],
            " · ",
        ),
    );
    let strategy = spec.get("strategy").unwrap_or(&spec["updateStrategy"]);
    let rolling =
        [("{} more at most", "maxSurge"), ("{} fewer at most", "maxUnavailable"), ("from ordinal {}", "partition")];
    let rolling = joined(rolling.map(|(form, field)| with(form, &strategy["rollingUpdate"][field])), ", ");
    page.fact("Strategy", joined([plain(&strategy["type"]), rolling], "; "));
    page.fact("Selector", references::selector(object).unwrap_or_default());
    let claim = |it: &Json| format!("{}, {}", meta(it, "name"), plain(&it["spec"]["resources"]["requests"]["storage"]));
    page.fact("Claim for each pod", lines(list(&spec["volumeClaimTemplates"]).iter().map(claim)));
    if page.target.resource != "daemonsets.apps" && controller(object).is_none() {
        let (target, scalers) = (page.target, page.beside(references::AUTOSCALERS));
        let aims_at_it = |it: &Json| {
            it["spec"]["scaleTargetRef"]["name"] == *target.name
                && it["spec"]["scaleTargetRef"]["kind"] == object["kind"]
        };
        for scaler in scalers.mentioning(&target.name).filter(aims_at_it) {
            let words = format!(
                "{}, {} to {}",
                meta(&scaler, "name"),
                scaler["spec"]["minReplicas"],
                scaler["spec"]["maxReplicas"]
            );
            page.add(Fact::new("Autoscaler", words).to(target.beside(references::AUTOSCALERS, meta(&scaler, "name"))));
        }
    }

    let (worst, is_rolling) =
        (page.pods(), !updated.is_null() && number(updated) < wanted.max(number(&status["replicas"])));
    let phase = match spec["paused"] == true {
        true => ", paused",
        false if is_rolling && ailment(&page.target.resource, object).is_none() => ", rolling out",
        false => "",
    };
    match wanted {
        0 if ready == 0 => page.health(Tone::Done, "It is scaled to zero"),
        _ => lead(page, readiness_tone(ready, wanted), format!("{ready} of {wanted} ready{phase}"), worst),
    }
    template_of(page);
    map::around_pods(page);
}

pub fn job(page: &mut Page<'_>) {
    let (job, status) = (page.object, &page.object["status"]);
    page.when("Started", &status["startTime"]);
    page.when("Completed", &status["completionTime"]);
    page.fact(
        "Pods",
        joined(
            [("{} running", "active"), ("{} succeeded", "succeeded"), ("{} failed", "failed")]
                .map(|(form, it)| with(form, &status[it])),
            ", ",
        ),
    );
    page.fields(&[
        ("Completions", "/spec/completions"),
        ("Parallelism", "/spec/parallelism"),
        ("Retries", "/spec/backoffLimit"),
        ("Deadline in s", "/spec/activeDeadlineSeconds"),
    ]);
    let worst = page.pods();
    match ["Complete", "Failed", "Suspended"].into_iter().find(|it| condition(job, it)["status"] == "True") {
        Some("Complete") => page.health(Tone::Done, "It has completed"),
        Some("Failed") => {
            lead(page, Tone::Bad, format!("It has failed with {}", text(&condition(job, "Failed")["reason"])), worst)
        }
        Some(_) => page.health(Tone::Done, "It is suspended"),
        None => lead(page, Tone::Good, "It is running".into(), worst),
    }
    template_of(page);
}

pub fn cron_job(page: &mut Page<'_>) {
    let cron = page.object;
    page.fields(&[
        ("Schedule", "/spec/schedule"),
        ("Time zone", "/spec/timeZone"),
        ("If one still runs", "/spec/concurrencyPolicy"),
    ]);
    page.when("Last scheduled", &cron["status"]["lastScheduleTime"]);
    page.when("Last success", &cron["status"]["lastSuccessfulTime"]);
    let sight = page.beside("jobs.batch");
    let mut jobs: Vec<_> = sight.mentioning(meta(cron, "uid")).collect();
    jobs.sort_by(|a, b| meta(b, "creationTimestamp").cmp(meta(a, "creationTimestamp")));
    let rows: Vec<_> = jobs.iter().map(|job| row(&page.target.context, "jobs.batch", job)).collect();
    match rows.iter().find(|it| it.tone != Tone::Plain) {
        _ if cron["spec"]["suspend"] == true => page.health(Tone::Done, "It is suspended"),
        Some(last) if last.tone == Tone::Done => page.health(Tone::Good, "Its last Job has completed"),
        Some(last) => page.health(last.tone, format!("Its last Job, {}, {}", last.name, last.value)),
        None if sight.is_whole => page.health(Tone::Plain, "It has no finished Job"),
        None => {}
    }
    page.list("Jobs", rows, None);
    template_of(page);
}

pub fn autoscaler(page: &mut Page<'_>) {
    let (spec, status) = (&page.object["spec"], &page.object["status"]);
    if let Some(target) = page.about("Scales", &spec["scaleTargetRef"], &page.target.namespace) {
        page.must_exist(&target, false);
    }
    page.fields(&[("Least", "/spec/minReplicas"), ("Most", "/spec/maxReplicas")]);
    page.when("Last scaled", &status["lastScaleTime"]);
    let (now, wanted) = (number(&status["currentReplicas"]), number(&status["desiredReplicas"]));
    match list(&status["conditions"]) {
        [] => page.health(Tone::Plain, "It has not been acted on yet"),
        _ => page.health(Tone::Good, format!("{} now, and {wanted} wanted", count(now as usize, "replica"))),
    }
    page.chapter("Metrics");
    let inner = |metric| entries(metric).map(|(_, it)| it).find(|it| it.is_object()).unwrap_or(&Json::Null);
    let figure = |it: &Json| {
        [
            with("{}% of the request", &it["averageUtilization"]),
            with("{} a pod", &it["averageValue"]),
            plain(&it["value"]),
        ]
        .into_iter()
        .find(|it| !it.is_empty())
    };
    for (index, metric) in list(&spec["metrics"]).iter().map(inner).enumerate() {
        let now = figure(&inner(&status["currentMetrics"][index])["current"]).unwrap_or("not known".into());
        page.fact(
            &(plain(&metric["name"]) + text(&metric["metric"]["name"])),
            format!("{now}; aims at {}", figure(&metric["target"]).unwrap_or_default()),
        );
    }
}
