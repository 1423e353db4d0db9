//! The exec and attach protocol: a container process's input, output and exit code, over a WebSocket or SPDY.

use bytes::{Buf, Bytes};
use kubetend_client::{Session, Subprotocols, pod_path, status_error};
use kubetend_common::{Error, ErrorCode, Result};
use serde_json::{Value as Json, json};

use super::{
    spdy::{self, StreamId, StreamOpener},
    transport::{self, Incoming, MAX_CHUNK_BYTES, Outgoing},
};

const PROTOCOL_V4: &str = "v4.channel.k8s.io";
/// Over a WebSocket, only this version can close stdin.
const PROTOCOL_V5: &str = "v5.channel.k8s.io";
const MAX_STATUS_BYTES: usize = 64 << 10;

/// Each variant's discriminant is its channel number in the WebSocket protocol.
#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Stdin,
    Stdout,
    Stderr,
    Status,
    Resize,
}

const CHANNELS: [Channel; 5] = [Channel::Stdin, Channel::Stdout, Channel::Stderr, Channel::Status, Channel::Resize];
/// A WebSocket message that starts with this byte closes the channel that its second byte names.
const CLOSE_SIGNAL: u8 = 255;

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

pub enum ProcessEvent {
    Stdout(Bytes),
    Stderr(Bytes),
    Exit(i32),
}

/// The SPDY stream of each channel. The list is empty on a WebSocket.
type SpdyStreams = Vec<(Channel, StreamId)>;

#[derive(Clone)]
pub struct Input {
    outgoing: Outgoing,
    streams: SpdyStreams,
}

/// Dropping the output closes the connection, which does not end the process.
pub struct Output {
    reader: OutputReader,
    /// What has arrived so far on the status channel.
    status_json: Vec<u8>,
}

enum OutputReader {
    WebSocket(Incoming),
    Spdy(spdy::Reader, SpdyStreams),
}

impl Process<'_> {
    pub async fn open(self, session: &Session) -> Result<(Input, Output)> {
        let must_close_stdin = self.stdin && !self.tty;
        let websocket: &[_] = if must_close_stdin { &[PROTOCOL_V5] } else { &[PROTOCOL_V5, PROTOCOL_V4] };
        let upgraded = session.upgrade(&self.path(), Subprotocols { websocket, spdy: PROTOCOL_V4 }).await?;
        let is_websocket = upgraded.is_websocket;
        let ping = if is_websocket { Bytes::new() } else { spdy::ping() };
        let incoming = transport::open(upgraded, ping).await;
        let outgoing = incoming.outgoing.clone();
        let mut streams = SpdyStreams::new();
        let reader = if is_websocket {
            OutputReader::WebSocket(incoming)
        } else {
            streams = self.open_spdy_streams(&outgoing).await?;
            OutputReader::Spdy(spdy::Reader::new(incoming), streams.clone())
        };
        Ok((Input { outgoing, streams }, Output { reader, status_json: Vec::new() }))
    }

    async fn open_spdy_streams(&self, outgoing: &Outgoing) -> Result<SpdyStreams> {
        let mut opener = StreamOpener::new();
        let mut streams = SpdyStreams::new();
        for (channel, stream_type, is_wanted) in [
            (Channel::Status, "error", true),
            (Channel::Stdin, "stdin", self.stdin),
            (Channel::Stdout, "stdout", true),
            (Channel::Stderr, "stderr", !self.tty),
            (Channel::Resize, "resize", self.tty),
        ] {
            if is_wanted {
                let (stream, frame) = opener.open(&[("streamtype", stream_type)])?;
                outgoing.send(frame).await?;
                streams.push((channel, stream));
            }
        }
        Ok(streams)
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
        for chunk in bytes.chunks(MAX_CHUNK_BYTES) {
            self.send(Channel::Stdin, chunk).await?;
        }
        Ok(())
    }

    pub async fn resize(&self, columns: u16, rows: u16) -> Result<()> {
        self.send(Channel::Resize, json!({ "Width": columns, "Height": rows }).to_string().as_bytes()).await
    }

    /// Closes the stdin of a process that has no TTY.
    pub async fn close_stdin(&self) -> Result<()> {
        let message = match self.spdy_stream(Channel::Stdin) {
            Some(stream) => spdy::end(stream),
            None => Bytes::from_static(&[CLOSE_SIGNAL, Channel::Stdin as u8]),
        };
        self.outgoing.send(message).await
    }

    /// Returns `None` on a WebSocket.
    fn spdy_stream(&self, wanted: Channel) -> Option<StreamId> {
        self.streams.iter().find(|(channel, _)| *channel == wanted).map(|(_, stream)| *stream)
    }

    async fn send(&self, channel: Channel, bytes: &[u8]) -> Result<()> {
        let message = match self.spdy_stream(channel) {
            Some(stream) => spdy::data(stream, bytes),
            None => [&[channel as u8], bytes].concat().into(),
        };
        self.outgoing.send(message).await
    }
}

impl OutputReader {
    /// Returns the next message, with its channel if that is a known one.
    async fn next(&mut self) -> Result<(Option<Channel>, Bytes)> {
        match self {
            Self::WebSocket(incoming) => {
                let mut message = incoming.next().await?;
                let number = message.try_get_u8().ok();
                let channel = number.and_then(|number| CHANNELS.get(usize::from(number)).copied());
                Ok((channel, message))
            }
            Self::Spdy(reader, streams) => {
                let frame = reader.next().await?;
                let channel = streams.iter().find(|(_, stream)| *stream == frame.stream).map(|(channel, _)| *channel);
                Ok((channel, frame.content))
            }
        }
    }
}

impl Output {
    /// Returns the next event. No event follows an exit or an error. This method is cancel safe.
    pub async fn next(&mut self) -> Result<ProcessEvent> {
        loop {
            let (channel, content) = self.reader.next().await?;
            if content.is_empty() {
                continue;
            }
            match channel {
                Some(Channel::Stdout) => return Ok(ProcessEvent::Stdout(content)),
                Some(Channel::Stderr) => return Ok(ProcessEvent::Stderr(content)),
                Some(Channel::Status) => {
                    self.status_json.extend_from_slice(&content);
                    match serde_json::from_slice(&self.status_json) {
                        Ok(status) => return exit_code(&status).map(ProcessEvent::Exit),
                        Err(error) if error.is_eof() && self.status_json.len() < MAX_STATUS_BYTES => {}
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
    let mut exit_causes = causes.filter(|cause| cause["reason"] == "ExitCode");
    if let Some(code) = exit_causes.find_map(|cause| cause["message"].as_str()?.parse().ok()) {
        return Ok(code);
    }
    if status["status"] == "Success" {
        return Ok(0);
    }
    let error = status_error(500, status);
    if is_missing_program_error(&error.message) {
        return Err(error.with_code(ErrorCode::NoProgram));
    }
    Err(error)
}

/// Recognises the messages of runc and crun for a program that does not exist.
/// Some runtimes return the message as an error, and others print it and exit.
pub fn is_missing_program_error(text: &str) -> bool {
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
