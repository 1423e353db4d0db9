//! How fast changes and stops reach the sockets, and what quiet watchers cost.

use std::time::{Instant, SystemTime};

use kubetend_testkit::*;

use crate::{measure::*, rivals};

pub fn run(app: &str, cluster: &Cluster) {
    let home = Home::default();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let contexts =
        [cluster.context("other"), ("bench", cluster.entry_at(&relay.url("https")), json!({ "token": ADMIN_TOKEN }))];
    home.write_config(&contexts);
    let window = Window::open(app, &home, &["--context", "none"]);
    let watch = |amount: usize| {
        wait_until("the context", || window.texts("nav [role=option]").len() == 2);
        window.run(&format!("for (let n = 0; n < {amount}; n++) await call('start_watcher', {{ context: 'bench', resource: 'pods', namespace: `n${{n}}` }})"));
        wait_equal(|| cluster.watches("pods") as usize, amount);
        rest(0.3);
    };
    let last_close = || {
        wait_equal(|| relay.open(), 0);
        relay.last_close().unwrap()
    };
    println!();

    let mut sockets = 0;
    let removals: Samples = (0..20)
        .map(|_| {
            watch(100);
            sockets = sockets.max(relay.open());
            home.write_config(&contexts[..1]);
            let written = Instant::now();
            let took = (last_close() - written).as_secs_f64() * 1000.0;
            wait_until("the removal", || window.texts("nav [role=option]").len() == 1);
            home.write_config(&contexts);
            took
        })
        .collect();
    println!("Kubeconfig write to the socket of 100 watches closed, ms: {removals}");
    print_with_limit("p95", removals.p95(), 100.0);
    print_with_limit("sockets", sockets as f64, 1.0);

    let stops: Samples = (0..40)
        .map(|_| {
            watch(1);
            let asked = window.run("const [{ id }] = await call('list_watchers'); const at = Date.now(); await call('stop_watcher', { id }); return at");
            let closed = last_close();
            epoch_ms(SystemTime::now() - closed.elapsed()) - asked.as_f64().unwrap()
        })
        .collect();
    println!("Stop command to socket closed, ms: {stops}");
    print_with_limit("p95", stops.p95(), 10.0);

    watch(50);
    rest(12.0);
    let before = cpu_seconds(window.pid);
    rest(40.0);
    println!("50 quiet watchers");
    print_with_limit("percent of a core in the backend", (cpu_seconds(window.pid) - before) / 40.0 * 100.0, 0.5);
    window.invoke("stop_all", json!({})).unwrap();

    reload(&window, &home, cluster);
}

fn reload(window: &Window, home: &Home, cluster: &Cluster) {
    let names: Vec<_> = (0..5000).map(|number| format!("context-{number:04}")).collect();
    home.write_config(&names.iter().map(|name| cluster.context(name)).collect::<Vec<_>>());
    // As kubectl writes it.
    let text = home.kubectl("config view --raw");
    home.write("config", &text);
    window.sees("nav", "context-0001");
    window.run("await listen('contexts-changed', () => (window.heard ??= Date.now()))");
    let [ours, kubectl] = Samples::in_turns(9, || {
        rest(1.0);
        let kubectl = rivals::kubectl(home, "config get-contexts");
        window.run("window.heard = undefined");
        home.write("config", text.replacen(ADMIN_TOKEN, &format!("token-{}", fastrand::u64(..)), 1));
        let written = epoch_ms(SystemTime::now());
        rest(1.0);
        [wait_for("the event", || window.run("return window.heard").as_f64()) - written, kubectl]
    });
    println!(
        "Write of 5,000 contexts ({:.1} MiB) to the event in the page, ms: Kubetend {ours}, kubectl {kubectl}",
        text.len() as f64 / MIB
    );
    print_with_limit("to kubectl", ours.median() / kubectl.median(), 1.0);
}
