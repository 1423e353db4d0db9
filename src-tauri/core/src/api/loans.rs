//! The commands that lend a context to other programs, and that run those in a local terminal.

use std::path::PathBuf;

use futures_util::{FutureExt, future::BoxFuture};
use kubetend_common::{Error, ErrorCode, Result, TerminalSize, task::blocking};
use kubetend_connections::streams::{LocalProgram, Terminal};
use kubetend_kubeconfig::ContextInfo;
use portable_pty::CommandBuilder;
use serde::Deserialize;

use super::Kubetend;
use crate::{
    loans::{Loan, LoanHandle, LoanRequest, terminal_command},
    user_actions::{
        ActionFolder, ImportedActions, UserActions,
        command::{self, Variables},
    },
};

/// What to open a local terminal with.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct LocalTerminalRequest {
    /// A context's id.
    pub context: String,
    /// The default namespace of kubectl and Helm in the terminal. If it is left out, that is the context's.
    pub namespace: Option<String>,
    /// An action to run in place of the user's shell.
    pub action: Option<ActionCall>,
    /// The initial size. The default is 80 columns by 24 rows.
    pub size: Option<TerminalSize>,
}

impl LocalTerminalRequest {
    /// Creates a request for the user's shell.
    pub fn new(context: impl Into<String>) -> Self {
        Self { context: context.into(), namespace: None, action: None, size: None }
    }
}

/// One of the user's actions, and the object to run it for. The object is in the request's namespace.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct ActionCall {
    /// The action's name.
    pub name: String,
    /// The object's resource, such as `deployments.apps`.
    pub resource: String,
    /// The API version of that resource, such as `v1`.
    pub version: Option<String>,
    /// The object's name.
    pub object: String,
    /// One of a pod's containers.
    pub container: Option<String>,
    /// Whether the user was asked. An action that has `confirm` does not run without it.
    pub confirmed: Option<bool>,
}

impl Kubetend {
    /// Lends a context to other programs, and returns the kubeconfig with which they use it.
    ///
    /// Their requests go through a proxy on 127.0.0.1, which adds the context's credential. While the context is
    /// locked, it passes only reads. The loan lasts until [`stop_connection`](Self::stop_connection) or the like stops
    /// it, or until its context is removed or leads to another cluster.
    ///
    /// A loan guards against mistakes, and is no sandbox: a program of the same user can read the real kubeconfig.
    pub fn lend_context(&self, request: LoanRequest) -> Result<Loan> {
        let LoanHandle { loan, guard, .. } = self.open_loan(request)?;
        guard.detach();
        Ok(loan)
    }

    /// Like [`lend_context`](Self::lend_context), but the loan also ends when the returned handle is dropped.
    pub fn open_loan(&self, request: LoanRequest) -> Result<LoanHandle> {
        self.loans.lend(request, &self.policy, self.changes.program_journal())
    }

    /// Runs the user's shell, or one of their actions, on this computer with a loan of the context.
    ///
    /// The loan ends with the program. If the loan ends first, the program goes on, and the terminal's updates say so.
    pub fn open_local_terminal(&self, request: LocalTerminalRequest) -> Result<Terminal> {
        let LocalTerminalRequest { context, namespace, action, size } = request;
        let info = self.registry.context(&context)?;
        let purpose = action.as_ref().map_or("a local terminal".into(), |call| format!("the action {}", call.name));
        let request = LoanRequest { namespace: namespace.clone(), purpose: Some(purpose), ..LoanRequest::new(context) };
        let LoanHandle { loan, status, guard } = self.open_loan(request)?;
        let loan_id = loan.id.clone();
        let command: BoxFuture<'static, _> = match action {
            Some(call) => {
                let variables = variables(&call, &info, namespace, &loan);
                action_command(self.action_folder.clone(), call, variables, loan).boxed()
            }
            None => async move { terminal_command::for_shell(&loan).await }.boxed(),
        };
        let program = LocalProgram { command, loan_id, loan_status: status, loan_guard: guard };
        Terminal::open_local(&self.registry, program, size)
    }

    /// Reads the user's actions from the folder `actions` of the state folder.
    pub async fn list_actions(&self) -> Result<UserActions> {
        let folder = self.action_folder.clone();
        blocking(move || Ok(folder.read())).await
    }

    /// Converts the plugins of a k9s `plugins.yaml` into a new file of actions.
    pub async fn import_k9s_plugins(&self, path: impl Into<PathBuf>) -> Result<ImportedActions> {
        let folder = self.action_folder.clone();
        let path = path.into();
        blocking(move || folder.import_k9s(&path)).await
    }
}

async fn action_command(
    folder: ActionFolder,
    call: ActionCall,
    variables: Variables,
    loan: Loan,
) -> Result<CommandBuilder> {
    let action = blocking(move || folder.find(&call.name)).await?;
    if action.confirm && call.confirmed != Some(true) {
        let message = format!("the action \"{}\" asks first, and was not confirmed", action.name);
        return Err(Error::new(ErrorCode::ConfirmationNeeded, message));
    }
    let words = command::expand(&action.command, &variables)?;
    terminal_command::for_program(&words, variables, &loan).await
}

fn variables(call: &ActionCall, context: &ContextInfo, namespace: Option<String>, loan: &Loan) -> Variables {
    let (plural, group) = call.resource.split_once('.').unwrap_or((&call.resource, ""));
    // A cluster-scoped object gets the context's namespace, so that `-n $NAMESPACE` still has its value.
    let namespace = namespace.filter(|name| !name.is_empty()).unwrap_or_else(|| context.default_namespace().into());
    Variables::from([
        ("CLUSTER", context.cluster.clone()),
        ("CONTAINER", call.container.clone().unwrap_or_default()),
        ("CONTEXT", context.name.clone()),
        ("KUBECONFIG", loan.kubeconfig.clone()),
        ("NAME", call.object.clone()),
        ("NAMESPACE", namespace),
        ("RESOURCE", call.resource.clone()),
        ("RESOURCE_GROUP", group.into()),
        ("RESOURCE_NAME", plural.into()),
        ("RESOURCE_VERSION", call.version.clone().unwrap_or_default()),
    ])
}
