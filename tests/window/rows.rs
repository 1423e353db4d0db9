//! Keys, the selection, the menus and copying.

use std::process::Command;

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

fn with_pods(cluster: &Cluster) -> (Home, Window) {
    for name in ["a", "b", "c", "d", "e"] {
        cluster.api.create(bare_pod("shop", name));
    }
    let (home, window) = on_cluster(cluster, &[]);
    wait_equal(|| window.texts(ROWS).len(), 5);
    (home, window)
}

#[track_caller]
fn selected(window: &Window, expected: &str) {
    wait_equal(|| window.texts("[role=row][aria-selected=true] > .name").concat(), expected);
}

/// What is on the clipboard once a notice says `done`.
#[track_caller]
fn copied(window: &Window, done: &str) -> String {
    window.sees(".notice", done);
    let text = window.clipboard();
    window.run("all('.notice button').forEach((it) => it.click())");
    text
}

#[test]
fn keys_open_a_page_tab_goes_into_it_and_escape_leaves_a_search_first() {
    let cluster = Cluster::start();
    let (_home, window) = with_pods(&cluster);
    window.type_text("jjd");
    window.sees("aside [role=tab][aria-selected=true]", "Summary");
    window.sees("aside h2", "b");
    window.type_text("ky");
    window.sees("aside .line", "name: a");
    window.press(&[TAB]);
    focus_is_in(&window, "[aria-label=YAML]");
    window.type_text("/kind");
    window.sees("aside mark", "kind");
    window.press(&[ESCAPE]);
    wait_equal(|| window.texts("aside mark").len(), 0);
    focus_is_in(&window, "aside [role=document]");
    window.press(&[F6]);
    focus_is_in(&window, "nav");
    window.press(&[ESCAPE]);
    focus_is_in(&window, "[role=grid]");
    assert_eq!(window.texts("aside").len(), 0);
}

#[test]
fn several_rows_are_selected_by_keys_or_mouse_and_none_out_of_sight() {
    let cluster = Cluster::start();
    let (_home, window) = with_pods(&cluster);
    window.press(&[DOWN]);
    window.press(&[SHIFT, DOWN]);
    window.press(&[SHIFT, DOWN]);
    window.press(&[SHIFT, UP]);
    selected(&window, "ab");
    window.type_text("jj ");
    selected(&window, "abd");
    window.press(&[ESCAPE]);
    selected(&window, "d");
    window.click_with(CONTROL, ROWS, "shop a");
    selected(&window, "ad");
    window.click_with(SHIFT, ROWS, "shop c");
    selected(&window, "abcd");
    assert_eq!(window.texts("aside").len(), 0);

    cluster.api.delete("/api/v1/namespaces/shop/pods/b");
    window.sees("header", "3 selected");
    window.fill("[name=filter]", "name:a|e");
    window.sees("header", "1 selected");
    window.fill("[name=filter]", "");
    wait_equal(|| window.texts(ROWS).len(), 4);
    selected(&window, "a");
}

#[test]
fn a_selection_reaches_past_the_rows_on_screen() {
    let server = ScriptedServer::pods(|exchange| {
        if exchange.is_watch() {
            exchange.begin_stream().and_then(|()| exchange.hang())
        } else {
            table_page(exchange, 12_000)
        }
    });
    let home = Home::default();
    home.write_config(&[("big", server.entry(), json!({}))]);
    let window = open(&home, &[]);
    window.sees("header", "12,000 big Live");
    window.press(&[CONTROL, "a"]);
    window.sees(".notice", "at most 10,000 rows can be selected; narrow the filter");
    window.fill("[name=filter]", "pod-011");
    window.sees("header", "1,000 of 12,000");
    window.press(&[DOWN]);
    window.press(&[SHIFT, END]);
    window.sees("header", "1,000 selected");
    window.press(&[CONTROL, "c"]);
    let names: Vec<_> = (11_000..12_000).map(|number| format!("pod-{number:06}")).collect();
    assert_eq!(copied(&window, "Copied 1,000 names"), names.join("\n"));
}

