//! Speed and memory with 10,000 and 100,000 pods.

use std::process::Stdio;

use kubetend_testkit::*;

use crate::{fill, measure::*, rivals};

pub const CACHE_READINGS: usize = 5;

pub struct Scale<'a> {
    app: &'a str,
    cluster: &'a Cluster,
    home: Home,
}

impl<'a> Scale<'a> {
    pub fn new(app: &'a str, cluster: &'a Cluster) -> Self {
        let home = Home::default();
        home.write_config(&[cluster.context("bench")]);
        Self { app, cluster, home }
    }

    pub fn small(&self) {
        let [ours, memory, k9s, k9s_memory] = Samples::in_turns(5, || {
            let [k9s, k9s_memory] = rivals::k9s(&self.home);
            [self.launch(), self.memory(), k9s, k9s_memory]
        });
        println!("Launch to first rows, ms: Kubetend {ours}, k9s {k9s}");
        print_with_limit("to k9s", ours.median() / k9s.median(), 1.0 / 8.0);
        println!("Whole app, MiB: Kubetend {memory}, k9s {k9s_memory}");
        print_with_limit("to k9s", memory.median() / k9s_memory.median(), 0.40);

        let window = self.idle_window();
        let [ours, plain, kubectl] = Samples::in_turns(9, || {
            [fill_and_stop(&window), rivals::download(&self.cluster.api), rivals::kubectl(&self.home, "get pods -A")]
        });
        println!("Request to complete table, ms: Kubetend {ours}, plain download {plain}, kubectl {kubectl}");
        print_with_limit("to kubectl", ours.median() / kubectl.median(), 1.0 / 3.0);
        print_with_limit("to the download", ours.median() / plain.median(), 1.3);
        drop(window);
        let back: Samples = self.back_to_cached().into_iter().collect();
        println!("Back to a cached view, with no request, ms: {back}");
        print_with_limit("median", back.median(), 50.0);
    }

    /// Each starts from a window with no watcher.
    pub fn problems(&self) {
        let window = self.idle_window();
        let script = "const start = performance.now();
            await call('open_insight', { id: 'bench', question: { about: 'problems', sources: [{ context: 'bench' }] } });
            while ((await call('poll', { id: 'bench' }))?.isLoading !== false);
            const took = performance.now() - start;
            await call('unsubscribe', { id: 'bench' }); await call('stop_all'); return took;";
        let [ours, table] = Samples::in_turns(9, || [window.run(script).as_f64().unwrap(), fill_and_stop(&window)]);
        println!("Request to complete Problems, ms: {ours}; the pod table {table}");
        print_with_limit("to the table", ours.median() / table.median(), 2.0);
        drop(window);
        let added = (0..3).map(|_| {
            let home = Home::default();
            home.write_config(&[self.cluster.context("bench")]);
            let window = Window::open_on_pods(self.app, &home, &[]);
            window.sees("header li", "bench Live");
            rest(5.0);
            let before = pss(window.pid);
            window.press(&["1"]);
            window.sees("[aria-label=Problems][aria-busy=false]", "");
            rest(5.0);
            (pss(window.pid) - before).max(0.0)
        });
        let added: Samples = added.collect();
        println!("Problems adds to the whole app, MiB: {added}");
        print_with_limit("median", added.median(), 40.0);
    }

    pub fn large(&self) {
        let (many, contexts) = self.many_contexts();
        let [launch, memory, spread] =
            Samples::in_turns(3, || [self.launch(), self.memory(), self.whole_app(&many, contexts)]);
        println!("Launch to first rows, ms: {launch}\nWhole app, MiB: {memory}");
        println!("The same pods as {contexts} contexts in one table, MiB: {spread}");
        print_with_limit("to one context", spread.median() / memory.median(), 1.3);
        let window = self.idle_window();
        let [ours, plain] = Samples::in_turns(3, || [fill_and_stop(&window), rivals::download(&self.cluster.api)]);
        println!("Request to complete table, ms: Kubetend {ours}, plain download {plain}");
    }

    pub fn launch(&self) -> f64 {
        first_rows(&self.pod_window())
    }

    pub fn memory(&self) -> f64 {
        save_pods_view(&self.home, json!(["bench"]), Json::Null);
        self.whole_app(&self.home, 1)
    }

    /// A context for each namespace, with a login and so a connection of its own, and a first view of them all.
    fn many_contexts(&self) -> (Home, i64) {
        let home = Home::default();
        let names = (0..100).map(fill::namespace_name).collect::<Vec<_>>();
        let user = |name: &str| json!({ "token": ADMIN_TOKEN, "as": name, "as-groups": ["system:masters"] });
        let contexts: Vec<_> = names.iter().map(|name| (&**name, self.cluster.entry(), user(name))).collect();
        let mut config: Json = Home::config_text(&contexts).parse().unwrap();
        for (at, name) in names.iter().enumerate() {
            config["contexts"][at]["context"]["namespace"] = json!(name);
        }
        home.write("config", config.to_string());
        save_pods_view(&home, json!(names), Json::Null);
        (home, names.len() as i64)
    }

