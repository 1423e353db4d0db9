//! Parses one kubeconfig file into its entries, as they are written except that relative paths are made absolute.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, alphabet, engine};
use bytes::Bytes;
use indexmap::IndexMap;

use crate::yaml::{self, Node, Value};

/// Entries by name. A malformed entry is stored as its error, and does not affect the other entries.
pub type Entries<T> = IndexMap<String, Result<Arc<T>, String>>;

/// The content of one kubeconfig file.
#[derive(Default)]
pub struct Document {
    pub current_context: String,
    pub clusters: Entries<ClusterEntry>,
    pub users: Entries<UserEntry>,
    pub contexts: Entries<ContextEntry>,
    /// Errors for which kubectl would reject the whole file.
    pub problems: Vec<String>,
}

#[derive(Default)]
pub struct ContextEntry {
    pub cluster: String,
    pub user: String,
    pub namespace: String,
}

pub struct ClusterEntry {
    pub server: String,
    pub tls_server_name: String,
    pub insecure: bool,
    pub ca: DataOrFile,
    pub proxy_url: String,
    pub disable_compression: bool,
    /// The extension that an exec plugin receives as its cluster's `config`, as JSON.
    pub exec_config: Option<String>,
}

#[derive(Default)]
pub struct UserEntry {
    pub certificate: DataOrFile,
    pub key: DataOrFile,
    pub token: String,
    pub token_file: Option<PathBuf>,
    pub username: String,
    pub password: String,
    /// The names and values of the impersonation headers.
    pub impersonation: Vec<(String, String)>,
    pub provider: Option<AuthProvider>,
    pub exec: Option<Exec>,
}

/// A certificate or key, given inline or as a file.
#[derive(Default)]
pub struct DataOrFile {
    pub data: Bytes,
    pub file: Option<PathBuf>,
}

pub struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Exec {
    pub api_version: String,
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub install_hint: String,
    pub provide_cluster_info: bool,
    pub interactive_mode: String,
}

impl Exec {
    pub fn is_interactive(&self) -> bool {
        self.interactive_mode != "Never"
    }
}

impl Document {
    /// Parses a file's content. Relative paths in it resolve against `folder`.
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self, String> {
        let text = super::encoding::decode(bytes)?;
        let root = yaml::parse(&text)?;
        Self::from_tree(&root, folder)
    }

    pub fn from_tree(root: &Node, folder: &Path) -> Result<Self, String> {
        if !matches!(root.value, Value::Map(_) | Value::Null) {
            return Err(format!("line {}: a kubeconfig must be a map", root.line));
        }
        let reader = EntryReader { folder, problems: RefCell::default() };
        for (key, expected) in [("apiVersion", "v1"), ("kind", "Config")] {
            let actual = reader.text(root, key)?;
            if !actual.is_empty() && actual != expected {
                let line = root.get(key).map_or(root.line, |node| node.line);
                return Err(format!("line {line}: not a kubeconfig: {key} must be {expected}"));
            }
        }
        Ok(Self {
            current_context: reader.text(root, "current-context")?,
            clusters: reader.entries(root, "clusters", "cluster", EntryReader::cluster)?,
            users: reader.entries(root, "users", "user", EntryReader::user)?,
            contexts: reader.entries(root, "contexts", "context", EntryReader::context)?,
            problems: reader.problems.take(),
        })
    }

    /// Replaces each malformed entry with its last well-formed version from `earlier`, if there is one.
    pub fn restore_malformed_entries(&mut self, earlier: &Self) {
        fn restore<T>(entries: &mut Entries<T>, earlier: &Entries<T>) {
            for (name, entry) in entries.iter_mut().filter(|(_, entry)| entry.is_err()) {
                if let Some(Ok(good)) = earlier.get(name) {
                    *entry = Ok(good.clone());
                }
            }
        }
        restore(&mut self.clusters, &earlier.clusters);
        restore(&mut self.users, &earlier.users);
        restore(&mut self.contexts, &earlier.contexts);
    }
}

/// Decodes base64 the way Go does, which skips line breaks.
pub fn decode_base64(text: &str) -> Option<Bytes> {
    const GO_BASE64: engine::GeneralPurpose = engine::GeneralPurpose::new(
        &alphabet::STANDARD,
        engine::GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    GO_BASE64.decode(text).or_else(|_| GO_BASE64.decode(text.replace(['\r', '\n'], ""))).ok().map(Bytes::from)
}

/// Reads typed entries from the YAML tree, and collects the problems that do not stop it.
struct EntryReader<'a> {
    folder: &'a Path,
    problems: RefCell<Vec<String>>,
}

