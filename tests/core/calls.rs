//! Blocking helpers for terminals, forwards and merged logs.

use std::{net::TcpListener, time::Duration};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::App;

impl App {
    /// Reads until it has printed `text`, and returns all that it has printed meanwhile.
    #[track_caller]
    pub fn hears(&self, terminal: &Terminal, text: &str) -> String {
        let mut heard = Vec::new();
        while !String::from_utf8_lossy(&heard).contains(text) {
            let update = self.run(terminal.next()).unwrap();
            heard.extend(update.data);
            let said = String::from_utf8_lossy(&heard);
            assert!(
                update.status.stop_reason.is_none() || said.contains(text),
                "no {text:?} in {said:?}: {:?}",
                update.status
            );
        }
        String::from_utf8_lossy(&heard).into()
    }

    #[track_caller]
    pub fn types(&self, terminal: &Terminal, keys: &str, answer: &str) -> String {
        self.run(terminal.write(keys)).unwrap();
        self.hears(terminal, answer)
    }

    /// For keys that end it, since the answer may come in its last update. Returns that one.
    #[track_caller]
    pub fn types_last(&self, terminal: &Terminal, keys: &str, answer: &str) -> TerminalUpdate {
        self.run(terminal.write(keys)).unwrap();
        let last = self.ending(terminal);
        let said = String::from_utf8_lossy(&last.data);
        assert!(said.contains(answer), "no {answer:?} in {said:?}");
        last
    }

    /// Its last update, with all that it has printed until then.
    #[track_caller]
    pub fn ending(&self, terminal: &Terminal) -> TerminalUpdate {
        let mut updates: Vec<_> = std::iter::from_fn(|| self.run(terminal.next())).collect();
        let data = updates.iter().flat_map(|update| update.data.clone()).collect();
        let mut last = updates.pop().unwrap();
        last.data = data;
        last
    }

    #[track_caller]
    pub fn forward(&self, request: ForwardRequest) -> Forwarding {
        let forward = self.run(self.start_forward(request)).unwrap();
        wait_equal(|| self.connection(&forward.id).state, WatcherState::Live);
        forward
    }

    #[track_caller]
    pub fn connection(&self, id: &str) -> ConnectionInfo {
        self.list_connections().into_iter().find(|it| it.id == id).expect("no such connection")
    }

    pub fn logs(&self, request: LogRequest) -> Logs {
        self.open_logs(request, serde_json::from_value(json!({ "limit": 500 })).unwrap()).unwrap()
    }

    /// The first frame for which `is_it` holds.
    #[track_caller]
    pub fn frame(&self, logs: &Logs, is_it: impl Fn(&LogFrame) -> bool) -> LogFrame {
        let mut last = None;
        eventually(|| {
            let next = self.run(async { tokio::time::timeout(Duration::from_secs(1), logs.next()).await });
            last = next.ok().or(last.take());
            last.clone()
                .filter(&is_it)
                .ok_or_else(|| format!("{:?}", last.as_ref().map(|it| (texts(it), &it.sources, &it.containers))))
        })
    }
}

pub fn texts(frame: &LogFrame) -> Vec<&str> {
    frame.lines.iter().map(|line| &*line.text).collect()
}

#[track_caller]
pub fn page(port: u16) -> String {
    String::from_utf8(fetch(port, "/").unwrap()).unwrap()
}

/// Wait for this. A child that another test has just forked holds every socket of the process until its `exec`.
pub fn is_free(port: u16) -> bool {
    TcpListener::bind(("127.0.0.1", port)).is_ok()
}
