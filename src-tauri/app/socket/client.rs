//! The command line's end of the socket.

use std::{fs, io, path::Path, time::Duration};

use tauri_plugin_kubetend::{Loan, LoanRequest, Options, Result, StopReason};
use tokio::{net::UnixStream, time::timeout};

use super::{Connection, Reply, Request, VERSION, folder, kubeconfigs};
use crate::{doctor::printable, run};

const HELLO_TIMEOUT: Duration = Duration::from_secs(5);

/// A loan of the running app. It ends when this is dropped.
pub struct AppLoan {
    pub loan: Loan,
    context: String,
    connection: Connection,
}

enum Answer {
    Lent(Box<Result<AppLoan>>),
    /// The reason completes the sentence "the running app …".
    Declined(String),
}

impl AppLoan {
    /// Asks each running app in turn. Returns `None` if no app runs. If all decline, it also says why.
    pub async fn request(state_dir: &Path, options: &Options, loan: &LoanRequest) -> Result<Option<Self>> {
        let mut last_reason = None;
        for socket in fs::read_dir(folder(state_dir)).into_iter().flatten().flatten() {
            // An app that has crashed leaves a socket that refuses connections.
            let Ok(stream) = UnixStream::connect(socket.path()).await else { continue };
            let request = Request { kubeconfigs: kubeconfigs(options.read_contexts()), loan: loan.clone() };
            last_reason = Some(match ask(stream, request).await {
                Ok(Answer::Lent(outcome)) => return outcome.map(Some),
                Ok(Answer::Declined(reason)) => reason,
                Err(error) => format!("did not answer ({error})"),
            });
        }
        if let Some(reason) = last_reason {
            eprintln!("kubetend: the running app {}, so this command runs without it", printable([reason]));
        }
        Ok(None)
    }

    /// Waits until the app ends the loan, and returns why.
    pub async fn ended(&mut self) -> String {
        match self.connection.receive().await {
            Ok(Reply::Ended(why)) => why,
            _ => run::describe_end(&self.context, StopReason::Shutdown),
        }
    }
}

async fn ask(stream: UnixStream, request: Request) -> io::Result<Answer> {
    let mut connection = timeout(HELLO_TIMEOUT, Connection::open(stream)).await??;
    if connection.peer_version != VERSION {
        return Ok(Answer::Declined(format!("is version {}, not {VERSION}", connection.peer_version)));
    }
    connection.send(&request).await?;
    let outcome = loop {
        match connection.receive().await? {
            Reply::LoginPrompt(text) => eprintln!("{}", printable(text.lines())),
            Reply::Lent(loan) => break Ok(AppLoan { loan, context: request.loan.context, connection }),
            Reply::Failed(error) => break Err(error),
            Reply::Declined(reason) => return Ok(Answer::Declined(reason)),
            Reply::Ended(_) => return Err(io::ErrorKind::InvalidData.into()),
        }
    };
    Ok(Answer::Lent(Box::new(outcome)))
}
