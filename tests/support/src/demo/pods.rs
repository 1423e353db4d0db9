//! Stands in for the scheduler and the kubelets: pods start, print, crash and stop.

use std::collections::HashMap;

use kubetend_testkit::{
    Api, Json, Kubelet, json,
    workloads::{self, Health, TEMPLATE_HASH},
};

use crate::{
    catalog,
    controllers::{Object, Outcome, list},
    shop::{APPS, TOO_LITTLE},
};

/// In steps.
const STARTING: usize = 4;

pub fn is_ready(pod: &Object) -> bool {
    pod.json["status"]["containerStatuses"][0]["ready"] == true
}

pub fn is_terminating(object: &Object) -> bool {
    !object.meta("deletionTimestamp").is_empty()
}

fn is_catalog(pod: &Object) -> bool {
    pod.json["metadata"]["labels"]["app"] == catalog::NAME
}

struct PodState {
    number: usize,
    created_at_step: usize,
    health: Health,
    owner: String,
}

pub struct Pods {
    api: Api,
    kubelet: Kubelet,
    /// By uid.
    states: HashMap<String, PodState>,
    /// Those that take new pods.
    nodes: Vec<String>,
    made: usize,
    steps: usize,
    /// Until then, pods are at once as they will be, as if they had run for a while.
    pub is_open: bool,
}

fn log(pod: &Json) -> String {
    let parts = [&pod["metadata"]["namespace"], &pod["metadata"]["name"], &pod["spec"]["containers"][0]["name"]];
    parts.map(|part| part.as_str().unwrap_or_default()).join("/")
}

impl Pods {
    pub fn new(api: &Api, made: usize) -> Self {
        Self {
            api: api.clone(),
            kubelet: Kubelet::start(api),
            states: HashMap::new(),
            nodes: Vec::new(),
            made,
            steps: 0,
            is_open: false,
        }
    }

    /// Makes a pod from a ReplicaSet's or a Job's template.
    pub fn start(&mut self, parent: &Object, owner: Json) -> Outcome {
        self.made += 1;
        let mut pod = parent.json["spec"]["template"].clone();
        let suffix = workloads::pod_name("", self.made).rsplit('-').next().unwrap_or_default().to_owned();
        pod["metadata"]["name"] = format!("{}-{suffix}", parent.meta("name")).into();
        pod["metadata"]["ownerReferences"] = owner;
        let path = format!("/api/v1/namespaces/{}/pods", parent.meta("namespace"));
        let json = self.api.json("POST", &format!("{path}?fieldManager=kube-controller-manager"), Some(&pod))?;
        let pod = Object { path: format!("{path}/{}", json["metadata"]["name"].as_str().unwrap_or_default()), json };
        self.sync(&pod)
    }

    pub fn step(&mut self, pods: &[Object]) -> Outcome {
        self.steps += 1;
        let nodes =
            list(&self.api, "/api/v1", "nodes")?.into_iter().filter(|node| node.json["spec"]["unschedulable"] != true);
        self.nodes = nodes.map(|node| node.meta("name").to_owned()).collect();
        self.states.retain(|uid, _| pods.iter().any(|pod| pod.meta("uid") == uid && !is_terminating(pod)));
        for pod in pods {
            let _ = self.sync(pod);
        }
        // Now and then a pod is replaced, so that there is something to see.
        let is_replaceable =
            |pod: &&Object| is_ready(pod) && pod.json["metadata"]["ownerReferences"].is_array() && !is_catalog(pod);
        match fastrand::choice(pods.iter().filter(is_replaceable).collect::<Vec<_>>()) {
            Some(pod) if self.steps.is_multiple_of(16) => pod.delete(&self.api),
            _ => Ok(()),
        }
    }

    fn sync(&mut self, pod: &Object) -> Outcome {
        if is_terminating(pod) {
            self.kubelet.end(&log(&pod.json));
            return self.api.json("DELETE", &format!("{}?gracePeriodSeconds=0", pod.path), None).map(drop);
        }
        let Some(state) = self.states.get(pod.meta("uid")) else { return self.admit(pod) };
        let age = self.steps - state.created_at_step;
        let report = |health, restarts| {
            pod.set(&self.api, "/status", json!({ "status": workloads::status(state.number, health, restarts) }))
        };
        match state.health {
            // It is replaced, since it would start with the mended ConfigMap at its next restart.
            Health::Crashing if is_catalog(pod) && !self.has_too_large_cache() => pod.delete(&self.api)?,
            Health::Running if age > STARTING && fastrand::u8(..3) == 0 => {
                self.kubelet.print(&log(&pod.json), &request(pod))
            }
            Health::Crashing if age > 0 && age.is_multiple_of(60) => report(Health::Crashing, 7 + age / 60)?,
            health if age == STARTING && pod.json["status"]["phase"] == "Pending" => {
                report(health, 7 * usize::from(health == Health::Crashing))?
            }
            _ => {}
        }
        Ok(())
    }

