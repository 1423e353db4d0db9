//! The app's end of the socket.

use std::{
    fs::{self, DirBuilder},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use tauri::{RunEvent, Wry, plugin::TauriPlugin};
use tauri_plugin_kubetend::{Kubetend, KubetendExt, LoanRequest};
use tokio::net::{UnixListener, UnixStream};

use super::{Connection, Reply, Request, folder, kubeconfigs};
use crate::{login, run};

/// Keeps the loop from spinning while the process has no file descriptor to spare.
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

/// Listens from the app's start to its exit. Register it after the Kubetend plugin.
pub fn plugin(state_dir: &Path) -> TauriPlugin<Wry> {
    let folder = folder(state_dir);
    let path = folder.join(std::process::id().to_string());
    let path_to_remove = path.clone();
    tauri::plugin::Builder::new("socket")
        .setup(|app, _| {
            tauri::async_runtime::spawn(serve(app.kubetend().clone(), folder, path));
            Ok(())
        })
        .on_event(move |_, event| {
            if let RunEvent::Exit = event {
                fs::remove_file(&path_to_remove).ok();
            }
        })
        .build()
}

async fn serve(kubetend: Kubetend, folder: PathBuf, path: PathBuf) {
    let listener = match listen(&folder, &path).await {
        Ok(listener) => listener,
        Err(error) => return tracing::warn!(%error, "`kubetend run` cannot use this app, because it has no socket"),
    };
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve_client(kubetend.clone(), stream))),
            Err(_) => tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
        }
    }
}

/// Removes the sockets of apps that have crashed, and opens this app's.
async fn listen(folder: &Path, path: &Path) -> io::Result<UnixListener> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    for entry in fs::read_dir(folder)?.flatten() {
        let attempt = UnixStream::connect(entry.path()).await;
        if attempt.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
            fs::remove_file(entry.path()).ok();
        }
    }
    UnixListener::bind(path)
}

/// Returning closes the connection, and ends its loan.
async fn serve_client(kubetend: Kubetend, stream: UnixStream) -> io::Result<()> {
    let mut connection = Connection::open(stream).await?;
    let request: Request = connection.receive().await?;
    // A script may have edited the kubeconfig in its previous line.
    kubetend.reload().await;
    if request.kubeconfigs != kubeconfigs(kubetend.list_contexts()) {
        return connection.send(&Reply::Declined("reads other kubeconfig files".into())).await;
    }
    if !log_in(&kubetend, &request.loan.context, &mut connection).await? {
        return connection.send(&Reply::Declined("is not logged in to this context".into())).await;
    }
    lend(&kubetend, request.loan, &mut connection).await
}

/// Passes on the login plugin's prompts. Returns false if the login may succeed only on the client's terminal.
async fn log_in(kubetend: &Kubetend, context: &str, connection: &mut Connection) -> io::Result<bool> {
    let mut prompts = login::Prompts::new(kubetend, context);
    let mut needs_terminal = std::pin::pin!(login::needs_terminal(kubetend, context));
    loop {
        tokio::select! {
            needs_terminal = &mut needs_terminal => return Ok(!needs_terminal),
            prompt = prompts.next() => connection.send(&Reply::LoginPrompt(prompt)).await?,
            () = client_left(connection) => return Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

async fn lend(kubetend: &Kubetend, request: LoanRequest, connection: &mut Connection) -> io::Result<()> {
    let context = request.context.clone();
    let handle = match kubetend.open_loan(request) {
        Ok(handle) => handle,
        Err(error) => return connection.send(&Reply::Failed(error)).await,
    };
    connection.send(&Reply::Lent(handle.loan.clone())).await?;
    tokio::select! {
        reason = handle.ended() => connection.send(&Reply::Ended(run::describe_end(&context, reason))).await,
        () = client_left(connection) => Ok(()),
    }
}

/// A client sends nothing after its request, so a read returns only when the connection has closed.
async fn client_left(connection: &mut Connection) {
    connection.receive::<()>().await.ok();
}
