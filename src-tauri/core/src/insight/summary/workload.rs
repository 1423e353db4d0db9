//! Summarizes Deployments and the other workloads with replicas, Jobs, CronJobs and autoscalers.

use kubetend_common::text::count;
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{condition, controller, entries, list, meta, number, plain, template, text};
use serde_json::Value as Json;

use super::{
    Fact,
    builder::{SummaryBuilder, WorstPod, active_issue, object_row},
    format::{format_if_set, join_lines, join_non_empty},
    pod, traffic_map,
};
use crate::insight::{
    health::{self, Readiness},
    references::{self, AUTOSCALERS},
};

/// Sets the sentence on health to `state`, followed by what is wrong with the worst pod.
fn set_health_with_pod(builder: &mut SummaryBuilder<'_>, tone: Tone, state: String, worst_pod: Option<WorstPod>) {
    match worst_pod {
        Some(pod) => builder.set_health(pod.tone.max(tone).min(Tone::Bad), format!("{state}: {}", pod.description)),
        None => builder.set_health(tone, state),
    }
}

fn add_pod_template(builder: &mut SummaryBuilder<'_>) {
    if let Some(template) = template(builder.object) {
        pod::add_pod_spec(builder, template);
    }
}

pub fn summarize_workload(builder: &mut SummaryBuilder<'_>) {
    let workload = builder.object;
    let spec = &workload["spec"];
    let status = &workload["status"];
    let annotations = &workload["metadata"]["annotations"];
    let readiness = health::readiness(workload).unwrap_or_default();
    let Readiness { ready, desired } = readiness;
    let updated = status.get("updatedReplicas").or(status.get("updatedNumberScheduled")).unwrap_or(&Json::Null);

    let replicas = [format!("{desired} wanted, {ready} ready"), format_if_set("{} up to date", updated)];
    builder.add_text("Replicas", join_non_empty(replicas, ", "));
    let revision = plain(&annotations["deployment.kubernetes.io/revision"]);
    let change_cause = plain(&annotations["kubernetes.io/change-cause"]);
    builder.add_text("Revision", join_non_empty([revision, change_cause], " · "));
    builder.add_text("Strategy", describe_strategy(spec));
    builder.add_text("Selector", references::label_selector(workload).unwrap_or_default());
    let claims = list(&spec["volumeClaimTemplates"]).iter().map(describe_claim_template);
    builder.add_text("Claim for each pod", join_lines(claims));
    if builder.target.resource != "daemonsets.apps" && controller(workload).is_none() {
        add_autoscalers(builder);
    }

    let worst_pod = builder.add_pod_list();
    let has_outdated_pods = !updated.is_null() && number(updated) < desired.max(number(&status["replicas"]));
    let phase = if spec["paused"] == true {
        ", paused"
    } else if has_outdated_pods && active_issue(&builder.target.resource, workload).is_none() {
        ", rolling out"
    } else {
        ""
    };
    if desired == 0 && ready == 0 {
        builder.set_health(Tone::Done, "It is scaled to zero");
    } else {
        set_health_with_pod(builder, readiness.tone(), format!("{ready} of {desired} ready{phase}"), worst_pod);
    }
    add_pod_template(builder);
    traffic_map::add_selecting_services(builder);
}

fn describe_strategy(spec: &Json) -> String {
    let strategy = spec.get("strategy").unwrap_or(&spec["updateStrategy"]);
    let rolling_update = &strategy["rollingUpdate"];
    let settings = [
        format_if_set("{} more at most", &rolling_update["maxSurge"]),
        format_if_set("{} fewer at most", &rolling_update["maxUnavailable"]),
        format_if_set("from ordinal {}", &rolling_update["partition"]),
    ];
    join_non_empty([plain(&strategy["type"]), join_non_empty(settings, ", ")], "; ")
}

fn describe_claim_template(claim: &Json) -> String {
    format!("{}, {}", meta(claim, "name"), plain(&claim["spec"]["resources"]["requests"]["storage"]))
}

fn add_autoscalers(builder: &mut SummaryBuilder<'_>) {
    let target = builder.target;
    let autoscalers = builder.watch_siblings(AUTOSCALERS);
    for autoscaler in autoscalers.objects_containing(&target.name) {
        let spec = &autoscaler["spec"];
        let scale_target = &spec["scaleTargetRef"];
        if scale_target["name"] == *target.name && scale_target["kind"] == builder.object["kind"] {
            let name = meta(&autoscaler, "name");
            let description = format!("{name}, {} to {}", spec["minReplicas"], spec["maxReplicas"]);
            builder.add_fact(Fact::new("Autoscaler", description).with_link(target.sibling(AUTOSCALERS, name)));
        }
    }
}

