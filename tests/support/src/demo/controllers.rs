//! Stands in for the controller manager, which not every source of the API server comes with.

use kubetend_testkit::{Api, Json, json, workloads::ago};

use crate::pods::{Pods, is_ready, is_terminating};

pub const CAUSE: &str = "kubernetes.io/change-cause";
const REVISION: &str = "deployment.kubernetes.io/revision";
const HASH: &str = "pod-template-hash";

pub type Outcome = Result<(), String>;

/// An object, and its path.
pub struct Object {
    pub path: String,
    pub json: Json,
}

impl Object {
    pub fn meta(&self, field: &str) -> &str {
        self.json["metadata"][field].as_str().unwrap_or_default()
    }

    fn is_owned_by(&self, owner: &Self) -> bool {
        self.json["metadata"]["ownerReferences"][0]["uid"] == owner.meta("uid")
    }

    /// Sends nothing if the object is that way already.
    pub fn set(&self, api: &Api, part: &str, patch: Json) -> Outcome {
        fn holds(object: &Json, patch: &Json) -> bool {
            match patch.as_object() {
                Some(fields) => fields.iter().all(|(key, value)| holds(&object[key], value)),
                None => object == patch || object.is_null() && *patch == 0,
            }
        }
        if holds(&self.json, &patch) {
            return Ok(());
        }
        api.json("PATCH", &format!("{}{part}?fieldManager=kube-controller-manager", self.path), Some(&patch)).map(drop)
    }

    pub fn delete(&self, api: &Api) -> Outcome {
        api.json("DELETE", &format!("{}?propagationPolicy=Background", self.path), None).map(drop)
    }
}

pub fn list(api: &Api, base: &str, plural: &str) -> Result<Vec<Object>, String> {
    let object = |json: &Json| {
        let namespace =
            json["metadata"]["namespace"].as_str().map(|it| format!("/namespaces/{it}")).unwrap_or_default();
        Object {
            path: format!("{base}{namespace}/{plural}/{}", json["metadata"]["name"].as_str().unwrap()),
            json: json.clone(),
        }
    };
    Ok(api.json("GET", &format!("{base}/{plural}"), None)?["items"]
        .as_array()
        .into_iter()
        .flatten()
        .map(object)
        .collect())
}

pub fn owner(version: &str, kind: &str, object: &Json) -> Json {
    let metadata = &object["metadata"];
    json!([{ "apiVersion": version, "kind": kind, "name": metadata["name"], "uid": metadata["uid"], "controller": true }])
}

pub fn replica_set(deployment: &Json, hash: &str, revision: u64) -> Json {
    let metadata = &deployment["metadata"];
    let spec = &deployment["spec"];
    let mut set = json!({
        "apiVersion": "apps/v1", "kind": "ReplicaSet",
        "metadata": {
            "name": format!("{}-{hash}", metadata["name"].as_str().unwrap()), "namespace": metadata["namespace"],
            "annotations": metadata["annotations"], "ownerReferences": owner("apps/v1", "Deployment", deployment),
        },
        "spec": { "replicas": 0, "selector": spec["selector"], "template": spec["template"] },
    });
    set["metadata"]["annotations"][REVISION] = revision.to_string().into();
    set["spec"]["template"]["metadata"]["labels"][HASH] = hash.into();
    set["metadata"]["labels"] = set["spec"]["template"]["metadata"]["labels"].clone();
    set
}

/// What fails for one object is tried again at the next step, and does not hold up the others.
pub fn reconcile(api: &Api, kubelet: &mut Pods) -> Outcome {
    // Owners last, so that no object is seen before its owner is.
    let pods = list(api, "/api/v1", "pods")?;
    let sets = list(api, "/apis/apps/v1", "replicasets")?;
    let deployments = list(api, "/apis/apps/v1", "deployments")?;
    let jobs = list(api, "/apis/batch/v1", "jobs")?;
    let cron_jobs = list(api, "/apis/batch/v1", "cronjobs")?;
    let pods_of =
        |owner: &Object| pods.iter().filter(|pod| pod.is_owned_by(owner) && !is_terminating(pod)).collect::<Vec<_>>();

    kubelet.step(&pods)?;
    collect_garbage(api, &[&pods, &sets, &deployments, &jobs, &cron_jobs].into_iter().flatten().collect::<Vec<_>>());
    for deployment in deployments.iter().filter(|it| !is_terminating(it)) {
        let own: Vec<_> =
            sets.iter().filter(|set| set.is_owned_by(deployment)).map(|set| (set, pods_of(set))).collect();
        let _ = roll(api, deployment, &own);
    }
    for set in &sets {
        let _ = replicate(api, kubelet, set, pods_of(set));
    }
    for job in
        jobs.iter().filter(|job| job.json["spec"]["suspend"] != true && job.json["status"]["succeeded"].is_null())
    {
        let _ = run(api, kubelet, job, &pods_of(job));
    }
    let slices = list(api, "/apis/discovery.k8s.io/v1", "endpointslices")?;
    for service in list(api, "/api/v1", "services")?.iter().filter(|it| it.json["spec"]["selector"]["app"].is_string())
    {
        let _ = publish(api, service, &slices, &pods);
    }
    for budget in list(api, "/apis/policy/v1", "poddisruptionbudgets")? {
        let _ = count(api, &budget, &pods);
    }
    list(api, "/api/v1", "namespaces")?
        .iter()
        .filter(|it| is_terminating(it))
        .try_for_each(|namespace| empty(api, namespace))
}

