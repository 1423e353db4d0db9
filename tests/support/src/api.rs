//! A plain client for setting a cluster up and for checking on it. It shares no code with the product.

use serde_json::{Value as Json, json};
use ureq::{
    Agent,
    http::Request,
    tls::{Certificate, RootCerts, TlsConfig},
};

#[derive(Clone)]
pub struct Api {
    agent: Agent,
    pub url: String,
    token: String,
}

impl Api {
    /// Without a CA, for plain HTTP.
    pub fn new(url: &str, ca: Option<&str>, token: &str) -> Self {
        let roots: Vec<_> = ca.iter().map(|pem| Certificate::from_pem(pem.as_bytes()).unwrap()).collect();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(crate::pki::provider());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .tls_config(tls.build())
            .max_idle_connections_per_host(8);
        Self {
            agent: config.timeout_global(Some(std::time::Duration::from_secs(120))).build().into(),
            url: url.to_owned(),
            token: token.to_owned(),
        }
    }

    /// `media` is the type of the body and of the answer. A failing status is an error.
    pub fn send(&self, method: &str, path: &str, media: &str, body: Option<&Json>) -> Result<Vec<u8>, String> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = if self.token.is_empty() {
            request
        } else {
            request.header("authorization", format!("Bearer {}", self.token))
        };
        let response = match body {
            Some(body) => self.agent.run(request.header("content-type", media).body(body.to_string()).unwrap()),
            None => self.agent.run(request.header("accept", media).body(()).unwrap()),
        };
        let failed = |cause: &dyn std::fmt::Display| format!("{method} {path}: {cause}");
        let mut response = response.map_err(|error| failed(&error))?;
        let bytes = response.body_mut().with_config().limit(u64::MAX).read_to_vec().map_err(|error| failed(&error))?;
        if response.status().is_success() { Ok(bytes) } else { Err(failed(&String::from_utf8_lossy(&bytes))) }
    }

    pub fn json(&self, method: &str, path: &str, body: Option<&Json>) -> Result<Json, String> {
        let media = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        self.send(method, path, media, body).map(|bytes| serde_json::from_slice(&bytes).unwrap())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Json {
        self.json("GET", path, None).unwrap()
    }

    #[track_caller]
    pub fn patch(&self, path: &str, patch: Json) -> Json {
        self.json("PATCH", path, Some(&patch)).unwrap()
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.json("DELETE", &format!("{path}?gracePeriodSeconds=0&propagationPolicy=Background"), None).unwrap();
    }

    /// Creates an object, and then sets its status if it has one.
    #[track_caller]
    pub fn create(&self, object: Json) -> Json {
        let (version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap().to_lowercase());
        let namespace =
            object["metadata"]["namespace"].as_str().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        let plural = if kind.ends_with('s') { "es" } else { "s" };
        let path = format!("/{}/{version}{namespace}/{kind}{plural}", if version == "v1" { "api" } else { "apis" });
        let created =
            self.json("POST", &format!("{path}?fieldManager=kube-controller-manager"), Some(&object)).unwrap();
        match object.get("status") {
            Some(status) => self.patch(
                &format!("{path}/{}/status?fieldManager=kubelet", created["metadata"]["name"].as_str().unwrap()),
                json!({ "status": status }),
            ),
            None => created,
        }
    }
}