pub fn summarize_job(builder: &mut SummaryBuilder<'_>) {
    let job = builder.object;
    let status = &job["status"];
    builder.add_time("Started", &status["startTime"]);
    builder.add_time("Completed", &status["completionTime"]);
    let pod_counts = [
        format_if_set("{} running", &status["active"]),
        format_if_set("{} succeeded", &status["succeeded"]),
        format_if_set("{} failed", &status["failed"]),
    ];
    builder.add_text("Pods", join_non_empty(pod_counts, ", "));
    builder.add_fields(&[
        ("Completions", "/spec/completions"),
        ("Parallelism", "/spec/parallelism"),
        ("Retries", "/spec/backoffLimit"),
        ("Deadline in s", "/spec/activeDeadlineSeconds"),
    ]);
    let worst_pod = builder.add_pod_list();
    let has_condition = |condition_type| condition(job, condition_type)["status"] == "True";
    if has_condition("Complete") {
        builder.set_health(Tone::Done, "It has completed");
    } else if has_condition("Failed") {
        let state = format!("It has failed with {}", text(&condition(job, "Failed")["reason"]));
        set_health_with_pod(builder, Tone::Bad, state, worst_pod);
    } else if has_condition("Suspended") {
        builder.set_health(Tone::Done, "It is suspended");
    } else {
        set_health_with_pod(builder, Tone::Good, "It is running".into(), worst_pod);
    }
    add_pod_template(builder);
}

pub fn summarize_cron_job(builder: &mut SummaryBuilder<'_>) {
    let cron_job = builder.object;
    builder.add_fields(&[
        ("Schedule", "/spec/schedule"),
        ("Time zone", "/spec/timeZone"),
        ("If one still runs", "/spec/concurrencyPolicy"),
    ]);
    builder.add_time("Last scheduled", &cron_job["status"]["lastScheduleTime"]);
    builder.add_time("Last success", &cron_job["status"]["lastSuccessfulTime"]);
    let snapshot = builder.watch_siblings("jobs.batch");
    // A Job has its CronJob's uid in its owner reference.
    let mut jobs: Vec<_> = snapshot.objects_containing(meta(cron_job, "uid")).collect();
    jobs.sort_by(|a, b| meta(b, "creationTimestamp").cmp(meta(a, "creationTimestamp")));
    let rows: Vec<_> = jobs.iter().map(|job| object_row(&builder.target.context, "jobs.batch", job)).collect();
    let last_finished = rows.iter().find(|row| row.tone != Tone::Plain);
    match last_finished {
        _ if cron_job["spec"]["suspend"] == true => builder.set_health(Tone::Done, "It is suspended"),
        Some(job) if job.tone == Tone::Done => builder.set_health(Tone::Good, "Its last Job has completed"),
        Some(job) => builder.set_health(job.tone, format!("Its last Job, {}, {}", job.name, job.value)),
        None if snapshot.is_complete => builder.set_health(Tone::Plain, "It has no finished Job"),
        None => {}
    }
    builder.add_list("Jobs", rows, None);
    add_pod_template(builder);
}

pub fn summarize_autoscaler(builder: &mut SummaryBuilder<'_>) {
    let spec = &builder.object["spec"];
    let status = &builder.object["status"];
    if let Some(target) = builder.add_object_reference("Scales", &spec["scaleTargetRef"], &builder.target.namespace) {
        builder.mark_last_fact_if_missing(&target, false);
    }
    builder.add_fields(&[("Least", "/spec/minReplicas"), ("Most", "/spec/maxReplicas")]);
    builder.add_time("Last scaled", &status["lastScaleTime"]);
    if list(&status["conditions"]).is_empty() {
        builder.set_health(Tone::Plain, "It has not been acted on yet");
    } else {
        let current = count(number(&status["currentReplicas"]) as usize, "replica");
        let desired = number(&status["desiredReplicas"]);
        builder.set_health(Tone::Good, format!("{current} now, and {desired} wanted"));
    }
    builder.start_chapter("Metrics");
    for (index, metric) in list(&spec["metrics"]).iter().map(metric_source).enumerate() {
        let name = plain(&metric["name"]) + text(&metric["metric"]["name"]);
        let metric_status = metric_source(&status["currentMetrics"][index]);
        let current = describe_metric_value(&metric_status["current"]).unwrap_or("not known".into());
        let target = describe_metric_value(&metric["target"]).unwrap_or_default();
        builder.add_text(&name, format!("{current}; aims at {target}"));
    }
}

/// Returns the one object in a metric's spec or status, such as its `resource`, `pods` or `external`.
fn metric_source(metric: &Json) -> &Json {
    entries(metric).map(|(_, value)| value).find(|value| value.is_object()).unwrap_or(&Json::Null)
}

fn describe_metric_value(value: &Json) -> Option<String> {
    let forms = [
        format_if_set("{}% of the request", &value["averageUtilization"]),
        format_if_set("{} a pod", &value["averageValue"]),
        plain(&value["value"]),
    ];
    forms.into_iter().find(|form| !form.is_empty())
}
