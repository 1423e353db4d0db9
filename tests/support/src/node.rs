//! A real cluster of one node, which runs containers. `scripts/node` contains it.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::{ADMIN_TOKEN, Api, control_plane::write_secrets, eventually, process::free_port};

/// It ends when it is dropped, or when this process does.
pub struct Node {
    pub api: Api,
    pub port: u16,
    authority: String,
    script: Child,
}

impl Node {
    pub const BUSYBOX: &str = "lab.invalid/busybox:1";
    /// It has no shell, and sleeps.
    pub const BARE: &str = "lab.invalid/bare:1";

    pub fn start() -> Self {
        let folder = tempfile::Builder::new().prefix("kubetend-node-").tempdir().unwrap().keep();
        let port = free_port();
        let authority = write_secrets(&folder).pem;
        let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/node"));
        let script =
            command.arg(folder).arg(port.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let api = Api::new(&format!("https://127.0.0.1:{port}"), Some(&authority), ADMIN_TOKEN);
        let mut node = Self { api, port, authority, script };
        let said = BufReader::new(node.script.stdout.take().unwrap()).lines().next();
        assert_eq!(said.transpose().unwrap().as_deref(), Some("ready"), "the node did not start");
        node
    }

    /// Its entry in a kubeconfig, through `port` or a relay to it.
    pub fn entry(&self, port: u16) -> Json {
        json!({ "server": format!("https://127.0.0.1:{port}"), "certificate-authority-data": BASE64_STANDARD.encode(&self.authority) })
    }

    /// A container that runs a script of busybox's shell.
    pub fn container(name: &str, script: &str) -> Json {
        json!({ "name": name, "image": Self::BUSYBOX, "imagePullPolicy": "Never", "command": ["sh", "-c", script] })
    }

    /// Creates a pod with the label `app=<name>`, and does not wait for it.
    pub fn create_pod(&self, namespace: &str, name: &str, mut spec: Json) -> Json {
        spec["terminationGracePeriodSeconds"] = 1.into();
        let metadata = json!({ "name": name, "namespace": namespace, "labels": { "app": name } });
        self.api.create(json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec }))
    }

    /// Returns once the pod is ready.
    pub fn run(&self, namespace: &str, name: &str, container: Json) -> Json {
        let pod = self.create_pod(namespace, name, json!({ "containers": [container] }));
        self.ready(namespace, name, 1);
        pod
    }

    /// A Deployment and a Service `web`. Its pods serve their names on the port `http`, print `tick <name> <n>`
    /// five times a second, and go on for a second after they are told to stop.
    pub fn deploy_web(&self, namespace: &str, replicas: usize) {
        let script = "trap 'sleep 1; exit' TERM; hostname >/tmp/index.html; httpd -p 8080 -h /tmp
            while :; do echo tick $(hostname) $((n += 1)); sleep 0.2; done";
        let mut container = Self::container("main", script);
        container["ports"] = json!([{ "name": "http", "containerPort": 8080 }]);
        container["readinessProbe"] = json!({ "tcpSocket": { "port": 8080 }, "periodSeconds": 1 });
        let spec =
            json!({ "selector": { "app": "web" }, "ports": [{ "name": "www", "port": 80, "targetPort": "http" }] });
        let metadata = json!({ "name": "web", "namespace": namespace });
        self.api.create(json!({ "apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec }));
        self.deploy(namespace, "web", replicas, container);
    }

    /// Returns once the Deployment's pods are ready.
    pub fn deploy(&self, namespace: &str, name: &str, replicas: usize, container: Json) {
        let labels = json!({ "app": name });
        let metadata = json!({ "name": name, "namespace": namespace });
        let pod = json!({ "containers": [container], "terminationGracePeriodSeconds": 5 });
        let template = json!({ "metadata": { "labels": labels }, "spec": pod });
        let spec = json!({ "replicas": replicas, "selector": { "matchLabels": labels }, "template": template });
        self.api.create(json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec }));
        self.ready(namespace, name, replicas);
    }

    /// Waits until an app has exactly this many pods, all ready, and returns their names.
    pub fn ready(&self, namespace: &str, app: &str, amount: usize) -> Vec<String> {
        eventually(|| {
            let list = self.api.get(&format!("/api/v1/namespaces/{namespace}/pods?labelSelector=app%3D{app}"));
            let pods = list["items"].as_array().unwrap();
            let is_ready = |pod: &Json| {
                pod["status"]["containerStatuses"][0]["ready"] == true && pod["metadata"]["deletionTimestamp"].is_null()
            };
            let names = pods.iter().map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned());
            if pods.len() == amount && pods.iter().all(is_ready) { Ok(names.collect()) } else { Err(list.to_string()) }
        })
    }

    /// A rolling restart of `web`. Returns the new pods once the old ones are gone.
    pub fn roll(&self, namespace: &str, replicas: usize) -> Vec<String> {
        let old = self.ready(namespace, "web", replicas);
        let template = json!({ "metadata": { "annotations": { "restarted": fastrand::u64(..).to_string() } } });
        self.api.patch(
            &format!("/apis/apps/v1/namespaces/{namespace}/deployments/web"),
            json!({ "spec": { "template": template } }),
        );
        crate::wait_for("new pods", || {
            Some(self.ready(namespace, "web", replicas)).filter(|new| new.iter().all(|pod| !old.contains(pod)))
        })
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.script.wait();
    }
}
