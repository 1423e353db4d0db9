//! A real nginx in front of a cluster, which can be made to refuse every request for a while.

use std::{fs, net::TcpStream, process::Command};

use tempfile::TempDir;

use crate::{Cluster, Pair, Process, eventually, process::free_port};

const REFUSALS: [u16; 3] = [401, 403, 429];

pub struct Nginx {
    pub port: u16,
    _server: Process,
    folder: TempDir,
}

impl Nginx {
    /// `protocol` is `http2` or `""`. `settings` are directives for its one location.
    pub fn start(cluster: &Cluster, protocol: &str, settings: &str) -> Self {
        Self::with(cluster, &cluster.authority.server(), protocol, "", settings)
    }

    /// With a certificate of its own, and directives about TLS.
    pub fn with(cluster: &Cluster, pair: &Pair, protocol: &str, tls: &str, settings: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("kubetend-nginx-").tempdir().unwrap();
        let port = free_port();
        let root = folder.path().display();
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path {root};"));
        let refusals = REFUSALS.map(|status| format!("if (-f {root}/{status}) {{ return {status}; }}"));
        let config = format!(
            "daemon off; master_process off; pid {root}/pid; events {{ worker_connections 1000; }}
            http {{ map $status $refused {{ ~^(401|403|429) 1; default 0; }} access_log {root}/refusals combined if=$refused; {}
              server {{
                listen 127.0.0.1:{port} ssl {protocol}; ssl_certificate {root}/crt; ssl_certificate_key {root}/key; {tls}
                error_page 429 @throttled;
                location @throttled {{ add_header Retry-After 1 always; return 429; }}
                location / {{ {} proxy_pass {}; proxy_http_version 1.1; proxy_buffering off; {settings} }}
            }} }}",
            temporary.concat(),
            refusals.concat(),
            cluster.api.url,
        );
        for (name, text) in [("crt", &pair.certificate), ("key", &pair.key), ("nginx.conf", &config)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        // Debian keeps it off the PATH of ordinary users.
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        let mut server = Process::spawn(
            Command::new("nginx")
                .env("PATH", path)
                .args(["-c", "nginx.conf", "-e", "error.log", "-p"])
                .arg(folder.path()),
        );
        eventually(|| {
            assert!(
                !server.has_ended(),
                "nginx ended:\n{}",
                fs::read_to_string(folder.path().join("error.log")).unwrap()
            );
            TcpStream::connect(("127.0.0.1", port)).map_err(|error| error.to_string())
        });
        Self { port, _server: server, folder }
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    /// How many requests it has refused since the last call of [`refuse`](Self::refuse).
    pub fn refusals(&self) -> usize {
        fs::read_to_string(self.folder.path().join("refusals")).unwrap().lines().count()
    }

    /// Answers every new request with 401, 403 or 429, or with `None` passes them on again.
    pub fn refuse(&self, status: Option<u16>) {
        fs::write(self.folder.path().join("refusals"), "").unwrap();
        for known in REFUSALS {
            let flag = self.folder.path().join(known.to_string());
            if status == Some(known) {
                fs::write(flag, "").unwrap();
            } else if flag.exists() {
                fs::remove_file(flag).unwrap();
            }
        }
    }
}