fn collect_garbage(api: &Api, all: &[&Object]) {
    for object in all {
        let is_orphaning = |owner: &Object| owner.json["metadata"]["finalizers"][0] == "orphan";
        let _ = match all.iter().find(|owner| object.is_owned_by(owner)) {
            Some(owner) if is_orphaning(owner) => {
                object.set(api, "", json!({ "metadata": { "ownerReferences": null } }))
            }
            None if object.json["metadata"]["ownerReferences"].is_array() => object.delete(api),
            _ => Ok(()),
        };
    }
    for object in all.iter().filter(|it| {
        is_terminating(it)
            && !(it.json["metadata"]["finalizers"][0] == "orphan" && all.iter().any(|other| other.is_owned_by(it)))
    }) {
        let _ = object.set(api, "", json!({ "metadata": { "finalizers": null } }));
    }
}

fn replicas(object: &Object) -> usize {
    object.json["spec"]["replicas"].as_u64().unwrap_or_default() as usize
}

/// One new pod at a time, and an old one goes for each that is ready.
fn roll(api: &Api, deployment: &Object, sets: &[(&Object, Vec<&Object>)]) -> Outcome {
    let revision = |set: &Object| {
        set.json["metadata"]["annotations"][REVISION].as_str().and_then(|it| it.parse().ok()).unwrap_or(0)
    };
    let newest = sets.iter().map(|(set, _)| revision(set)).max().unwrap_or(0);
    let is_current = |set: &Object| {
        let mut template = set.json["spec"]["template"].clone();
        template["metadata"]["labels"].as_object_mut().map(|labels| labels.remove(HASH));
        if deployment.json["spec"]["paused"] == true {
            revision(set) == newest
        } else {
            template == deployment.json["spec"]["template"]
        }
    };
    let Some((current, pods)) = sets.iter().find(|(set, _)| is_current(set)) else {
        let set = replica_set(&deployment.json, &random_hash(), newest + 1);
        return api
            .json("POST", &format!("/apis/apps/v1/namespaces/{}/replicasets", deployment.meta("namespace")), Some(&set))
            .map(drop);
    };
    let number = if revision(current) == newest { newest } else { newest + 1 };
    let note = json!({ "annotations": { REVISION: number.to_string() } });
    let wanted = replicas(deployment);
    let ready = pods.iter().filter(|pod| is_ready(pod)).count();
    let mut old_ones = wanted.saturating_sub(ready);
    for (set, _) in sets.iter().filter(|(set, _)| !is_current(set)) {
        let kept = replicas(set).min(old_ones);
        old_ones -= kept;
        set.set(api, "", json!({ "spec": { "replicas": kept } }))?;
    }
    current.set(api, "", json!({ "metadata": note, "spec": { "replicas": wanted.min(ready + old_ones + 1) } }))?;
    deployment.set(api, "", json!({ "metadata": note }))?;
    let all = || sets.iter().flat_map(|(_, pods)| pods);
    let ready = all().filter(|pod| is_ready(pod)).count();
    let status = json!({
        "observedGeneration": deployment.json["metadata"]["generation"],
        "replicas": all().count(), "updatedReplicas": pods.len(), "readyReplicas": ready, "availableReplicas": ready,
    });
    deployment.set(api, "/status", json!({ "status": status }))
}

