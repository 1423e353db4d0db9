//! Believable objects to put in a cluster, and table rows for a scripted one.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value as Json, json};

pub const NODES: [&str; 3] = ["worker-1", "worker-2", "worker-3"];
pub const TEMPLATE_HASH: &str = "7d9c6b5f48";

#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Running,
    Starting,
    Crashing,
    NoImage,
    Completed,
}

pub fn ago(seconds: i64) -> String {
    format!("{:.0}", Timestamp::now() - SignedDuration::from_secs(seconds))
}

pub fn namespace(name: &str) -> Json {
    json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } })
}

/// The least that is a pod, on a node of the stand-in kubelet.
pub fn bare_pod(namespace: &str, name: &str) -> Json {
    let spec = json!({ "nodeName": NODES[0], "containers": [{ "name": "app", "image": "app" }] });
    json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": name, "namespace": namespace }, "spec": spec })
}

/// A bare pod that is healthy, so that nothing is watched to explain its state.
pub fn running_pod(namespace: &str, name: &str) -> Json {
    let mut running = bare_pod(namespace, name);
    running["status"] = pod(namespace, name, 0, Health::Running)["status"].take();
    running
}

pub fn pod_template(app: &str) -> Json {
    json!({
        "metadata": { "labels": { "app": app, "pod-template-hash": TEMPLATE_HASH } },
        "spec": { "containers": [{
            "name": "app",
            "image": format!("images.invalid/{app}:1.42.0"),
            "ports": [{ "containerPort": 8080 }],
            "resources": { "requests": { "cpu": "100m", "memory": "128Mi" } },
        }] },
    })
}

/// A pod as a Deployment's ReplicaSet makes it, and a kubelet reports on it.
pub fn pod(namespace: &str, app: &str, number: usize, health: Health) -> Json {
    let mut pod = pod_template(app);
    let set = format!("{app}-{TEMPLATE_HASH}");
    (pod["apiVersion"], pod["kind"]) = ("v1".into(), "Pod".into());
    pod["metadata"]["name"] = pod_name(app, number).into();
    pod["metadata"]["namespace"] = namespace.into();
    pod["metadata"]["ownerReferences"] = owner("apps/v1", "ReplicaSet", &set);
    pod["spec"]["nodeName"] = NODES[number % NODES.len()].into();
    pod["status"] = status(number, health, if health == Health::Crashing { 7 } else { 0 });
    pod
}

pub fn pod_name(app: &str, number: usize) -> String {
    const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    let scrambled = (number + 1) * 7_654_321;
    let suffix: String =
        (0..5).map(|place| char::from(LETTERS[scrambled / LETTERS.len().pow(place) % LETTERS.len()])).collect();
    format!("{app}-{TEMPLATE_HASH}-{suffix}")
}

pub fn owner(api_version: &str, kind: &str, name: &str) -> Json {
    json!([{ "apiVersion": api_version, "kind": kind, "name": name, "uid": "6f1c1f0e-53a1-4c0b-9d58-0f6f3b7f2a10", "controller": true }])
}

pub fn status(number: usize, health: Health, restarts: usize) -> Json {
    let waiting = |reason, message| json!({ "waiting": { "reason": reason, "message": message } });
    let (phase, state) = match health {
        Health::Running => ("Running", json!({ "running": { "startedAt": ago(3600) } })),
        Health::Starting => ("Pending", waiting("ContainerCreating", "")),
        Health::Crashing => ("Running", waiting("CrashLoopBackOff", "back-off 5m0s restarting failed container")),
        Health::NoImage => ("Pending", waiting("ImagePullBackOff", "Back-off pulling image: manifest unknown")),
        Health::Completed => ("Succeeded", json!({ "terminated": { "exitCode": 0, "reason": "Completed" } })),
    };
    let ready = health == Health::Running;
    let mut container =
        json!({ "name": "app", "image": "app", "ready": ready, "restartCount": restarts, "state": state });
    if restarts > 0 {
        container["lastState"] =
            json!({ "terminated": { "exitCode": 137, "reason": "OOMKilled", "finishedAt": ago(40) } });
    }
    let condition = json!({ "type": "Ready", "status": if ready { "True" } else { "False" }, "reason": (!ready).then_some("ContainersNotReady"), "lastTransitionTime": ago(600) });
    let address = format!("127.{}.{}.{}", 10 + number / 62_500, number / 250 % 250, number % 250 + 2);
    json!({ "phase": phase, "podIP": address, "conditions": [condition], "containerStatuses": [container] })
}

