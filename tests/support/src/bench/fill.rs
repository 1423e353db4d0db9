//! Fills a cluster with pods. The API server makes one of each workload, and those that are not well. The rest are
//! that one's stored bytes with their own name, uid, age, node, addresses and ids, written to etcd, which is far faster.

use std::{collections::HashSet, thread};

use base64::{Engine, prelude::BASE64_STANDARD};
use fastrand::Rng;
use kubetend_testkit::{workloads::*, *};

use crate::fleet::*;

pub const PODS_A_NAMESPACE: usize = 1000;

pub fn namespace_name(number: usize) -> String {
    format!("team-{number}")
}

/// Grows from one number of pods to another. Returns the mean size of a pod's JSON.
pub fn grow(cluster: &Cluster, from: usize, to: usize) -> usize {
    thread::scope(|scope| {
        for lane in 0..4 {
            let numbers = (from / PODS_A_NAMESPACE + lane..to / PODS_A_NAMESPACE).step_by(4);
            scope.spawn(move || numbers.for_each(|number| fill_namespace(cluster, number)));
        }
    });
    // Once the server's cache has this one, it has all.
    cluster.api.create(bare_pod("default", "last"));
    eventually(|| cluster.api.json("GET", "/api/v1/namespaces/default/pods/last?resourceVersion=0", None));
    cluster.api.delete("/api/v1/namespaces/default/pods/last");
    assert_eq!(cluster.api.get("/api/v1/pods?limit=1")["metadata"]["remainingItemCount"], to - 1);
    let sample = cluster.api.get(&format!("/api/v1/namespaces/{}/pods", namespace_name(0)));
    let json_bytes = sample.to_string().len() / PODS_A_NAMESPACE;
    println!("\n{to} pods, with a mean of {json_bytes} B of JSON");
    json_bytes
}

fn fill_namespace(cluster: &Cluster, number: usize) {
    let mut random = Rng::with_seed(number as u64);
    let etcd = cluster.etcd();
    cluster.api.create(namespace(&namespace_name(number)));
    let mut left = PODS_A_NAMESPACE;
    let mut puts = Vec::new();
    while left > 0 {
        let workload = Workload::new(&mut random, namespace_name(number));
        let original = FirstPod::create(cluster, &etcd, &workload, PodIdentity::new(&mut random));
        let amount = replicas(&mut random).min(left);
        let mut aged = PodIdentity::new(&mut random);
        aged.suffix.clone_from(&original.first.suffix);
        puts.push(original.copy(&aged, &mut random));
        let mut taken = HashSet::from([aged.suffix]);
        for _ in 1..amount {
            let it = std::iter::repeat_with(|| PodIdentity::new(&mut random))
                .find(|it| taken.insert(it.suffix.clone()))
                .unwrap();
            match random_failure(&mut random) {
                Some((health, restarts)) => drop(cluster.api.create(workload.pod(&it, health, restarts))),
                None => puts.push(original.copy(&it, &mut random)),
            }
        }
        left -= amount;
    }
    for batch in puts.chunks(100) {
        etcd.json("POST", "/v3/kv/txn", Some(&json!({ "success": batch }))).unwrap();
    }
}

struct FirstPod<'a> {
    workload: &'a Workload,
    first: PodIdentity,
    uid: String,
    stored: Vec<u8>,
}

impl<'a> FirstPod<'a> {
    fn create(cluster: &Cluster, etcd: &Api, workload: &'a Workload, mut first: PodIdentity) -> Self {
        let pod = cluster.api.create(workload.pod(&first, Health::Running, 0));
        let field = |name: &str| pod["metadata"][name].as_str().unwrap();
        first.created_at = field("creationTimestamp").parse::<jiff::Timestamp>().unwrap().as_second();
        let found = etcd.json("POST", "/v3/kv/range", Some(&json!({ "key": key(workload, &first) }))).unwrap();
        let stored = BASE64_STANDARD.decode(found["kvs"][0]["value"].as_str().unwrap()).unwrap();
        Self { workload, first, uid: field("uid").into(), stored }
    }

    fn copy(&self, it: &PodIdentity, random: &mut Rng) -> Json {
        let mut stored = self.stored.clone();
        let mut replace = |old: &[u8], new: &[u8]| {
            for at in memchr::memmem::find_iter(&self.stored, old) {
                stored[at..at + old.len()].copy_from_slice(new);
            }
        };
        let name = |it: &PodIdentity| format!("{}-{}", self.workload.set, it.suffix);
        // As protobuf writes a time of these years.
        let time = |it: &PodIdentity| {
            [0, 1, 2, 3, 4].map(|at| (it.created_at >> (7 * at)) as u8 & 127 | if at < 4 { 128 } else { 0 })
        };
        replace(name(&self.first).as_bytes(), name(it).as_bytes());
        replace(self.uid.as_bytes(), uid(random).as_bytes());
        replace(&time(&self.first), &time(it));
        self.first.texts().zip(it.texts()).for_each(|(old, new)| replace(old.as_bytes(), new.as_bytes()));
        json!({ "requestPut": { "key": key(self.workload, it), "value": BASE64_STANDARD.encode(stored) } })
    }
}

fn key(workload: &Workload, it: &PodIdentity) -> String {
    BASE64_STANDARD.encode(format!("/registry/pods/{}/{}-{}", workload.namespace, workload.set, it.suffix))
}
