//! One kubeconfig file: its entries as they are written, with paths made absolute.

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

/// Entries by name. A malformed one holds its cause, and does not affect the others.
pub type Entries<T> = IndexMap<String, Result<Arc<T>, String>>;

#[derive(Default)]
pub struct Document {
    pub current_context: String,
    pub clusters: Entries<ClusterEntry>,
    pub users: Entries<UserEntry>,
    pub contexts: Entries<ContextEntry>,
    /// What kubectl would refuse the whole file for.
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
    pub ca: Material,
    pub proxy_url: String,
    pub disable_compression: bool,
    /// The extension that an exec plugin gets as its cluster's `config`.
    pub exec_config: Option<String>,
}

#[derive(Default)]
pub struct UserEntry {
    pub certificate: Material,
    pub key: Material,
    pub token: String,
    pub token_file: Option<PathBuf>,
    pub username: String,
    pub password: String,
    /// Header names and values.
    pub impersonation: Vec<(String, String)>,
    pub provider: Option<Provider>,
    pub exec: Option<Exec>,
}

/// A certificate or key, given inline or as a file.
#[derive(Default)]
pub struct Material {
    pub data: Bytes,
    pub file: Option<PathBuf>,
}

pub struct Provider {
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
    pub fn takes_a_terminal(&self) -> bool {
        self.interactive_mode != "Never"
    }
}

impl Document {
    /// Relative paths resolve against `folder`.
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self, String> {
        Self::from_tree(&*yaml::parse(&super::text::decode(bytes)?)?, folder)
    }

    pub fn from_tree(root: &Node, folder: &Path) -> Result<Self, String> {
        if !matches!(root.value, Value::Map(_) | Value::Null) {
            return Err(format!("line {}: a kubeconfig must be a map", root.line));
        }
        let reader = Reader { folder, problems: RefCell::default() };
        for (key, expected) in [("apiVersion", "v1"), ("kind", "Config")] {
            if !["", expected].contains(&reader.text(root, key)?.as_str()) {
                let line = root.get(key).map_or(root.line, |node| node.line);
                return Err(format!("line {line}: not a kubeconfig: {key} must be {expected}"));
            }
        }
        Ok(Self {
            current_context: reader.text(root, "current-context")?,
            clusters: reader.entries(root, "clusters", "cluster", Reader::cluster)?,
            users: reader.entries(root, "users", "user", Reader::user)?,
            contexts: reader.entries(root, "contexts", "context", Reader::context)?,
            problems: reader.problems.take(),
        })
    }

    /// Lets each malformed entry keep what it said when it was last well-formed.
    pub fn inherit(&mut self, earlier: &Self) {
        fn mend<T>(entries: &mut Entries<T>, earlier: &Entries<T>) {
            for (name, entry) in entries.iter_mut().filter(|(_, entry)| entry.is_err()) {
                if let Some(Ok(good)) = earlier.get(name) {
                    *entry = Ok(good.clone());
                }
            }
        }
        mend(&mut self.clusters, &earlier.clusters);
        mend(&mut self.users, &earlier.users);
        mend(&mut self.contexts, &earlier.contexts);
    }
}

/// Base64 as Go reads it: line breaks are skipped.
pub fn decode_base64(text: &str) -> Option<Bytes> {
    const GO: engine::GeneralPurpose = engine::GeneralPurpose::new(
        &alphabet::STANDARD,
        engine::GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    GO.decode(text).or_else(|_| GO.decode(text.replace(['\r', '\n'], ""))).ok().map(Bytes::from)
}

struct Reader<'a> {
    folder: &'a Path,
    problems: RefCell<Vec<String>>,
}

type Read<T> = Result<T, String>;

fn must_be<T>(node: &Node, key: &str, what: &str) -> Read<T> {
    Err(format!("line {}: {key} must be {what}", node.line))
}

fn list<'n>(parent: &'n Node, key: &str) -> Read<impl Iterator<Item = &'n Node> + use<'n>> {
    let items = match parent.get(key) {
        None => &[][..],
        Some(Node { value: Value::List(items), .. }) => items,
        Some(node) => return must_be(node, key, "a list"),
    };
    Ok(items.iter().map(|item| &**item))
}

fn map<'n>(parent: &'n Node, key: &str) -> Read<Option<&'n Node>> {
    match parent.get(key) {
        Some(node) if !matches!(node.value, Value::Map(_)) => must_be(node, key, "a map"),
        node => Ok(node),
    }
}

fn pairs<'n>(parent: &'n Node, key: &str) -> Read<BTreeMap<&'n str, &'n Node>> {
    Ok(match map(parent, key)? {
        Some(Node { value: Value::Map(pairs), .. }) => {
            pairs.iter().map(|(key, node)| (key.as_str(), &**node)).collect()
        }
        _ => BTreeMap::new(),
    })
}

fn flag(parent: &Node, key: &str) -> Read<bool> {
    let Some(node) = parent.get(key) else { return Ok(false) };
    let value = match &node.value {
        Value::Scalar { text, plain: true } => yaml::boolean(text),
        _ => None,
    };
    value.map_or_else(|| must_be(node, key, "true or false, without quotes"), Ok)
}

