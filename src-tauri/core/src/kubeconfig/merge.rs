//! Merges files into contexts as kubectl does: of two entries with one name, the first file's wins whole.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::Arc,
};

use super::{
    Access, Aliases, ContextInfo, ContextList, Credentials, Endpoint, Exec, LoginMethod, Mark, Problem, SourceInfo,
    access::{NO_SUCH_FILE, ReadFile},
    describe,
    document::{ContextEntry, Document, Entries},
};

pub struct Context {
    /// Without what the settings or other contexts bear on: see [`Snapshot::list`].
    pub info: ContextInfo,
    /// Or why the context cannot be used.
    pub access: Result<Access, String>,
    /// Whether its problem is a cluster, a user or a file that does not exist.
    pub is_dangling: bool,
}

/// Everything that the files said at one moment.
#[derive(Default)]
pub struct Snapshot {
    pub contexts: BTreeMap<String, Context>,
    pub current_context: String,
    pub problems: Vec<Problem>,
    pub sources: Vec<SourceInfo>,
}

impl Snapshot {
    pub fn list(&self, marks: &BTreeMap<String, Mark>, aliases: &Aliases) -> ContextList {
        let mut contexts = self.named(aliases);
        for context in &mut contexts {
            context.mark = *marks.get(&context.id).unwrap_or(&context.mark);
        }
        contexts.sort_by(|a, b| a.name.cmp(&b.name));
        ContextList {
            current_context: self.current_context.clone(),
            contexts,
            problems: self.problems.clone(),
            sources: self.sources.clone(),
            stopped: Vec::new(),
        }
    }

    pub fn report(&mut self, file: &Path, message: impl Into<String>) {
        self.problems.push(Problem { source: file.display().to_string(), message: message.into() });
    }

    /// Adds the contexts of files that are merged with each other, and with no other.
    /// kubectl's own group goes first, so that its names are its ids.
    pub fn add_group(&mut self, files: &[(&Path, &Document)], standalone: bool, read: &mut ReadFile<'_>) {
        let mut group = Group { files, read, endpoints: HashMap::new(), users: HashMap::new() };
        if !standalone {
            let mut named = files.iter().map(|(_, document)| &document.current_context);
            self.current_context = named.find(|name| !name.is_empty()).cloned().unwrap_or_default();
        }
        for (file, document) in files {
            for (name, entry) in &document.contexts {
                let mut id = if standalone { format!("{}#{name}", file.display()) } else { name.clone() };
                while standalone && self.contexts.contains_key(&id) {
                    id.push('#');
                }
                if let Some(winner) = self.contexts.get(&id) {
                    let message =
                        format!("context \"{name}\" is hidden by one of the same name in {}", winner.info.source);
                    self.report(file, message);
                    continue;
                }
                let info = ContextInfo {
                    id: id.clone(),
                    name: name.clone(),
                    label: name.clone(),
                    alias: None,
                    family: None,
                    cluster: String::new(),
                    user: String::new(),
                    namespace: String::new(),
                    server: String::new(),
                    source: file.display().to_string(),
                    standalone,
                    login: LoginMethod::None,
                    terminal_login: false,
                    expires_at: None,
                    problem: None,
                    mark: Mark::default(),
                    production: false,
                    production_namespaces: Vec::new(),
                    lock: None,
                    unlocked_until: None,
                };
                let context = group.resolve(info, entry.as_deref());
                if let Some(problem) = &context.info.problem {
                    self.report(file, format!("context \"{name}\": {problem}"));
                }
                self.contexts.insert(id, context);
            }
        }
    }
}

type User = (Arc<Credentials>, LoginMethod, Option<i64>);

/// Resolves each cluster and user once, however many contexts name it.
struct Group<'a, 'r> {
    files: &'a [(&'a Path, &'a Document)],
    read: &'a mut ReadFile<'r>,
    endpoints: HashMap<&'a str, Result<Arc<Endpoint>, String>>,
    users: HashMap<&'a str, Result<User, String>>,
}

impl<'a> Group<'a, '_> {
    fn find<T>(
        &self,
        section: fn(&Document) -> &Entries<T>,
        name: &str,
    ) -> Option<(&'a Path, &'a Result<Arc<T>, String>)> {
        self.files.iter().find_map(|(file, document)| Some((*file, section(document).get(name)?)))
    }

    fn resolve(&mut self, mut info: ContextInfo, entry: Result<&'a ContextEntry, &String>) -> Context {
        let access = entry.map_err(String::clone).and_then(|entry| {
            (info.cluster, info.user, info.namespace) =
                (entry.cluster.clone(), entry.user.clone(), entry.namespace.clone());
            let endpoint = self.endpoint(&entry.cluster, &mut info);
            let credentials = self.credentials(&entry.user, &mut info);
            let endpoint = endpoint?;
            let credentials = credentials?;
            if endpoint.is_tls() {
                return Ok(Access { endpoint, credentials });
            }
            // kubectl sends no credentials over plain HTTP.
            let impersonation = credentials.impersonation.clone();
            Ok(Access { endpoint, credentials: Arc::new(Credentials { impersonation, ..Credentials::default() }) })
        });
        info.problem = access.as_ref().err().cloned().or(info.problem);
        let is_dangling = entry.is_ok_and(|entry| match &access {
            Ok(_) => !entry.user.is_empty() && self.find(|document| &document.users, &entry.user).is_none(),
            Err(cause) => {
                cause.ends_with(NO_SUCH_FILE) || self.find(|document| &document.clusters, &entry.cluster).is_none()
            }
        });
        Context { info, access, is_dangling }
    }

    fn endpoint(&mut self, name: &'a str, info: &mut ContextInfo) -> Result<Arc<Endpoint>, String> {
        let Some((_, entry)) = self.find(|document| &document.clusters, name) else {
            return Err(if name.is_empty() {
                "it names no cluster".into()
            } else {
                format!("cluster \"{name}\" is not defined")
            });
        };
        info.server = entry.as_ref().map(|entry| describe::server(&entry.server)).unwrap_or_default();
        let resolve = || Endpoint::resolve(entry.as_ref()?, self.read).map(Arc::new);
        self.endpoints
            .entry(name)
            .or_insert_with(resolve)
            .clone()
            .map_err(|cause| format!("cluster \"{name}\": {cause}"))
    }

    fn credentials(&mut self, name: &'a str, info: &mut ContextInfo) -> Result<Arc<Credentials>, String> {
        let Some((file, entry)) = self.find(|document| &document.users, name) else {
            info.problem =
                (!name.is_empty()).then(|| format!("user \"{name}\" is not defined, so no credentials are sent"));
            return Ok(Arc::default());
        };
        let resolve = || {
            let credentials = Credentials::resolve(entry.as_ref()?, name, file, self.read)?;
            let (method, expiry) = describe::login(&credentials);
            Ok((Arc::new(credentials), method, expiry))
        };
        let user = self.users.entry(name).or_insert_with(resolve).clone();
        let (credentials, method, expiry) = user.map_err(|cause: String| format!("user \"{name}\": {cause}"))?;
        (info.login, info.expires_at) = (method, expiry);
        info.terminal_login = cfg!(unix) && credentials.exec.as_ref().is_some_and(Exec::takes_a_terminal);
        Ok(credentials)
    }
}
