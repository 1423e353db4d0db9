//! Random operations, and invariants that must hold whenever things settle.
//! `CHAOS_OPERATIONS` and `CHAOS_SEED` choose the run. It has a process to itself, to count its files.

use std::{collections::BTreeMap, fs};

use fastrand::Rng;
use kubetend_core::*;
use kubetend_testkit::{workloads::bare_pod, *};

use crate::app::*;

const CONTEXTS: [&str; 4] = ["a", "b", "c", "d"];
const NAMESPACES: [&str; 2] = ["shop", "default"];
const ROUND: u64 = 100;

struct World {
    app: App,
    cluster: Cluster,
    relay: Relay,
    home: Home,
    /// The contexts that exist, each with its token.
    contexts: BTreeMap<&'static str, &'static str>,
    subscriptions: Vec<(Subscription, Seen)>,
    random: Rng,
}

impl World {
    fn step(&mut self) {
        let random = &mut self.random;
        let (context, namespace) = (random.choice(CONTEXTS).unwrap(), random.choice(NAMESPACES).unwrap());
        let request = WatchRequest::new(context, "pods")
            .namespace(if random.bool() { namespace } else { "" })
            .shape(random.choice([Shape::Objects, Shape::Table]).unwrap());
        let (name, api) = (format!("pod-{}", random.u8(..20)), &self.cluster.api);
        let pods = format!("/api/v1/namespaces/{namespace}/pods");
        // The context or the pod may not exist, so failures are part of the run.
        match random.u16(..1000) {
            0..150 => {
                match random.choice([None, Some(ADMIN_TOKEN), Some(SECOND_TOKEN)]).unwrap() {
                    Some(token) => self.contexts.insert(context, token),
                    None => self.contexts.remove(context),
                };
                self.save();
            }
            150..350 => drop(self.app.start_watcher(request)),
            350..430 => self
                .subscriptions
                .extend(self.app.subscribe(request, "chaos").map(|subscription| (subscription, Seen::new()))),
            430..470 => drop(self.subscriptions.pop()),
            470..550 => drop(
                random.choice(self.app.list_watchers()).map(|watcher| self.app.run(self.app.stop_watcher(&watcher.id))),
            ),
            550..560 => drop(self.app.run(self.app.stop_context(context))),
            560..590 => drop(self.app.restart_context(context)),
            590..750 => drop(api.json("POST", &pods, Some(&bare_pod(namespace, &name)))),
            750..880 => drop(api.json(
                "PATCH",
                &format!("{pods}/{name}/status"),
                Some(&json!({ "status": { "reason": format!("R{}", random.u32(..)) } })),
            )),
            880..970 => drop(api.json("DELETE", &format!("{pods}/{name}?gracePeriodSeconds=0"), None)),
            970..997 => self.relay.cut(),
            _ => self.restart_server(),
        }
    }

    fn restart_server(&mut self) {
        self.cluster.kill_server();
        self.cluster.start_server();
    }

    fn save(&mut self) {
        let entry = self.cluster.entry_at(&self.relay.url("https"));
        let text = Home::config_text(
            &self.contexts.iter().map(|(name, secret)| (*name, entry.clone(), token(secret))).collect::<Vec<_>>(),
        );
        let written = self.home.write(if self.random.bool() { "config" } else { "draft" }, text);
        fs::rename(written, self.home.config()).unwrap();
        if self.random.bool() {
            wait_equal(|| self.app.names(), self.contexts.keys().copied().collect::<Vec<_>>());
        }
    }

    fn settle(&mut self) {
        let pods = self.cluster.api.get("/api/v1/pods")["items"].as_array().unwrap().clone();
        let fresh = |request: &WatchRequest| -> Vec<Json> {
            let chosen = pods.iter().filter(|pod| {
                request.namespace.as_ref().is_none_or(|namespace| pod["metadata"]["namespace"] == **namespace)
            });
            let facts = |pod: &Json| match request.shape {
                Shape::Table => json!([pod["metadata"]["name"], pod["status"]["reason"].as_str().unwrap_or("Pending")]),
                _ => pod["metadata"]["resourceVersion"].clone(),
            };
            chosen.map(facts).collect()
        };
        let facts = |item: &Item| {
            item.cells.as_ref().map_or_else(
                || object(item)["metadata"]["resourceVersion"].clone(),
                |cells| json!([cells[0], cells[2]]),
            )
        };
        let watchers = eventually(|| {
            let watchers = self.app.list_watchers();
            let is_current = |watcher: &WatcherInfo| {
                self.app.list_cached(&watcher.id).is_ok_and(|items| items.iter().map(facts).eq(fresh(&watcher.request)))
            };
            let settled = self.app.names().iter().eq(self.contexts.keys())
                && watchers.iter().all(|watcher| watcher.status.state == WatcherState::Live && is_current(watcher))
                && (self.cluster.watches("pods"), self.relay.open()) == (watchers.len() as i64, watchers.len());
            if settled {
                Ok(watchers)
            } else {
                Err(format!(
                    "{} watches, {} sockets, for {watchers:#?}",
                    self.cluster.watches("pods"),
                    self.relay.open()
                ))
            }
        });
        self.subscriptions.retain_mut(|(subscription, seen)| {
            let watcher = watchers.iter().find(|watcher| watcher.id == subscription.watcher_id());
            let expected = watcher.map(|watcher| fresh(&watcher.request)).unwrap_or_default();
            if watcher.is_none() || !seen.values().map(facts).eq(expected.clone()) {
                self.app.follow(subscription, seen, |seen, _| seen.values().map(facts).eq(expected.clone()));
            }
            watcher.is_some()
        });
    }

    /// With nothing running: the runtime's tasks, and the process's open files.
    fn usage(&self) -> (usize, usize) {
        (self.app.runtime.metrics().num_alive_tasks(), fs::read_dir("/proc/self/fd").unwrap().count())
    }

    fn stop_everything(&mut self) {
        self.app.run(self.app.stop_all());
        self.settle();
    }
}

fn resident() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap().trim().to_owned()
}

#[test]
fn invariants_hold_whenever_it_settles() {
    if in_child().is_none() {
        return print!(
            "{}",
            passes(&mut child(&Home::default(), ""))
                .lines()
                .filter(|line| line.starts_with("chaos"))
                .map(|line| format!("{line}\n"))
                .collect::<String>()
        );
    }
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (operations, seed) = (setting("CHAOS_OPERATIONS", 400), setting("CHAOS_SEED", 1));
    let (cluster, home) = (Cluster::start(), Home::default());
    let (relay, app) = (Relay::start(Protocol::Plain, cluster.port), App::open(&home));
    let contexts = CONTEXTS.map(|name| (name, ADMIN_TOKEN)).into();
    let mut world =
        World { app, cluster, relay, home, contexts, subscriptions: Vec::new(), random: Rng::with_seed(seed) };
    world.save();
    world.stop_everything();
    let baseline = world.usage();
    println!("\nchaos: seed {seed}; (tasks, files) = {baseline:?}; heap at the start: {}", resident());
    for round in 1..=operations / ROUND {
        (0..ROUND).for_each(|_| world.step());
        if round == 1 {
            world.restart_server();
        }
        world.settle();
        if round % 2 == 0 {
            world.stop_everything();
            wait_equal(|| world.usage(), baseline);
        }
        world.app.drain();
        if round % 10 == 0 || round == operations / ROUND {
            println!("chaos: {} operations; heap: {}", round * ROUND, resident());
        }
    }
}
