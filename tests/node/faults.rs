//! Faults that really happen, each in its own namespace. The first problem shown there must name the true cause.

use kubetend_core::{Tone, ViewQuery, ViewSource};
use kubetend_testkit::{workloads::*, *};

use crate::{app::*, *};

struct Fault {
    /// Also the end of its namespace's name.
    name: &'static str,
    /// Words of the cause and its detail.
    cause: &'static str,
    /// They are created in order. An object of the whole cluster has the namespace's name.
    objects: Vec<Json>,
}

fn fault<const N: usize>(name: &'static str, cause: &'static str, objects: [Json; N]) -> Fault {
    Fault { name, cause, objects: objects.into() }
}

fn merged(mut object: Json, more: Json) -> Json {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// An object named `web`.
fn object(api_version: &str, kind: &str, fields: Json) -> Json {
    merged(json!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": "web" } }), fields)
}

fn template(script: &str, container: Json, pod: Json) -> Json {
    let container = merged(Node::container("main", script), container);
    let spec = merged(json!({ "containers": [container], "terminationGracePeriodSeconds": 1 }), pod);
    json!({ "metadata": { "labels": { "app": "web" } }, "spec": spec })
}

fn workload(kind: &str, template: Json) -> Json {
    object(
        "apps/v1",
        kind,
        json!({ "spec": { "selector": { "matchLabels": { "app": "web" } }, "template": template } }),
    )
}

fn with_container(script: &str, container: Json) -> Json {
    workload("Deployment", template(script, container, json!({})))
}

fn with_pod(pod: Json) -> Json {
    workload("Deployment", template(IDLE, json!({}), pod))
}

fn idle(kind: &str) -> Json {
    workload(kind, template(IDLE, json!({ "ports": [{ "containerPort": 8080 }] }), json!({})))
}

fn twice(mut deployment: Json) -> Json {
    deployment["spec"]["replicas"] = 2.into();
    deployment
}

fn container_faults() -> Vec<Fault> {
    let failing = json!({ "exec": { "command": ["sh", "-c", "echo no database; false"] }, "periodSeconds": 1 });
    let key = json!({ "name": "URL", "valueFrom": { "configMapKeyRef": { "name": "web", "key": "url" } } });
    let run_once = template("exit 4", json!({}), json!({ "restartPolicy": "Never" }));
    let hook = json!({ "postStart": { "exec": { "command": ["false"] } } });
    vec![
        fault("crash", "exited with code 3", [with_container("sleep 3; exit 3", json!({}))]),
        fault(
            "oom",
            "was OOMKilled at its 32Mi limit",
            [with_container(
                "sleep 3; exec dd if=/dev/zero of=/dev/null bs=200M",
                json!({ "resources": { "limits": { "memory": "32Mi" } } }),
            )],
        ),
        fault(
            "image",
            "cannot pull lab.invalid/none:1",
            [with_container(IDLE, json!({ "image": "lab.invalid/none:1" }))],
        ),
        fault("command", "cannot run its command", [with_container("", json!({ "command": ["/none"] }))]),
        fault(
            "root",
            "may run as root, but sets runAsNonRoot",
            [with_pod(json!({ "securityContext": { "runAsNonRoot": true } }))],
        ),
        fault(
            "init",
            "exited with code 5 (migrate)",
            [with_pod(json!({ "initContainers": [Node::container("migrate", "sleep 3; exit 5")] }))],
        ),
        fault(
            "readiness",
            "fails its readiness probe: Readiness probe failed: no database",
            [with_container(IDLE, json!({ "readinessProbe": failing }))],
        ),
        fault(
            "liveness",
            "fails its liveness probe: Liveness probe failed: no database",
            [with_container(IDLE, json!({ "livenessProbe": failing }))],
        ),
        fault("hook", "its postStart hook fails", [with_container(IDLE, json!({ "lifecycle": hook }))]),
        fault(
            "config",
            "needs the ConfigMap absent",
            [with_container(IDLE, json!({ "envFrom": [{ "configMapRef": { "name": "absent" } }] }))],
        ),
        fault(
            "key",
            "couldn't find key url in ConfigMap",
            [object("v1", "ConfigMap", json!({})), with_container(IDLE, json!({ "env": [key] }))],
        ),
        fault(
            "secret",
            "needs the Secret absent",
            [with_pod(json!({ "volumes": [{ "name": "tls", "secret": { "secretName": "absent" } }] }))],
        ),
        fault(
            "job",
            "exited with code 4",
            [object("batch/v1", "Job", json!({ "spec": { "backoffLimit": 0, "template": run_once } }))],
        ),
    ]
}

fn scheduling_faults() -> Vec<Fault> {
    let in_zone = json!({ "nodeSelectorTerms": [{ "matchExpressions": [{ "key": "zone", "operator": "In", "values": ["east"] }] }] });
    let apart =
        json!([{ "topologyKey": "kubernetes.io/hostname", "labelSelector": { "matchLabels": { "app": "web" } } }]);
    let with_claim =
        || with_pod(json!({ "volumes": [{ "name": "data", "persistentVolumeClaim": { "claimName": "web" } }] }));
    let claim = |class| {
        let spec = json!({ "storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
        object("v1", "PersistentVolumeClaim", json!({ "spec": spec }))
    };
    let volume = json!({
        "capacity": { "storage": "1Gi" }, "accessModes": ["ReadWriteOnce"], "storageClassName": "zonal",
        "local": { "path": "/none" }, "nodeAffinity": { "required": in_zone },
    });
    let node = |spec, ready| {
        let status = json!({ "conditions": [{ "type": "Ready", "status": ready }] });
        object("v1", "Node", json!({ "spec": spec, "status": status }))
    };
    vec![
        fault(
            "cpu",
            "node-1: Insufficient cpu: the pod requests 900000m",
            [with_container(IDLE, json!({ "resources": { "requests": { "cpu": "900" } } }))],
        ),
        fault(
            "selector",
            "node-1: the pod's nodeSelector needs the label disk=ssd",
            [with_pod(json!({ "nodeSelector": { "disk": "ssd" } }))],
        ),
        fault(
            "affinity",
            "node-1: the pod's node affinity needs zone In [east]",
            [with_pod(
                json!({ "affinity": { "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": in_zone } } }),
            )],
        ),
        fault(
            "apart",
            "node-1: didn't match pod anti-affinity rules",
            [twice(with_pod(
                json!({ "affinity": { "podAntiAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": apart } } }),
            ))],
        ),
        fault(
            "host-port",
            "node-1: didn't have free ports",
            [twice(with_container(IDLE, json!({ "ports": [{ "containerPort": 80, "hostPort": 8099 }] })))],
        ),
        fault("claim", "needs the Claim web, which does not exist", [with_claim()]),
        fault("class", "needs the StorageClass fast, which does not exist", [claim("fast"), with_claim()]),
        fault(
            "zone",
            "zone needs zone In [east]",
            [object("v1", "PersistentVolume", json!({ "spec": volume })), claim("zonal"), with_claim()],
        ),
        fault(
            "taint",
            "taint: the pod does not tolerate the taint gpu:NoSchedule",
            [
                node(json!({ "taints": [{ "key": "gpu", "effect": "NoSchedule" }] }), "True"),
                with_pod(json!({ "nodeSelector": { "gpu": "yes" } })),
            ],
        ),
        fault("node", "has stopped reporting", [node(json!({}), "Unknown")]),
    ]
}

fn refusals() -> Vec<Fault> {
    let quota = |hard: Json| object("v1", "ResourceQuota", json!({ "spec": { "hard": hard } }));
    let limits = json!({ "spec": { "limits": [{ "type": "Pod", "max": { "memory": "1Gi" } }] } });
    let hourly = json!({ "schedule": "@hourly", "jobTemplate": { "spec": { "template": template("true", json!({}), json!({ "restartPolicy": "Never" })) } } });
    let stalled =
        json!({ "spec": hourly, "status": { "lastScheduleTime": format!("{}:00:00Z", &ago(3 * 3600)[..13]) } });
    vec![
        fault("quota", "because of a ResourceQuota", [quota(json!({ "pods": "0" })), idle("Deployment")]),
        fault(
            "limit-range",
            "because of a LimitRange",
            [object("v1", "LimitRange", limits), twice(idle("StatefulSet"))],
        ),
        fault("restricted", "because of Pod Security", [idle("DaemonSet")]),
        fault(
            "cron",
            "cannot create Jobs because of a ResourceQuota",
            [quota(json!({ "count/jobs.batch": "0" })), object("batch/v1", "CronJob", stalled)],
        ),
    ]
}

fn other_faults() -> Vec<Fault> {
    let service = |app, target| {
        object(
            "v1",
            "Service",
            json!({ "spec": { "selector": { "app": app }, "ports": [{ "port": 80, "targetPort": target }] } }),
        )
    };
    let ingress = |port, tls| {
        let backend = json!({ "service": { "name": "web", "port": { "number": port } } });
        object("networking.k8s.io/v1", "Ingress", json!({ "spec": { "defaultBackend": backend, "tls": tls } }))
    };
    let deny_all = object("networking.k8s.io/v1", "NetworkPolicy", json!({ "spec": { "podSelector": {} } }));
    let served_with = |pair: Pair| {
        let values = json!({ "tls.crt": pair.certificate, "tls.key": pair.key });
        let secret = object("v1", "Secret", json!({ "type": "kubernetes.io/tls", "stringData": values }));
        [secret, idle("Deployment"), service("web", 8080), ingress(80, json!([{ "secretName": "web" }]))]
    };
    let webhook = json!({
        "name": "check.lab.invalid", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": { "service": { "namespace": "default", "name": "gate" } },
        "rules": [{ "apiGroups": ["lab.invalid"], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE"] }],
    });
    let scaler = json!({ "maxReplicas": 2, "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "absent" } });
    let blocking = json!({ "spec": { "maxUnavailable": 0, "selector": { "matchLabels": { "app": "web" } } } });
    vec![
        fault(
            "labels",
            "selects no pods or workloads: Its selector is app=wbe",
            [idle("Deployment"), service("wbe", 8080)],
        ),
        fault("target-port", "no container declares the target port 8081", [idle("Deployment"), service("web", 8081)]),
        fault(
            "policy",
            "the NetworkPolicy web allows no traffic",
            [idle("Deployment"), service("web", 8080), deny_all],
        ),
        fault(
            "port",
            "needs port 81, which the Service web does not have",
            [idle("Deployment"), service("web", 8080), ingress(81, json!([]))],
        ),
        fault("expired", "has an expired certificate", served_with(Authority::default().expired_server())),
        fault("expiring", "tls.crt expires in 3 days", served_with(Authority::default().expiring_server())),
        fault(
            "webhook",
            "are rejected: the Service default/gate does not exist",
            [object(
                "admissionregistration.k8s.io/v1",
                "ValidatingWebhookConfiguration",
                json!({ "webhooks": [webhook] }),
            )],
        ),
        fault(
            "autoscaler",
            "\"absent\" not found",
            [object("autoscaling/v2", "HorizontalPodAutoscaler", json!({ "spec": scaler }))],
        ),
        fault(
            "budget",
            "can never allow an eviction",
            [idle("Deployment"), object("policy/v1", "PodDisruptionBudget", blocking)],
        ),
    ]
}

/// Deletes what it has staged when it is dropped.
struct Stage<'a> {
    cluster: &'a NodeLease,
    /// Each has the form `kind/name`.
    to_delete: Vec<String>,
}

impl Stage<'_> {
    fn add(&mut self, fault: &Fault, name: &str) {
        let mut space = namespace(name);
        if fault.name == "restricted" {
            space["metadata"]["labels"] = json!({ "pod-security.kubernetes.io/enforce": "restricted" });
        }
        self.cluster.api.create(space);
        self.to_delete.push(format!("namespace/{name}"));
        for mut object in fault.objects.clone() {
            let kind = text(&object["kind"]).to_owned();
            if ["Node", "PersistentVolume", "ValidatingWebhookConfiguration"].contains(&&*kind) {
                object["metadata"]["name"] = name.into();
                self.to_delete.push(format!("{kind}/{name}"));
            } else {
                object["metadata"]["namespace"] = name.into();
            }
            self.cluster.api.create(object);
            // What follows must meet a quota that is counted, and a claim that is bound.
            let field = |path: &str| {
                self.cluster.home.kubectl(&format!("get {kind}/web --namespace={name} --output=jsonpath={{{path}}}"))
            };
            if kind == "ResourceQuota" {
                wait_until("the quota's count", || !field(".status.used").is_empty());
            } else if kind == "PersistentVolumeClaim" && fault.name == "zone" {
                wait_equal(|| field(".status.phase"), "Bound");
            }
        }
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        let mut command = self.cluster.home.kubectl_command();
        command.args(["delete", "--wait=false"]).args(&self.to_delete).output().unwrap();
    }
}

/// Stages the faults together, and waits until each has its cause, with the same verdict as in its summary. Its row
/// in a table must have that verdict too, or neither a verdict nor a colour.
fn check(faults: &[Fault]) {
    let cluster = NodeLease::open();
    let app = &cluster.app;
    let problems = || app.ask(json!({ "about": "problems", "sources": [{ "context": "admin" }] }));
    let name_of = |fault: &Fault| format!("{}-{}", cluster.space, fault.name);
    let mut stage = Stage { cluster: &cluster, to_delete: Vec::new() };
    for fault in faults {
        stage.add(fault, &name_of(fault));
    }
    for fault in faults {
        let name = name_of(fault);
        let first_group = |answer: &Json| {
            let groups = items(&answer["groups"]).iter();
            let in_namespace = groups.clone().find(|group| group["target"]["namespace"] == name);
            in_namespace.or(groups.clone().find(|group| group["target"]["name"] == name)).cloned().unwrap_or_default()
        };
        let unless_true_cause = |answer: &Json| {
            let trouble = &first_group(answer)["troubles"][0];
            let shown = ["cause", "detail"].map(|key| trouble[key].as_str().unwrap_or_default()).join(": ");
            (!shown.contains(fault.cause)).then(|| format!("{}: {shown}", fault.name))
        };
        let mut group = first_group(&app.answers(&problems(), unless_true_cause, None::<String>)["answer"]);
        let target = &group["target"];
        let source = ViewSource::new("admin", Some(text(&target["namespace"])).filter(|it| !it.is_empty()));
        let query = serde_json::from_value(json!({ "verdicts": true })).unwrap();
        let view = app.open_view(text(&target["resource"]), vec![source], query, "test").unwrap();
        app.row_is(&view, text(&target["name"]), |row| match row.verdict {
            Some(verdict) => json!(verdict) == group["verdict"],
            None => row.tone == Tone::Plain,
        });
        group["target"]["about"] = "summary".into();
        let summary = app.ask(group["target"].take());
        app.answers(&summary, |it| (fault.name, it["verdict"].clone()), (fault.name, group["verdict"].take()));
    }
}

#[test]
fn each_fault_of_a_container_has_its_true_cause() {
    check(&container_faults());
}

#[test]
fn each_pod_that_is_pending_or_refused_has_its_true_cause() {
    check(&scheduling_faults().into_iter().chain(refusals()).collect::<Vec<_>>());
}

#[test]
fn each_fault_of_the_network_or_of_a_policy_has_its_true_cause() {
    check(&other_faults());
}

#[test]
fn a_running_pod_is_red_in_its_table_while_its_node_is_lost() {
    let cluster = NodeLease::open();
    let name = format!("{}-lost", cluster.space);
    let ready = json!([{ "type": "Ready", "status": "True" }]);
    let node = object("v1", "Node", json!({ "status": { "conditions": ready } }));
    let pod = object("v1", "Pod", json!({ "spec": template(IDLE, json!({}), json!({ "nodeName": name }))["spec"] }));
    let mut stage = Stage { cluster: &cluster, to_delete: Vec::new() };
    stage.add(&fault("lost", "", [node, pod]), &name);
    let report_as_kubelet = || {
        let state = json!({ "running": { "startedAt": ago(0) } });
        let container =
            json!({ "name": "main", "image": "", "imageID": "", "ready": true, "restartCount": 0, "state": state });
        let status = json!({ "phase": "Running", "conditions": ready, "containerStatuses": [container] });
        let path = format!("/api/v1/namespaces/{name}/pods/web/status?fieldManager=kubelet");
        cluster.api.patch(&path, json!({ "status": status }));
    };
    let sources = vec![ViewSource::new("admin", Some(&name))];
    let view = cluster.app.open_view("pods", sources, ViewQuery::default(), "test").unwrap();
    let has_tone = |expected| cluster.app.row_is(&view, "web", |row| row.tone == expected);

    report_as_kubelet();
    has_tone(Tone::Good);
    // The node has no kubelet, so the node controller gives up on it.
    has_tone(Tone::Bad);
    let row = cluster.home.kubectl(&format!("get pod/web --namespace={name} --no-headers"));
    assert_eq!(row.split_whitespace().take(3).collect::<Vec<_>>(), ["web", "1/1", "Running"]);
    report_as_kubelet();
    has_tone(Tone::Good);
}
