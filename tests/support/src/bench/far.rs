//! 10,000 pods at the end of a link with a round trip of 100 ms, beside k9s on the same link.

use std::time::Duration;

use kubetend_testkit::{workloads::*, *};

use crate::{measure::*, rivals::K9s};

pub const LINK: NetworkLink = NetworkLink { round_trip: Duration::from_millis(100), bytes_per_second: None };
const KIB: f64 = 1024.0;
/// With pods, five kinds: the name in the sidebar, k9s's command, and the name of the one object.
const KINDS: [(&str, &str, &str); 4] = [
    ("Deployments", "deploy", "far-deployment"),
    ("ReplicaSets", "rs", "far-replicaset"),
    ("StatefulSets", "sts", "far-statefulset"),
    ("DaemonSets", "ds", "far-daemonset"),
];

struct Reading {
    launch: f64,
    list_bytes: f64,
    cut_bytes: f64,
    kind: f64,
    sockets: f64,
}

impl Reading {
    fn figures(self) -> [f64; 5] {
        [self.launch, self.list_bytes, self.cut_bytes, self.kind, self.sockets]
    }
}

pub fn run(app: &str, cluster: &Cluster) {
    for (label, _, name) in KINDS {
        let spec = json!({ "selector": { "matchLabels": { "app": name } }, "template": pod_template(name) });
        let metadata = json!({ "name": name, "namespace": "shop" });
        cluster.api.create(
            json!({ "apiVersion": "apps/v1", "kind": label.trim_end_matches('s'), "metadata": metadata, "spec": spec }),
        );
    }
    let home = Home::default();
    let relay = Relay::over(LINK, cluster.port);
    home.write_config(&[("bench", cluster.entry_at(&relay.url("https")), json!({ "token": ADMIN_TOKEN }))]);
    let [launch, list, cut, kind, sockets, k9s_launch, k9s_list, k9s_cut, k9s_kind, k9s_sockets, live, pane] =
        Samples::in_turns(5, || {
            let theirs = of_k9s(&home, &relay);
            wait_equal(|| relay.open(), 0);
            let (ours, more) = of_ours(app, &home, &relay);
            wait_equal(|| relay.open(), 0);
            [&ours.figures()[..], &theirs.figures(), &more].concat().try_into().unwrap()
        });
    println!("\nOver a link with a round trip of 100 ms");
    println!("Launch to first rows, ms: Kubetend {launch}, k9s {k9s_launch}");
    print_with_limit("to k9s", launch.median() / k9s_launch.median(), 1.0 / 8.0);
    println!("Bytes to list the pods, KiB: Kubetend {list}, k9s {k9s_list}");
    print_with_limit("to k9s", list.median() / k9s_list.median(), 1.0);
    println!("Bytes after a cut, KiB: Kubetend {cut}, k9s {k9s_cut}");
    print_with_limit("median", cut.median(), 50.0);
    println!("Cut to live on screen, ms: {live}");
    print_with_limit("median", live.median(), 1000.0);
    println!("Another kind on screen, ms: Kubetend {kind}, k9s {k9s_kind}");
    print_with_limit("median", kind.median(), 170.0);
    println!("A detail pane on screen, ms: {pane}");
    print_with_limit("median", pane.median(), 170.0);
    println!("Sockets after five kinds: Kubetend {sockets}, k9s {k9s_sockets}");
    print_with_limit("median", sockets.median(), 1.0);
}

/// KiB on the link from the start of `work` until it has been quiet for two seconds.
fn traffic<T>(relay: &Relay, work: impl FnOnce() -> T) -> (T, f64) {
    let before = relay.bytes_relayed();
    let outcome = work();
    loop {
        let seen = relay.bytes_relayed();
        rest(2.0);
        // A ping is not traffic.
        if relay.bytes_relayed() < seen + 500 {
            break;
        }
    }
    (outcome, (relay.bytes_relayed() - before) as f64 / KIB)
}

/// Also returns the times from a cut to Live, and to a detail pane.
fn of_ours(app: &str, home: &Home, relay: &Relay) -> (Reading, [f64; 2]) {
    let ((window, launch), list_bytes) = traffic(relay, || {
        let window = Window::open(app, home, &["--context", "bench"]);
        let launch = first_rows(&window);
        window.sees("header", "10,000 bench Live");
        (window, launch)
    });
    let (live, cut_bytes) = traffic(relay, || {
        window.run(&format!(
            "{UNTIL} const chip = () => document.querySelector('header li').innerText;
            window.liveAgain = until(() => chip().includes('Stale')).then(() => until(() => chip().includes('Live'))).then(() => Date.now());"
        ));
        let cut = epoch_ms(std::time::SystemTime::now());
        relay.cut();
        window.run("return window.liveAgain").as_f64().unwrap() - cut
    });
    let until_shown = |click: &str, place: &str, text: &str| {
        let script = format!(
            "{UNTIL} await pause(500); const start = performance.now(); {click}.click();
            await until(() => every('{place}')[0]?.textContent.includes({text})); return performance.now() - start;"
        );
        window.run(&script).as_f64().unwrap()
    };
    let pane = |row| {
        let took = until_shown(
            &format!("every('[role=row]:not(.head)')[{row}]"),
            "aside [role=tabpanel]",
            "'.compute.invalid'",
        );
        window.click("button", "Close details");
        took
    };
    let panes: Samples = (0..3).map(pane).collect();
    let open = |(label, _, name)| {
        until_shown(
            &format!("all('nav .kind').find((it) => words(it) == '{label}')"),
            "[role=grid]",
            &format!("'{name}'"),
        )
    };
    let kinds: Samples = KINDS.into_iter().map(open).collect();
    let sockets = relay.open() as f64;
    (Reading { launch, list_bytes, cut_bytes, kind: kinds.median(), sockets }, [live, panes.median()])
}

fn of_k9s(home: &Home, relay: &Relay) -> Reading {
    let ((k9s, launch), list_bytes) = traffic(relay, || K9s::start(home));
    let ((), cut_bytes) = traffic(relay, || {
        relay.cut();
        rest(5.0);
    });
    let kinds: Samples = KINDS.into_iter().map(|(_, command, name)| k9s.open(command, name)).collect();
    Reading { launch, list_bytes, cut_bytes, kind: kinds.median(), sockets: relay.open() as f64 }
}
