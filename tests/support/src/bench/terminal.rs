//! A shell on the real node: a key's echo beside `kubectl exec`, and a flood.

use std::{
    io::{Read, Write},
    process::{Command, Stdio},
};

use kubetend_testkit::{keys::*, *};

use crate::{measure::*, node::*};

const KEYS: usize = 60;
const SCREEN: &str = ".xterm-rows";

pub fn run(app: &str, node: &Node) {
    node.run(SPACE, "idle", Node::container("main", "exec sleep 100000"));
    let home = home_at(node, node.port);
    let window = Window::open_on_pods(app, &home, &[]);
    window.sees("[role=row]", "idle");
    window.press(&["s"]);
    window.sees(SCREEN, "#");

    // `script` gives kubectl a terminal that draws nothing.
    let mut command = Command::new("/usr/bin/script");
    command.env_clear().env("HOME", home.path("")).env("KUBECONFIG", home.config()).env("PATH", tool(""));
    let command = command.env("SHELL", "/bin/sh").args(["-qfc", "kubectl exec -it idle -- sh", "/dev/null"]);
    let mut kubectl = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let mut input = kubectl.0.stdin.take().unwrap();
    let mut output = kubectl.0.stdout.take().unwrap();
    let mut hear = |wanted| {
        let mut byte = [0];
        while byte != [wanted] {
            output.read_exact(&mut byte).unwrap();
        }
    };
    hear(b'#');

    let [ours, theirs] = Samples::in_turns(KEYS, || {
        rest(0.1);
        let theirs = time(|| {
            input.write_all(b"x").unwrap();
            hear(b'x');
        });
        [echo(&window), theirs]
    });
    println!("\nA key to its echo, ms: Kubetend on screen {ours:.1}, p95 {:.1}; kubectl exec {theirs:.1}", ours.p95());
    print_with_limit("more than kubectl", ours.median() - theirs.median(), 30.0);
    window.press(&[CONTROL, "c"]);
    flood(&window);
}

fn echo(window: &Window) -> f64 {
    window.run(&format!(
        "{UNTIL} const typed = () => every('{SCREEN}')[0].textContent.split('x').length, before = typed();
        window.echoed = new Promise((done) => addEventListener('keydown', () => {{
            const start = performance.now();
            until(() => typed() > before).then(() => done(performance.now() - start));
        }}, {{ capture: true, once: true }}));"
    ));
    window.press(&["x"]);
    rest(0.1);
    window.run("return window.echoed").as_f64().unwrap()
}

fn flood(window: &Window) {
    window.type_text("yes");
    window.press(&[ENTER]);
    window.sees(SCREEN, "y y y");
    let gaps = FrameGaps::watch(window);
    let memory = [(); 3].map(|()| Samples::each_second(30, || [pss(window.pid)])[0].to_string());
    let gap = gaps.longest();
    let stop = time(|| {
        window.press(&[CONTROL, "c"]);
        window.sees(SCREEN, "#");
    });
    println!("With yes, the whole app in each 30 s, MiB: {}; Ctrl-C to the prompt: {stop:.0} ms", memory.join(", "));
    print_with_limit("longest gap between frames, ms", gap, 100.0);
}
