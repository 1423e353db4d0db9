//! A real etcd and kube-apiserver on loopback, which one test has to itself.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::{Mutex, MutexGuard};

use crate::{
    Api, Audit, Authority,
    api::sum_by_resource,
    control_plane::{ControlPlane, admin_api},
    pool::Lease,
};

const REQUESTS_METRIC: &str = "apiserver_request_total";

/// It begins with the namespaces `default` and `shop`, and with nothing that another test has made.
pub struct Cluster {
    pub api: Api,
    pub port: u16,
    pub authority: Arc<Authority>,
    audit: Mutex<Audit>,
    /// The server's metrics before this test. They are empty for a server that is the test's own.
    earlier_metrics: String,
    server: Server,
}

enum Server {
    Leased(Lease),
    Dedicated(ControlPlane),
}

impl Cluster {
    /// What makes an API server keep an [`audit`](Self::audit).
    pub const AUDIT_FLAGS: &str =
        "--audit-policy-file=audit.yaml --audit-log-path=audit.log --audit-log-maxsize=100000";

    /// Leases a server from the pool of this process.
    pub fn start() -> Self {
        Self::lease("")
    }

    /// Leases a server that keeps an [`audit`](Self::audit).
    pub fn audited() -> Self {
        Self::lease(Self::AUDIT_FLAGS)
    }

    /// Starts a server that is never reused, and so may be killed, restarted or restored.
    pub fn dedicated() -> Self {
        Self::with_flags("")
    }

    /// A [`dedicated`](Self::dedicated) one, with more flags for its API server.
    pub fn with_flags(flags: &str) -> Self {
        let control_plane = ControlPlane::start(flags, &[]);
        Self {
            api: control_plane.api.clone(),
            port: control_plane.port,
            authority: control_plane.authority.clone(),
            audit: Mutex::default(),
            earlier_metrics: String::new(),
            server: Server::Dedicated(control_plane),
        }
    }

    fn lease(flags: &str) -> Self {
        let lease = Lease::take(flags);
        let control_plane = lease.control_plane();
        Self {
            api: admin_api(lease.port(), &control_plane.authority),
            port: lease.port(),
            authority: control_plane.authority.clone(),
            earlier_metrics: control_plane.api.metrics(),
            audit: Mutex::new(Audit::from_end_of(&control_plane.audit_log())),
            server: Server::Leased(lease),
        }
    }

    fn control_plane(&self) -> &ControlPlane {
        match &self.server {
            Server::Leased(lease) => lease.control_plane(),
            Server::Dedicated(control_plane) => control_plane,
        }
    }

    #[track_caller]
    fn dedicated_control_plane(&mut self) -> &mut ControlPlane {
        match &mut self.server {
            Server::Leased(_) => panic!("a test that stops its server needs Cluster::dedicated"),
            Server::Dedicated(control_plane) => control_plane,
        }
    }

    /// Makes an empty cluster at the same address, with the same certificates.
    pub fn recreate(&mut self) {
        self.dedicated_control_plane().recreate();
        self.audit = Mutex::default();
    }

    /// Copies etcd's data as it is now.
    pub fn back_up(&self) {
        self.control_plane().back_up();
    }

    /// Starts again at the same address, from the last backup.
    pub fn restore(&mut self) {
        self.dedicated_control_plane().restore();
        self.audit = Mutex::default();
    }

    pub fn kill_server(&mut self) {
        self.dedicated_control_plane().kill_server();
    }

    /// Starts the API server on the data that etcd has, and waits until it is ready.
    pub fn start_server(&mut self) {
        self.dedicated_control_plane().start_server();
        self.audit = Mutex::default();
    }

    /// The API server's process.
    pub fn pid(&self) -> u32 {
        self.control_plane().pid()
    }

    pub fn audit(&self) -> MutexGuard<'_, Audit> {
        let control_plane = self.control_plane();
        assert!(control_plane.flags.contains("--audit"), "this cluster keeps no audit");
        let mut audit = self.audit.lock();
        audit.catch_up(&control_plane.audit_log());
        audit
    }

    /// etcd's JSON gateway, for filling a cluster faster than its API server can.
    pub fn etcd(&self) -> Api {
        self.control_plane().etcd()
    }

    /// By the server's own count: the open watches of each resource that has any, less its own.
    pub fn open_watches(&self) -> BTreeMap<String, i64> {
        self.control_plane().open_watches()
    }

    pub fn watches(&self, resource: &str) -> i64 {
        self.open_watches().get(resource).copied().unwrap_or(0)
    }

    /// By the server's own count: the open execs, forwards and logs.
    pub fn open_streams(&self) -> i64 {
        self.control_plane().api.open_streams()
    }

    /// How many requests with this verb (`LIST`, `WATCH`) have ended since the test got the server.
    pub fn finished(&self, verb: &str, resource: &str) -> i64 {
        let count = |metrics| sum_by_resource(metrics, REQUESTS_METRIC, verb).get(resource).copied().unwrap_or(0);
        let metrics = self.control_plane().api.metrics();
        count(&metrics) - count(&self.earlier_metrics)
    }
}
