//! Shells, copies, forwards, logs, rollouts and drains on a real node. It needs root: `scripts/test --node`.

#[allow(dead_code, reason = "shared with the core's tests")]
#[path = "../core/app.rs"]
mod app;
#[path = "../core/calls.rs"]
mod calls;
mod changes;
mod copies;
mod faults;
mod files;
mod forwards;
mod helm;
mod helm_changes;
mod insights;
mod loans;
mod logs;
mod node_shell;
mod shells;
mod usage;
mod window;

use std::{
    ops::Deref,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use kubetend_testkit::{workloads::namespace, *};
use parking_lot::{Mutex, MutexGuard};

use crate::app::App;

pub const IDLE: &str = "exec sleep 100000";

/// The node, for one test at a time, since the server counts all streams together.
pub struct NodeLease {
    /// With the contexts `admin`, and `creator`, whose role has `create` alone and so takes SPDY.
    pub app: App,
    pub home: Home,
    /// A namespace of its own.
    pub space: String,
    node: MutexGuard<'static, Node>,
}

impl NodeLease {
    pub fn open() -> Self {
        static NODE: LazyLock<Mutex<Node>> = LazyLock::new(|| Mutex::new(Node::start()));
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let node = NODE.lock();
        let space = format!("lab-{}", MADE.fetch_add(1, Relaxed));
        node.api.create(namespace(&space));
        let creator = node.api.stream_user(&space, &["get", "list", "watch"], "create");
        let entry = node.entry(node.port);
        let (home, app) = App::on(&[("admin", entry.clone(), app::token(ADMIN_TOKEN)), ("creator", entry, creator)]);
        home.kubectl(&format!("config set-context admin --namespace={space}"));
        wait_equal(|| node.api.open_streams(), 0);
        Self { app, home, space, node }
    }

    /// Runs a script in the pod `p`, through kubectl.
    #[track_caller]
    pub fn exec(&self, script: &str) -> String {
        let output = self.home.kubectl_command().args(["exec", "p", "--", "sh", "-c", script]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Deref for NodeLease {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl Drop for NodeLease {
    fn drop(&mut self) {
        let _ = self.api.json("DELETE", &format!("/api/v1/namespaces/{}", self.space), None);
    }
}