fn replicate(api: &Api, kubelet: &mut Pods, set: &Object, mut pods: Vec<&Object>) -> Outcome {
    pods.sort_by_key(|pod| !is_ready(pod));
    pods.iter().skip(replicas(set)).try_for_each(|pod| pod.delete(api))?;
    for _ in pods.len()..replicas(set).min(MOST_PODS) {
        kubelet.start(set, owner("apps/v1", "ReplicaSet", &set.json))?;
    }
    let ready = pods.iter().filter(|pod| is_ready(pod)).count();
    set.set(
        api,
        "/status",
        json!({ "status": { "replicas": pods.len(), "readyReplicas": ready, "availableReplicas": ready } }),
    )
}

/// Of one ReplicaSet.
const MOST_PODS: usize = 100;

fn run(api: &Api, kubelet: &mut Pods, job: &Object, pods: &[&Object]) -> Outcome {
    match pods.first() {
        None => kubelet.start(job, owner("batch/v1", "Job", &job.json)),
        Some(pod) if pod.json["status"]["phase"] == "Succeeded" => {
            let conditions = ["SuccessCriteriaMet", "Complete"].map(|kind| json!({ "type": kind, "status": "True" }));
            let status = json!({ "succeeded": 1, "startTime": job.meta("creationTimestamp"), "completionTime": ago(0), "conditions": conditions });
            job.set(api, "/status", json!({ "status": status }))
        }
        Some(_) => Ok(()),
    }
}

fn count(api: &Api, budget: &Object, pods: &[Object]) -> Outcome {
    let spec = &budget.json["spec"];
    let app = &budget.json["spec"]["selector"]["matchLabels"]["app"];
    let is_covered = |pod: &&Object| {
        pod.meta("namespace") == budget.meta("namespace") && pod.json["metadata"]["labels"]["app"] == *app
    };
    let healthy = pods.iter().filter(is_covered).filter(|pod| is_ready(pod) && !is_terminating(pod)).count() as u64;
    let least = spec["minAvailable"].as_u64().unwrap_or_default();
    let status = json!({
        "observedGeneration": budget.json["metadata"]["generation"], "disruptedPods": null,
        "expectedPods": pods.iter().filter(is_covered).count(),
        "currentHealthy": healthy, "desiredHealthy": least, "disruptionsAllowed": healthy.saturating_sub(least),
    });
    budget.set(api, "/status", json!({ "status": status }))
}

fn publish(api: &Api, service: &Object, slices: &[Object], pods: &[Object]) -> Outcome {
    let name = service.meta("name");
    let namespace = service.meta("namespace");
    let is_selected = |pod: &&Object| {
        pod.meta("namespace") == namespace
            && pod.json["metadata"]["labels"]["app"] == service.json["spec"]["selector"]["app"]
    };
    // The server takes no address of loopback here.
    let endpoint = |pod: &Object| {
        let address = pod.json["status"]["podIP"].as_str()?.replacen("127", "10", 1);
        Some(
            json!({ "addresses": [address], "conditions": { "ready": is_ready(pod) }, "targetRef": { "kind": "Pod", "name": pod.meta("name") } }),
        )
    };
    let endpoints: Vec<_> = pods.iter().filter(is_selected).filter_map(endpoint).collect();
    match slices.iter().find(|it| (it.meta("name"), it.meta("namespace")) == (name, namespace)) {
        Some(slice) => slice.set(api, "", json!({ "endpoints": (!endpoints.is_empty()).then_some(endpoints) })),
        None => {
            let slice = json!({ "metadata": { "name": name, "labels": { "kubernetes.io/service-name": name } }, "addressType": "IPv4", "endpoints": endpoints });
            api.json("POST", &format!("/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices"), Some(&slice))
                .map(drop)
        }
    }
}

fn empty(api: &Api, namespace: &Object) -> Outcome {
    let name = namespace.meta("name");
    for (base, plurals) in [
        ("/apis/apps/v1", "deployments replicasets"),
        ("/apis/batch/v1", "cronjobs jobs"),
        ("/apis/policy/v1", "poddisruptionbudgets"),
        ("/apis/demo.invalid/v1", "backups"),
        ("/api/v1", "pods services configmaps secrets events"),
    ] {
        for plural in plurals.split(' ') {
            let _ = api.json("DELETE", &format!("{base}/namespaces/{name}/{plural}?gracePeriodSeconds=0"), None);
        }
    }
    let mut finished = namespace.json.clone();
    finished["spec"] = json!({});
    api.json("PUT", &format!("{}/finalize", namespace.path), Some(&finished)).map(drop)
}

/// It has the characters of a real pod-template-hash.
fn random_hash() -> String {
    (0..10).filter_map(|_| fastrand::choice("bcdf456789".bytes())).map(char::from).collect()
}
