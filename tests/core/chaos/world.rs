//! The parts that the chaos run plays with, and its operations.

use std::{collections::BTreeMap, fs, io::Write, net::TcpStream, thread::JoinHandle};

use fastrand::Rng;
use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const CONTEXTS: [&str; 4] = ["a", "b", "c", "d"];
const NAMESPACES: [&str; 2] = ["shop", "default"];
/// It has one pod, for the terminals, the forwards and the merged logs.
const STREAMS: &str = "streams";

#[derive(Clone, Copy, PartialEq)]
pub enum User {
    Second,
    /// Allowed by a role, so a server that is starting refuses it.
    Reader,
    /// May not watch.
    Lister,
    /// A login plugin's, whose token lasts two seconds.
    Expiring,
}

impl User {
    /// What the server calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Second => "second",
            Self::Reader => "reader",
            Self::Lister => "lister",
            Self::Expiring => "admin",
        }
    }
}

pub struct World {
    pub app: App,
    pub cluster: Cluster,
    /// It breaks off every watch that has been quiet for two seconds.
    pub nginx: Nginx,
    /// To the server for the contexts `a` and `b`, and to nginx for `c` and `d`.
    pub relays: [Relay; 2],
    pub home: Home,
    plugin: Json,
    pub contexts: BTreeMap<&'static str, User>,
    pub kubelet: Kubelet,
    pub terminals: Vec<Terminal>,
    pub logs: Vec<Logs>,
    /// Each with its id, until things next settle after its end.
    pub loans: Vec<(String, Borrower)>,
    pub borrowed_requests: Vec<JoinHandle<()>>,
    /// The local port of every forward since things last settled.
    pub ports: Vec<u16>,
    pub subscriptions: Vec<(Subscription, ItemsByKey)>,
    /// How often each rare thing has happened.
    pub tally: BTreeMap<String, usize>,
    random: Rng,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let cluster = Cluster::with_flags(Cluster::AUDIT_FLAGS);
        let home = Home::default();
        // It breaks off every quiet watch, and lets streams through.
        let settings = format!(
            "proxy_read_timeout 2s; location ~ /(exec|portforward|log)$ {{ proxy_pass {}; proxy_read_timeout 1h;
                proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection; }}",
            cluster.api.url
        );
        let nginx = Nginx::start(&cluster, "http2", &settings);
        let relays = [cluster.port, nginx.port].map(|port| Relay::start(Protocol::Plain, port));
        let contexts = CONTEXTS.into_iter().zip([User::Reader, User::Lister, User::Expiring, User::Second]).collect();
        let app = App::open(&home);
        let plugin = home.short_lived_login();
        let random = Rng::with_seed(seed);
        let ((subscriptions, tally, terminals, logs, ports), kubelet) = (Default::default(), create_objects(&cluster));
        let mut world = Self {
            app,
            cluster,
            nginx,
            relays,
            home,
            plugin,
            contexts,
            kubelet,
            terminals,
            logs,
            loans: Vec::new(),
            borrowed_requests: Vec::new(),
            ports,
            subscriptions,
            tally,
            random,
        };
        world.save();
        // The journal's files stay open from its first write, so that comes before they are counted.
        world.app.run(world.app.save_drafts(vec![json!({})])).unwrap();
        world
    }

    pub fn step(&mut self) {
        let random = &mut self.random;
        let context = random.choice(CONTEXTS).unwrap();
        let namespace = random.choice(NAMESPACES).unwrap();
        let request = WatchRequest::new(context, "pods")
            .namespace(if random.bool() { namespace } else { "" })
            .shape(random.choice([Shape::Objects, Shape::Table]).unwrap());
        let name = format!("pod-{}", random.u8(..20));
        let api = &self.cluster.api;
        let app = &self.app;
        let pods = format!("/api/v1/namespaces/{namespace}/pods");
        // The context or the pod may not exist, so failures are part of the run.
        match random.u16(..10_000) {
            0..1200 => {
                match random
                    .choice([None, Some(User::Second), Some(User::Reader), Some(User::Lister), Some(User::Expiring)])
                    .unwrap()
                {
                    Some(user) => self.contexts.insert(context, user),
                    None => self.contexts.remove(context),
                };
                self.save();
            }
            1200..3000 => drop(app.start_watcher(request)),
            3000..3800 => self.subscriptions.extend(app.subscribe(request, "chaos").map(|it| (it, ItemsByKey::new()))),
            3800..4200 => drop(self.subscriptions.pop()),
            4200..5000 => drop(random.choice(app.list_connections()).map(|it| app.run(app.stop_connection(&it.id)))),
            5000..5100 => drop(app.run(app.stop_context(context))),
            5100..5400 => drop(app.restart_context(context)),
            5400..5600 => {
                let core = (**app).clone();
                let is_asked = random.bool();
                app.runtime.spawn(async move {
                    if is_asked {
                        core.list_kinds(context, true).await
                    } else {
                        core.list_kinds_in_background(context, true).await
                    }
                });
            }
            5600..5750 => {
                let request = TerminalRequest::new(context, STREAMS, pod_name("web", 0));
                self.terminals.extend(app.open_terminal(request));
            }
            5750..5850 => {
                let core = (**app).clone();
                let request = ForwardRequest::new(context, STREAMS, format!("pod/{}", pod_name("web", 0)), 80);
                app.runtime.spawn(async move { core.start_forward(request).await });
            }
            5850..5950 => {
                let request = LogRequest::new([LogSource::selector(context, Some(STREAMS), "app=web")]);
                self.logs.extend(app.open_logs(request, LogQuery::default()));
            }
            5950..6050 => drop((self.terminals.pop(), self.logs.pop())),
            6050..6200 => {
                self.ports.extend(app.list_connections().iter().filter_map(|it| Some(it.forward.as_ref()?.local_port)));
                // It leaves at once, whatever has become of the forward.
                let socket = random.choice(&self.ports).and_then(|port| TcpStream::connect(("127.0.0.1", *port)).ok());
                socket.map(|mut socket| socket.write_all(b"GET / HTTP/1.0\r\n\r\n"));
                self.kubelet.print(&format!("{STREAMS}/{}/app", pod_name("web", 0)), "a line");
            }
            6200..6350 => {
                let loan = app.lend_context(LoanRequest::new(context)).ok();
                // Its context may be gone before the file is read.
                self.loans.extend(loan.and_then(|loan| Some((loan.id, Borrower::if_lent(&loan.kubeconfig)?))));
            }
            6350..6600 => {
                // The request may wait for a login, so it is left to itself.
                if let Some((_, borrower)) = random.choice(&self.loans) {
                    let api = borrower.api.clone();
                    let pod = bare_pod(namespace, &name);
                    self.borrowed_requests.push(std::thread::spawn(move || drop(api.json("POST", &pods, Some(&pod)))));
                }
            }
            6600..7200 => drop(api.json("POST", &pods, Some(&bare_pod(namespace, &name)))),
            7200..8500 => {
                let status = json!({ "status": { "reason": format!("R{}", random.u32(..)) } });
                drop(api.json("PATCH", &format!("{pods}/{name}/status"), Some(&status)));
            }
            8500..9400 => drop(api.json("DELETE", &format!("{pods}/{name}?gracePeriodSeconds=0"), None)),
            9400..9650 => self.relays[random.usize(..2)].cut(),
            9650..9850 => {
                self.nginx.refuse(random.choice([Some(401), Some(403), Some(429), None, None, None]).unwrap())
            }
            9850..9960 => {
                let waits = random.bool();
                self.make_logins_wait(waits);
            }
            9960..9980 => self.refuse_for_a_moment(),
            9980..9989 => self.let_a_login_wait(),
            9989..9995 => self.restart_server(),
            9995..9998 => self.sleep(),
            _ => self.recreate(),
        }
    }

    pub fn make_logins_wait(&self, waits: bool) {
        if waits {
            self.home.write("wait", "");
        } else if self.home.path("wait").exists() {
            fs::remove_file(self.home.path("wait")).unwrap();
        }
    }

    /// Gives the context `c` to this user, with a watcher that is live through nginx.
    fn watch_as(&mut self, user: User) -> String {
        self.nginx.refuse(None);
        self.make_logins_wait(false);
        self.contexts.remove("c");
        self.save();
        wait_until("the removal", || !self.app.names().contains(&"c".into()));
        self.contexts.insert("c", user);
        self.save();
        wait_until("the context", || self.app.names().contains(&"c".into()));
        self.app.live("c", "pods")
    }

    /// A token expires under a live watch, and the login for its renewal waits for a person.
    pub fn let_a_login_wait(&mut self) {
        self.watch_as(User::Expiring);
        self.make_logins_wait(true);
        wait_until("a login that waits", || plugins() > 0);
        self.check_what_is_shown();
    }

    pub fn refuse_for_a_moment(&mut self) {
        let user = self.random.choice([User::Reader, User::Expiring]).unwrap();
        let id = self.watch_as(user);
        let status = self.random.choice([401, 403, 429]).unwrap();
        self.nginx.refuse(Some(status));
        self.relays[1].cut();
        wait_until("the refusal", || {
            self.nginx.refusals() > 0 && self.app.info(&id).status.state != WatcherState::Live
        });
        self.check_what_is_shown();
        self.count(&format!("moments of {status}"));
        self.nginx.refuse(None);
    }

    pub fn restart_server(&mut self) {
        self.count("server restarts");
        self.cluster.kill_server();
        self.cluster.start_server();
    }

    pub fn recreate(&mut self) {
        self.count("clusters recreated");
        self.cluster.recreate();
        self.kubelet = create_objects(&self.cluster);
    }

    pub fn sleep(&mut self) {
        self.count("sleeps");
        self.relays.iter().for_each(Relay::drop_server_side);
        put_to_sleep(std::process::id());
        self.check_what_is_shown();
    }

    pub fn count(&mut self, what: &str) {
        *self.tally.entry(what.into()).or_default() += 1;
    }

    /// The relay that a context goes through.
    pub fn relay_of(context: &str) -> usize {
        usize::from(context >= "c")
    }

    fn save(&mut self) {
        let context = |(name, user): (&&'static str, &User)| {
            let user = match user {
                User::Second => token(SECOND_TOKEN),
                User::Reader => token(READER_TOKEN),
                User::Lister => token(LISTER_TOKEN),
                User::Expiring => self.plugin.clone(),
            };
            (*name, self.cluster.entry_at(&self.relays[Self::relay_of(name)].url("https")), user)
        };
        let text = Home::config_text(&self.contexts.iter().map(context).collect::<Vec<_>>());
        let written = self.home.write(if self.random.bool() { "config" } else { "draft" }, text);
        fs::rename(written, self.home.config()).unwrap();
        if self.random.bool() {
            wait_equal(|| self.app.names(), self.contexts.keys().copied().collect::<Vec<_>>());
        }
    }
}

/// The reader may stream with `create` alone, and the lister may not stream.
fn create_objects(cluster: &Cluster) -> Kubelet {
    let api = &cluster.api;
    let kubelet = Kubelet::start(&cluster.api);
    api.create(namespace(STREAMS));
    api.create(pod(STREAMS, "web", 0, Health::Running));
    let rule = json!({ "apiGroups": [""], "resources": ["pods/exec", "pods/portforward"], "verbs": ["create"] });
    api.grant("reader", Some(STREAMS), rule);
    kubelet
}

/// How many login plugins are running.
pub fn plugins() -> usize {
    children(std::process::id()).into_iter().filter(|(pid, name)| name == "plugin" && is_running(*pid)).count()
}
