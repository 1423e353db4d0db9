//! A plain client for setting a cluster up and for checking on it. It shares no code with the product.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    net::TcpStream,
    time::Duration,
};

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
            agent: config.timeout_global(Some(Duration::from_secs(120))).build().into(),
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

    /// Sends a request as a proxy would, with this client's token, and gives the status and the body.
    pub fn forward(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> (u16, Vec<u8>) {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        for (name, value) in headers.iter().copied().chain([("authorization", &*format!("Bearer {}", self.token))]) {
            request = request.header(name, value);
        }
        let response = match body {
            "" => self.agent.run(request.body(()).unwrap()),
            body => self.agent.run(request.body(body).unwrap()),
        };
        let mut response = response.unwrap();
        (response.status().as_u16(), response.body_mut().read_to_vec().unwrap())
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

    /// Makes a role and its binding, both named as the user.
    pub fn grant(&self, user: &str, namespace: Option<&str>, rules: Json) {
        let rbac = "rbac.authorization.k8s.io";
        let role = if namespace.is_some() { "Role" } else { "ClusterRole" };
        let version = format!("{rbac}/v1");
        let metadata = json!({ "name": user, "namespace": namespace });
        let rules = if rules.is_array() { rules } else { json!([rules]) };
        self.create(json!({ "apiVersion": version, "kind": role, "metadata": metadata, "rules": rules }));
        self.create(json!({
            "apiVersion": version, "kind": format!("{role}Binding"), "metadata": metadata,
            "roleRef": { "apiGroup": rbac, "kind": role, "name": user }, "subjects": [{ "kind": "User", "name": user }],
        }));
    }

    /// A user for a kubeconfig, who may `read` pods and Services, and `verb` their exec, attach and portforward.
    pub fn stream_user(&self, namespace: &str, read: &[&str], verb: &str) -> Json {
        let name = format!("{}-{verb}", read.join("-"));
        let rules = json!([
            { "apiGroups": [""], "resources": ["pods", "pods/log", "services"], "verbs": read },
            { "apiGroups": [""], "resources": ["pods/exec", "pods/attach", "pods/portforward"], "verbs": [verb] },
        ]);
        self.grant(&name, Some(namespace), rules);
        let attributes = json!({ "namespace": namespace, "verb": verb, "resource": "pods", "subresource": "exec" });
        let review = json!({ "spec": { "user": name, "resourceAttributes": attributes } });
        crate::wait_until("the role", || {
            self.json("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", Some(&review)).unwrap()["status"]["allowed"]
                == true
        });
        json!({ "token": crate::ADMIN_TOKEN, "as": name })
    }

    /// By the server's own count: the open execs, forwards and logs.
    pub fn open_streams(&self) -> i64 {
        self.metric("apiserver_longrunning_requests", "CONNECT").values().sum()
    }

    pub fn metric(&self, name: &str, verb: &str) -> BTreeMap<String, i64> {
        sum_by_resource(&self.metrics(), name, verb)
    }

    /// The server's metrics, in Prometheus' text format.
    pub(crate) fn metrics(&self) -> String {
        String::from_utf8(self.send("GET", "/metrics", "text/plain", None).unwrap()).unwrap()
    }

    /// Defines a namespaced kind that takes any fields, and waits until it is served.
    pub fn define_kind(&self, api_version: &str, kind: &str, has_status_subresource: bool) {
        let (group, version) = api_version.split_once('/').unwrap();
        let plural = plural(&kind.to_lowercase());
        let schema = json!({ "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } });
        let subresources = has_status_subresource.then(|| json!({ "status": {} }));
        self.create(json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": format!("{plural}.{group}") },
            "spec": {
                "group": group, "scope": "Namespaced", "names": { "plural": plural, "kind": kind },
                "versions": [{ "name": version, "served": true, "storage": true, "schema": schema, "subresources": subresources }],
            },
        }));
        crate::eventually(|| self.json("GET", &format!("/apis/{api_version}/{plural}"), None));
    }

    /// A forced server-side apply.
    pub fn apply(&self, manager: &str, object: &Json) -> Result<(), String> {
        let path = format!("{}?fieldManager={manager}&force=true", object_path(object));
        self.send("PATCH", &path, "application/apply-patch+yaml", Some(object)).map(drop)
    }

    /// Creates an object, and then sets its status if it has one.
    #[track_caller]
    pub fn create(&self, object: Json) -> Json {
        let path = collection_path(&object);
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

fn collection_path(object: &Json) -> String {
    let version = object["apiVersion"].as_str().unwrap();
    let kind = object["kind"].as_str().unwrap().to_lowercase();
    let namespace =
        object["metadata"]["namespace"].as_str().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    format!("/{}/{version}{namespace}/{}", if version == "v1" { "api" } else { "apis" }, plural(&kind))
}

pub fn plural(kind: &str) -> String {
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with('a')) {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

pub fn object_path(object: &Json) -> String {
    format!("{}/{}", collection_path(object), object["metadata"]["name"].as_str().unwrap())
}

/// Returns whether `object` has every field of `part`, and as many items in each list.
pub fn contains(object: &Json, part: &Json) -> bool {
    match (part, object) {
        (Json::Object(fields), _) => fields.iter().all(|(key, value)| contains(&object[key], value)),
        (Json::Array(parts), Json::Array(items)) => {
            parts.len() == items.len() && items.iter().zip(parts).all(|(item, part)| contains(item, part))
        }
        _ => object == part,
    }
}

/// Adds up the series of one metric that have this verb.
pub fn sum_by_resource(metrics: &str, name: &str, verb: &str) -> BTreeMap<String, i64> {
    let name = format!("{name}{{");
    let verb = format!("verb=\"{verb}\"");
    let mut sums = BTreeMap::new();
    for line in metrics.lines().filter(|line| line.starts_with(&name) && line.contains(&verb)) {
        let resource = line.split(",resource=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap_or_default();
        let value: f64 = line.rsplit(' ').next().unwrap().parse().unwrap();
        *sums.entry(resource.to_owned()).or_default() += value as i64;
    }
    sums
}

/// The body that a web server on a port of loopback answers, over a connection of its own.
pub fn fetch(port: u16, path: &str) -> io::Result<Vec<u8>> {
    let mut socket = TcpStream::connect(("127.0.0.1", port))?;
    let mut answer = Vec::new();
    socket.set_read_timeout(Some(Duration::from_secs(30)))?;
    socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
    socket.read_to_end(&mut answer)?;
    let head = answer.windows(4).position(|end| end == b"\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(answer.split_off(head + 4))
}
