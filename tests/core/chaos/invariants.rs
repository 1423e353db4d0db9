//! What must hold in the middle of any trouble, and what must hold once it is over.
//! The server's audit and the system's process table are the judges.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use kubetend_core::*;
use kubetend_testkit::*;

use super::world::{User, World, plugins};
use crate::app::*;

/// Several times the grace of a renewal, and too short for a ping to find a dead connection.
const TRUTH_WITHIN: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Streams {
    open: i64,
    /// Those with a socket of their own.
    upgraded: usize,
    /// Those that watch their pods.
    watching: i64,
    /// Whose shared socket they use.
    contexts: BTreeSet<String>,
}

impl World {
    /// Whatever says live has a watch open or a poll within its period, and whatever login runs is
    /// listed. Nothing is mended first: logins go on waiting, and nginx goes on refusing.
    pub fn check_what_is_shown(&mut self) {
        let start = Instant::now();
        let mut untruths = Vec::new();
        let (watchers, logins) = eventually(|| {
            let outcome = self.live_is_live().and_then(|watchers| Ok((watchers, self.logins_are_listed()?)));
            if let Err(untruth) = &outcome {
                // The last may be a passing one, which hides the one that has lasted.
                untruths.push(format!("after {:.1?}: {untruth}", start.elapsed()));
                assert!(start.elapsed() < TRUTH_WITHIN, "{}\n{}", untruths.join("\n"), self.app.history_text());
            }
            outcome
        });
        self.count("checks");
        let some = |test: &dyn Fn(&Status) -> bool| watchers.iter().any(|watcher| test(&watcher.status));
        let connections = self.app.list_connections();
        let is_live = |kind| connections.iter().any(|it| it.kind == kind && it.state == WatcherState::Live);
        for (what, was_met) in [
            ("checks with a login waiting", logins > 0),
            ("checks with a polled watcher", some(&|status| status.poll_interval.is_some())),
            ("checks with a live terminal", is_live(ConnectionKind::Terminal)),
            ("checks with a live forward", is_live(ConnectionKind::Forward)),
            ("checks with a live merged log", is_live(ConnectionKind::Log)),
            ("checks with a live loan", is_live(ConnectionKind::Loan)),
            ("checks with stale rows", some(&|status| status.stale_since.is_some())),
        ] {
            if was_met {
                self.count(what);
            }
        }
    }

    fn live_is_live(&self) -> Result<Vec<WatcherInfo>, String> {
        let watchers = self.app.list_watchers();
        let audit = self.cluster.audit();
        let mut open = BTreeMap::<_, usize>::new();
        for watch in audit.open_watches.values() {
            *open.entry((&*watch.user, &*watch.namespace)).or_default() += 1;
        }
        for watcher in watchers.iter().filter(|watcher| watcher.status.state == WatcherState::Live) {
            let user = self.contexts.get(&*watcher.request.context).ok_or("a removed context is live")?.name();
            let whose = (user, watcher.request.namespace.as_deref().unwrap_or_default());
            let is_true = match watcher.status.poll_interval {
                Some(period) => {
                    let last = audit.pages.iter().rfind(|page| (&*page.user, &*page.namespace) == whose);
                    last.is_some_and(|page| Timestamp::now().duration_since(page.at).as_millis() <= period.into())
                }
                None => open.get_mut(&whose).filter(|left| **left > 0).map(|left| *left -= 1).is_some(),
            };
            if !is_true || watcher.status.login.is_some() {
                let WatcherInfo { id, request, status, .. } = watcher;
                return Err(format!("the server does not agree that {id} of {user} is live: {request:?}, {status:?}"));
            }
        }
        drop(audit);
        let is_stream = |it: &&ConnectionInfo| !it.is_watcher && it.kind != ConnectionKind::Loan;
        let claimed =
            self.app.list_connections().iter().filter(is_stream).filter(|it| it.state == WatcherState::Live).count();
        if self.cluster.open_streams() < claimed as i64 {
            return Err(format!("the server has fewer streams than are live: {:#?}", self.app.list_connections()));
        }
        Ok(watchers)
    }

    /// Returns how many wait for a person.
    fn logins_are_listed(&self) -> Result<usize, String> {
        let running = plugins();
        let listed = self.app.list_logins();
        if running != listed.len()
            || listed.iter().any(|login| login.contexts.is_empty() || login.prompt.output != "Enter ABCD")
        {
            return Err(format!("{running} plugins are running, and these are listed: {listed:?}"));
        }
        Ok(running)
    }