    fn admit(&mut self, pod: &Object) -> Outcome {
        self.made += 1;
        if pod.json["spec"]["nodeName"].is_null() {
            let node = self.nodes.get(self.made / 2 % self.nodes.len().max(1)).ok_or("no node takes pods")?;
            let binding = json!({ "metadata": { "name": pod.meta("name") }, "target": { "name": node } });
            self.api.json("POST", &format!("{}/binding", pod.path), Some(&binding))?;
        }
        let owner = pod.json["metadata"]["ownerReferences"][0]["name"].as_str().unwrap_or_default().to_owned();
        let state =
            PodState { number: self.made, created_at_step: self.steps, health: self.choose_health(pod, &owner), owner };
        let first = if self.is_open { Health::Starting } else { state.health };
        let status = workloads::status(state.number, first, 7 * usize::from(first == Health::Crashing));
        pod.set(&self.api, "/status", json!({ "status": status }))?;
        self.announce(&pod.json, state.health);
        self.states.insert(pod.meta("uid").to_owned(), state);
        Ok(())
    }

    /// Only the shop's own images can be pulled.
    fn choose_health(&self, pod: &Object, owner: &str) -> Health {
        let trouble =
            APPS.into_iter().find(|(_, app, _)| owner == format!("{app}-{TEMPLATE_HASH}")).map(|(.., health)| health);
        let is_free =
            |health: &Health| !self.states.values().any(|state| state.owner == owner && state.health == *health);
        if !pod.json["spec"]["containers"][0]["image"]
            .as_str()
            .is_some_and(|image| image.starts_with("images.invalid/"))
        {
            Health::NoImage
        } else if pod.json["spec"]["containers"][0]["resources"]["limits"]["memory"] == TOO_LITTLE
            || (is_catalog(pod) && self.has_too_large_cache())
        {
            Health::Crashing
        } else if pod.json["spec"]["restartPolicy"] != "Always" {
            Health::Completed
        } else {
            trouble.filter(is_free).unwrap_or(Health::Running)
        }
    }

    fn has_too_large_cache(&self) -> bool {
        let config_map = self.api.json("GET", &format!("/api/v1/namespaces/shop/configmaps/{}", catalog::NAME), None);
        config_map.is_ok_and(|it| it["data"]["CACHE_SIZE"] == catalog::TOO_LARGE)
    }

    fn announce(&self, pod: &Json, health: Health) {
        let (kind, reason, message) = match health {
            Health::Crashing => ("Warning", "BackOff", "Back-off restarting failed container app"),
            Health::NoImage => ("Warning", "Failed", "Failed to pull image: manifest unknown"),
            _ => ("Normal", "Started", "Started container app"),
        };
        let mut event = workloads::event(pod, kind, reason, message);
        event["involvedObject"]["kind"] = "Pod".into();
        let log = log(pod);
        let namespace = pod["metadata"]["namespace"].as_str().unwrap_or_default();
        let _ = self.api.json("POST", &format!("/api/v1/namespaces/{namespace}/events"), Some(&event));
        let image = pod["spec"]["containers"][0]["image"].as_str().unwrap_or_default();
        self.kubelet.print(
            &log,
            &format!("level=info msg=\"{} listening on :8080\"", image.trim_start_matches("images.invalid/")),
        );
        if health == Health::Crashing {
            for line in [
                "level=info msg=\"loading price rules\" count=2140000",
                "level=warn msg=\"heap at 97% of the limit\"",
                "fatal error: out of memory",
            ] {
                self.kubelet.print(&log, line);
                self.kubelet.print(&format!("{log}/previous"), line);
            }
        }
        if matches!(health, Health::Crashing | Health::Completed) {
            self.kubelet.end(&log);
        }
    }
}

fn request(pod: &Object) -> String {
    let path = fastrand::choice(["/healthz", "/api/items", "/api/orders", "/api/session"]).unwrap();
    let took = fastrand::u8(2..90);
    let (level, status) = if took > 85 { ("warn", 504) } else { ("info", 200) };
    match pod.meta("namespace") {
        "payments" => json!({ "level": level, "msg": "request", "path": path, "status": status }).to_string(),
        _ => format!("level={level} method=GET path={path} status={status} took={took}ms"),
    }
}
