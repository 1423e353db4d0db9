//! The types in which the API lists contexts. None of them holds a secret.

use serde::{Deserialize, Serialize};

/// Every context, where they came from, and what is wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContextList {
    /// kubectl's `current-context`, or `""`.
    pub current_context: String,
    /// The contexts, sorted by name.
    pub contexts: Vec<ContextInfo>,
    /// Unreadable files, and contexts that are unusable or shadowed.
    pub problems: Vec<Problem>,
    /// The files and folders that Kubetend reads and watches.
    pub sources: Vec<SourceInfo>,
    /// The ids of the contexts that were stopped by hand as a whole, and not resumed since.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<String>>", optional))]
    pub stopped: Vec<String>,
}

/// One context. A field that its kubeconfig entry leaves out is `""`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContextInfo {
    /// The id that commands use for the context. For a context that kubectl sees, this is its name.
    pub id: String,
    /// The context's name in its kubeconfig file.
    pub name: String,
    /// The name to display: the alias, else a short form of a provider-generated name, else the name. No two labels
    /// look alike.
    pub label: String,
    /// The user's own name for the context. It is not used as the label while it matches a name of another context.
    pub alias: Option<String>,
    /// The provider, if it can be recognised: `EKS`, `GKE`, `AKS`, `OpenShift` or `Teleport`.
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
    /// The favourite flag and the colour that the user has set.
    pub mark: Mark,
    /// Whether the context is production, because its whole cluster or its default namespace is marked as production.
    pub production: bool,
    /// The production namespaces, if only some namespaces of the cluster are production. Cluster-scoped objects then
    /// count as production too.
    pub production_namespaces: Vec<String>,
    /// Why changes and shells are refused in the context's default namespace, if they are.
    pub lock: Option<Lock>,
    /// When an unlocked production context locks again, in milliseconds since the epoch.
    pub unlocked_until: Option<i64>,
}

impl ContextInfo {
    /// The namespace that kubectl uses when none is named.
    #[doc(hidden)]
    pub fn default_namespace(&self) -> &str {
        if self.namespace.is_empty() { "default" } else { &self.namespace }
    }
}

/// Which part of a context's cluster is production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Production {
    /// This context is not production. Other namespaces that were marked individually stay production.
    Off,
    /// The context's default namespace and all cluster-scoped objects are production.
    Namespace,
    /// The whole cluster is production.
    Cluster,
}

/// Why a context is locked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Lock {
    /// The context is production. The user can unlock it for 15 minutes at a time.
    Production,
    /// The user has locked the context.
    ByHand,
    /// The app was started read-only, so no context can be unlocked.
    ReadOnly,
}

/// How a context logs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub source: String,
    /// The cause, with a line number where there is one.
    pub message: String,
}

impl Problem {
    #[doc(hidden)]
    pub fn new(source: String, message: String) -> Self {
        Self { source, message }
    }
}

/// A kubeconfig file, or a folder of them, that Kubetend reads and watches.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SourceInfo {
    /// Its absolute path.
    pub path: String,
    /// Whether it is an added source, as opposed to one of kubectl's own files.
    pub added: bool,
    /// Whether it exists now.
    pub exists: bool,
}

/// A user's display preferences for a context. They are stored in the settings, not in the kubeconfig.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Mark {
    /// Whether it is a favourite.
    pub favourite: bool,
    /// The context's colour in every view. A production context is red unless it has another colour.
    pub colour: Option<Colour>,
}

/// A context's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
