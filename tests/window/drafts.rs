//! Drafts outlast the app, unless they may hold a Secret.

use std::fs;

use kubetend_testkit::*;

use crate::{changes::*, editor::*, *};

const JOURNAL: &str = ".config/kubetend/journal.sqlite";

fn journal_has(home: &Home, text: &str) -> bool {
    let files =
        [JOURNAL.to_owned(), format!("{JOURNAL}-wal")].map(|name| fs::read(home.path(&name)).unwrap_or_default());
    files.iter().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
}

#[test]
fn a_draft_outlasts_a_kill_a_signal_and_a_quit_until_it_is_sent() {
    let cluster = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.press(&["e"]);
    window.sees(TEXT, "kind: Deployment");
    retype(&window, "replicas: 2", "replicas: 41");
    wait_until("the draft to be saved", || journal_has(&home, "replicas: 41"));
    signal(window.pid, "KILL");

    let window = open(&home, &[]);
    window.sees(TEXT, "replicas: 41");
    window.sees(ROWS, "web");
    focus_is_in(&window, "[role=grid]");
    window.check_screen("draft-restored");
    retype(&window, "replicas: 41", "replicas: 42");
    window.quit();

    let window = open(&home, &[]);
    window.sees(TEXT, "replicas: 42");
    window.reload();
    window.sees(TEXT, "replicas: 42");
    assert_eq!(window.texts("[aria-label=Dock] [role=tab]").len(), 1);
    retype(&window, "replicas: 42", "replicas: 43");
    window.close();
    quitting::exits(&window);

    let window = open(&home, &[]);
    window.click(".tools button", "Preview…");
    window.click(READY, "Save");
    window.sees(".notice", "Sent: edit");
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 43);
    window.quit();
    let window = open(&home, &[]);
    assert_eq!(window.run("return window.__TAURI_INTERNALS__.invoke('list_drafts')"), json!([]));
}

#[test]
fn a_secret_outlasts_a_reload_only_and_a_quit_asks_first() {
    let cluster = Cluster::start();
    cluster.api.create(workloads::secret("shop", "login", json!({ "password": "hunter2" })));
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    command(&window, "secrets", "Secrets");
    window.right_click(ROWS, "login");
    window.click("[role=menuitem]", "Edit");
    window.sees(TEXT, "<hidden>");
    retype(&window, "hidden", "hunter3");
    window.sees(".unsaved", "This text will be lost when you quit");
    write(&window, "apiVersion: v1\nkind: Secret\nmetadata: {name: other}\ndata: {password: hunter4}\n");
    window.sees(".page:not([inert]) .unsaved", "it may contain a Secret");
    retype(&window, "ecret", "ec");
    window.sees(TEXT, "kind: Sec metadata");
    window.check_screen("draft-secret");
    write(&window, &config_maps(&["harmless"]));

    window.reload();
    window.sees(TEXT, "hunter3");
    window.close();
    window.sees("dialog", "The editor “login” lab Its text will be lost, because it may contain a Secret");
    assert_eq!(window.texts("dialog li").len(), 2);
    window.check_screen("quit-drafts");
    quitting::confirm(&window);
    assert!(journal_has(&home, "harmless") && !journal_has(&home, "hunter"));

    let window = open(&home, &[]);
    window.sees(TEXT, "harmless");
    assert_eq!(window.texts("[aria-label=Dock] [role=tab]").len(), 1);
}

#[test]
fn a_journal_that_cannot_be_written_is_said_once_and_a_damaged_one_is_explained() {
    let cluster = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    fs::create_dir_all(home.path(JOURNAL)).unwrap();
    write(&window, &config_maps(&["settings"]));
    window.sees(".notice", "What you type in the editor is not saved: cannot write the journal");
    window.sees("footer button", "Cannot write the journal");
    window.sees(".unsaved", "it could not be saved");
    window.check_screen("journal-unwritable");
    window.click(".notice button", "Dismiss");
    retype(&window, "blue", "green");
    window.click(".tools button", "Preview…");
    window.click(READY, "Apply");
    window.sees("dialog [role=alert]", "so nothing was sent");
    window.check_screen("journal-unwritable-commit");
    window.click("dialog button", "Cancel");
    window.close();
    window.sees("dialog", "Its text will be lost, because it could not be saved");
    assert_eq!(window.texts(".notice"), [""; 0]);
    window.click("dialog button", "Cancel");

    fs::remove_dir(home.path(JOURNAL)).unwrap();
    window.close();
    quitting::exits(&window);
    assert!(journal_has(&home, "colour: green"));

    fs::remove_file(home.path(&format!("{JOURNAL}-wal"))).ok();
    home.write(JOURNAL, "not a database ".repeat(100));
    let window = open(&home, &[]);
    window.click("footer button", "The journal was damaged");
    window.sees("[data-region=dock] .banner", "journal-damaged-");
    window.sees(ROWS, "web");
    window.check_screen("journal-damaged");
    assert!(!window.texts("footer").concat().contains("kubeconfig"));
}

#[test]
fn a_restored_draft_says_that_its_context_leads_elsewhere_and_offers_one_for_its_server() {
    let cluster = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.press(&["e"]);
    window.sees(TEXT, "kind: Deployment");
    retype(&window, "replicas: 2", "replicas: 41");
    window.quit();

    let elsewhere = ("lab", json!({ "server": "https://127.0.0.1:1" }), json!({ "token": "other" }));
    home.write_config(&[elsewhere, cluster.context("renamed")]);
    let window = open(&home, &[]);
    window.sees(".banner", "This text was written when lab led to another server");
    window.check_screen("draft-moved");
    window.click(".banner button", "Use renamed");
    window.click(".tools button", "Preview…");
    window.click(READY, "Save");
    wait_equal(|| cluster.api.get(WEB)["spec"]["replicas"].take(), 41);
}
