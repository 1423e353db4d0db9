//! A scripted HTTPS server, for what a real API server cannot be made to do.

use std::{
    io::{self, Read, Write},
    net::TcpStream,
    sync::Arc,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use rustls::{ServerConnection, StreamOwned};
use serde_json::{Value as Json, json};

use crate::{
    Api, Authority,
    relay::{Listener, read_head, take},
};

pub struct ScriptedServer {
    listener: Listener,
    pub authority: Authority,
    log: Arc<Mutex<Vec<(Instant, String)>>>,
}

/// One request, and the means to answer it.
pub struct Exchange<'a> {
    pub head: String,
    /// The path and the query.
    pub target: String,
    pub body: String,
    stream: &'a mut StreamOwned<ServerConnection, TcpStream>,
}

impl ScriptedServer {
    pub fn start(handle: impl Fn(&mut Exchange) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let authority = Authority::default();
        let config = authority.server_config();
        let log = Arc::new(Mutex::new(Vec::new()));
        let shared = log.clone();
        let serve = move |socket| -> io::Result<()> {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            loop {
                let head = read_head(&mut stream)?;
                let target = head.split(' ').nth(1).unwrap_or_default().to_owned();
                let mut exchange = Exchange { head, target, body: String::new(), stream: &mut stream };
                let length = exchange.header("content-length").map_or(0, |length| length.parse().unwrap());
                exchange.body = String::from_utf8(take(&mut *exchange.stream, length)?).unwrap();
                shared.lock().push((Instant::now(), exchange.target.clone()));
                handle(&mut exchange)?;
            }
        };
        Self { listener: Listener::start(move |socket| drop(serve(socket))), authority, log }
    }

    /// An API server that has pods and nothing else. `handle` gets the requests for them.
    pub fn pods(handle: impl Fn(&mut Exchange) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self::start(move |exchange| if exchange.discovery()? { Ok(()) } else { handle(exchange) })
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    pub fn sockets(&self) -> usize {
        self.listener.open()
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port())
    }

    /// Its entry in a kubeconfig.
    pub fn entry(&self) -> Json {
        json!({ "server": self.url(), "certificate-authority-data": BASE64_STANDARD.encode(&self.authority.pem) })
    }

    /// When each request came whose target holds `part`.
    pub fn requests(&self, part: &str) -> Vec<Instant> {
        self.log.lock().iter().filter(|(_, target)| target.contains(part)).map(|(at, _)| *at).collect()
    }
}

impl Read for Exchange<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer)
    }
}

impl Exchange<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.target.split(['?', '&']).skip(1).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// The request, to be passed on to a real server now or later.
    pub fn forwarder(&self, api: &Api) -> impl Fn() -> (u16, Vec<u8>) + Send + use<> {
        let api = api.clone();
        let method = self.head.split(' ').next().unwrap_or_default().to_owned();
        let target = self.target.clone();
        let body = self.body.clone();
        let [accept, media] =
            ["accept", "content-type"].map(|name| self.header(name).unwrap_or("application/json").to_owned());
        move || api.forward(&method, &target, &[("accept", &accept), ("content-type", &media)], &body)
    }

    /// Answers with what a real server answers.
    pub fn forward(&mut self, api: &Api) -> io::Result<()> {
        let (status, body) = self.forwarder(api)();
        self.reply(status, "", &body)
    }

    /// Whether it is a write that is meant to change an object's content.
    pub fn is_change(&self) -> bool {
        let is_about_owners = self.query("fieldManager") == Some("kubetend-managed-fields");
        !self.head.starts_with("GET") && self.query("dryRun").is_none() && !is_about_owners
    }

    pub fn is_watch(&self) -> bool {
        self.query("watch").is_some()
    }

    /// Answers discovery in its old form, under any path prefix. False for any other request.
    pub fn discovery(&mut self) -> io::Result<bool> {
        let answer = match self.target.rfind("/api").map(|at| &self.target[at..]) {
            Some("/api") => json!({ "versions": ["v1"] }),
            Some("/apis") => json!({ "groups": [] }),
            Some("/api/v1") => {
                json!({ "resources": [{ "name": "pods", "kind": "Pod", "namespaced": true, "verbs": ["list", "watch"] }] })
            }
            _ => return Ok(false),
        };
        self.json(200, &answer).map(|()| true)
    }

    pub fn json(&mut self, status: u16, body: &Json) -> io::Result<()> {
        self.reply(status, "", body.to_string().as_bytes())
    }

    /// Each of `headers` ends in CRLF.
    pub fn reply(&mut self, status: u16, headers: &str, body: &[u8]) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {status} Scripted\r\n{headers}content-type: application/json\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        self.write(&[head.as_bytes(), body].concat())
    }

    pub fn begin_stream(&mut self) -> io::Result<()> {
        self.write(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
    }

    /// An empty chunk ends the stream.
    pub fn chunk(&mut self, text: &str) -> io::Result<()> {
        self.write(format!("{:x}\r\n{text}\r\n", text.len()).as_bytes())
    }

    pub fn event(&mut self, kind: &str, object: Json) -> io::Result<()> {
        self.chunk(&format!("{}\n", json!({ "type": kind, "object": object })))
    }

    /// Says nothing until the client leaves.
    pub fn hang(&mut self) -> io::Result<()> {
        self.stream.read_exact(&mut [0])
    }

    /// A watch on which nothing happens. It ends on time, as a real one does.
    pub fn quiet_watch(&mut self) -> io::Result<()> {
        self.begin_stream()?;
        self.finish_watch()
    }

    pub fn finish_watch(&mut self) -> io::Result<()> {
        let seconds = self.query("timeoutSeconds").map_or(30, |seconds| seconds.parse().unwrap());
        self.pause(Duration::from_secs(seconds))?;
        self.chunk("")
    }

    /// Says nothing for a while. Fails as soon as the client leaves.
    pub fn pause(&mut self, length: Duration) -> io::Result<()> {
        self.stream.sock.set_read_timeout(Some(length))?;
        match self.hang() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.stream.sock.set_read_timeout(None),
            other => other,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes).and_then(|()| self.stream.flush())
    }
}
