//! Merged logs on the real node: the first lines beside stern, and a flood.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    time::Instant,
};

use kubetend_testkit::{keys::*, *};

use crate::{measure::*, node::*};

const PODS: usize = 20;
const LINES_EACH: usize = 20;
const LINES_A_SECOND: usize = 50_000;

pub fn run(app: &str, node: &Node) {
    let home = home_at(node, node.port);
    let script = format!("for n in $(seq {LINES_EACH}); do echo $(hostname) line $n; done; exec sleep 100000");
    node.deploy(SPACE, "many", PODS, Node::container("main", &script));
    first_lines(app, &home);
    node.api.delete(&format!("/apis/apps/v1/namespaces/{SPACE}/deployments/many"));
    node.ready(SPACE, "many", 0);

    let line = r#"level=info msg="request served" method=GET path=/api/orders status=200 id="#;
    let script = format!(
        "seq {} | sed 's|^|{line}|' >/tmp/lines; while :; do cat /tmp/lines & sleep 0.095; wait; done",
        LINES_A_SECOND / 10
    );
    node.run(SPACE, "loud", Node::container("main", &script));
    flood(app, &home);
    node.api.delete(&format!("/api/v1/namespaces/{SPACE}/pods/loud"));
}

fn first_lines(app: &str, home: &Home) {
    let window = Window::open_on_pods(app, home, &[]);
    window.click("nav button", "Deployments");
    window.sees("[role=row]", "many");
    window.press(&[ESCAPE]);
    let total = PODS * LINES_EACH;
    let mut printed = BTreeSet::new();
    let [ours, theirs] = Samples::in_turns(7, || {
        let theirs = time(|| printed = stern(home, total));
        rest(1.0);
        window.run(&format!(
            "{UNTIL} all('[role=grid]')[0].focus();
            window.shown = new Promise((done) => addEventListener('keydown', () => {{
                const start = performance.now();
                const isAll = () => every('.amount')[0]?.textContent.includes(' {total} lines');
                until(isAll).then(() => done(performance.now() - start));
            }}, {{ capture: true, once: true }}));"
        ));
        window.press(&["l"]);
        let ours = window.run("return window.shown").as_f64().unwrap();
        window.click("button", "Close the log");
        rest(1.0);
        [ours, theirs]
    });
    let sources = json!([{ "context": "bench", "namespace": SPACE, "target": "deployment/many" }]);
    window.invoke("open_logs", json!({ "id": "same", "sources": sources, "query": { "limit": total } })).unwrap();
    let poll = || window.invoke("poll", json!({ "id": "same" })).unwrap();
    let frame = wait_for("all lines", || Some(poll()).filter(|frame| frame["total"] == total));
    let lines = frame["lines"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap().to_owned());
    assert_eq!((lines.collect::<BTreeSet<_>>(), printed.len()), (printed.clone(), total));
    println!("\nThe same {total} lines of {PODS} pods, ms: Kubetend on screen {ours}, stern {theirs}");
    print_with_limit("to stern", ours.median() / theirs.median(), 1.0);
}

fn stern(home: &Home, total: usize) -> BTreeSet<String> {
    let mut command = Command::new(std::env::var("STERN").expect("STERN must name the program"));
    command.env_clear().env("HOME", home.path("")).env("KUBECONFIG", home.config());
    // Its watch names no version, and with this etcd the server lets that wait until a pod changes.
    command.args(["deployment/many", "--output=raw", "--no-follow", "--max-log-requests=50"]);
    let command = command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut stern = Process::spawn(command);
    BufReader::new(stern.0.stdout.take().unwrap()).lines().take(total).map(Result::unwrap).collect()
}

fn flood(app: &str, home: &Home) {
    let window = Window::open_on_pods(app, home, &[]);
    window.click("nav button", "Pods");
    window.click("[role=row]", "loud");
    window.press(&["l"]);
    let amount = "[data-region=dock] .amount";
    let dropped = || {
        let script = format!("return Number(all('{amount}')[0]?.title.replace(/\\D/g, '') ?? 0)");
        window.run(&script).as_f64().unwrap()
    };
    wait_until("a full log", || dropped() > 0.0);
    rest(3.0);
    let gaps = FrameGaps::watch(&window);
    let before = dropped();
    let start = Instant::now();
    let page = children(window.pid).into_iter().find(|(_, name)| name.starts_with("WebKitWebProc")).unwrap().0;
    let memory = [(); 2].map(|()| Samples::each_second(20, || [pss(page), pss(window.pid)]));
    let rate = (dropped() - before) / start.elapsed().as_secs_f64();
    let each = memory.each_ref().map(|[page, whole]| format!("{page} ({whole})")).join(", ");
    println!("{rate:.0} lines a second arrived. The page (the whole app) in each 20 s, MiB: {each}");
    print_with_limit("longest gap between frames, ms", gaps.longest(), 100.0);
    print_with_limit("the page, MiB", memory.iter().map(|[page, _]| page.greatest()).fold(0.0, f64::max), 250.0);
}
