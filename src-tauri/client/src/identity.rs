//! Tells clusters apart, whatever their contexts are called.

use kubetend_common::{ErrorCode, Result, text::sha256};
use kubetend_kinds::untyped::meta;
use kubetend_kubeconfig::{Access, Credentials};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Session;

/// Which cluster a context leads to. It holds no credential, so it may be stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterId {
    /// The uid of the namespace `kube-system`. `None` if it was not read, or the role may not read it.
    pub uid: Option<String>,
    /// A hash of the server's address, its CA and its TLS server name.
    pub endpoint: String,
    /// A hash of the login's settings, by which a proxy such as Teleport chooses the cluster.
    pub login: String,
}

impl ClusterId {
    /// Builds the id from the kubeconfig alone, so it has no uid.
    pub fn from_config(access: &Access) -> Self {
        let endpoint = &access.endpoint;
        let ca = endpoint.ca.as_deref().map(sha256);
        let address = json!([endpoint.server.as_str(), ca, endpoint.tls_server_name]);
        Self { uid: None, endpoint: hash(&address), login: hash(&login_settings(&access.credentials)) }
    }

    /// Whether both ids are known to mean the same cluster. This is false if only one of them has a uid.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.uid, &other.uid) {
            (None, None) => self.has_same_config(other),
            (ours, theirs) => ours == theirs,
        }
    }

    pub fn has_same_config(&self, other: &Self) -> bool {
        self.endpoint == other.endpoint && self.login == other.login
    }
}

/// Leaves out tokens and keys, because they change while the cluster stays the same.
fn login_settings(credentials: &Credentials) -> Json {
    json!({
        "exec": credentials.exec.as_ref().map(|exec| json!([exec.command, exec.args, exec.env])),
        "oidc": credentials.oidc.as_ref().map(|oidc| json!([oidc.issuer, oidc.client_id])),
        "user": credentials.basic.as_ref().map(|(user, _)| user),
        "subject": credentials.identity.as_ref().and_then(|identity| subject(&identity.certificate)),
    })
}

fn subject(certificate: &[u8]) -> Option<String> {
    let (_, pem) = x509_parser::pem::parse_x509_pem(certificate).ok()?;
    Some(pem.parse_x509().ok()?.subject().to_string())
}

fn hash(value: &Json) -> String {
    sha256(value.to_string().as_bytes())
}

impl Session {
    /// Asks the server each time, because a login plugin may lead to another cluster with no change to the kubeconfig.
    pub async fn cluster_id(&self) -> Result<ClusterId> {
        let uid = match self.get_json::<Json>("/api/v1/namespaces/kube-system").await {
            Ok(namespace) => Some(meta(&namespace, "uid").to_owned()).filter(|uid| !uid.is_empty()),
            Err(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound) => None,
            Err(error) => return Err(error),
        };
        Ok(ClusterId { uid, ..ClusterId::from_config(&self.access) })
    }
}
