//! The contexts as the API shows them. Nothing here is secret.

use serde::{Deserialize, Serialize};

/// Every context, where they came from, and what is wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContextList {
    /// kubectl's `current-context`, or `""`.
    pub current_context: String,
    /// The contexts, sorted by name.
    pub contexts: Vec<ContextInfo>,
    /// Unreadable files, and contexts that are unusable or shadowed.
    pub problems: Vec<Problem>,
    /// The files and folders that are followed.
    pub sources: Vec<SourceInfo>,
    /// The ids of the contexts that were stopped by hand as a whole, and not resumed since.
    #[cfg_attr(test, ts(as = "Option<Vec<String>>", optional))]
    pub stopped: Vec<String>,
}

/// One context. What its entry leaves out is `""`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContextInfo {
    /// What commands call it. For a context that kubectl sees, this is its name.
    pub id: String,
    /// Its name in its file.
    pub name: String,
    /// What to show: its alias, else a short form of a provider's name, else its name. No two are alike.
    pub label: String,
    /// The user's own name for it. It is not the label while another context goes by it.
    pub alias: Option<String>,
    /// Its provider, if that can be told: `EKS`, `GKE`, `AKS`, `OpenShift` or `Teleport`.
    pub family: Option<String>,
    /// The name of its cluster entry.
    pub cluster: String,
    /// The name of its user entry.
    pub user: String,
    /// Its default namespace.
    pub namespace: String,
    /// The API server's address.
    pub server: String,
    /// The file that defines it.
    pub source: String,
    /// Whether it comes from an added source, which kubectl does not read.
    pub standalone: bool,
    /// How it logs in.
    pub login: LoginMethod,
    /// Whether its login plugin can be run on a terminal.
    pub terminal_login: bool,
    /// When its certificate or token expires, in milliseconds since the epoch, if that can be read.
    pub expires_at: Option<i64>,
    /// What is wrong with it.
    pub problem: Option<String>,
    /// The user's mark.
    pub mark: Mark,
    /// Whether it is production: its cluster is, or the namespace that it names.
    pub production: bool,
    /// If only some namespaces of its cluster are production: those. What has no namespace is then so too.
    pub production_namespaces: Vec<String>,
    /// Why changes and shells are refused in its own namespace, if they are.
    pub lock: Option<Lock>,
    /// When an unlocked production context locks again, in milliseconds since the epoch.
    pub unlocked_until: Option<i64>,
}

impl ContextInfo {
    /// The namespace that kubectl uses when none is named.
    pub(crate) fn home(&self) -> &str {
        if self.namespace.is_empty() { "default" } else { &self.namespace }
    }
}

/// What of a context's cluster is production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Production {
    /// Not this context. Other namespaces that were chosen one by one stay production.
    Off,
    /// The namespace that the context names, and what has no namespace.
    Namespace,
    /// All of it.
    Cluster,
}

/// Why a context is locked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Lock {
    /// It is production. It unlocks for 15 minutes at a time.
    Production,
    /// The user has locked it.
    ByHand,
    /// The app was started read-only, so nothing unlocks.
    ReadOnly,
}

/// How a context logs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum LoginMethod {
    /// No credentials.
    None,
    /// A bearer token, inline or in a file.
    Token,
    /// A client certificate.
    Certificate,
    /// A user name and password.
    Password,
    /// The OIDC auth provider.
    Oidc,
    /// An exec plugin.
    Exec,
}

/// Something wrong with a file, or with a context in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub source: String,
    /// The cause, with a line number where there is one.
    pub message: String,
}

/// A file or folder that is followed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SourceInfo {
    /// Its absolute path.
    pub path: String,
    /// Whether it was added, and is not one of kubectl's own files.
    pub added: bool,
    /// Whether it exists now.
    pub exists: bool,
}

/// What a user has noted on a context. It is stored in the settings, not in the kubeconfig.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Mark {
    /// Whether it is a favourite.
    pub favourite: bool,
    /// Its colour in every view. Production is red unless it has another.
    pub colour: Option<Colour>,
}

/// A context's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Colour {
    Red,
    Amber,
    Green,
    Blue,
    Purple,
}
