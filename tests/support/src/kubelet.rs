//! A stand-in kubelet, from which the real API server fetches pod logs. Its shells and its
//! pods' ports are fakes, which reach nothing on this machine.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;

use crate::{Api, Exchange, ScriptedServer, fake_containers, workloads};

#[derive(Default)]
struct Log {
    lines: Vec<(Timestamp, String)>,
    ended: bool,
    /// What is sent in place of a log that has been removed.
    error_text: Option<String>,
}

#[derive(Default)]
struct State {
    /// By `namespace/pod/container`, with `/previous` added for the run before.
    logs: Mutex<HashMap<String, Log>>,
    streams: AtomicUsize,
}

pub struct Kubelet {
    state: Arc<State>,
    server: ScriptedServer,
}

impl Kubelet {
    /// Serves the logs of pods on the nodes in [`workloads::NODES`], which it creates.
    pub fn start(api: &Api) -> Self {
        let state = Arc::new(State::default());
        let shared = state.clone();
        let server = ScriptedServer::start(move |exchange| {
            shared.streams.fetch_add(1, SeqCst);
            let outcome = serve(&shared, exchange);
            shared.streams.fetch_sub(1, SeqCst);
            outcome
        });
        for name in workloads::NODES {
            api.create(json!({
                "apiVersion": "v1", "kind": "Node", "metadata": { "name": name, "labels": { "node-role.kubernetes.io/worker": "" } },
                "status": {
                    "addresses": [{ "type": "InternalIP", "address": "127.0.0.1" }],
                    "daemonEndpoints": { "kubeletEndpoint": { "Port": server.port() } },
                    "conditions": [{ "type": "Ready", "status": "True", "reason": "KubeletReady" }],
                    "allocatable": { "cpu": "4", "memory": "16Gi", "pods": "110" },
                    "nodeInfo": { "kubeletVersion": "v1.34.3" },
                },
            }));
        }
        Self { state, server }
    }

    pub fn print(&self, log: &str, line: &str) {
        self.state.logs.lock().entry(log.to_owned()).or_default().lines.push((Timestamp::now(), line.to_owned()));
    }

    /// As when the container exits.
    pub fn end(&self, log: &str) {
        self.state.logs.lock().entry(log.to_owned()).or_default().ended = true;
    }

    /// As when the runtime has removed the container, and the pod's status does not say so yet.
    pub fn remove(&self, log: &str, error_text: &str) {
        let mut logs = self.state.logs.lock();
        let log = logs.entry(log.to_owned()).or_default();
        (log.ended, log.error_text) = (true, Some(error_text.to_owned()));
    }

    /// As when a log that has ended goes on.
    pub fn reopen(&self, log: &str) {
        self.state.logs.lock().entry(log.to_owned()).or_default().ended = false;
    }

    /// How many requests are open.
    pub fn streams(&self) -> usize {
        self.state.streams.load(SeqCst)
    }

    /// The API server keeps one open after a request that has ended by itself.
    pub fn sockets(&self) -> usize {
        self.server.sockets()
    }
}

fn serve(state: &State, exchange: &mut Exchange) -> std::io::Result<()> {
    if exchange.header("x-stream-protocol-version").is_some() {
        return if exchange.target.starts_with("/portForward/") {
            fake_containers::web(exchange)
        } else {
            fake_containers::shell(exchange)
        };
    }
    // An upgrade that names no protocol gets a dot now and then.
    if let Some(protocol) = exchange.header("upgrade") {
        let head = format!("HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: {protocol}\r\n\r\n");
        exchange.write(head.as_bytes())?;
        loop {
            exchange.pause(Duration::from_millis(20))?;
            exchange.write(b".")?;
        }
    }
    let path = exchange.target.split('?').next().unwrap_or_default().trim_start_matches("/containerLogs/");
    let key = format!("{path}{}", if exchange.query("previous").is_some() { "/previous" } else { "" });
    if key.ends_with("/previous") && !state.logs.lock().contains_key(&key) {
        return exchange.reply(400, "", b"previous terminated container not found");
    }
    let error_text = state.logs.lock().get(&key).and_then(|log| log.error_text.clone());
    if let Some(error_text) = error_text {
        return exchange.reply(200, "", error_text.as_bytes());
    }
    let since = exchange.query("sinceTime").map(|time| time.replace("%3A", ":").parse::<Timestamp>().unwrap());
    let tail = exchange.query("tailLines").map_or(usize::MAX, |tail| tail.parse().unwrap());
    let follow = exchange.query("follow").is_some();
    let stamped = exchange.query("timestamps").is_some();
    let mut sent = state.logs.lock().get(&key).map_or(0, |log| log.lines.len().saturating_sub(tail));
    exchange.begin_stream()?;
    loop {
        let (text, ended) = {
            let mut logs = state.logs.lock();
            let log = logs.entry(key.clone()).or_default();
            let fresh =
                log.lines[std::mem::replace(&mut sent, log.lines.len())..].iter().filter(|(at, _)| Some(*at) >= since);
            (
                fresh
                    .map(|(at, line)| if stamped { format!("{at:.9} {line}\n") } else { format!("{line}\n") })
                    .collect::<String>(),
                log.ended,
            )
        };
        if !text.is_empty() {
            exchange.chunk(&text)?;
        }
        if ended || !follow {
            return exchange.chunk("");
        }
        exchange.pause(Duration::from_millis(50))?;
    }
}