#[test]
fn the_menu_copies_rows_as_text_that_nothing_runs() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("a", "=1+1", "x|y"), ("b", "Failed", "<b>\t2")]);
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "bk shop", "Backups in shop");
    window.right_click("[role=columnheader]", "Age");
    window.click("[role=menuitem]", "Hide");
    window.right_click(ROWS, "Failed");
    window.check_screen("row-menu");
    window.click("[role=menuitem]", "Copy name");
    assert_eq!(copied(&window, "Copied b"), "b");
    window.press(&[CONTROL, "a"]);
    window.right_click(ROWS, "Failed");
    window.click("[role=menuitem]", "Copy as TSV");
    assert_eq!(copied(&window, "Copied 2 rows"), "Name\tPhase\tSize\na\t'=1+1\tx|y\nb\tFailed\t<b> 2\n");
    window.press(&[SHIFT, F10]);
    window.sees("[role=menu]", "Copy as Markdown");
    // Each press goes on to the next item that begins with the letter.
    wait_until("the item", || {
        window.type_text("c");
        window.run("return words(active()).startsWith('Copy as Markdown')") == true
    });
    window.press(&[ENTER]);
    let markdown = "| Name | Phase | Size |\n| --- | --- | --- |\n| a | =1+1 | x\\|y |\n| b | Failed | \\<b\\> 2 |\n";
    assert_eq!(copied(&window, "Copied 2 rows"), markdown);
}

#[test]
fn the_copied_command_runs_in_a_shell_whatever_the_names_are() {
    let cluster = Cluster::start();
    let home = Home::default();
    let context = "it's $(touch ran) \"prod\"";
    let role = "--all `touch ran`;*";
    cluster.api.create(json!({ "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": { "name": role, "namespace": "default" } }));
    let files = [home.write("a file", Home::config_text(&[cluster.context(context)])), home.write("empty", "")];
    let window = open(&home, &files.each_ref().map(|file| ["--kubeconfig", file.to_str().unwrap()]).concat());
    window.sees("nav", "Deployments");
    command(&window, "roles default", "Roles in default");
    window.sees(ROWS, role);
    window.press(&[SHIFT, "K"]);
    let line = copied(&window, "Copied the kubectl command");
    let mut shell = Command::new("/bin/sh");
    shell
        .env_clear()
        .env("HOME", home.path(""))
        .env("PATH", format!("{}:/usr/bin", tool("kubectl").parent().unwrap().display()));
    let output = shell.current_dir(home.path("")).args(["-c", &format!("{line} -o name")]).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        format!("role.rbac.authorization.k8s.io/{role}\n"),
        "{line}: {output:?}"
    );
    assert!(!home.path("ran").exists());
}

#[test]
fn every_action_has_a_key_of_its_own_and_is_in_the_menu_and_the_palette() {
    let cluster = Cluster::start();
    let (_home, window) = with_pods(&cluster);
    window.press(&["?"]);
    window.sees("dialog", "Reopen closed tab");
    let actions = window.texts("dialog section:not(:first-child) dl > div");
    let names = window.texts("dialog section:not(:first-child) dt");
    let keys: std::collections::BTreeSet<_> = window.texts("dialog section:not(:first-child) dd").into_iter().collect();
    // Running and suspending a CronJob share the keys of restarting and pausing a Deployment.
    // The shells of a node and of a pod share one too, and Sync and Refresh those of Restart and Roll back.
    assert_eq!((keys.len() + 5, actions.len() > 40), (actions.len(), true));
    window.press(&[ESCAPE]);

    window.press(&[F10]);
    window.sees("[role=menu]", "Window");
    let mut in_menu = Vec::new();
    for group in window.texts("[role=menuitem]") {
        window.press(&[RIGHT]);
        focus_is_in(&window, &format!("[role=menu][aria-label={group}]"));
        in_menu.extend(window.texts(&format!("[role=menu][aria-label={group}] button")));
        let outside = "return all('[role=menu]').map((it) => it.getBoundingClientRect()).some((it) => it.right > innerWidth || it.bottom > innerHeight)";
        assert_eq!(window.run(outside), false, "{group}");
        if group == "Table" {
            window.check_screen("menu");
        }
        window.press(&[LEFT]);
        window.press(&[DOWN]);
    }
    assert_eq!(in_menu, actions);
    window.press(&[ESCAPE]);
    focus_is_in(&window, "[role=grid]");

    window.press(&[CONTROL, "k"]);
    // The palette leaves out the actions of other kinds.
    let not_for_pods = [
        "Node shell",
        "Edit its keys",
        "Sync",
        "Refresh its source",
        "Scale",
        "Restart…",
        "History and",
        "Pause",
        "Run now",
        "Suspend",
        "Resume…",
        "Cordon",
        "Uncordon",
        "Drain",
    ];
    for name in names.iter().filter(|name| !not_for_pods.iter().any(|start| name.starts_with(start))) {
        window.fill("[role=combobox]", name);
        wait_until(name, || window.texts("#choice-0").concat().starts_with(name));
    }
}
