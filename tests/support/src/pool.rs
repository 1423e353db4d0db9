//! Running API servers that the tests of one process lease in turn, since a start costs two seconds of CPU.
//!
//! A test never sees what another has left:
//! - Each lease reaches its server through a port of its own, which closes with the lease.
//! - Before the next lease, the objects that the last one added are deleted from etcd and from the server's caches.
//! - A server is stopped instead if its test failed, if one of the objects that it began with has changed, or if it
//!   has an object of a resource that [`RESETTABLE`] does not list.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Once, mpsc},
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use crate::{Relay, control_plane::ControlPlane, eventually, free_port, wait_equal};

/// The resources whose objects leave nothing behind in the API server once etcd has lost them: each with its folder
/// under `/registry` and the path that lists it. CRDs, APIServices, webhooks and quotas, for example, are not such.
///
/// Services come before IP addresses, or the server would give a Service its address again.
const RESETTABLE: &[(&str, &str)] = &[
    ("pods", "/api/v1/pods"),
    ("configmaps", "/api/v1/configmaps"),
    ("secrets", "/api/v1/secrets"),
    ("events", "/api/v1/events"),
    ("serviceaccounts", "/api/v1/serviceaccounts"),
    ("persistentvolumeclaims", "/api/v1/persistentvolumeclaims"),
    ("persistentvolumes", "/api/v1/persistentvolumes"),
    ("minions", "/api/v1/nodes"),
    ("services/specs", "/api/v1/services"),
    ("services/endpoints", "/api/v1/endpoints"),
    ("endpointslices", "/apis/discovery.k8s.io/v1/endpointslices"),
    ("ipaddresses", "/apis/networking.k8s.io/v1/ipaddresses"),
    ("ingress", "/apis/networking.k8s.io/v1/ingresses"),
    ("deployments", "/apis/apps/v1/deployments"),
    ("replicasets", "/apis/apps/v1/replicasets"),
    ("statefulsets", "/apis/apps/v1/statefulsets"),
    ("daemonsets", "/apis/apps/v1/daemonsets"),
    ("controllerrevisions", "/apis/apps/v1/controllerrevisions"),
    ("jobs", "/apis/batch/v1/jobs"),
    ("cronjobs", "/apis/batch/v1/cronjobs"),
    ("horizontalpodautoscalers", "/apis/autoscaling/v2/horizontalpodautoscalers"),
    ("poddisruptionbudgets", "/apis/policy/v1/poddisruptionbudgets"),
    ("rolebindings", "/apis/rbac.authorization.k8s.io/v1/rolebindings"),
    ("roles", "/apis/rbac.authorization.k8s.io/v1/roles"),
    ("clusterrolebindings", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings"),
    ("clusterroles", "/apis/rbac.authorization.k8s.io/v1/clusterroles"),
    ("namespaces", "/api/v1/namespaces"),
];

/// The beginnings of the keys that the API server writes by itself after it is ready.
const SERVERS_OWN_KEYS: [&str; 2] = [
    "/registry/leases/kube-system/apiserver-",
    "/registry/configmaps/kube-system/kube-apiserver-legacy-service-account-token-tracking",
];

/// After five minutes a server begins to renew its own watches, which a test would count as the app's.
const MAX_AGE: Duration = Duration::from_secs(200);

/// etcd takes no more operations in one transaction.
const MAX_OPERATIONS: usize = 128;

/// The largest metrics. Tests poll `/metrics`, and read none of these.
const UNUSED_METRICS: &str = "etcd_request_duration_seconds,apiserver_request_duration_seconds,\
    apiserver_request_sli_duration_seconds,apiserver_watch_cache_read_wait_seconds,apiserver_request_body_size_bytes,\
    apiserver_response_sizes,apiserver_admission_controller_admission_duration_seconds";

/// The servers that no test has, in the order in which they came back.
static IDLE: Mutex<VecDeque<PooledServer>> = Mutex::new(VecDeque::new());

/// One test's use of a server. Dropping it gives the server back.
pub struct Lease {
    relay: Relay,
    /// It is `None` only while the lease is dropped.
    server: Option<PooledServer>,
}

impl Lease {
    /// Resets an idle server that has these flags, or starts one.
    pub fn take(flags: &str) -> Self {
        stop_idle_servers_at_exit();
        let flags = format!("{flags} --disabled-metrics={UNUSED_METRICS}");
        let server = loop {
            match take_idle(&flags) {
                Some(server) if server.reset() => break server,
                Some(unfit) => drop(unfit),
                None => break PooledServer::start(flags),
            }
        };
        Self { relay: Relay::on_port(free_port(), server.control_plane.port), server: Some(server) }
    }

    pub fn port(&self) -> u16 {
        self.relay.port()
    }

    pub fn control_plane(&self) -> &ControlPlane {
        &self.server.as_ref().unwrap().control_plane
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.relay.set_blocked(true);
        if !thread::panicking() {
            IDLE.lock().extend(self.server.take());
        }
    }
}

fn take_idle(flags: &str) -> Option<PooledServer> {
    let mut idle = IDLE.lock();
    let index = idle.iter().position(|server| server.control_plane.flags == flags)?;
    idle.remove(index)
}

/// A static is never dropped, so without this the servers' folders would stay.
fn stop_idle_servers_at_exit() {
    extern "C" fn stop() {
        IDLE.lock().clear();
    }
    static REGISTERED: Once = Once::new();
    #[allow(unsafe_code)]
    // SAFETY: `stop` is a plain function, which lives as long as the process.
    REGISTERED.call_once(|| assert_eq!(unsafe { libc::atexit(stop) }, 0));
}

/// Each key in etcd, with the revision at which it was last written.
type Revisions = BTreeMap<String, String>;

struct PooledServer {
    control_plane: ControlPlane,
    started: Instant,
    /// What etcd held before the first lease.
    baseline: Revisions,
    /// The thread that started the processes waits until this is dropped, since on Linux they end with it.
    _parent_thread: mpsc::Sender<()>,
}

impl PooledServer {
    fn start(flags: String) -> Self {
        let started = Instant::now();
        let (send_control_plane, control_plane) = mpsc::channel();
        let (parent_thread, dropped) = mpsc::channel();
        thread::spawn(move || {
            // Go collects its garbage less often, which saves a fifth of a start.
            send_control_plane.send(ControlPlane::start(&flags, &[("GOGC", "400")])).unwrap();
            let _ = dropped.recv();
        });
        let control_plane = control_plane.recv().expect("the API server did not start");
        eventually(|| control_plane.api.json("GET", "/api/v1/namespaces/default/services/kubernetes", None));
        Self { baseline: revisions(&control_plane), control_plane, started, _parent_thread: parent_thread }
    }

    /// Removes what the last lease has left. Returns whether the server is as good as a new one.
    fn reset(&self) -> bool {
        if self.started.elapsed() > MAX_AGE {
            return false;
        }
        wait_equal(|| self.control_plane.open_watches(), BTreeMap::new());
        wait_equal(|| self.control_plane.api.open_streams(), 0);
        // A write that was under way when the lease ended shows in the next round.
        loop {
            let mut current = revisions(&self.control_plane);
            for (key, revision) in &self.baseline {
                if current.remove(key).as_ref() != Some(revision) {
                    return false;
                }
            }
            let added: Vec<_> = current.into_keys().collect();
            if added.is_empty() {
                return true;
            }
            if !added.iter().all(|key| RESETTABLE.iter().any(|(folder, _)| is_in_folder(key, folder))) {
                return false;
            }
            for (folder, list_path) in RESETTABLE {
                let keys: Vec<_> = added.iter().filter(|key| is_in_folder(key, folder)).collect();
                if !keys.is_empty() {
                    self.delete_keys(&keys);
                    self.wait_for_cache(list_path);
                }
            }
        }
    }

    /// Goes past the API server, where finalizers and grace periods would keep the objects.
    fn delete_keys(&self, keys: &[&String]) {
        let etcd = self.control_plane.etcd();
        for chunk in keys.chunks(MAX_OPERATIONS) {
            let deletions: Json = chunk
                .iter()
                .map(|key| json!({ "requestDeleteRange": { "key": BASE64_STANDARD.encode(key) } }))
                .collect();
            etcd.json("POST", "/v3/kv/txn", Some(&json!({ "success": deletions }))).unwrap();
        }
    }

    /// Waits until a list from the API server's watch cache has the same objects as a consistent one.
    fn wait_for_cache(&self, list_path: &str) {
        let uids = |query: &str| {
            let list = self.control_plane.api.get(&format!("{list_path}{query}"));
            let items = list["items"].as_array().unwrap();
            let mut uids: Vec<_> = items.iter().map(|item| item["metadata"]["uid"].to_string()).collect();
            uids.sort();
            uids
        };
        crate::wait_until(&format!("the cache of {list_path}"), || uids("?resourceVersion=0") == uids(""));
    }
}

fn is_in_folder(key: &str, folder: &str) -> bool {
    key.starts_with(&format!("/registry/{folder}/"))
}

fn revisions(control_plane: &ControlPlane) -> Revisions {
    // `0` is the character after `/`.
    let range = json!({
        "key": BASE64_STANDARD.encode("/registry/"), "range_end": BASE64_STANDARD.encode("/registry0"), "keys_only": true,
    });
    let answer = control_plane.etcd().json("POST", "/v3/kv/range", Some(&range)).unwrap();
    let mut revisions = Revisions::new();
    for entry in answer["kvs"].as_array().unwrap() {
        let key = String::from_utf8(BASE64_STANDARD.decode(entry["key"].as_str().unwrap()).unwrap()).unwrap();
        if !SERVERS_OWN_KEYS.iter().any(|own| key.starts_with(own)) {
            revisions.insert(key, entry["mod_revision"].as_str().unwrap().to_owned());
        }
    }
    revisions
}