pub fn event(object: &Json, kind: &str, reason: &str, message: &str) -> Json {
    let metadata = &object["metadata"];
    json!({
        "apiVersion": "v1", "kind": "Event",
        "metadata": { "generateName": format!("{}.", metadata["name"].as_str().unwrap()), "namespace": metadata["namespace"] },
        "involvedObject": { "kind": object["kind"], "name": metadata["name"], "namespace": metadata["namespace"], "uid": metadata["uid"] },
        "type": kind, "reason": reason, "message": message, "count": 1, "firstTimestamp": ago(90), "lastTimestamp": ago(20),
    })
}

/// Defines `backups.demo.invalid`, with columns of its own.
pub fn backup_definition() -> Json {
    let column =
        |name, kind, path, priority| json!({ "name": name, "type": kind, "jsonPath": path, "priority": priority });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "backups.demo.invalid" },
        "spec": {
            "group": "demo.invalid", "scope": "Namespaced", "names": { "plural": "backups", "kind": "Backup", "shortNames": ["bk"] },
            "versions": [{
                "name": "v1", "served": true, "storage": true,
                "schema": { "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } },
                "additionalPrinterColumns": [
                    column("Phase", "string", ".spec.phase", 0),
                    column("Size", "string", ".spec.size", 0),
                    column("Copies", "integer", ".spec.copies", 1),
                    column("Age", "date", ".metadata.creationTimestamp", 0),
                ],
            }],
        },
    })
}

/// Defines backups, and creates one for each name, phase and size, in the namespace `shop`.
pub fn create_backups(api: &crate::Api, backups: &[(&str, &str, &str)]) {
    api.create(backup_definition());
    crate::eventually(|| api.json("GET", "/apis/demo.invalid/v1/backups", None));
    for (name, phase, size) in backups {
        let spec = json!({ "phase": phase, "size": size, "copies": 2 });
        api.create(json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": { "name": name, "namespace": "shop" }, "spec": spec }));
    }
}

/// A Table of pods, each given by its number and its count of restarts.
pub fn table(pods: impl IntoIterator<Item = (usize, usize)>, metadata: Json, with_columns: bool) -> String {
    let row = |(number, restarts)| {
        let name = format!("pod-{number:06}");
        let metadata = format!(
            r#"{{"name":"{name}","namespace":"shop","creationTimestamp":"2026-01-01T00:00:00Z","labels":{{"app":"web"}}}}"#
        );
        format!(r#"{{"cells":["{name}","1/1","Running","{restarts}","1d"],"object":{{"metadata":{metadata}}}}}"#)
    };
    let columns = with_columns
        .then(|| ["Name", "Ready", "Status", "Restarts", "Age"].map(|name| json!({ "name": name, "type": "string" })));
    let rows = pods.into_iter().map(row).collect::<Vec<_>>().join(",");
    format!(r#"{{"kind":"Table","metadata":{metadata},"columnDefinitions":{},"rows":[{rows}]}}"#, json!(columns))
}

/// Answers one page of a list of `total` such pods.
pub fn table_page(exchange: &mut crate::Exchange, total: usize) -> std::io::Result<()> {
    let number = |name| exchange.query(name).map_or(0, |number| number.parse().unwrap());
    let start = number("continue");
    let end = total.min(number("continue") + number("limit"));
    let metadata = json!({ "resourceVersion": "1", "continue": (end < total).then(|| end.to_string()), "remainingItemCount": total - end });
    exchange.reply(200, "", table((start..end).map(|number| (number, number % 50)), metadata, true).as_bytes())
}

pub fn config_map(namespace: &str, name: &str, data: Json) -> Json {
    json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": name, "namespace": namespace }, "data": data })
}

pub fn secret(namespace: &str, name: &str, values: Json) -> Json {
    json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": name, "namespace": namespace }, "stringData": values })
}

pub fn deployment(namespace: &str, app: &str, replicas: usize) -> Json {
    let mut template = pod_template(app);
    let labels = json!({ "app": app });
    template["metadata"]["labels"] = labels.clone();
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": app, "namespace": namespace, "labels": labels },
        "spec": { "replicas": replicas, "selector": { "matchLabels": labels }, "template": template },
    })
}

pub fn cron_job(namespace: &str, name: &str) -> Json {
    let pod = json!({ "restartPolicy": "Never", "containers": [{ "name": "app", "image": format!("images.invalid/{name}:1.42.0") }] });
    let metadata = json!({ "labels": { "app": name }, "annotations": { "team": "platform" } });
    json!({
        "apiVersion": "batch/v1", "kind": "CronJob", "metadata": { "name": name, "namespace": namespace },
        "spec": { "schedule": "0 3 * * *", "jobTemplate": { "metadata": metadata, "spec": { "template": { "spec": pod } } } },
    })
}

pub fn budget(namespace: &str, app: &str, least: usize) -> Json {
    json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": { "name": app, "namespace": namespace },
        "spec": { "minAvailable": least, "selector": { "matchLabels": { "app": app } } },
    })
}

