//! `kubetend run`, alone and beside the running app.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, Stdio},
};

use kubetend_testkit::*;

use crate::{open, program, show_panel};

const WAITS: &str = "echo $KUBECONFIG; exec cat";
const SOCKETS: &str = ".config/kubetend/sockets";

fn in_home(mut command: Command, home: &Home) -> Command {
    let path = format!("{}:/usr/bin:/bin", tool("").display());
    command.env_clear().env("PATH", path).env("HOME", home.path("")).env("KUBECONFIG", home.config());
    // In a group of its own, it is not in the foreground of the terminal that runs the tests.
    command.current_dir(home.path("")).process_group(0);
    command
}

fn kubetend(home: &Home, flags: &str, script: &str) -> Command {
    let mut command = Command::new(program());
    command.args(flags.split(' ')).args(["--", "sh", "-c", script]);
    in_home(command, home)
}

/// Starts a script that first prints `$KUBECONFIG`.
fn start(home: &Home, script: &str) -> (Process, Borrower) {
    let mut command = kubetend(home, "run --context lab", script);
    let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    let kubeconfig = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (process, Borrower::new(&kubeconfig))
}

fn first_notice(process: &mut Process) -> String {
    BufReader::new(process.0.stderr.take().unwrap()).lines().next().unwrap().unwrap()
}

fn outcome(mut command: Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_program_gets_one_context_with_its_lock_and_its_exit_code_is_passed_on() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[("other", json!({ "server": "https://127.0.0.1:1" }), json!({})), cluster.context("lab")]);
    let create = "kubectl create configmap made";
    let script = format!("kubectl config get-contexts -o name; {create}; exit 9");
    assert_eq!(
        outcome(kubetend(&home, "run --context lab -n shop", &script)),
        (Some(9), "lab\nconfigmap/made created\n".into())
    );
    cluster.api.get("/api/v1/namespaces/shop/configmaps/made");
    let (code, printed) = outcome(kubetend(&home, "run --context lab --read-only", create));
    assert!(code == Some(1) && printed.contains("this loan of lab is read-only"), "{printed}");
    assert_eq!(outcome(kubetend(&home, "--read-only run --context lab", create)).0, Some(2));
    assert_eq!(outcome(kubetend(&home, "run --context none", "true")).0, Some(125));
    let missing = outcome(kubetend(&home, "run --context lab no-such-program", ""));
    assert!(missing.0 == Some(127) && missing.1.contains("cannot run no-such-program"), "{missing:?}");

    home.write_config(&[cluster.context("shop-prod")]);
    let (code, printed) = outcome(kubetend(&home, "run --context shop-prod", create));
    assert!(code == Some(1) && printed.contains("shop-prod is locked because it is production"), "{printed}");
}

#[test]
fn a_shell_keeps_the_loan_whatever_its_start_up_files_say() {
    let home = Home::default();
    home.write_config(&[("lab", json!({ "server": "https://127.0.0.1:1" }), json!({}))]);
    for file in [".bashrc", ".zshenv", ".zshrc", ".config/fish/config.fish"] {
        home.write(file, "export KUBECONFIG=/elsewhere\n");
    }
    home.write("job", "printenv KUBECONFIG\n");
    for words in ["bash -i job", "zsh job", "fish job", "zsh -ic env", "fish -c env", "/bin/bash -i -c env"] {
        let mut command = Command::new("setsid");
        command.arg("--wait").arg(program()).args(["run", "--context", "lab", "--"]).args(words.split(' '));
        let (code, printed) = outcome(in_home(command, &home));
        assert!(
            code == Some(0) && printed.contains("/loans/") && !printed.contains("/elsewhere"),
            "{words}: {printed}"
        );
    }
}

#[test]
fn signals_reach_the_program_and_its_loan_ends_with_it_or_with_the_context() {
    let home = Home::default();
    home.write_config(&[("lab", json!({ "server": "https://127.0.0.1:1" }), json!({}))]);
    let (mut trapping, borrower) = start(&home, "trap 'exit 42' TERM; echo $KUBECONFIG; while :; do sleep 0.1; done");
    signal(trapping.0.id(), "TERM");
    assert_eq!(trapping.0.wait().unwrap().code(), Some(42));
    borrower.wait_until_ended();

    let (mut sleeping, borrower) = start(&home, "echo $KUBECONFIG; exec sleep 1000");
    home.write_config(&[("other", json!({ "server": "https://127.0.0.1:2" }), json!({}))]);
    assert_eq!(
        first_notice(&mut sleeping),
        "kubetend: the program can no longer use lab, because the context was removed"
    );
    borrower.wait_until_ended();
    signal(sleeping.0.id(), "USR1");
    let status = sleeping.0.wait().unwrap();
    assert_eq!((status.code(), status.signal()), (Some(128 + 10), None));
}

