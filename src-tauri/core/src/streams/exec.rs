//! A process in a container: its input, its output and its end, over a WebSocket or SPDY.

use bytes::{Buf, Bytes};
use serde_json::{Value as Json, json};

use super::{
    spdy::{self, Opener, StreamId},
    wire::{self, CHUNK, Incoming, Outgoing},
};
use crate::{
    cluster::{Session, Subprotocols, pod_path, status_error},
    model::{Error, ErrorCode, Result},
};

const V4: &str = "v4.channel.k8s.io";
/// Over a WebSocket, only this one can end the input.
const V5: &str = "v5.channel.k8s.io";
const MAX_STATUS: usize = 64 << 10;

/// Numbered as on a WebSocket.
#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Stdin,
    Stdout,
    Stderr,
    Status,
    Resize,
}

const CHANNELS: [Channel; 5] = [Channel::Stdin, Channel::Stdout, Channel::Stderr, Channel::Status, Channel::Resize];
const CLOSE: u8 = 255;

#[derive(Clone, Copy)]
pub struct Process<'a> {
    pub namespace: &'a str,
    pub pod: &'a str,
    pub container: Option<&'a str>,
    /// `None` attaches to the container's main process.
    pub command: Option<&'a [String]>,
    pub stdin: bool,
    pub tty: bool,
}

pub enum Heard {
    Stdout(Bytes),
    Stderr(Bytes),
    Exit(i32),
}

/// SPDY's stream for each channel. A WebSocket has none.
type Streams = Vec<(Channel, StreamId)>;

#[derive(Clone)]
pub struct Input {
    outgoing: Outgoing,
    streams: Streams,
}

/// Dropping it closes the connection. That does not end the process.
pub struct Output {
    source: Source,
    status: Vec<u8>,
}

enum Source {
    WebSocket(Incoming),
    Spdy(spdy::Reader, Streams),
}

impl Process<'_> {
    pub async fn open(self, session: &Session) -> Result<(Input, Output)> {
        let websocket: &[_] = if self.stdin && !self.tty { &[V5] } else { &[V5, V4] };
        let upgraded = session.upgrade(&self.path(), Subprotocols { websocket, spdy: V4 }).await?;
        let is_websocket = upgraded.is_websocket;
        let incoming = wire::open(upgraded, if is_websocket { Bytes::new() } else { spdy::ping() }).await;
        let (outgoing, mut streams) = (incoming.outgoing.clone(), Streams::new());
        let source = if is_websocket {
            Source::WebSocket(incoming)
        } else {
            let mut opener = Opener::new();
            for (channel, name, is_wanted) in [
                (Channel::Status, "error", true),
                (Channel::Stdin, "stdin", self.stdin),
                (Channel::Stdout, "stdout", true),
                (Channel::Stderr, "stderr", !self.tty),
                (Channel::Resize, "resize", self.tty),
            ] {
                if is_wanted {
                    let (stream, frame) = opener.open(&[("streamtype", name)])?;
                    outgoing.send(frame).await?;
                    streams.push((channel, stream));
                }
            }
            Source::Spdy(spdy::Reader::new(incoming), streams.clone())
        };
        Ok((Input { outgoing, streams }, Output { source, status: Vec::new() }))
    }

    fn path(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.container.map(|container| ("container", container)));
        query.extend_pairs(self.command.into_iter().flatten().map(|word| ("command", word)));
        let flags = [("stdin", self.stdin), ("stdout", true), ("stderr", !self.tty), ("tty", self.tty)];
        query.extend_pairs(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (name, "true")));
        let action = if self.command.is_some() { "exec" } else { "attach" };
        format!("{}/{action}?{}", pod_path(self.namespace, self.pod), query.finish())
    }
}

impl Input {
    pub async fn write(&self, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(CHUNK) {
            self.send(Channel::Stdin, chunk).await?;
        }
        Ok(())
    }