type FieldResult<T> = Result<T, String>;

fn type_error<T>(node: &Node, key: &str, what: &str) -> FieldResult<T> {
    Err(format!("line {}: {key} must be {what}", node.line))
}

fn list<'n>(parent: &'n Node, key: &str) -> FieldResult<impl Iterator<Item = &'n Node> + use<'n>> {
    let items = match parent.get(key) {
        None => &[][..],
        Some(Node { value: Value::List(items), .. }) => items,
        Some(node) => return type_error(node, key, "a list"),
    };
    Ok(items.iter().map(|item| &**item))
}

fn map<'n>(parent: &'n Node, key: &str) -> FieldResult<Option<&'n Node>> {
    match parent.get(key) {
        Some(node) if !matches!(node.value, Value::Map(_)) => type_error(node, key, "a map"),
        node => Ok(node),
    }
}

fn pairs<'n>(parent: &'n Node, key: &str) -> FieldResult<BTreeMap<&'n str, &'n Node>> {
    Ok(match map(parent, key)? {
        Some(Node { value: Value::Map(pairs), .. }) => {
            pairs.iter().map(|(key, node)| (key.as_str(), &**node)).collect()
        }
        _ => BTreeMap::new(),
    })
}

fn bool_field(parent: &Node, key: &str) -> FieldResult<bool> {
    let Some(node) = parent.get(key) else { return Ok(false) };
    let value = match &node.value {
        Value::Scalar { text, plain: true } => yaml::boolean(text),
        _ => None,
    };
    value.map_or_else(|| type_error(node, key, "true or false, without quotes"), Ok)
}