#[test]
fn a_login_asks_on_the_terminal_and_leaves_the_keys_to_the_program_which_gets_each_interrupt_once() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[("lab", cluster.entry(), home.password_login("Always"))]);
    let job = "kubectl get namespace shop -o name; read -r line; echo $PPID >parent
        trap 'echo interrupt $((count += 1))' INT; trap 'echo total $count; exit' TERM; echo \"read $line\"
        while :; do sleep 0.1; done";
    let script = home.write_script("job", job);
    let mut command = Command::new("script");
    command.args(["-qfec", &format!("exec {} run --context lab {}", program(), script.display()), "typescript"]);
    let mut terminal = Process::spawn(in_home(command, &home).stdin(Stdio::piped()).stdout(Stdio::null()));
    let sees =
        |text: &str| eventually(|| Some(home.read("typescript")).filter(|all| !all.contains(text)).map_or(Ok(()), Err));
    for (prompt, keys) in [("Password: ", "sesame\r"), ("namespace/shop", "whole\r"), ("read whole", "\x03")] {
        sees(prompt);
        terminal.0.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    }
    for (text, name) in [("interrupt 1", "INT"), ("interrupt 2", "TERM")] {
        sees(text);
        signal(home.read("parent").trim().parse().unwrap(), name);
    }
    sees("total 2");
}

#[test]
fn beside_the_app_it_shares_the_login_and_the_unlock() {
    let cluster = Cluster::start();
    let home = Home::default();
    let version = "client.authentication.k8s.io/v1";
    let answer = json!({ "apiVersion": version, "kind": "ExecCredential", "status": { "token": ADMIN_TOKEN } });
    let plugin = home.write_script("plugin", &format!("echo run >>{}; echo '{answer}'", home.path("logins").display()));
    let user = json!({ "exec": { "apiVersion": version, "command": plugin, "interactiveMode": "IfAvailable" } });
    home.write_config(&[("prod", cluster.entry(), user.clone())]);
    let window = open(&home, &[]);
    window.sees("header li", "prod Live");
    let create = |flags: &str, name: &str| outcome(kubetend(&home, flags, &format!("kubectl create configmap {name}")));
    let logins = || home.read("logins").lines().count();

    assert!(create("run --context prod", "a").1.contains("prod is locked because it is production"));
    window.invoke("set_lock", json!({ "context": "prod", "locked": false })).unwrap();
    assert_eq!(create("run --context prod", "a"), (Some(0), "configmap/a created\n".into()));
    assert!(create("run --context prod --read-only", "b").1.contains("this loan of prod is read-only"));
    assert_eq!(create("run --context none", "b").0, Some(125));
    assert_eq!(logins(), 1);

    assert!(create("run --context prod --without-app", "b").1.contains("prod is locked"));
    assert_eq!(logins(), 2);
    home.write("other", home.read("config"));
    let (_, printed) = create("run --context prod --kubeconfig other", "b");
    assert!(printed.starts_with("kubetend: the running app reads other kubeconfig files"), "{printed}");
    assert!(printed.contains("prod is locked"), "{printed}");

    home.write_config(&[("prod", cluster.entry(), user), cluster.context("new")]);
    let read = kubetend(&home, "run --context new", "kubectl get configmap a -o name");
    assert_eq!(outcome(read), (Some(0), "configmap/a\n".into()));
}

#[test]
fn the_app_lists_its_loan_and_ends_it_on_stop_on_a_kill_and_on_quitting() {
    let home = Home::default();
    home.write_config(&[("lab", json!({ "server": "https://127.0.0.1:1" }), json!({}))]);
    let window = open(&home, &[]);
    let sockets = || std::fs::read_dir(home.path(SOCKETS)).unwrap().count();
    assert_eq!((sockets(), mode(home.path(SOCKETS))), (1, 0o700));
    let (mut stopped, borrower) = start(&home, WAITS);
    show_panel(&window, "open connection");
    window.sees("tr.task", "loan for kubetend run sh");
    window.click("tr.task button", "Stop");
    assert!(first_notice(&mut stopped).ends_with("lab, because its loan was stopped in the app"));
    borrower.wait_until_ended();

    let (killed, borrower) = start(&home, WAITS);
    drop(killed);
    borrower.wait_until_ended();

    let (mut orphan, borrower) = start(&home, WAITS);
    drop(window);
    assert!(first_notice(&mut orphan).ends_with("because the app has quit"));
    assert_eq!(outcome(kubetend(&home, "run --context lab", "echo alone")), (Some(0), "alone\n".into()));
    borrower.wait_until_ended();

    let window = open(&home, &[]);
    assert_eq!(sockets(), 1);
    window.quit();
    assert_eq!(sockets(), 0);
}

#[test]
fn an_app_of_another_version_is_named_and_not_used() {
    let home = Home::default();
    home.write_config(&[("lab", json!({ "server": "https://127.0.0.1:1" }), json!({}))]);
    std::fs::create_dir_all(home.path(SOCKETS)).unwrap();
    let listener = std::os::unix::net::UnixListener::bind(home.path(SOCKETS).join("1")).unwrap();
    let app = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(b"{\"version\":\"9.0.0\"}\n").unwrap();
        BufReader::new(stream).lines().count()
    });
    let (code, printed) = outcome(kubetend(&home, "run --context lab", "exit 7"));
    assert!(code == Some(7) && printed.contains("the running app is version 9.0.0, not"), "{printed}");
    assert_eq!(app.join().unwrap(), 1, "only the version was sent");
}
