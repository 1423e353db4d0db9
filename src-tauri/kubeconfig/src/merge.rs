//! Merges kubeconfig files into contexts as kubectl does. If two files have an entry with the same name, the first
//! file's entry wins as a whole.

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
    /// The fields that depend on the settings or on other contexts are not filled in here. [`Snapshot::list`] adds the
    /// label, the alias, the favourite flag and the colour.
    pub info: ContextInfo,
    /// How to connect, or why the context cannot be used.
    pub access: Result<Access, String>,
    /// Whether the context refers to a cluster, a user or a file that does not exist.
    pub is_dangling: bool,
}

/// The merged content of all kubeconfig files at one moment.
#[derive(Default)]
pub struct Snapshot {
    pub contexts: BTreeMap<String, Context>,
    pub current_context: String,
    pub problems: Vec<Problem>,
    pub sources: Vec<SourceInfo>,
}

impl Snapshot {
    /// The contexts as the API lists them: with their labels and marks, and sorted by name.
    pub fn list(&self, marks: &BTreeMap<String, Mark>, aliases: &Aliases) -> ContextList {
        let mut contexts = self.named(aliases);
        for context in &mut contexts {
            if let Some(mark) = marks.get(&context.id) {
                context.mark = *mark;
            }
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

    /// Records a problem with `file`.
    pub fn add_problem(&mut self, file: &Path, message: impl Into<String>) {
        self.problems.push(Problem { source: file.display().to_string(), message: message.into() });
    }

    /// Adds the contexts of a group of files, which are merged with each other and with no other file.
    /// The caller must add kubectl's own group first, so that those contexts get their names as their ids.
    /// `standalone` is true for a file that the user added, which kubectl does not read.
    pub fn add_group(&mut self, files: &[(&Path, &Document)], standalone: bool, read: &mut ReadFile<'_>) {
        let mut resolver = GroupResolver { files, read, endpoints: HashMap::new(), users: HashMap::new() };
        if !standalone {
            let mut current_contexts = files.iter().map(|(_, document)| &document.current_context);
            self.current_context = current_contexts.find(|name| !name.is_empty()).cloned().unwrap_or_default();
        }
        for (file, document) in files {
            for (name, entry) in &document.contexts {
                let id = if standalone { self.unused_standalone_id(file, name) } else { name.clone() };
                if let Some(winner) = self.contexts.get(&id) {
                    let message =
                        format!("context \"{name}\" is hidden by one of the same name in {}", winner.info.source);
                    self.add_problem(file, message);
                    continue;
                }
                let info = unresolved_info(&id, name, file, standalone);
                let context = resolver.resolve(info, entry.as_deref());
                if let Some(problem) = &context.info.problem {
                    self.add_problem(file, format!("context \"{name}\": {problem}"));
                }
                self.contexts.insert(id, context);
            }
        }
    }

    /// `<file>#<name>`, with as many `#` appended as it takes to make the id unique.
    fn unused_standalone_id(&self, file: &Path, name: &str) -> String {
        let mut id = format!("{}#{name}", file.display());
        while self.contexts.contains_key(&id) {
            id.push('#');
        }
        id
    }
}

/// A context's info before [`GroupResolver::resolve`] fills in its cluster and user.
fn unresolved_info(id: &str, name: &str, file: &Path, standalone: bool) -> ContextInfo {
    ContextInfo {
        id: id.to_owned(),
        name: name.to_owned(),
        label: name.to_owned(),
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
    }
}

#[derive(Clone)]
struct ResolvedUser {
    credentials: Arc<Credentials>,
    login: LoginMethod,
    expires_at: Option<i64>,
}

/// Resolves the contexts of one group of files. It resolves each cluster and user once, however many contexts use them.
struct GroupResolver<'a, 'r> {
    files: &'a [(&'a Path, &'a Document)],
    read: &'a mut ReadFile<'r>,
    endpoints: HashMap<&'a str, Result<Arc<Endpoint>, String>>,
    users: HashMap<&'a str, Result<ResolvedUser, String>>,
}

impl<'a> GroupResolver<'a, '_> {
    /// The first entry with this name, and the file that defines it.
    fn find<T>(
        &self,
        section: fn(&Document) -> &Entries<T>,
        name: &str,
    ) -> Option<(&'a Path, &'a Result<Arc<T>, String>)> {
        self.files.iter().find_map(|(file, document)| Some((*file, section(document).get(name)?)))
    }

    fn resolve(&mut self, mut info: ContextInfo, entry: Result<&'a ContextEntry, &String>) -> Context {
        let access = match entry {
            Ok(entry) => self.access(entry, &mut info),
            Err(cause) => Err(cause.clone()),
        };
        if let Err(cause) = &access {
            info.problem = Some(cause.clone());
        }
        let is_dangling = entry.is_ok_and(|entry| match &access {
            Ok(_) => !entry.user.is_empty() && self.find(|document| &document.users, &entry.user).is_none(),
            Err(cause) => {
                let file_is_missing = cause.ends_with(NO_SUCH_FILE);
                file_is_missing || self.find(|document| &document.clusters, &entry.cluster).is_none()
            }
        });
        Context { info, access, is_dangling }
    }

    fn access(&mut self, entry: &'a ContextEntry, info: &mut ContextInfo) -> Result<Access, String> {
        info.cluster = entry.cluster.clone();
        info.user = entry.user.clone();
        info.namespace = entry.namespace.clone();
        // Both calls fill in a part of `info`, so the second runs even if the first has failed.
        let endpoint = self.endpoint(&entry.cluster, info);
        let credentials = self.credentials(&entry.user, info);
        let endpoint = endpoint?;
        let credentials = credentials?;
        if endpoint.is_tls() {
            return Ok(Access { endpoint, credentials });
        }
        // kubectl sends no credentials over plain HTTP.
        info.login = LoginMethod::None;
        info.expires_at = None;
        info.terminal_login = false;
        let impersonation = credentials.impersonation.clone();
        Ok(Access { endpoint, credentials: Arc::new(Credentials { impersonation, ..Credentials::default() }) })
    }

    fn endpoint(&mut self, name: &'a str, info: &mut ContextInfo) -> Result<Arc<Endpoint>, String> {
        let Some((_, entry)) = self.find(|document| &document.clusters, name) else {
            return Err(if name.is_empty() {
                "it names no cluster".into()
            } else {
                format!("cluster \"{name}\" is not defined")
            });
        };
        info.server = entry.as_ref().map(|entry| describe::redacted_server(&entry.server)).unwrap_or_default();
        let resolve = || Endpoint::resolve(entry.as_ref()?, self.read).map(Arc::new);
        let endpoint = self.endpoints.entry(name).or_insert_with(resolve).clone();
        endpoint.map_err(|cause| format!("cluster \"{name}\": {cause}"))
    }

    fn credentials(&mut self, name: &'a str, info: &mut ContextInfo) -> Result<Arc<Credentials>, String> {
        let Some((file, entry)) = self.find(|document| &document.users, name) else {
            info.problem =
                (!name.is_empty()).then(|| format!("user \"{name}\" is not defined, so no credentials are sent"));
            return Ok(Arc::default());
        };
        let resolve = || {
            let credentials = Credentials::resolve(entry.as_ref()?, name, file, self.read)?;
            let login = describe::login_method(&credentials);
            let expires_at = describe::expiry(&credentials);
            Ok(ResolvedUser { credentials: Arc::new(credentials), login, expires_at })
        };
        let user = self.users.entry(name).or_insert_with(resolve).clone();
        let ResolvedUser { credentials, login, expires_at } =
            user.map_err(|cause: String| format!("user \"{name}\": {cause}"))?;
        info.login = login;
        info.expires_at = expires_at;
        info.terminal_login = cfg!(unix) && credentials.exec.as_ref().is_some_and(Exec::is_interactive);
        Ok(credentials)
    }
}
