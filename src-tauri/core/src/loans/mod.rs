//! Loans: other programs use a context through an HTTPS proxy on 127.0.0.1, with a kubeconfig that points at it.
//!
//! A request takes this path:
//!
//! 1. `server` accepts its connection.
//! 2. `borrower` checks that it has the loan's token, and is not from a browser.
//! 3. `request_info` reads its verb and object from its method and path.
//! 4. `proxy` asks the policy unless it is a read, journals a write, and sends it with the context's credential.
//!
//! Invariants:
//! - The loan's kubeconfig holds no credential of the cluster.
//! - A request that is not known to be a read is treated as a write.
//! - The listener, the connections and the files belong to the job's run, so they all end with it.

mod body;
mod borrower;
mod folder;
mod headers;
mod job;
mod proxy;
mod request_info;
mod server;
pub mod shell;
mod status;
pub mod terminal_command;
mod tls;
mod upgrade;
mod upstream;
mod write_journal;

use std::{
    ffi::OsString,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, check_path_segment, text::random_token};
use kubetend_connections::registry::{JobGuard, Registry};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

pub use self::write_journal::{PendingWrite, ProgramWrite, WriteJournal};
use self::{
    borrower::BorrowerCheck,
    folder::{LoanFolder, LoanKubeconfig},
    job::{LoanConfig, LoanJob, LoanResources},
    tls::ServerIdentity,
};
use crate::policy::Policy;

const MAX_PURPOSE_CHARS: usize = 200;
/// With these, Helm would use another server, login or namespace than the loan's.
const HELM_OVERRIDES: [&str; 6] = [
    "HELM_KUBEAPISERVER",
    "HELM_KUBECAFILE",
    "HELM_KUBECONTEXT",
    "HELM_KUBETLS_SERVER_NAME",
    "HELM_KUBETOKEN",
    "HELM_NAMESPACE",
];

/// Which context to lend, and on what terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoanRequest {
    /// A context's id.
    pub context: String,
    /// Whether the loan passes only reads, even while the context is not locked.
    pub read_only: Option<bool>,
    /// The default namespace in the loan's kubeconfig. If it is left out, that is the context's. It is not a limit.
    pub namespace: Option<String>,
    /// What the loan is for, such as `the backup script`. The list of connections shows it.
    pub purpose: Option<String>,
}

impl LoanRequest {
    /// Creates a request for a loan that passes whatever the context's lock allows.
    pub fn new(context: impl Into<String>) -> Self {
        Self { context: context.into(), read_only: None, namespace: None, purpose: None }
    }
}

/// A context that is lent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Loan {
    /// The loan's id in the list of connections.
    pub id: String,
    /// The path of the kubeconfig to give to the program. It is deleted when the loan ends.
    pub kubeconfig: String,
}

impl Loan {
    /// Returns a command that runs a program with the loan. `words` are the program and its arguments.
    ///
    /// If the program is a shell, it sets `KUBECONFIG` again after its start-up files. One that could not, such
    /// as `bash -l`, is refused.
    pub fn command(&self, mut words: Vec<OsString>) -> Result<Command> {
        let shell_variables = shell::restore_kubeconfig_after_startup(self, &mut words, |name| std::env::var_os(name))?;
        let (program, arguments) = words.split_first().ok_or_else(|| Error::invalid("no program is given"))?;
        let mut command = Command::new(program);
        command.args(arguments).envs(shell_variables);
        for (name, value) in self.environment() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }

    /// Returns the environment variables that make a program use the loan. One without a value must be removed.
    fn environment(&self) -> Vec<(&'static str, Option<OsString>)> {
        let mut variables = vec![
            ("KUBECONFIG", Some(self.kubeconfig.clone().into())),
            // kubectl names its cache after the server's port, and a later loan of another cluster may get this port.
            ("KUBECACHEDIR", Some(self.folder().join("cache").into())),
        ];
        variables.extend(HELM_OVERRIDES.map(|name| (name, None)));
        variables
    }

    /// Returns the loan's private folder, which is deleted with it.
    pub(crate) fn folder(&self) -> &Path {
        Path::new(&self.kubeconfig).parent().unwrap_or(Path::new(""))
    }
}

/// A loan that ends when this handle is dropped.
pub struct LoanHandle {
    /// The loan's id and kubeconfig.
    pub loan: Loan,
    pub(crate) status: watch::Receiver<Status>,
    pub(crate) guard: JobGuard,
}

impl LoanHandle {
    /// Waits until something else ends the loan, such as the removal of its context.
    pub async fn ended(&self) -> StopReason {
        let mut status = self.status.clone();
        let stopped = status.wait_for(|status| status.stop_reason.is_some()).await;
        stopped.ok().and_then(|status| status.stop_reason).unwrap_or(StopReason::Shutdown)
    }
}

pub struct Loans {
    registry: Arc<Registry>,
    /// Each loan has a folder in this one.
    root: PathBuf,
}

impl Loans {
    /// Removes the files that a crashed process has left.
    pub fn new(registry: Arc<Registry>, state_folder: &Path) -> Arc<Self> {
        // The programs that get the path run in other folders.
        let root = kubetend_kubeconfig::absolute(&state_folder.join("loans"));
        folder::remove_abandoned(&root);
        Arc::new(Self { registry, root })
    }

    /// Contacts no cluster: the first request of a program does.
    pub fn lend(&self, request: LoanRequest, policy: &Policy, journal: Arc<dyn WriteJournal>) -> Result<LoanHandle> {
        // A loan reads every namespace.
        policy.check_scope(&request.context, None)?;
        let context = self.registry.context(&request.context)?;
        self.registry.cluster(&context.id)?.check_usable()?;
        let namespace = request.namespace.filter(|name| !name.is_empty());
        if let Some(namespace) = &namespace {
            check_path_segment("namespace", namespace)?;
        }

        let cannot_listen = |error| Error::new(ErrorCode::Io, format!("cannot listen on 127.0.0.1: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let identity = ServerIdentity::generate()?;
        let token = random_token()?;
        let kubeconfig = LoanKubeconfig {
            context: &context.name,
            cluster: &context.cluster,
            namespace: namespace.as_ref().unwrap_or(&context.namespace),
            address,
            certificate_authority: &identity.authority_pem,
            token: &token,
        };
        let folder = LoanFolder::create(&self.root, &kubeconfig)?;
        let kubeconfig = folder.kubeconfig().display().to_string();

        let make_job = |id| {
            let config = LoanConfig {
                purpose: request.purpose.map(|text| text.chars().take(MAX_PURPOSE_CHARS).collect()),
                read_only: request.read_only == Some(true),
                policy: policy.clone(),
                journal,
            };
            let borrower_check = BorrowerCheck::new(address, &token);
            let resources = LoanResources { listener, tls: identity.acceptor, borrower_check, folder };
            LoanJob::new(id, config, resources, &self.registry.event_log)
        };
        let ((id, status), guard) =
            self.registry.start(&context.id, make_job, |job| (job.id.to_string(), job.job_status.subscribe()))?;
        Ok(LoanHandle { loan: Loan { id, kubeconfig }, status, guard })
    }
}