impl EntryReader<'_> {
    /// Reads the list `section`, such as `clusters`. Each item has a `name`, and a body under `key`, such as `cluster`.
    fn entries<T>(
        &self,
        root: &Node,
        section: &str,
        key: &str,
        read: fn(&Self, &Node) -> FieldResult<T>,
    ) -> FieldResult<Entries<T>> {
        let empty_body = yaml::parse("")?;
        let report = |problem| self.problems.borrow_mut().push(problem);
        let mut entries = Entries::new();
        for item in list(root, section)? {
            let name = match item.value {
                Value::Map(_) | Value::Null => self.text(item, "name"),
                _ => type_error(item, &format!("each item of {section}"), "a map"),
            };
            match name {
                Err(cause) => report(cause),
                Ok(name) if entries.contains_key(&name) => {
                    report(format!("line {}: an earlier {key} in this file has the same name", item.line));
                }
                Ok(name) => {
                    let body = map(item, key).and_then(|body| read(self, body.unwrap_or(&empty_body)));
                    if let Err(cause) = &body {
                        report(cause.clone());
                    }
                    entries.insert(name, body.map(Arc::new));
                }
            }
        }
        Ok(entries)
    }

    fn context(&self, node: &Node) -> FieldResult<ContextEntry> {
        Ok(ContextEntry {
            cluster: self.text(node, "cluster")?,
            user: self.text(node, "user")?,
            namespace: self.text(node, "namespace")?,
        })
    }

    fn cluster(&self, node: &Node) -> FieldResult<ClusterEntry> {
        let is_exec_extension =
            |item: &&Node| self.text(item, "name").is_ok_and(|name| name == "client.authentication.k8s.io/exec");
        let extension = list(node, "extensions")?.find(is_exec_extension).and_then(|item| item.get("extension"));
        Ok(ClusterEntry {
            server: self.text(node, "server")?,
            tls_server_name: self.text(node, "tls-server-name")?,
            insecure: bool_field(node, "insecure-skip-tls-verify")?,
            ca: self.data_or_file(node, "certificate-authority", "certificate-authority-data")?,
            proxy_url: self.text(node, "proxy-url")?,
            disable_compression: bool_field(node, "disable-compression")?,
            exec_config: extension.map(|config| config.to_json().to_string()),
        })
    }

    fn user(&self, node: &Node) -> FieldResult<UserEntry> {
        Ok(UserEntry {
            certificate: self.data_or_file(node, "client-certificate", "client-certificate-data")?,
            key: self.data_or_file(node, "client-key", "client-key-data")?,
            token: self.text(node, "token")?,
            token_file: self.path(node, "tokenFile")?,
            username: self.text(node, "username")?,
            password: self.text(node, "password")?,
            impersonation: self.impersonation(node)?,
            provider: map(node, "auth-provider")?.map(|node| self.provider(node)).transpose()?,
            exec: map(node, "exec")?.map(|node| self.exec(node)).transpose()?,
        })
    }

    fn impersonation(&self, node: &Node) -> FieldResult<Vec<(String, String)>> {
        let mut headers = vec![
            ("impersonate-user".to_owned(), self.text(node, "as")?),
            ("impersonate-uid".to_owned(), self.text(node, "as-uid")?),
        ];
        headers.extend(self.texts(node, "as-groups")?.into_iter().map(|group| ("impersonate-group".to_owned(), group)));
        if let Some(extra) = map(node, "as-user-extra")? {
            for (key, values) in pairs(node, "as-user-extra")? {
                let escaped = percent_encoding::utf8_percent_encode(key, percent_encoding::NON_ALPHANUMERIC);
                let values = match &values.value {
                    Value::Null => Vec::new(),
                    Value::List(items) => {
                        items.iter().map(|item| self.scalar(item, "each item")).collect::<FieldResult<_>>()?
                    }
                    _ => return type_error(extra, "as-user-extra", "lists of text"),
                };
                headers.extend(values.into_iter().map(|value| (format!("impersonate-extra-{escaped}"), value)));
            }
        }
        headers.retain(|(_, value)| !value.is_empty());
        Ok(headers)
    }

    fn provider(&self, node: &Node) -> FieldResult<AuthProvider> {
        let setting = |(key, value): (&str, &Node)| Ok((key.to_owned(), self.scalar(value, "each setting")?));
        Ok(AuthProvider {
            name: self.text(node, "name")?,
            config: pairs(node, "config")?.into_iter().map(setting).collect::<FieldResult<_>>()?,
        })
    }

    fn exec(&self, node: &Node) -> FieldResult<Exec> {
        let mut command = self.text(node, "command")?;
        if command.contains(std::path::is_separator) {
            command = self.absolute_path(&command).to_string_lossy().into_owned();
        }
        let variable = |item| Ok((self.text(item, "name")?, self.text(item, "value")?));
        Ok(Exec {
            api_version: self.text(node, "apiVersion")?,
            command,
            args: self.texts(node, "args")?,
            env: list(node, "env")?.map(variable).collect::<FieldResult<_>>()?,
            install_hint: self.text(node, "installHint")?,
            provide_cluster_info: bool_field(node, "provideClusterInfo")?,
            interactive_mode: self.text(node, "interactiveMode")?,
        })
    }

    fn data_or_file(&self, parent: &Node, file_key: &str, data_key: &str) -> FieldResult<DataOrFile> {
        let Some(data) = decode_base64(&self.text(parent, data_key)?) else {
            return type_error(parent.get(data_key).unwrap_or(parent), data_key, "valid base64");
        };
        Ok(DataOrFile { data, file: self.path(parent, file_key)? })
    }

    fn path(&self, parent: &Node, key: &str) -> FieldResult<Option<PathBuf>> {
        let text = self.text(parent, key)?;
        Ok((!text.is_empty()).then(|| self.absolute_path(&text)))
    }

    /// Makes a path absolute the way Go does: it removes each `..` lexically, without resolving symlinks.
    fn absolute_path(&self, text: &str) -> PathBuf {
        if Path::new(text).is_absolute() {
            return text.into();
        }
        let mut path = PathBuf::new();
        for component in self.folder.join(text).components() {
            let went_up = component == std::path::Component::ParentDir && path.pop();
            if !went_up {
                path.push(component);
            }
        }
        path
    }

    fn text(&self, parent: &Node, key: &str) -> FieldResult<String> {
        parent.get(key).map_or(Ok(String::new()), |node| self.scalar(node, key))
    }

    fn texts(&self, parent: &Node, key: &str) -> FieldResult<Vec<String>> {
        list(parent, key)?.map(|item| self.scalar(item, "each item")).collect()
    }

    fn scalar(&self, node: &Node, key: &str) -> FieldResult<String> {
        match &node.value {
            Value::Null => Ok(String::new()),
            Value::Scalar { text, plain } => {
                if *plain && yaml::is_typed(text) {
                    let line = node.line;
                    let problem = format!(
                        "line {line}: {key} needs quotes: kubectl takes it for a number or a boolean, and refuses the file"
                    );
                    self.problems.borrow_mut().push(problem);
                }
                Ok(text.clone())
            }
            _ => type_error(node, key, "text"),
        }
    }
}