    /// Ends the trouble. Then every watcher must be live, and every cache and subscriber equal a fresh list.
    pub fn settle(&mut self) {
        self.nginx.refuse(None);
        self.make_logins_wait(false);
        for request in self.borrowed_requests.drain(..) {
            request.join().unwrap();
        }
        let pods = self.cluster.api.get("/api/v1/pods")["items"].as_array().unwrap().clone();
        let fresh = |request: &WatchRequest| -> Vec<Json> {
            let chosen = pods.iter().filter(|pod| {
                request.namespace.as_ref().is_none_or(|namespace| pod["metadata"]["namespace"] == **namespace)
            });
            let facts = |pod: &Json| match request.shape {
                Shape::Table => json!([
                    pod["metadata"]["uid"],
                    pod["status"]["reason"].as_str().or(pod["status"]["phase"].as_str())
                ]),
                _ => json!([pod["metadata"]["uid"], pod["metadata"]["resourceVersion"]]),
            };
            chosen.map(facts).collect()
        };
        let facts = |item: &Item| match &item.cells {
            Some(cells) => json!([item.uid, cells[2]]),
            None => json!([item.uid, object(item)["metadata"]["resourceVersion"]]),
        };
        let mut faults = BTreeMap::<String, usize>::new();
        let watchers = eventually(|| {
            let is_current = |watcher: &WatcherInfo| {
                self.app.list_cached(&watcher.id).is_ok_and(|items| items.iter().map(facts).eq(fresh(&watcher.request)))
            };
            for watcher in self.app.list_watchers() {
                self.hurry(&watcher, is_current(&watcher));
            }
            self.is_settled(is_current).map_err(|fault| {
                // The last may be a passing one, which hides the one that has lasted.
                *faults.entry(fault).or_default() += 1;
                format!("{faults:#?} for {:#?}\n{}", self.app.list_connections(), self.app.history_text())
            })
        });
        self.subscriptions.retain_mut(|(subscription, seen)| {
            let watcher = watchers.iter().find(|watcher| watcher.id == subscription.watcher_id());
            let expected = watcher.map(|watcher| fresh(&watcher.request)).unwrap_or_default();
            if watcher.is_none() || !seen.values().map(facts).eq(expected.clone()) {
                self.app.follow(subscription, seen, |seen, _| seen.values().map(facts).eq(expected.clone()));
            }
            watcher.is_some()
        });
        let connections = self.app.list_connections();
        for (_, ended) in self.loans.extract_if(.., |(id, _)| connections.iter().all(|it| it.id != *id)) {
            wait_until("the loan's folder to go", || !ended.kubeconfig.parent().unwrap().exists());
            self.ports.push(ended.port);
        }
    }

    /// Each loan must answer as the user that its context has now. It then has one socket.
    fn check_loans(&self) -> Result<usize, String> {
        let loans: Vec<_> =
            self.app.list_connections().into_iter().filter(|it| it.kind == ConnectionKind::Loan).collect();
        for loan in &loans {
            let (_, borrower) = self.loans.iter().find(|(id, _)| *id == loan.id).ok_or("a loan has no file")?;
            let user = borrower.user()?;
            if self.contexts.get(&*loan.context).map(|user| user.name()) != Some(&user) {
                return Err(format!("the loan {} answers as {user}", loan.id));
            }
        }
        Ok(loans.len())
    }

    fn is_settled(&self, is_current: impl Fn(&WatcherInfo) -> bool) -> Result<Vec<WatcherInfo>, String> {
        let watchers = self.app.list_watchers();
        let loans = self.check_loans()?;
        let Streams { open, upgraded, watching: lookouts, contexts: mut sharing } = self.streams()?;
        if !self.app.names().iter().eq(self.contexts.keys()) {
            return Err("the contexts are not the file's".into());
        }
        for watcher in &watchers {
            if watcher.status.state != WatcherState::Live || !is_current(watcher) {
                return Err(format!("{} is {:?}, and not live with a fresh list", watcher.id, watcher.status.state));
            }
            sharing.insert(watcher.request.context.clone());
        }
        let watching = watchers.iter().filter(|watcher| watcher.status.poll_interval.is_none()).count() as i64;
        let sockets = self.relays.iter().map(Relay::open).sum::<usize>();
        let seen = (sockets, self.cluster.watches("pods"), self.cluster.open_streams());
        let expected = (sharing.len() + upgraded + loans, watching + lookouts, open);
        if seen == expected {
            Ok(watchers)
        } else {
            Err(format!("sockets, watches and streams are {seen:?}, not {expected:?}"))
        }
    }

    /// What the connections that are not watchers must have open, once each of them is live.
    fn streams(&self) -> Result<Streams, String> {
        let mut streams = Streams::default();
        for connection in
            self.app.list_connections().into_iter().filter(|it| !it.is_watcher && it.kind != ConnectionKind::Loan)
        {
            let is_lister = self.contexts.get(&*connection.context) == Some(&User::Lister);
            let is_refused =
                is_lister && connection.kind == ConnectionKind::Forward && connection.state == WatcherState::Blocked;
            if connection.state != WatcherState::Live && !is_refused {
                return Err(format!("{} is {:?}: {:?}", connection.id, connection.state, connection.error));
            }
            streams.open += i64::from(!is_refused);
            streams.upgraded += usize::from(!is_refused && connection.kind != ConnectionKind::Log);
            if connection.kind != ConnectionKind::Terminal {
                streams.watching += i64::from(!is_lister);
                streams.contexts.insert(connection.context);
            }
        }
        Ok(streams)
    }

    /// Spares the wait for the next poll, and wants an idle watcher that may not log in by itself.
    /// No watch is restarted, so its cache is right only if it has resumed rightly.
    fn hurry(&self, watcher: &WatcherInfo, is_current: bool) {
        if watcher.status.poll_interval.is_some() && !is_current {
            self.app.restart_watcher(&watcher.id);
        }
        if watcher.status.error.as_ref().is_some_and(|error| error.code == ErrorCode::LoginNeeded) {
            self.app.start_watcher(watcher.request.clone()).ok();
        }
    }

    pub fn stop_everything(&mut self) {
        // A forward may be about to start.
        wait_until("everything to stop", || self.app.run(self.app.stop_all()) == 0);
        self.settle();
        (self.terminals, self.logs) = Default::default();
        for port in self.ports.drain(..) {
            wait_until("the port to be free", || std::net::TcpListener::bind(("127.0.0.1", port)).is_ok());
        }
    }

    /// With nothing running: the runtime's tasks, and the process's open files that are not the stand-in kubelet's.
    pub fn usage(&self) -> (usize, usize) {
        let files = fs::read_dir("/proc/self/fd").unwrap().count();
        (self.app.runtime.metrics().num_alive_tasks(), files.saturating_sub(self.kubelet.sockets()))
    }
}
