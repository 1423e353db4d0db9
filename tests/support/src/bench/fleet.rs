//! Workloads that differ as a real cluster's do: in their names, sizes, labels, containers, settings and health.

use fastrand::Rng;
use kubetend_testkit::{workloads::*, *};

const WORDS: [&str; 24] = [
    "checkout", "cart", "search", "billing", "ledger", "auth", "profile", "catalog", "pricing", "mailer", "fraud",
    "geo", "media", "orders", "stock", "reports", "gateway", "session", "audit", "feed", "ranking", "tax", "shipping",
    "export",
];
const ROLES: [&str; 8] = ["api", "worker", "web", "consumer", "indexer", "scheduler", "proxy", "cache"];
const SETTINGS: [&str; 8] = ["URL", "TIMEOUT", "POOL_SIZE", "TOPIC", "REGION", "BUCKET", "MODE", "ENDPOINT"];

fn random_text(random: &mut Rng, letters: &[u8], length: usize) -> String {
    (0..length).map(|_| char::from(letters[random.usize(..letters.len())])).collect()
}

fn suffix(random: &mut Rng, length: usize) -> String {
    random_text(random, b"bcdfghjklmnpqrstvwxz2456789", length)
}

fn hex(random: &mut Rng, length: usize) -> String {
    random_text(random, b"0123456789abcdef", length)
}

pub fn uid(random: &mut Rng) -> String {
    [8, 4, 4, 4, 12].map(|length| hex(random, length)).join("-")
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

/// What tells a workload's pods apart. Each text has the same length in every pod.
pub struct PodIdentity {
    pub suffix: String,
    node: String,
    host: String,
    address: String,
    volume: String,
    containers: [String; 3],
    /// In seconds since the epoch.
    pub created_at: i64,
}

impl PodIdentity {
    pub fn new(random: &mut Rng) -> Self {
        let node = random.u32(100..250);
        Self {
            suffix: suffix(random, 5),
            node: format!("ip-127-{}-{node}-{}.compute.invalid", 10 + node % 3, 100 + node * 37 % 150),
            host: format!("127.{}.{node}.{}", 10 + node % 3, 100 + node * 37 % 150),
            address: format!("127.{}.{}.{}", random.u8(100..120), random.u8(100..250), random.u8(100..250)),
            volume: format!("kube-api-access-{}", suffix(random, 5)),
            containers: [(); 3].map(|()| hex(random, 64)),
            created_at: jiff::Timestamp::now().as_second() - 600 - random.i64(0..1 << 11).pow(2),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.node, &self.host, &self.address, &self.volume].into_iter().chain(&self.containers)
    }
}

pub struct Workload {
    pub namespace: String,
    /// Its ReplicaSet's name.
    pub set: String,
    metadata: Json,
    containers: Vec<Json>,
}

impl Workload {
    pub fn new(random: &mut Rng, namespace: String) -> Self {
        let app = [pick(random, &WORDS), pick(random, &WORDS), pick(random, &ROLES)][random.usize(..2)..].join("-");
        let hash = suffix(random, 10);
        let version = format!("{}.{}.{}", random.u8(..4), random.u8(..60), random.u8(..9));
        let set = format!("{app}-{hash}");
        let mut labels = json!({ "app": app, "pod-template-hash": hash });
        let team = pick(random, &WORDS);
        let more =
            [("version", &*version), ("part-of", team), ("managed-by", "Helm"), ("component", pick(random, &ROLES))];
        for (key, value) in &more[..random.usize(..=more.len())] {
            labels[format!("app.kubernetes.io/{key}")] = json!(value);
        }
        let annotations =
            random.bool().then(|| json!({ "checksum/config": hex(random, 64), "prometheus.io/scrape": "true" }));
        let mut owners = owner("apps/v1", "ReplicaSet", &set);
        owners[0]["uid"] = uid(random).into();
        let metadata =
            json!({ "namespace": namespace, "labels": labels, "annotations": annotations, "ownerReferences": owners });
        let mut containers = vec![container(random, "app", &format!("{team}/{app}:{version}"))];
        for (name, share) in [("mesh-proxy", 4), ("log-shipper", 10)] {
            if random.u8(..share) == 0 {
                containers.push(json!({ "name": name, "image": format!("images.invalid/platform/{name}:2.8.1") }));
            }
        }
        Self { namespace, set, metadata, containers }
    }

    pub fn pod(&self, it: &PodIdentity, health: Health, restarts: usize) -> Json {
        let mut metadata = self.metadata.clone();
        let mut containers = self.containers.clone();
        metadata["name"] = format!("{}-{}", self.set, it.suffix).into();
        containers[0]["volumeMounts"] =
            json!([{ "name": it.volume, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount" }]);
        let volume =
            json!({ "name": it.volume, "projected": { "sources": [{ "serviceAccountToken": { "path": "token" } }] } });
        let mut status = status(0, health, restarts);
        let state = status["containerStatuses"][0].take();
        let states = containers.iter().zip(&it.containers).map(|(container, id)| {
            let mut state = state.clone();
            (state["name"], state["image"]) = (container["name"].clone(), container["image"].clone());
            state["containerID"] = format!("containerd://{id}").into();
            state
        });
        status["containerStatuses"] = states.collect();
        (status["podIP"], status["hostIP"]) = (json!(it.address), json!(it.host));
        let spec = json!({ "nodeName": it.node, "serviceAccountName": "default", "containers": containers, "volumes": [volume] });
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status })
    }
}

fn container(random: &mut Rng, name: &str, image: &str) -> Json {
    let settings = (0..random.usize(..8)).map(|at| {
        let name = format!("{}_{}", pick(random, &WORDS).to_uppercase(), SETTINGS[at]);
        let length = random.usize(2..16);
        json!({ "name": name, "value": format!("{}-{}", pick(random, &WORDS), hex(random, length)) })
    });
    let settings = settings.collect::<Json>();
    let port = random.u16(3000..9999);
    let requests =
        json!({ "cpu": format!("{}m", 50 * random.u32(1..20)), "memory": format!("{}Mi", 64 << random.u32(..6)) });
    json!({
        "name": name, "image": format!("images.invalid/{image}"), "env": settings,
        "ports": [{ "containerPort": port }], "resources": { "requests": requests },
        "readinessProbe": random.bool().then(|| json!({ "httpGet": { "path": "/ready", "port": port } })),
    })
}

/// One pod in twenty is not simply running.
pub fn random_failure(random: &mut Rng) -> Option<(Health, usize)> {
    match random.u8(..200) {
        0 => Some((Health::NoImage, 0)),
        1 => Some((Health::Starting, 0)),
        2 => Some((Health::Crashing, random.usize(3..400))),
        3..5 => Some((Health::Completed, 0)),
        5..10 => Some((Health::Running, random.usize(1..12))),
        _ => None,
    }
}

/// Most workloads have a few pods, and a few have hundreds.
pub fn replicas(random: &mut Rng) -> usize {
    (2.0 / random.f64().max(0.004).powf(0.9)) as usize
}
