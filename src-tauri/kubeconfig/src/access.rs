//! Everything that is needed to connect to a context: its cluster and user entries, validated as kubectl validates
//! them, and the content of the files that they refer to. Clients built from two equal [`Access`] values are
//! interchangeable.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use url::Url;

use super::document::{AuthProvider, ClusterEntry, DataOrFile, Exec, UserEntry, decode_base64};

/// The error that [`ReadFile`] returns for a missing file. The error of the entry that refers to the file ends with it.
pub const NO_SUCH_FILE: &str = "does not exist";

/// Reads a certificate, key or token file that an entry refers to.
pub type ReadFile<'a> = dyn FnMut(&Path) -> Result<Bytes, String> + 'a;

#[derive(Clone, PartialEq)]
pub struct Access {
    pub endpoint: Arc<Endpoint>,
    pub credentials: Arc<Credentials>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub server: Url,
    pub ca: Option<Bytes>,
    pub insecure: bool,
    pub tls_server_name: String,
    pub proxy: Option<Url>,
    pub disable_compression: bool,
    /// The JSON that an exec plugin receives as its cluster's `config`.
    pub exec_config: Option<String>,
}

impl Endpoint {
    /// Describes a server that is not a cluster, such as an OIDC issuer.
    pub fn plain(server: Url, ca: Option<Bytes>) -> Self {
        let tls_server_name = String::new();
        Self { server, ca, insecure: false, tls_server_name, proxy: None, disable_compression: true, exec_config: None }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Credentials {
    pub token: Option<String>,
    /// The username and the password for basic authentication.
    pub basic: Option<(String, String)>,
    pub identity: Option<Identity>,
    pub exec: Option<Exec>,
    pub oidc: Option<Oidc>,
    /// The names and values of the impersonation headers.
    pub impersonation: Vec<(String, String)>,
}

/// A client certificate and its key, as PEM.
#[derive(Clone, PartialEq)]
pub struct Identity {
    pub certificate: Bytes,
    pub key: Bytes,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: String,
    pub id_token: String,
    pub refresh_token: String,
    pub ca: Option<Bytes>,
    /// The kubeconfig file that refreshed tokens are written back to.
    pub file: PathBuf,
    /// The name of the user entry in that file.
    pub user: String,
}

impl Oidc {
    /// When the stored ID token expires, in milliseconds since the epoch.
    pub fn expiry(&self) -> Option<i64> {
        super::describe::token_expiry(&self.id_token)
    }
}

impl Endpoint {
    pub fn resolve(entry: &ClusterEntry, read: &mut ReadFile<'_>) -> Result<Self, String> {
        if entry.server.is_empty() {
            return Err("it has no server".into());
        }
        // kubectl uses plain HTTP if the server's address has no scheme.
        let scheme = if entry.server.contains("://") { "" } else { "http://" };
        let server = parse_url(&format!("{scheme}{}", entry.server), "server", &["https", "http"])?;
        let proxy = (!entry.proxy_url.is_empty())
            .then(|| parse_url(&entry.proxy_url, "proxy-url", &["http", "https", "socks5"]));
        let ca = load_pem(&entry.ca, "certificate-authority", read)?;
        if ca.is_some() && entry.insecure {
            return Err("it has both a certificate authority and insecure-skip-tls-verify".into());
        }
        Ok(Self {
            server,
            ca,
            insecure: entry.insecure,
            tls_server_name: entry.tls_server_name.clone(),
            proxy: proxy.transpose()?,
            disable_compression: entry.disable_compression,
            exec_config: entry.exec_config.clone(),
        })
    }

    pub fn is_tls(&self) -> bool {
        self.server.scheme() == "https"
    }
}

impl Credentials {
    pub fn resolve(entry: &UserEntry, name: &str, file: &Path, read: &mut ReadFile<'_>) -> Result<Self, String> {
        let token = resolve_token(entry, read)?;
        let has_basic_auth = !entry.username.is_empty() || !entry.password.is_empty();
        let basic = has_basic_auth.then(|| (entry.username.clone(), entry.password.clone()));
        if token.is_some() && basic.is_some() {
            return Err("it has both a token and a username or password".into());
        }
        let identity = match load_pem(&entry.certificate, "client-certificate", read)? {
            Some(certificate) => {
                let key = load_pem(&entry.key, "client-key", read)?.ok_or("it has a client certificate but no key")?;
                Some(Identity { certificate, key })
            }
            None => None,
        };
        if let Some(exec) = &entry.exec {
            check_exec(exec, entry)?;
        }
        let has_auth_header = token.is_some() || basic.is_some();
        let oidc = entry.provider.as_ref().map(|provider| resolve_oidc(provider, name, file, read)).transpose()?;
        Ok(Self {
            exec: entry.exec.clone().filter(|_| !has_auth_header && identity.is_none()),
            oidc: oidc.filter(|_| !has_auth_header),
            token,
            basic,
            identity,
            impersonation: entry.impersonation.clone(),
        })
    }
}

/// The entry's bearer token. A `tokenFile` that can be read takes precedence over an inline `token`.
fn resolve_token(entry: &UserEntry, read: &mut ReadFile<'_>) -> Result<Option<String>, String> {
    let token = match &entry.token_file {
        Some(path) => match read(path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).trim().to_owned(),
            Err(cause) if entry.token.is_empty() => return Err(format!("tokenFile {} {cause}", path.display())),
            Err(_) => entry.token.clone(),
        },
        None => entry.token.clone(),
    };
    if token.chars().any(char::is_control) {
        return Err("its token holds a line break or another control character".into());
    }
    Ok((!token.is_empty()).then_some(token))
}

fn check_exec(exec: &Exec, entry: &UserEntry) -> Result<(), String> {
    if entry.provider.is_some() {
        return Err("it has both an exec plugin and an auth-provider".into());
    }
    if exec.command.is_empty() {
        return Err("its exec plugin has no command".into());
    }
    if exec.env.iter().any(|(name, _)| name.is_empty()) {
        return Err("a variable of its exec plugin has no name".into());
    }
    let version = exec.api_version.strip_prefix("client.authentication.k8s.io/");
    match (version, exec.interactive_mode.as_str()) {
        (Some("v1" | "v1beta1"), "Never" | "IfAvailable" | "Always") | (Some("v1beta1"), "") => Ok(()),
        (Some("v1" | "v1beta1"), _) => {
            Err("its exec plugin needs an interactiveMode of Never, IfAvailable or Always".into())
        }
        _ => Err("its exec plugin's apiVersion must be client.authentication.k8s.io/v1 or v1beta1".into()),
    }
}

fn resolve_oidc(provider: &AuthProvider, user: &str, file: &Path, read: &mut ReadFile<'_>) -> Result<Oidc, String> {
    if provider.name != "oidc" {
        return Err("kubectl supports no auth-provider but oidc; use your cloud's exec plugin".into());
    }
    let setting = |key: &str| provider.config.get(key).cloned().unwrap_or_default();
    if let Some(missing) = ["idp-issuer-url", "client-id"].into_iter().find(|key| setting(key).is_empty()) {
        return Err(format!("its oidc provider has no {missing}"));
    }
    let data = decode_base64(&setting("idp-certificate-authority-data"))
        .ok_or("idp-certificate-authority-data is not valid base64")?;
    let path = Some(setting("idp-certificate-authority")).filter(|path| !path.is_empty() && data.is_empty());
    let path = path.map(|path| super::absolute(Path::new(&path)));
    Ok(Oidc {
        issuer: setting("idp-issuer-url"),
        client_id: setting("client-id"),
        client_secret: setting("client-secret"),
        id_token: setting("id-token"),
        refresh_token: setting("refresh-token"),
        ca: load_pem(&DataOrFile { data, file: path }, "idp-certificate-authority", read)?,
        file: file.to_owned(),
        user: user.to_owned(),
    })
}

/// Loads a certificate or key that is given either as a file in the field `key`, or inline in `<key>-data`.
fn load_pem(source: &DataOrFile, key: &str, read: &mut ReadFile<'_>) -> Result<Option<Bytes>, String> {
    let has_data = !source.data.is_empty();
    match &source.file {
        Some(_) if has_data => Err(format!("it has both {key} and {key}-data")),
        Some(path) => read(path).map(Some).map_err(|cause| format!("{key} {} {cause}", path.display())),
        None => Ok(has_data.then(|| source.data.clone())),
    }
}

fn parse_url(text: &str, key: &str, schemes: &[&str]) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|cause| format!("its {key} is not a URL: {cause}"))?;
    if !schemes.contains(&url.scheme()) || url.host().is_none() {
        return Err(format!("its {key} needs a host and one of the schemes {}", schemes.join(", ")));
    }
    Ok(url)
}