impl Reader<'_> {
    fn entries<T>(&self, root: &Node, section: &str, key: &str, read: fn(&Self, &Node) -> Read<T>) -> Read<Entries<T>> {
        let absent = yaml::parse("")?;
        let report = |problem| self.problems.borrow_mut().push(problem);
        let mut entries = Entries::new();
        for item in list(root, section)? {
            let name = match item.value {
                Value::Map(_) | Value::Null => self.text(item, "name"),
                _ => must_be(item, &format!("each item of {section}"), "a map"),
            };
            match name {
                Err(cause) => report(cause),
                Ok(name) if entries.contains_key(&name) => {
                    report(format!("line {}: an earlier {key} in this file has the same name", item.line));
                }
                Ok(name) => {
                    let body = map(item, key).and_then(|body| read(self, body.unwrap_or(&absent)));
                    if let Err(cause) = &body {
                        report(cause.clone());
                    }
                    entries.insert(name, body.map(Arc::new));
                }
            }
        }
        Ok(entries)
    }

    fn context(&self, node: &Node) -> Read<ContextEntry> {
        Ok(ContextEntry {
            cluster: self.text(node, "cluster")?,
            user: self.text(node, "user")?,
            namespace: self.text(node, "namespace")?,
        })
    }

    fn cluster(&self, node: &Node) -> Read<ClusterEntry> {
        let for_exec =
            |item: &&Node| self.text(item, "name").is_ok_and(|name| name == "client.authentication.k8s.io/exec");
        let extension = list(node, "extensions")?.find(for_exec).and_then(|item| item.get("extension"));
        Ok(ClusterEntry {
            server: self.text(node, "server")?,
            tls_server_name: self.text(node, "tls-server-name")?,
            insecure: flag(node, "insecure-skip-tls-verify")?,
            ca: self.material(node, "certificate-authority", "certificate-authority-data")?,
            proxy_url: self.text(node, "proxy-url")?,
            disable_compression: flag(node, "disable-compression")?,
            exec_config: extension.map(|config| config.to_json().to_string()),
        })
    }

    fn user(&self, node: &Node) -> Read<UserEntry> {
        Ok(UserEntry {
            certificate: self.material(node, "client-certificate", "client-certificate-data")?,
            key: self.material(node, "client-key", "client-key-data")?,
            token: self.text(node, "token")?,
            token_file: self.path(node, "tokenFile")?,
            username: self.text(node, "username")?,
            password: self.text(node, "password")?,
            impersonation: self.impersonation(node)?,
            provider: map(node, "auth-provider")?.map(|node| self.provider(node)).transpose()?,
            exec: map(node, "exec")?.map(|node| self.exec(node)).transpose()?,
        })
    }

    fn impersonation(&self, node: &Node) -> Read<Vec<(String, String)>> {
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
                        items.iter().map(|item| self.scalar(item, "each item")).collect::<Read<_>>()?
                    }
                    _ => return must_be(extra, "as-user-extra", "lists of text"),
                };
                headers.extend(values.into_iter().map(|value| (format!("impersonate-extra-{escaped}"), value)));
            }
        }
        headers.retain(|(_, value)| !value.is_empty());
        Ok(headers)
    }

    fn provider(&self, node: &Node) -> Read<Provider> {
        let setting = |(key, value): (&str, &Node)| Ok((key.to_owned(), self.scalar(value, "each setting")?));
        Ok(Provider {
            name: self.text(node, "name")?,
            config: pairs(node, "config")?.into_iter().map(setting).collect::<Read<_>>()?,
        })
    }

    fn exec(&self, node: &Node) -> Read<Exec> {
        let mut command = self.text(node, "command")?;
        if command.contains(std::path::is_separator) {
            command = self.resolve(&command).to_string_lossy().into_owned();
        }
        let variable = |item| Ok((self.text(item, "name")?, self.text(item, "value")?));
        Ok(Exec {
            api_version: self.text(node, "apiVersion")?,
            command,
            args: self.texts(node, "args")?,
            env: list(node, "env")?.map(variable).collect::<Read<_>>()?,
            install_hint: self.text(node, "installHint")?,
            provide_cluster_info: flag(node, "provideClusterInfo")?,
            interactive_mode: self.text(node, "interactiveMode")?,
        })
    }

    fn material(&self, parent: &Node, file_key: &str, data_key: &str) -> Read<Material> {
        let data = match decode_base64(&self.text(parent, data_key)?) {
            Some(data) => data,
            None => return must_be(parent.get(data_key).unwrap_or(parent), data_key, "valid base64"),
        };
        Ok(Material { data, file: self.path(parent, file_key)? })
    }

    fn path(&self, parent: &Node, key: &str) -> Read<Option<PathBuf>> {
        let text = self.text(parent, key)?;
        Ok((!text.is_empty()).then(|| self.resolve(&text)))
    }

    /// Joins as Go does: `..` is taken off the text, without looking at symlinks.
    fn resolve(&self, text: &str) -> PathBuf {
        if Path::new(text).is_absolute() {
            return text.into();
        }
        let mut path = PathBuf::new();
        for part in self.folder.join(text).components() {
            if part != std::path::Component::ParentDir || !path.pop() {
                path.push(part);
            }
        }
        path
    }

    fn text(&self, parent: &Node, key: &str) -> Read<String> {
        parent.get(key).map_or(Ok(String::new()), |node| self.scalar(node, key))
    }

    fn texts(&self, parent: &Node, key: &str) -> Read<Vec<String>> {
        list(parent, key)?.map(|item| self.scalar(item, "each item")).collect()
    }

    fn scalar(&self, node: &Node, key: &str) -> Read<String> {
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
            _ => must_be(node, key, "text"),
        }
    }
}