    /// Without WebDriver, whose process would take a share of the libraries.
    fn whole_app(&self, home: &Home, watches: i64) -> f64 {
        wait_equal(|| self.cluster.watches("pods"), 0);
        let screen = XDisplay::default();
        let mut app = Process::spawn(
            screen.command(self.app, home).arg("--state-dir").arg(home.path("state")).stderr(Stdio::null()),
        );
        wait_until("the list", || {
            rest(0.5);
            self.cluster.watches("pods") == watches
        });
        rest(5.0);
        let memory = pss(app.0.id());
        signal(app.0.id(), "TERM");
        app.0.wait().unwrap();
        memory
    }

    pub fn pod_window(&self) -> Window {
        Window::open(self.app, &self.home, &["--context", "bench"])
    }

    pub fn namespaces_window(&self, namespaces: &[&str]) -> Window {
        save_pods_view(&self.home, json!(["bench"]), json!(namespaces));
        Window::open(self.app, &self.home, &["--state-dir", self.home.path("state").to_str().unwrap()])
    }

    /// A window that watches nothing.
    pub fn idle_window(&self) -> Window {
        let window = Window::open(self.app, &self.home, &["--context", "none"]);
        window.sees(".banner", "none");
        window
    }

    pub fn caches(&self, pods: usize, json_bytes: usize) {
        for (shape, limit) in [("table", 600.0), ("objects", 0.6 * json_bytes as f64)] {
            let [each, error, kept] = Samples::in_turns(CACHE_READINGS, || {
                let [added, reported, kept] = self.cache(shape);
                [added / pods as f64, (reported / added - 1.0).abs(), kept / added]
            });
            println!("Backend, shape {shape}: {each} bytes each, the report is off by {error:.3}, {kept:.3} is kept");
            print_with_limit("bytes each", each.median(), limit);
            print_with_limit("error of the report", error.median(), 0.25);
            if pods >= 100_000 {
                print_with_limit("share kept after the stop", kept.median(), 0.1);
            }
        }
    }

    /// The bytes that a watcher of all pods adds to the backend, that it reports, and that stay after its stop.
    pub fn cache(&self, shape: &str) -> [f64; 3] {
        let window = self.idle_window();
        // A small list first, which sets up what all later ones share, and frees the launch's leavings.
        let warm_up =
            json!({ "context": "bench", "resource": "pods", "shape": shape, "namespace": fill::namespace_name(0) });
        window.invoke("start_watcher", warm_up).unwrap();
        wait_until("the warm-up", || window.watchers()[0]["state"] == "live");
        window.invoke("stop_all", json!({})).unwrap();
        let settled = || {
            rest(2.0);
            heap(window.pid)
        };
        let before = settled();
        fill(&window, shape);
        let added = settled() - before;
        let reported = window.watchers()[0]["bytes"].as_f64().unwrap();
        window.invoke("stop_all", json!({})).unwrap();
        [added, reported, settled() - before]
    }

    /// Milliseconds, for each of 21 times.
    pub fn back_to_cached(&self) -> Vec<f64> {
        let window = self.pod_window();
        window.sees("header", "bench Live");
        window.click("nav button", "Deployments");
        window.sees("footer", "2 open connections");
        wait_equal(|| self.cluster.watches("pods"), 1);
        let requests = || (self.cluster.finished("LIST", "pods"), self.cluster.finished("WATCH", "pods"));
        let before = requests();
        let script = format!(
            "{UNTIL} const start = performance.now(); document.querySelector('[aria-label=Back]').click(); await until(hasRows);
            const took = performance.now() - start;
            await pause(150); document.querySelector('[aria-label=Forward]').click(); await pause(150); return took;"
        );
        let times = (0..21).map(|_| window.run(&script).as_f64().unwrap()).collect();
        assert_eq!(requests(), before, "going back made a request");
        window.click("nav button", "Pods");
        rest(1.0);
        times
    }
}

fn save_pods_view(home: &Home, contexts: Json, namespaces: Json) {
    let view = json!({ "contexts": contexts, "resource": "pods", "namespaced": true, "namespaces": namespaces });
    home.write("state/settings.json", json!({ "version": 1, "preferences": { "view": view } }).to_string());
}

/// Milliseconds from the command to the event that says that the watcher is live.
fn fill(window: &Window, shape: &str) -> f64 {
    let script = format!(
        "let done; const live = new Promise((resolve) => (done = resolve));
        await listen('watcher-changed', (event) => event.payload.state == 'live' && done());
        const start = performance.now();
        await call('start_watcher', {{ context: 'bench', resource: 'pods', shape: '{shape}' }});
        await live; return performance.now() - start;"
    );
    window.run(&script).as_f64().unwrap()
}

pub fn fill_and_stop(window: &Window) -> f64 {
    let took = fill(window, "table");
    window.invoke("stop_all", json!({})).unwrap();
    took
}
