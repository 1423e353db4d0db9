//! What each permission lets a real window call.

use std::collections::BTreeSet;

use kubetend_testkit::*;

use crate::{open_with_sets, probe};

/// None of these commands may enter or leave a set. A new command must be added here only if it is in one of
/// [`CLOSED_SETS`].
const SETS: &[(&str, &str)] = &[
    (
        "default",
        "permitted_commands list_contexts list_watchers list_connections list_logins stop_connection history \
         start_watcher stop_watcher stop_context stop_all resume_context restart_watcher restart_context \
         restart_all list_cached get_cached show_cached find_cached get list list_kinds list_namespaces \
         check_connection list_defunct probe_context subscribe open_view query_view read_view resume_view \
         open_logs query_logs rename_logs poll unsubscribe",
    ),
    ("marks", "set_mark"),
    ("aliases", "set_alias"),
    ("edit", "edit undo_edit list_edits preview_delete preview_import export_context"),
    ("sources", "add_source remove_source"),
    ("reveal-secrets", "reveal_secret"),
    ("terminal", "open_terminal write_terminal resize_terminal read_path poll unsubscribe"),
    ("login", "open_login write_terminal resize_terminal poll unsubscribe"),
    ("debug", "add_debug_container preview_debug_container"),
    ("copy", "copy_from_pod copy_to_pod preview_upload"),
    ("lend", "lend_context"),
    ("helm", "helm_version"),
    ("prometheus", "open_usage poll resume_view unsubscribe"),
    (
        "local-terminal",
        "open_local_terminal list_actions import_k9s_plugins write_terminal resize_terminal poll unsubscribe",
    ),
    ("node-shell", "preview_node_shell open_node_shell write_terminal resize_terminal poll unsubscribe"),
    ("forward", "start_forward free_port"),
    ("save-logs", "save_logs"),
    (
        "change",
        "preview_change commit_change commit_changes discard_change undo_change list_changes read_object \
         list_revisions check_changes get_schema read_copy list_change_diffs",
    ),
    ("locks", "set_lock"),
    ("production", "set_production"),
    ("insight", "open_insight poll resume_view unsubscribe"),
];

/// Hosts have granted these for what they held then, so a new member needs a decision. The commands of `default` may
/// only read and stop.
const CLOSED_SETS: [&str; 5] = ["default", "marks", "edit", "sources", "reveal-secrets"];

fn known_commands() -> BTreeSet<&'static str> {
    SETS.iter().flat_map(|(_, commands)| commands.split(' ')).collect()
}

/// The host's arguments that give a window these permissions, and those that it needs to report.
fn grants(label: &str, permissions: &[&str]) -> Vec<String> {
    let to_report = ["core:event:default", "kubetend:allow-permitted-commands"];
    to_report.iter().chain(permissions).map(|permission| format!("{label}={permission}")).collect()
}

fn open(home: &Home, grants: &[String]) -> Window {
    open_with_sets(home, &grants.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Opens the window `label`, and tries each known command there. Returns the commands that the window may call.
fn permitted_in(window: &Window, label: &str) -> BTreeSet<String> {
    let known = known_commands();
    let page = format!("permitted.html#{}", Vec::from_iter(known.clone()).join(","));
    let report = probe(window, label, &page);
    window.run(&format!("await window.__TAURI_INTERNALS__.invoke('plugin:window|destroy', {{ label: '{label}' }})"));

    let listed: BTreeSet<String> = serde_json::from_value(report["listed"].clone()).unwrap();
    let expected_to_run: Vec<_> = known.iter().filter(|command| listed.contains(**command)).collect();
    assert_eq!(report["ran"], json!(expected_to_run), "{label}");
    listed
}

#[test]
fn each_set_grants_exactly_its_commands() {
    let home = Home::default();
    let grants: Vec<_> = SETS.iter().flat_map(|(set, _)| grants(set, &[&format!("kubetend:{set}")])).collect();
    let window = open(&home, &grants);
    let known = known_commands();
    for (set, commands) in SETS {
        let mut permitted = permitted_in(&window, set);
        if !CLOSED_SETS.contains(set) {
            permitted.retain(|command| known.contains(command.as_str()));
        }
        let expected = commands.split(' ').chain(["permitted_commands"]).map(String::from).collect();
        assert_eq!(permitted, expected, "{set}");
    }
}

#[test]
fn one_command_can_be_allowed_or_denied() {
    let home = Home::default();
    let permissions = ["kubetend:allow-set-mark", "kubetend:sources", "kubetend:deny-add-source"];
    let window = open(&home, &grants("picky", &permissions));
    let permitted = Vec::from_iter(permitted_in(&window, "picky"));
    assert_eq!(permitted, ["permitted_commands", "remove_source", "set_mark"]);
}
