//! The processes and the files of one etcd and one kube-apiserver on loopback.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use serde_json::json;
use tempfile::TempDir;

use crate::{
    Api, Authority, Process, audit, eventually,
    process::{free_port, tool},
    signal, workloads,
};

pub const ADMIN_TOKEN: &str = "admin-token";
/// Another administrator's, to rotate to.
pub const SECOND_TOKEN: &str = "second-token";
/// May read the namespace `shop`, less its Secrets, and nothing else.
pub const DEVELOPER_TOKEN: &str = "developer-token";
/// May get, list and watch everything, by a role.
pub const READER_TOKEN: &str = "reader-token";
/// May get and list everything, and watch nothing.
pub const LISTER_TOKEN: &str = "lister-token";

pub struct ControlPlane {
    pub api: Api,
    pub port: u16,
    pub authority: Arc<Authority>,
    /// For the API server, beside those that it always has.
    pub flags: String,
    environment: &'static [(&'static str, &'static str)],
    server: Option<Process>,
    etcd: Option<Process>,
    etcd_port: u16,
    /// The watches that the server keeps on itself.
    own_watches: BTreeMap<String, i64>,
    folder: TempDir,
}

/// Writes the keys, the tokens and the audit policy of an API server.
pub fn write_secrets(folder: &Path) -> Authority {
    let authority = Authority::default();
    let serving = authority.server();
    let signing = authority.client("service-accounts");
    let tokens = format!(
        "{ADMIN_TOKEN},admin,1,system:masters\n{SECOND_TOKEN},second,2,system:masters\n{DEVELOPER_TOKEN},developer,3\n\
             {READER_TOKEN},reader,4\n{LISTER_TOKEN},lister,5\n"
    );
    for (name, text) in [
        ("ca.crt", &authority.pem),
        ("tls.crt", &serving.certificate),
        ("tls.key", &serving.key),
        ("sa.key", &signing.key),
        ("sa.crt", &signing.certificate),
        ("tokens", &tokens),
        ("audit.yaml", &audit::POLICY.to_owned()),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    authority
}

impl ControlPlane {
    pub fn start(flags: &str, environment: &'static [(&'static str, &'static str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("kubetend-cluster-").tempdir().unwrap();
        let authority = Arc::new(write_secrets(folder.path()));
        let port = free_port();
        let mut control_plane = Self {
            api: admin_api(port, &authority),
            port,
            authority,
            flags: flags.into(),
            environment,
            server: None,
            etcd: None,
            etcd_port: 0,
            own_watches: BTreeMap::new(),
            folder,
        };
        control_plane.recreate();
        control_plane
    }

    pub fn recreate(&mut self) {
        self.kill_both();
        let _ = fs::remove_dir_all(self.folder.path().join("etcd-data"));
        self.start_etcd();
        self.start_server();
        self.api.create(workloads::namespace("shop"));
        let readable = ["pods", "pods/log", "events", "services", "configmaps", "deployments", "replicasets"];
        let list = ["get", "list"];
        let watch = ["get", "list", "watch"];
        self.api.grant(
            "developer",
            Some("shop"),
            json!({ "apiGroups": ["", "apps"], "resources": readable, "verbs": watch }),
        );
        self.api.grant("reader", None, json!({ "apiGroups": ["*"], "resources": ["*"], "verbs": watch }));
        self.api.grant("lister", None, json!({ "apiGroups": ["*"], "resources": ["*"], "verbs": list }));
    }

    pub fn back_up(&self) {
        let etcd = self.etcd.as_ref().unwrap().0.id();
        signal(etcd, "STOP");
        self.shell("rm -rf backup && cp -a etcd-data backup");
        signal(etcd, "CONT");
    }

    pub fn restore(&mut self) {
        self.kill_both();
        self.shell("rm -rf etcd-data && cp -a backup etcd-data");
        self.start_etcd();
        self.start_server();
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    fn kill_both(&mut self) {
        self.server = None;
        self.etcd = None;
    }

    /// The API server's process.
    pub fn pid(&self) -> u32 {
        self.server.as_ref().unwrap().0.id()
    }

    pub fn etcd(&self) -> Api {
        Api::new(&format!("http://127.0.0.1:{}", self.etcd_port), None, "")
    }

    pub fn audit_log(&self) -> PathBuf {
        self.folder.path().join("audit.log")
    }

    pub fn open_watches(&self) -> BTreeMap<String, i64> {
        let mut open = self.api.metric("apiserver_longrunning_requests", "WATCH");
        open.retain(|resource, count| {
            *count -= self.own_watches.get(resource).unwrap_or(&0);
            *count > 0
        });
        open
    }

    fn start_etcd(&mut self) {
        let port = free_port();
        let peer = format!("http://127.0.0.1:{}", free_port());
        let flags = format!(
            "--data-dir=etcd-data --quota-backend-bytes=8589934592 --listen-client-urls=http://127.0.0.1:{port} \
             --advertise-client-urls=http://127.0.0.1:{port} --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} \
             --initial-cluster=default={peer} --unsafe-no-fsync"
        );
        self.etcd = Some(self.spawn("etcd", &flags));
        self.etcd_port = port;
    }

    pub fn start_server(&mut self) {
        let _ = fs::remove_file(self.audit_log());
        let flags = format!(
            "--etcd-servers=http://127.0.0.1:{} --secure-port={} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
             --endpoint-reconciler-type=none --tls-cert-file=tls.crt --tls-private-key-file=tls.key --client-ca-file=ca.crt \
             --token-auth-file=tokens --authorization-mode=RBAC --service-account-key-file=sa.crt \
             --service-account-signing-key-file=sa.key --service-account-issuer=https://cluster.invalid \
             --service-cluster-ip-range=127.96.0.0/16 --disable-admission-plugins=ServiceAccount \
             --kubelet-preferred-address-types=InternalIP {}",
            self.etcd_port, self.port, self.flags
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
                let before = std::mem::replace(&mut last, self.api.metric("apiserver_longrunning_requests", "WATCH"));
                if before == last && last.contains_key("pods") {
                    Ok(before)
                } else {
                    Err("the server is still opening watches".into())
                }
            });
        }
    }

    fn shell(&self, line: &str) {
        assert!(Command::new("sh").args(["-c", line]).current_dir(self.folder.path()).status().unwrap().success());
    }

    fn spawn(&self, name: &str, flags: &str) -> Process {
        let log = File::create(self.folder.path().join(format!("{name}.log"))).unwrap();
        let mut command = Command::new(tool(name));
        Process::spawn(
            command
                .args(flags.split_whitespace())
                .env_clear()
                .envs(self.environment.iter().copied())
                .current_dir(self.folder.path())
                .stdout(log.try_clone().unwrap())
                .stderr(log),
        )
    }
}

/// An administrator's client for the API server that this port leads to.
pub fn admin_api(port: u16, authority: &Authority) -> Api {
    Api::new(&format!("https://127.0.0.1:{port}"), Some(&authority.pem), ADMIN_TOKEN)
}
