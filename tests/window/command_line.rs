use std::{
    io::Write,
    process::{Command, Stdio},
};

use kubetend_testkit::*;

use crate::*;

/// Runs the app with no display. Returns its exit code and all that it printed.
fn run(home: &Home, args: &[&str]) -> (i32, String) {
    let output = Command::new(program())
        .env_clear()
        .env("HOME", home.path(""))
        .current_dir(home.path(""))
        .args(args)
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn help_version_and_doctor_need_no_window() {
    let home = Home::default();
    let server = ScriptedServer::start(|_| Ok(()));
    assert_eq!(run(&home, &["--version"]), (0, format!("kubetend {}\n", env!("CARGO_PKG_VERSION"))));
    assert!(run(&home, &["--help"]).1.contains("--context <NAME>"));
    assert!(run(&home, &[]).1.contains("no display"));
    let (code, report) = run(&home, &["doctor"]);
    assert!(code == 1 && report.contains(".kube/config (not found)"), "{report}");

    home.write(".kube/config", Home::config_text(&[("a\x1b[2J", server.entry(), json!({}))]));
    let (code, report) = run(&home, &["doctor"]);
    assert!(code == 0 && report.contains("* a\u{FFFD}[2J") && report.contains("No problems"), "{report}");
    home.write("other", "contexts: [{name: b, context: {cluster: gone}}]");
    let (code, report) = run(&home, &["doctor", "--json", "--kubeconfig", "other"]);
    let problems =
        json!([{ "source": home.path("other"), "message": "context \"b\": cluster \"gone\" is not defined" }]);
    assert_eq!((code, &serde_json::from_str::<Json>(&report).unwrap()["problems"]), (1, &problems));
    assert_eq!((server.requests("").len(), home.path(".config").exists()), (0, false));
}

#[test]
fn doctor_connects_step_by_step_and_lends_its_terminal_to_a_login() {
    let cluster = Cluster::start();
    let home = Home::default();
    let contexts = [cluster.context("good"), ("asks", cluster.entry(), home.password_login("Always"))];
    home.write(".kube/config", Home::config_text(&contexts));
    let (code, report) = run(&home, &["doctor", "--connect", "good"]);
    let heads: Vec<_> = report.lines().map(|line| line[..17].trim_end()).collect();
    let expected =
        ["File      ok", "Proxy     skipped", "Name      skipped", "TCP       ok", "TLS       ok", "Login     ok"];
    assert_eq!((code, &heads[..6]), (0, &expected[..]), "{report}");
    assert!(
        report.contains("You are   ok       admin, in system:masters") && report.contains("Connected: Kubernetes v1.")
    );
    let (code, report) = run(&home, &["doctor", "--connect", "asks", "--json"]);
    assert_eq!(
        (code, &serde_json::from_str::<Json>(&report).unwrap()["steps"][5]["code"]),
        (1, &json!("terminalNeeded"))
    );
    assert!(run(&home, &["doctor", "--connect", "none"]).1.contains("there is no context \"none\""));
    assert!(!home.path(".config").exists());

    let line = format!("'{}' doctor --connect asks", program());
    let mut script = Command::new("script");
    script
        .env_clear()
        .env("HOME", home.path(""))
        .env("PATH", "/usr/bin:/bin")
        .args(["-qefc", &line])
        .arg(home.path("screen"));
    let mut script = Process::spawn(script.stdin(Stdio::piped()).stdout(Stdio::null()));
    wait_until("the prompt", || home.read("screen").contains("Password:"));
    script.0.stdin.as_mut().unwrap().write_all(b"sesame\r").unwrap();
    assert!(script.0.wait().unwrap().success());
    let screen = home.read("screen");
    assert!(
        screen.contains("Login     ok       Through ask")
            && !screen.contains("sesame")
            && !screen.contains(ADMIN_TOKEN),
        "{screen}"
    );
}

#[test]
fn it_opens_a_place_by_the_names_that_kubectl_takes() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(workloads::deployment("shop", "checkout", 2));
    home.write_config(&[cluster.context("lab"), cluster.context("prod")]);
    let window = open(&home, &["--context", "prod", "-n", "shop", "deploy/checkout"]);
    window.sees("[data-region=pane]", "0 of 2 pods ready");
    window.sees("[role=row]", "checkout");
    wait_equal(|| window.title(), "Kubetend – PRODUCTION – prod – Deployments");
    window.click("nav #context-1", "prod");
    window.sees("[role=tab][aria-selected=true]", "Deployments in shop prod");
    assert_eq!(window.texts("[aria-label=Back]:disabled").len(), 1);
    drop(window);
    let window = open(&home, &["-n", "shop", "Deployment.v1.apps/typo"]);
    window.sees("[role=row]", "checkout");
    window.sees("[data-region=pane]", "No object has this name");
    drop(window);
    let window = open(&home, &["Namespace/shop"]);
    window.sees("[role=tab][aria-selected=true]", "Namespaces lab");
    window.sees("[data-region=pane]", "Active");
    drop(window);
    open(&home, &["-A", "nonsense"]).sees(".banner", "lab has no kind Nonsense");
    open(&home, &["--context", "pord"]).sees(".banner", "pord is not in the kubeconfig This view starts if");
    home.kubectl("config unset current-context");
    open(&home, &["deploy/checkout"]).sees(".notice", "The kubeconfig has no current context");
    let (code, refusal) = run(&home, &["deploy/"]);
    assert!(code == 2 && refusal.contains("write it like pods, or deploy/checkout"), "{refusal}");
    let (code, refusal) = run(&home, &["-A", "deploy/checkout"]);
    assert!(code == 2 && refusal.contains("by name across all namespaces"), "{refusal}");
}

