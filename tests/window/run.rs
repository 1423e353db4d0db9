//! `kubetend run`. It opens no window.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, Stdio},
};

use kubetend_testkit::*;

use crate::program;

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
    let start = |script: &str| {
        let mut command = kubetend(&home, "run --context lab", script);
        let mut process = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
        let kubeconfig = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (process, Borrower::new(&kubeconfig))
    };
    let (mut trapping, borrower) = start("trap 'exit 42' TERM; echo $KUBECONFIG; while :; do sleep 0.1; done");
    signal(trapping.0.id(), "TERM");
    assert_eq!(trapping.0.wait().unwrap().code(), Some(42));
    borrower.wait_until_ended();

    let (mut sleeping, borrower) = start("echo $KUBECONFIG; exec sleep 1000");
    home.write_config(&[("other", json!({ "server": "https://127.0.0.1:2" }), json!({}))]);
    let notice = BufReader::new(sleeping.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(notice.starts_with("kubetend: lab was removed"), "{notice}");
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
