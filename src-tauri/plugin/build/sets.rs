//! The permission sets that a host can grant. Each command names the sets that it belongs to.

use crate::commands::Command;

/// Each set's name and description.
const SETS: &[(&str, &str)] = &[
    (
        "default",
        "Lets a window read and stop: list contexts, read clusters through watchers and logs, restart those, and \
         list and stop connections of every kind. Reading a cluster runs its context's login plugin.\n\n\
         It writes no file, and gives no value of a Secret.",
    ),
    ("marks", "Lets a window set favourites and colours, which are kept in the plugin's settings."),
    ("aliases", "Lets a window choose what contexts are called on screen, which is kept in the plugin's settings."),
    (
        "edit",
        "Lets a window rename, delete, import and export contexts, and undo that. An imported context can name any \
         program as its login plugin, so grant this only to a page that you would let run programs.",
    ),
    ("sources", "Lets a window add and remove kubeconfig files and folders, whose login plugins it can then run."),
    ("reveal-secrets", "Lets a window read the values of Kubernetes Secrets."),
    (
        "terminal",
        "Lets a window run commands in containers and attach to them, and so read whatever they can, Secrets too. A \
         scope of `{ context, namespace }` entries limits where.",
    ),
    (
        "login",
        "Lets a window run a context's login plugin on a terminal, and type into it. The credential that it gives \
         stays out of the page. A scope of `{ context }` entries limits which.",
    ),
    ("debug", "Lets a window add an ephemeral container of any image to a pod. It takes the same scope as `terminal`."),
    (
        "copy",
        "Lets a window send any local file to a container, and write new files from a container in any local \
         folder. It takes the same scope as `terminal`.",
    ),
    (
        "forward",
        "Lets a window open a port on loopback that leads to a pod, for every program on this computer. It takes \
         the same scope as `terminal`.",
    ),
    (
        "lend",
        "Lets a window lend a context to other programs, which can then do all that the user's role and the lock \
         allow. The page gets the path of the loan's kubeconfig, and not its content. A scope of `{ context }` entries \
         limits which contexts.",
    ),
    (
        "local-terminal",
        "Lets a window run any program on this computer as the user, in a shell or as one of the user's actions. A \
         scope of `{ context }` entries limits which contexts are lent to it, but not what it can read from disk.",
    ),
    (
        "node-shell",
        "Lets a window open a root shell on a node, through a privileged pod. The commit of that pod needs `change`. A \
         scope of `{ context }` entries limits which contexts.",
    ),
    ("save-logs", "Lets a window write a log to a new file in the user's downloads folder."),
    (
        "change",
        "Lets a window preview, make and undo changes to clusters that are not locked, as far as the user's role \
         allows. It shows no Secret's value without `reveal-secrets`, though it can start a pod that prints one. It \
         takes the same scope as `terminal`; one that names a namespace forbids objects that have none.",
    ),
    (
        "helm",
        "Lets a window that has `change` roll back, upgrade and uninstall Helm releases. That runs the user's `helm` \
         with any chart, local or remote, and a chart can copy a Secret's values into a preview. A scope of \
         `{ context }` entries limits which contexts.",
    ),
    (
        "prometheus",
        "Lets a window chart an object's usage from the cluster's Prometheus. That may forward to its pod, and run the \
         user's `tokenCommand`. The page chooses no query and no URL. It takes the same scope as `terminal`.",
    ),
    ("locks", "Lets a window lock and unlock contexts. A scope of `{ context }` entries limits which."),
    (
        "production",
        "Lets a window say whether a cluster is production, and so lift that lock for good, for all its contexts. A \
         scope of `{ context }` entries limits through which contexts.",
    ),
    (
        "insight",
        "Lets a window ask for summaries, problems, timelines, comparisons and Helm releases. Of a Secret it learns \
         whether two values are equal, what a certificate tells anyone, and which chart a release is of. A \
         release's values and manifest need `reveal-secrets` too.",
    ),
];

pub fn exists(set: &str) -> bool {
    SETS.iter().any(|(name, _)| *name == set)
}

/// The sets as one of Tauri's permission files.
pub fn to_toml(commands: &[Command]) -> String {
    let mut toml = String::from("# Generated from build/sets.rs and src/commands. Do not edit.\n");
    for (name, description) in SETS {
        if *name == "default" {
            toml += "\n[default]\n";
        } else {
            toml += &format!("\n[[set]]\nidentifier = {name:?}\n");
        }
        toml += &format!("description = {description:?}\npermissions = [\n");
        for command in commands.iter().filter(|command| command.sets.iter().any(|set| set == name)) {
            toml += &format!("  \"allow-{}\",\n", command.name.replace('_', "-"));
        }
        toml += "]\n";
    }
    toml
}