#[test]
fn it_is_dark_on_a_dark_desktop() {
    let home = Home::default();
    let dark = home.write_script("dark", &format!("GTK_THEME=Adwaita:dark exec '{}' \"$@\"", program()));
    let window = Window::open_on_pods(dark, &home, &[]);
    wait_equal(|| window.run("return matchMedia('(prefers-color-scheme: dark)').matches"), true);
}

#[test]
fn bash_completes_flags_kinds_and_contexts_and_no_name_that_would_run() {
    let home = Home::default();
    let entry = json!({ "server": "https://cluster.invalid" });
    let contexts = ["prod-eu", "prod;reboot", "staging", "arn:aws:eks:x"].map(|name| (name, entry.clone(), json!({})));
    home.write(".kube/config", Home::config_text(&contexts));
    home.write("other", Home::config_text(&[("lab", entry.clone(), json!({}))]));
    home.write_script("bin/kubetend", &format!("exec '{}' \"$@\"", program()));
    let complete = |words: &str| {
        // Bash replaces only what follows the last of these.
        let last = words.rsplit([' ', '=', ':']).next().unwrap();
        let script = format!(
            "source <(kubetend completions bash); COMP_LINE='kubetend {words}'; COMP_POINT=${{#COMP_LINE}}
            $(complete -p kubetend | sed 's/.*-F \\([^ ]*\\).*/\\1/') kubetend '{last}'; echo \"${{COMPREPLY[@]}}\""
        );
        let mut bash = Command::new("/bin/bash");
        bash.env_clear()
            .env("HOME", home.path(""))
            .env("PATH", format!("{}:/usr/bin:/bin", home.path("bin").display()));
        String::from_utf8(bash.args(["-c", &script]).output().unwrap().stdout).unwrap().trim().to_owned()
    };
    let asked = ["--context pr", "doctor --connect s", "--read", "dep"].map(complete);
    assert_eq!(asked, ["prod-eu", "staging", "--read-only", "deployments"]);
    let asked = ["--context=st", "--context arn:aws:e", "--kubeconfig ~/other --context "].map(complete);
    assert_eq!(asked[..2], ["staging", "eks:x"]);
    assert_eq!(asked[2], "lab");
}

#[test]
fn no_marker_reaches_the_page_the_log_or_doctor() {
    let home = Home::default();
    let leaky = MarkedCredentials::start();
    leaky.write_config(&home);
    let verbose = home.write_script("verbose", &format!("KUBETEND_LOG=trace exec '{}' \"$@\"", program()));
    let window = Window::open_on_pods(verbose, &home, &[]);
    window.sees("footer", "open connection");
    let list = window.invoke("list_contexts", json!({})).unwrap();
    let doctor = |json: &[&str]| run(&home, &[&["doctor", "--kubeconfig", "config"], json].concat()).1;
    assert_eq!(serde_json::from_str::<Json>(&doctor(&["--json"])).unwrap(), list);
    let mut said = format!("{list}{}", doctor(&[]));
    for context in list["contexts"].as_array().unwrap() {
        window.invoke("start_watcher", json!({ "context": context["id"], "resource": "pods" })).unwrap();
        said += &doctor(&["--connect", context["id"].as_str().unwrap()]);
    }
    wait_until("every error", || window.watchers().iter().all(|watcher| !watcher["lastError"].is_null()));
    window.press(&["w"]);
    window.sees(".note", "the login plugin fails failed");
    window.check_screen("watchers-failing");
    said += &window.copied_by("Copy diagnostics");
    assert!(said.contains("\"watchedContexts\"") && said.contains("•••"));
    let log_file = home.path(LOG).display().to_string();
    assert!(said.contains(&format!("\"logFile\": \"{log_file}\"")) && doctor(&[]).contains(&log_file));
    for broken in MarkedCredentials::BROKEN_FILES {
        home.write("config", broken);
        said += &(doctor(&[]) + &doctor(&["--json"]));
    }
    said += &window.texts("body, .panel").concat();
    window.quit();
    let log = home.read(LOG);
    for line in ["echo: Bearer •••", "the login plugin fails failed", "could not be refreshed", "DEBUG"] {
        assert!(log.contains(line), "the log lacks {line:?}:\n{log}");
    }
    assert!(!log.contains("given --client-secret"), "what a plugin prints is for the screen alone");
    MarkedCredentials::assert_kept(&(said + &log + &home.read("app.log")));
}
