//! A real etcd and kube-apiserver on loopback.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    process::Command,
};

use serde_json::json;
use tempfile::TempDir;

use crate::{
    Api, Authority, Process, eventually,
    process::{free_port, tool},
    workloads,
};

pub const ADMIN_TOKEN: &str = "admin-token";
/// Another administrator's, to rotate to.
pub const SECOND_TOKEN: &str = "second-token";
/// May read the namespace `shop`, less its Secrets, and nothing else.
pub const DEVELOPER_TOKEN: &str = "developer-token";

pub struct Cluster {
    pub api: Api,
    pub port: u16,
    pub authority: Authority,
    server: Option<Process>,
    etcd: Option<(Process, u16)>,
    /// The watches that the server keeps on itself.
    own_watches: BTreeMap<String, i64>,
    folder: TempDir,
}

impl Cluster {
    /// It has the namespaces `default` and `shop`.
    pub fn start() -> Self {
        let folder = tempfile::Builder::new().prefix("kubetend-cluster-").tempdir().unwrap();
        let authority = Authority::default();
        let (serving, signing) = (authority.server(), authority.client("service-accounts"));
        let tokens = format!(
            "{ADMIN_TOKEN},admin,1,system:masters\n{SECOND_TOKEN},second,2,system:masters\n{DEVELOPER_TOKEN},developer,3\n"
        );
        for (name, text) in [
            ("ca.crt", &authority.pem),
            ("tls.crt", &serving.certificate),
            ("tls.key", &serving.key),
            ("sa.key", &signing.key),
            ("sa.crt", &signing.certificate),
            ("tokens", &tokens),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let port = free_port();
        let api = Api::new(&format!("https://127.0.0.1:{port}"), Some(&authority.pem), ADMIN_TOKEN);
        let mut cluster = Self { api, port, authority, server: None, etcd: None, own_watches: BTreeMap::new(), folder };
        cluster.recreate();
        cluster
    }

    /// Makes an empty cluster at the same address, with the same certificates.
    pub fn recreate(&mut self) {
        (self.server, self.etcd) = (None, None);
        let _ = fs::remove_dir_all(self.folder.path().join("etcd-data"));
        let (port, peer) = (free_port(), format!("http://127.0.0.1:{}", free_port()));
        let flags = format!(
            "--data-dir=etcd-data --quota-backend-bytes=8589934592 --listen-client-urls=http://127.0.0.1:{port} \
             --advertise-client-urls=http://127.0.0.1:{port} --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} \
             --initial-cluster=default={peer} --unsafe-no-fsync"
        );
        self.etcd = Some((self.spawn("etcd", &flags), port));
        self.start_server();
        self.api.create(workloads::namespace("shop"));
        let metadata = json!({ "name": "developer", "namespace": "shop" });
        let readable = ["pods", "pods/log", "events", "services", "configmaps", "deployments", "replicasets"];
        let rbac = "rbac.authorization.k8s.io";
        let rule = json!({ "apiGroups": ["", "apps"], "resources": readable, "verbs": ["get", "list", "watch"] });
        self.api.create(
            json!({ "apiVersion": format!("{rbac}/v1"), "kind": "Role", "metadata": metadata, "rules": [rule] }),
        );
        self.api.create(json!({
            "apiVersion": format!("{rbac}/v1"), "kind": "RoleBinding", "metadata": metadata,
            "roleRef": { "apiGroup": rbac, "kind": "Role", "name": "developer" }, "subjects": [{ "kind": "User", "name": "developer" }],
        }));
    }

    /// etcd's JSON gateway, for filling a cluster faster than its API server can.
    pub fn etcd(&self) -> Api {
        Api::new(&format!("http://127.0.0.1:{}", self.etcd.as_ref().unwrap().1), None, "")
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    /// Starts the API server on the data that etcd has, and waits until it is ready.
    pub fn start_server(&mut self) {
        let flags = format!(
            "--etcd-servers=http://127.0.0.1:{} --secure-port={} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
             --endpoint-reconciler-type=none --tls-cert-file=tls.crt --tls-private-key-file=tls.key --client-ca-file=ca.crt \
             --token-auth-file=tokens --authorization-mode=RBAC --service-account-key-file=sa.crt \
             --service-account-signing-key-file=sa.key --service-account-issuer=https://cluster.invalid \
             --service-cluster-ip-range=127.96.0.0/16 --disable-admission-plugins=ServiceAccount \
             --kubelet-preferred-address-types=InternalIP",
            self.etcd.as_ref().unwrap().1,
            self.port
        );
        let mut server = self.spawn("kube-apiserver", &flags);
        eventually(|| {
            assert!(
                !server.has_ended(),
                "kube-apiserver ended:\n{}",
                fs::read_to_string(self.folder.path().join("kube-apiserver.log")).unwrap()
            );
            self.api
                .send("GET", "/readyz", "*/*", None)
                .and_then(|_| self.api.json("GET", "/api/v1/namespaces/default", None))
        });
        self.server = Some(server);
        // After a mere restart, clients may be back before it is counted.
        if self.own_watches.is_empty() {
            let mut last = BTreeMap::new();
            self.own_watches = eventually(|| {
                let before = std::mem::replace(&mut last, self.metric("apiserver_longrunning_requests", "WATCH"));
                if before == last && last.contains_key("pods") {
                    Ok(before)
                } else {
                    Err("the server is still opening watches".into())
                }
            });
        }
    }

    /// By the server's own count: the open watches of each resource that has any, less its own.
    pub fn open_watches(&self) -> BTreeMap<String, i64> {
        let mut open = self.metric("apiserver_longrunning_requests", "WATCH");
        open.retain(|resource, count| {
            *count -= self.own_watches.get(resource).unwrap_or(&0);
            *count > 0
        });
        open
    }

    pub fn watches(&self, resource: &str) -> i64 {
        self.open_watches().get(resource).copied().unwrap_or(0)
    }

    /// How many requests with this verb (`LIST`, `WATCH`) have ended.
    pub fn finished(&self, verb: &str, resource: &str) -> i64 {
        self.metric("apiserver_request_total", verb).get(resource).copied().unwrap_or(0)
    }

    fn metric(&self, name: &str, verb: &str) -> BTreeMap<String, i64> {
        let text = String::from_utf8(self.api.send("GET", "/metrics", "text/plain", None).unwrap()).unwrap();
        let (name, verb) = (format!("{name}{{"), format!("verb=\"{verb}\""));
        let mut sums = BTreeMap::new();
        for line in text.lines().filter(|line| line.starts_with(&name) && line.contains(&verb)) {
            let resource =
                line.split(",resource=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap_or_default();
            *sums.entry(resource.to_owned()).or_default() +=
                line.rsplit(' ').next().unwrap().parse::<f64>().unwrap() as i64;
        }
        sums
    }

    fn spawn(&self, name: &str, flags: &str) -> Process {
        let log = File::create(self.folder.path().join(format!("{name}.log"))).unwrap();
        let mut command = Command::new(tool(name));
        Process::spawn(
            command
                .args(flags.split_whitespace())
                .env_clear()
                .current_dir(self.folder.path())
                .stdout(log.try_clone().unwrap())
                .stderr(log),
        )
    }
}
