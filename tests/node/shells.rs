use kubetend_core::*;
use kubetend_testkit::*;

use crate::*;

fn shell(cluster: &NodeLease, context: &str) -> Terminal {
    let terminal = cluster.app.open_terminal(TerminalRequest::new(context, &cluster.space, "p")).unwrap();
    cluster.app.hears(&terminal, "# ");
    terminal
}

/// The commands in the pod that have a terminal.
fn on_terminals(cluster: &NodeLease) -> Vec<String> {
    cluster.exec("ps -o tty,comm").lines().skip(1).filter(|line| !line.starts_with('?')).map(str::to_owned).collect()
}

#[test]
fn a_shell_has_its_size_its_text_and_its_exit_code_over_both_protocols() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    for context in ["admin", "creator"] {
        let app = &cluster.app;
        let terminal = shell(&cluster, context);
        terminal.resize(TerminalSize::new(132, 43));
        app.types(&terminal, "until stty size | grep 43; do sleep 0.1; done; echo $TERM\r", "43 132\r\nxterm-256color");
        let last = app.types_last(&terminal, "printf '\\346\\227\\245\\n'; exit 7\r", "日");
        assert_eq!(last.exit_code, Some(7));
        let run = |words: &[&str]| {
            app.ending(
                &app.open_terminal(TerminalRequest::new(context, &cluster.space, "p").command(words.to_vec())).unwrap(),
            )
        };
        assert_eq!(run(&["echo", "a b&c=$HOME", "%20"]).data, b"a b&c=$HOME %20\r\n");
        assert_eq!(run(&["nonesuch"]).status.error.unwrap().code, ErrorCode::NoProgram);
    }
}

#[test]
fn every_way_of_closing_hangs_up_and_a_new_token_does_not() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    let app = &cluster.app;
    let home = &cluster.home;
    for (context, running, way) in [
        ("admin", "half a line", "drop"),
        ("creator", "sleep 500\r", "stop"),
        ("creator", "sh\rcat\r", "remove"),
        ("admin", "top\r", "exit"),
    ] {
        let terminal = shell(&cluster, context);
        if way == "exit" {
            home.kubectl(&format!("config set-credentials admin --token={SECOND_TOKEN}"));
            wait_until("the mark", || app.connection(&terminal.id()).earlier_credentials);
            app.types(&terminal, "echo $((6 * 7))\r", "42");
        }
        app.run(terminal.write(running)).unwrap();
        wait_equal(|| on_terminals(&cluster).len(), 1 + running.matches('\r').count());
        match way {
            "drop" => drop(terminal),
            "stop" => assert_eq!(app.run(app.stop_all()), 1),
            "remove" => drop(home.kubectl("config delete-context creator")),
            _ => app.run(app.shutdown()),
        }
        wait_equal(|| (way, on_terminals(&cluster), cluster.api.open_streams()), (way, vec![], 0));
    }
}

#[test]
fn a_flood_waits_for_its_reader_and_ctrl_c_gets_through() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    let app = &cluster.app;
    let terminal = shell(&cluster, "admin");
    app.types(&terminal, "yes $(seq -s _ 500)\r", "499_500");
    wait_until("yes to be held up", || {
        cluster.exec("ps -o stat,comm").lines().any(|line| line.starts_with('S') && line.ends_with("yes"))
    });
    assert!(app.connection(&terminal.id()).traffic.unwrap().received < 1 << 20);
    app.types(&terminal, "\x03", "# ");
    assert_eq!(on_terminals(&cluster).len(), 1);
}

#[test]
fn small_pieces_of_output_wait_together_for_one_update() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    let app = &cluster.app;
    let terminal = shell(&cluster, "admin");
    app.types(&terminal, "while :; do echo $((n += 1)); sleep 0.01; done\r", "1\r\n");
    let received = || app.connection(&terminal.id()).traffic.unwrap().received;
    let before = received();
    wait_until("hundreds of lines", || received() > before + 1000);
    assert!(app.run(terminal.next()).unwrap().data.len() > 500);
}

#[test]
fn an_attachment_talks_to_the_main_process_and_leaves_it_running() {
    let cluster = NodeLease::open();
    let mut container = Node::container("main", "exec sh");
    (container["stdin"], container["tty"]) = (true.into(), true.into());
    cluster.run(&cluster.space, "p", container);
    cluster.run(&cluster.space, "mute", Node::container("main", "while :; do echo tick >&2; sleep 0.1; done"));
    let attach =
        |context, pod| cluster.app.open_terminal(TerminalRequest::new(context, &cluster.space, pod).attach()).unwrap();
    for (context, answer) in [("admin", "pid 1, visit 1"), ("creator", "pid 1, visit 2")] {
        cluster.app.types(&attach(context, "p"), "echo pid $$, visit $((n += 1))\r", answer);
        let mute = attach(context, "mute");
        cluster.app.hears(&mute, "tick\n");
        assert!(!cluster.app.run(mute.next()).unwrap().stdin);
    }
    wait_equal(|| cluster.api.open_streams(), 0);
}

#[test]
fn an_image_without_a_shell_says_so_and_takes_a_debug_container_that_ends_with_its_terminal() {
    let cluster = NodeLease::open();
    let pod =
        cluster.run(&cluster.space, "p", json!({ "name": "main", "image": Node::BARE, "imagePullPolicy": "Never" }));
    let app = &cluster.app;
    let request = TerminalRequest::new("admin", &cluster.space, "p");
    assert_eq!(
        app.ending(&app.open_terminal(request.clone()).unwrap()).status.error.unwrap().message,
        "the container's image has no shell"
    );
    let add = |uid: &str, image| {
        let mut request = DebugRequest::new("admin", &cluster.space, "p", uid, image);
        request.container = Some("main".into());
        app.run(app.add_debug_container(request))
    };
    assert_eq!(add("6f1c1f0e-53a1-4c0b-9d58-0f6f3b7f2a10", Node::BUSYBOX).unwrap_err().code, ErrorCode::Conflict);
    let name = add(pod["metadata"]["uid"].as_str().unwrap(), Node::BUSYBOX).unwrap();
    let terminal = app.open_terminal(request.container(name).attach()).unwrap();
    app.types(&terminal, "ps\r", "/sleep 2147483647");
    drop(terminal);
    let reason = "get pod p -o jsonpath={.status.ephemeralContainerStatuses[*].state.terminated.finishedAt}";
    wait_until("the debug container to end", || !cluster.home.kubectl(reason).is_empty());
}
