//! Fills a cluster with pods. One pod of each Deployment is made through the API server; the rest are
//! copies of its stored bytes under other names, written straight to etcd, which is ten times faster.

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_testkit::{workloads::*, *};

const DEPLOYMENTS: usize = 50;

pub struct Filler<'a> {
    cluster: &'a Cluster,
    /// Namespace, app, and the stored pod.
    originals: Vec<(String, String, Vec<u8>)>,
    count: usize,
    json_bytes: usize,
}

impl<'a> Filler<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let mut filler = Self { cluster, originals: Vec::new(), count: DEPLOYMENTS, json_bytes: 0 };
        (0..10).for_each(|team| drop(cluster.api.create(namespace(&format!("team-{team}")))));
        for number in 0..DEPLOYMENTS {
            let (namespace, app) = (format!("team-{}", number % 10), format!("service-{number:02}"));
            let health = if number == 7 { Health::Crashing } else { Health::Running };
            filler.json_bytes = cluster.api.create(pod(&namespace, &app, number, health)).to_string().len();
            let key = BASE64_STANDARD.encode(format!("/registry/pods/{namespace}/{}", pod_name(&app, number)));
            let stored = cluster.etcd().json("POST", "/v3/kv/range", Some(&json!({ "key": key }))).unwrap();
            filler.originals.push((
                namespace,
                app,
                BASE64_STANDARD.decode(stored["kvs"][0]["value"].as_str().unwrap()).unwrap(),
            ));
        }
        filler
    }

    /// Returns the size of one pod's JSON.
    pub fn grow_to(&mut self, total: usize) -> usize {
        let copy = |number: usize| {
            let (namespace, app, stored) = &self.originals[number % DEPLOYMENTS];
            let (old, new) = (pod_name(app, number % DEPLOYMENTS), pod_name(app, number));
            let at = stored.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
            let mut stored = stored.clone();
            stored[at..at + new.len()].copy_from_slice(new.as_bytes());
            // The uid is the next 36-byte text (field 5).
            let uid = at + stored[at..].windows(2).position(|window| window == [0x2a, 36]).unwrap() + 2;
            let random = format!(
                "{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}",
                fastrand::u32(..),
                fastrand::u16(..),
                fastrand::u16(..4096),
                fastrand::u16(..4096),
                fastrand::u64(..1 << 48)
            );
            stored[uid..uid + 36].copy_from_slice(random.as_bytes());
            json!({ "requestPut": { "key": BASE64_STANDARD.encode(format!("/registry/pods/{namespace}/{new}")), "value": BASE64_STANDARD.encode(stored) } })
        };
        let etcd = self.cluster.etcd();
        for batch in (self.count..total).collect::<Vec<_>>().chunks(100) {
            etcd.json(
                "POST",
                "/v3/kv/txn",
                Some(&json!({ "success": batch.iter().copied().map(copy).collect::<Json>() })),
            )
            .unwrap();
        }
        self.count = total;
        let (namespace, app, _) = &self.originals[(total - 1) % DEPLOYMENTS];
        let cached = format!("/api/v1/namespaces/{namespace}/pods/{}?resourceVersion=0", pod_name(app, total - 1));
        eventually(|| self.cluster.api.json("GET", &cached, None));
        assert_eq!(self.cluster.api.get("/api/v1/pods?limit=1")["metadata"]["remainingItemCount"], total - 1);
        println!("\n{total} pods of {} B of JSON each", self.json_bytes);
        self.json_bytes
    }
}
