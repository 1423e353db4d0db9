//! The local terminal, and the user's actions.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

#[test]
fn kubectl_in_the_terminal_obeys_the_lock_and_loses_a_removed_context() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &["-n", "shop"]);
    let kubectl = tool("kubectl").display().to_string();
    home.write(".bashrc", format!("PS1='ready$ '; alias k={kubectl}; export KUBECONFIG=/elsewhere"));
    window.click("[aria-label='Local terminal']", "");
    window.sees(SCREEN, "ready$");
    window.enter_line("k create configmap typed");
    window.sees(SCREEN, "prod is locked");
    window.check_screen("local-terminal");
    window.click("[data-region=dock] button", "Unlock for 15 minutes");
    wait_until("the unlock", || !window.texts("[data-region=dock] .tag").concat().contains("locked"));
    window.click("[role=tabpanel]:not([inert]) .xterm-screen", "");
    window.enter_line("k create configmap typed");
    window.sees(SCREEN, "configmap/typed created");
    cluster.api.get("/api/v1/namespaces/shop/configmaps/typed");

    show_panel(&window, "Changes");
    window.sees("[data-region=dock] li", "by kubectl, through a loan");
    window.check_screen("loan-changes");
    show_panel(&window, "open connection");
    window.sees("tr.task", "loan for a local terminal Live kubectl");
    window.check_screen("loan-inspector");
    window.press(&[CONTROL, "q"]);
    window.sees("dialog", "A local terminal");
    window.click("dialog button", "Cancel");

    window.click("[data-region=dock] [role=tab]", "Terminal");
    window.click("[role=tabpanel]:not([inert]) .xterm-screen", "");
    home.kubectl("config rename-context prod prod-eu");
    window.sees("header li", "prod-eu Live");
    window.enter_line("echo focus=$((1 + 1))");
    window.sees(SCREEN, "focus=2");
    home.kubectl("config delete-context prod-eu");
    window.sees("[data-region=dock] .banner", "The shell goes on");
    window.check_screen("local-terminal-ended");
    window.click("[role=tabpanel]:not([inert]) .xterm-screen", "");
    window.enter_line("test -e $KUBECONFIG; echo gone=$?");
    window.sees(SCREEN, "gone=1");
    window.enter_line("exit");
    wait_until("the tab to close", || !window.texts("[data-region=dock] [role=tab]").concat().contains("Terminal"));
}

#[test]
fn the_writes_of_kubetend_run_appear_in_the_open_window_under_the_context_that_sent_them() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("lab"), cluster.context("other")]);
    let run_script = |script: &str| {
        let script = format!("k={}; {script}", tool("kubectl").display());
        let mut run = std::process::Command::new(program());
        run.env_clear().env("HOME", home.path("")).env("KUBECONFIG", home.config());
        assert!(
            run.args(["run", "--without-app", "--context", "other", "--", "/bin/sh", "-c", &script])
                .status()
                .unwrap()
                .success()
        );
    };
    run_script("$k create configmap early");
    let window = open(&home, &[]);
    show_panel(&window, "Changes");
    window.sees("[data-region=dock] li", "Create configmaps default/early");
    run_script("$k create configmap made; $k delete configmap made");
    window.sees("[data-region=dock] li", "Create configmaps default/made, and 1 more (deletions: 1)");
    window.sees("[data-region=dock] summary", "2 writes done");

    home.kubectl("config delete-context other");
    home.kubectl("config rename-context lab renamed");
    window.sees("header li", "renamed Live");
    window.sees("[data-region=dock] li", "other");
}

#[test]
fn imported_plugins_are_in_the_menu_the_palette_and_the_keys() {
    let cluster = Cluster::start();
    cluster.api.create(running_pod("default", "web"));
    let (home, window) = on_cluster(&cluster, &[]);
    let plugins = json!({ "plugins": {
        "name": { "description": "Print the name", "shortCut": "Shift-B", "scopes": ["po"], "command": tool("kubectl"), "args": ["get", "pod", "$NAME", "-o", "name"] },
        "container": { "description": "Greet", "shortCut": "l", "scopes": ["containers"], "confirm": true, "command": "sh", "args": ["-c", "echo hello $NAME of $POD"] },
        "scale": { "description": "Only for Deployments", "scopes": ["dp"], "command": "true" },
        "values": { "scopes": ["helm"], "command": "helm" },
    } });
    home.write(".config/k9s/plugins.yaml", plugins.to_string());
    window.click("[aria-label=Settings]", "");
    window.click("dialog [role=tab]", "Your actions");
    window.click("dialog button", "Import");
    window.sees("dialog", "Imported 3 actions, and left out 1");
    window.sees("dialog li", "l is taken by “Logs”");
    window.check_screen("user-actions");
    window.click("dialog button", "Close");

    window.right_click(ROWS, "web");
    window.sees("[role=menu]", "Print the name");
    assert!(!window.texts("[role=menu]").concat().contains("Only for Deployments"));
    window.press(&[ESCAPE]);
    window.press(&[SHIFT, "b"]);
    window.sees(SCREEN, "pod/web");
    window.sees("[data-region=dock] .banner", "The command exited with code 0");

    window.click(ROWS, "web");
    command(&window, "greet", "Greet…");
    wait_equal(|| window.run("return all('dialog select')[0]?.value"), "app");
    window.check_screen("user-action-confirm");
    window.click("dialog button", "Run");
    window.sees(SCREEN, "hello app of web");

    home.write(".config/kubetend/actions/mine.yaml", "version: 1\nactions:\n- name: Broken\n");
    window.right_click(ROWS, "web");
    window.sees(".notice", "mine.yaml:3: missing field `command`");
}