    pub async fn resize(&self, columns: u16, rows: u16) -> Result<()> {
        self.send(Channel::Resize, json!({ "Width": columns, "Height": rows }).to_string().as_bytes()).await
    }

    /// Ends the input of a process that has no terminal.
    pub async fn end(&self) -> Result<()> {
        let in_websocket = || Bytes::from_static(&[CLOSE, Channel::Stdin as u8]);
        self.outgoing.send(self.stream(Channel::Stdin).map_or_else(in_websocket, spdy::end)).await
    }

    fn stream(&self, channel: Channel) -> Option<StreamId> {
        self.streams.iter().find(|(own, _)| *own == channel).map(|(_, stream)| *stream)
    }

    async fn send(&self, channel: Channel, bytes: &[u8]) -> Result<()> {
        let in_websocket = || [&[channel as u8], bytes].concat().into();
        self.outgoing.send(self.stream(channel).map_or_else(in_websocket, |stream| spdy::data(stream, bytes))).await
    }
}

impl Output {
    /// Nothing follows an exit or an error. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Heard> {
        loop {
            let (channel, content) = match &mut self.source {
                Source::WebSocket(incoming) => {
                    let mut message = incoming.next().await?;
                    (message.try_get_u8().ok().and_then(|number| CHANNELS.get(usize::from(number)).copied()), message)
                }
                Source::Spdy(reader, streams) => {
                    let data = reader.next().await?;
                    (
                        streams.iter().find(|(_, stream)| *stream == data.stream).map(|(channel, _)| *channel),
                        data.content,
                    )
                }
            };
            match channel.filter(|_| !content.is_empty()) {
                Some(Channel::Stdout) => return Ok(Heard::Stdout(content)),
                Some(Channel::Stderr) => return Ok(Heard::Stderr(content)),
                Some(Channel::Status) => {
                    self.status.extend_from_slice(&content);
                    match serde_json::from_slice(&self.status) {
                        Ok(status) => return exit_code(&status).map(Heard::Exit),
                        Err(error) if error.is_eof() && self.status.len() < MAX_STATUS => {}
                        Err(error) => return Err(Error::malformed(&error)),
                    }
                }
                _ => {}
            }
        }
    }
}

fn exit_code(status: &Json) -> Result<i32> {
    let causes = status["details"]["causes"].as_array().into_iter().flatten();
    let code = causes.filter(|cause| cause["reason"] == "ExitCode").find_map(|it| it["message"].as_str()?.parse().ok());
    code.or((status["status"] == "Success").then_some(0)).ok_or_else(|| {
        let error = status_error(500, status);
        if names_a_missing_program(&error.message) { Error { code: ErrorCode::NoProgram, ..error } } else { error }
    })
}

/// What runc and crun say. Some runtimes give it as an error, and some print it and exit.
pub fn names_a_missing_program(text: &str) -> bool {
    let is_from_the_runtime = text.contains("exec: \"") || text.contains("executable file");
    is_from_the_runtime && (text.contains("not found") || text.to_lowercase().contains("no such file"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_an_exit_code_a_missing_program_or_an_error() {
        let failure = |message: &str| exit_code(&json!({ "status": "Failure", "message": message })).unwrap_err().code;
        assert_eq!(exit_code(&json!({ "status": "Success" })), Ok(0));
        assert_eq!(exit_code(&json!({ "details": { "causes": [{ "reason": "ExitCode", "message": "3" }] } })), Ok(3));
        assert_eq!(failure(r#"exec: "sh": executable file not found in $PATH"#), ErrorCode::NoProgram);
        assert_eq!(failure(r#"exec: "/bin/x": stat /bin/x: no such file or directory"#), ErrorCode::NoProgram);
        assert_eq!(failure("executable file `sh` not found in $PATH"), ErrorCode::NoProgram);
        assert_eq!(failure(r#"container not found ("app")"#), ErrorCode::Server);
        assert_eq!(exit_code(&json!(7)).unwrap_err().code, ErrorCode::Server);
    }
}