pub fn service(namespace: &str, app: &str) -> Json {
    let spec = json!({ "selector": { "app": app }, "ports": [{ "port": 80, "targetPort": 8080 }] });
    json!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": app, "namespace": namespace, "labels": { "app": app } }, "spec": spec })
}

/// With the path `/<service>` for each.
pub fn ingress(namespace: &str, name: &str, services: &[&str]) -> Json {
    let path = |it: &&str| json!({ "path": format!("/{it}"), "pathType": "Prefix", "backend": { "service": { "name": it, "port": { "number": 80 } } } });
    let rule =
        json!({ "host": format!("{name}.invalid"), "http": { "paths": services.iter().map(path).collect::<Json>() } });
    json!({ "apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": { "name": name, "namespace": namespace }, "spec": { "rules": [rule] } })
}

/// A revision as Helm stores it, whose only value is an image's tag.
pub fn helm_release(namespace: &str, name: &str, revision: usize, status: &str, tag: &str) -> Json {
    helm_storage(&json!({
        "name": name, "namespace": namespace, "version": revision, "config": { "image": { "tag": tag } },
        "info": { "status": status, "last_deployed": ago(86_400 / revision as i64), "description": if revision > 1 { "Upgrade complete" } else { "Install complete" } },
        "chart": { "metadata": { "name": "shop-app", "version": format!("2.{revision}.0"), "appVersion": tag } },
        "manifest": format!("---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n  template:\n    spec:\n      containers:\n      - image: images.invalid/{name}:{tag}\n"),
    }))
}

/// The Secret in which Helm stores the record of a revision.
pub fn helm_storage(record: &Json) -> Json {
    use std::io::Write;

    use base64::{Engine, prelude::BASE64_STANDARD};
    let name = record["name"].as_str().unwrap();
    let revision = &record["version"];
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(record.to_string().as_bytes()).unwrap();
    let labels =
        json!({ "owner": "helm", "name": name, "status": record["info"]["status"], "version": revision.to_string() });
    json!({
        "apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1",
        "metadata": { "name": format!("sh.helm.release.v1.{name}.v{revision}"), "namespace": record["namespace"], "labels": labels },
        "stringData": { "release": BASE64_STANDARD.encode(packer.finish().unwrap()) },
    })
}
