//! The Unix socket through which `kubetend run` gets a loan from the running app.
//!
//! Each running app listens in the folder `sockets` of its state folder. A client sends one [`Request`], and the app
//! answers with [`Reply`]s. Each message is one line of JSON. The loan lasts as long as the connection.
//!
//! Both ends check that the other one runs as the same user.

pub mod client;
pub mod server;

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tauri_plugin_kubetend::{ContextList, Error, Loan, LoanRequest};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines, Take},
    net::{
        UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_BYTES_PER_CONNECTION: u64 = 16 << 20;

/// The first message of each side. Its form never changes, so that any two versions can tell that they differ.
#[derive(Serialize, Deserialize)]
struct Hello {
    version: String,
}

#[derive(Serialize, Deserialize)]
struct Request {
    /// The files that the client reads. With other files, the same name could mean another cluster or user.
    kubeconfigs: Vec<String>,
    loan: LoanRequest,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    /// What a waiting login plugin says, such as a device code.
    LoginPrompt(String),
    Lent(Loan),
    /// The app cannot serve this client, which may lend the context by itself. This is the reason.
    Declined(String),
    Failed(Error),
    /// The loan has ended. This is the sentence for the user.
    Ended(String),
}

fn folder(state_dir: &Path) -> PathBuf {
    state_dir.join("sockets")
}

fn kubeconfigs(list: ContextList) -> Vec<String> {
    list.sources.into_iter().map(|source| source.path).collect()
}

struct Connection {
    lines: Lines<BufReader<Take<OwnedReadHalf>>>,
    writer: OwnedWriteHalf,
    peer_version: String,
}

impl Connection {
    /// Checks the other end's user, and exchanges versions with it.
    async fn open(stream: UnixStream) -> io::Result<Self> {
        if stream.peer_cred()?.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let (reader, writer) = stream.into_split();
        let lines = BufReader::new(reader.take(MAX_BYTES_PER_CONNECTION)).lines();
        let mut connection = Self { lines, writer, peer_version: String::new() };
        connection.send(&Hello { version: VERSION.into() }).await?;
        connection.peer_version = connection.receive::<Hello>().await?.version;
        Ok(connection)
    }

    async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(message)? + "\n";
        self.writer.write_all(line.as_bytes()).await
    }

    /// It is safe to cancel.
    async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let line = self.lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(serde_json::from_str(&line)?)
    }
}
