//! Local terminals and the user's actions, with real shells. They contact no cluster.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

/// A name that a ClusterRole may have.
const HOSTILE: &str = "a  b'\"; touch ran; $(touch ran) `touch ran` *";

fn open_action(app: &App, name: &str, object: &str, confirmed: bool) -> Terminal {
    let action = json!({ "name": name, "resource": "clusterroles.rbac.authorization.k8s.io", "object": object, "confirmed": confirmed });
    app.open_local_terminal(serde_json::from_value(json!({ "context": "lab", "action": action })).unwrap()).unwrap()
}

/// Runs the calling test again with this shell, and with start-up files that point `KUBECONFIG` elsewhere.
fn run_with_shell(shell: &str) {
    let home = Home::default();
    home.write_config(&[offline("lab")]);
    for file in [".bashrc", ".shrc", ".zshenv", ".zshrc", ".config/fish/config.fish"] {
        home.write(file, "export KUBECONFIG=/elsewhere HELM_KUBECONTEXT=prod STARTED=yes\n");
    }
    let mut command = child(&home, "unset XDG_CONFIG_HOME XDG_DATA_HOME ZDOTDIR");
    command.env("HOME", home.path("")).env("ENV", home.path(".shrc")).env("SHELL", shell);
    passes(command.env("TERM", "xterm").env("HELM_KUBECONTEXT", "prod").env("KUBEBUILDER_ASSETS", tool("")));
}

#[test]
fn each_shell_reads_the_users_files_and_still_has_the_loan() {
    let Some(options) = in_child() else {
        return ["/bin/bash", "/bin/sh", "/usr/bin/zsh", "/usr/bin/fish"].into_iter().for_each(run_with_shell);
    };
    let app = App::with(options);
    let mut request = LocalTerminalRequest::new("lab");
    request.namespace = Some("shop".into());
    let terminal = app.open_local_terminal(request).unwrap();
    terminal.resize(TerminalSize::new(300, 40));
    let context = format!("{} config get-contexts --no-headers | xargs", tool("kubectl").display());
    let line = format!("{context}; stty size; echo \"started $STARTED, [$HELM_KUBECONTEXT]\"; exit 7\r");
    let last = app.types_last(&terminal, &line, "started yes, []");
    let printed = String::from_utf8_lossy(&last.data);
    assert!(printed.contains("* lab lab kubetend shop") && printed.contains("40 300"), "{printed}");
    assert_eq!((last.exit_code, app.list_connections()), (Some(7), Vec::new()));
}

#[test]
fn a_shell_that_is_started_at_the_prompt_has_the_loan_too() {
    let Some(options) = in_child() else { return ["/bin/bash", "/usr/bin/zsh"].into_iter().for_each(run_with_shell) };
    let app = App::with(options);
    let terminal = app.open_local_terminal(LocalTerminalRequest::new("lab")).unwrap();
    let home = std::env::home_dir().unwrap();
    app.types(&terminal, "echo ready$?\r", "ready0");
    for (step, start) in ["exec zsh", "exec bash", "fish", "bash"].into_iter().enumerate() {
        // What is typed before the next shell has started may be lost.
        for file in [".bashrc", ".zshrc", ".config/fish/config.fish"] {
            std::fs::write(home.join(file), format!("export KUBECONFIG=/elsewhere; echo shell {step}\n")).unwrap();
        }
        app.types(&terminal, &format!("{start}\r"), &format!("shell {step}"));
        app.types(&terminal, "basename $KUBECONFIG | tr a-z A-Z | sed s/.../=/\r", "=ECONFIG");
    }
}

#[test]
fn the_shell_outlives_its_context_and_closing_it_runs_no_half_typed_line() {
    let Some(options) = in_child() else { return run_with_shell("/bin/sh") };
    let app = App::with(options);
    let home = std::env::home_dir().unwrap();
    let terminal = app.open_local_terminal(LocalTerminalRequest::new("lab")).unwrap();
    app.types(&terminal, "trap '' HUP; echo $$ $KUBECONFIG >info; echo ready$?\r", "ready0");
    let info = std::fs::read_to_string(home.join("info")).unwrap();
    let (pid, kubeconfig) = info.trim().split_once(' ').unwrap();
    let borrower = Borrower::new(kubeconfig);
    assert_eq!(app.connection(&terminal.id()).description, "for a local terminal");

    std::fs::write(home.join("config"), Home::config_text(&[offline("other")])).unwrap();
    while app.run(terminal.next()).unwrap().loan.unwrap().stop_reason != Some(StopReason::ContextRemoved) {}
    borrower.wait_until_ended();
    app.types(&terminal, "echo alive$?\r", "alive0");

    // This job keeps the terminal open after the shell has ended.
    app.types(&terminal, "set -m; sleep 100 & echo $! >job; echo started$?\r", "started0");
    app.types(&terminal, "touch ran", "touch ran");
    drop(terminal);
    wait_until("the shell to end", || !is_running(pid.parse().unwrap()));
    let is_terminal = |entry: &std::fs::DirEntry| entry.path().read_link().is_ok_and(|path| path.ends_with("ptmx"));
    wait_until("the terminal to be closed", || {
        !std::fs::read_dir("/proc/self/fd").unwrap().flatten().any(|it| is_terminal(&it))
    });
    signal(std::fs::read_to_string(home.join("job")).unwrap().trim().parse().unwrap(), "KILL");
    assert!(!home.join("ran").exists());
}

#[test]
fn a_name_reaches_an_action_as_it_is_and_runs_nothing() {
    let Some(options) = in_child() else { return run_with_shell("/bin/sh") };
    let app = App::with(options);
    let home = std::env::home_dir().unwrap();
    let plugins = r#"plugins:
      argument: {scopes: [all], command: printf, args: ['[%s]', $NAME, $RESOURCE_NAME, $NAMESPACE]}
      script: {scopes: [all], command: bash, args: [-c, "printf '[%s]' $NAME '$RESOURCE_NAME' \"$NAMESPACE\""]}
      asks: {scopes: [all], confirm: true, command: zsh, args: [-c, 'test -f $KUBECONFIG']}
      nested: {scopes: [all], command: watch, args: [echo, $NAME]}
      missing: {scopes: [all], command: no-such-program}"#;
    std::fs::write(home.join("plugins.yaml"), plugins).unwrap();
    assert_eq!(app.run(app.import_k9s_plugins("~/plugins.yaml")).unwrap().imported.len(), 5);

    for name in ["argument", "script"] {
        let last = app.ending(&open_action(&app, name, HOSTILE, false));
        assert_eq!(String::from_utf8(last.data).unwrap(), format!("[{HOSTILE}][clusterroles][default]"));
    }
    assert_eq!(app.ending(&open_action(&app, "asks", "web", true)).exit_code, Some(0));
    for (name, code) in [
        ("asks", ErrorCode::ConfirmationNeeded),
        ("nested", ErrorCode::InvalidArgument),
        ("missing", ErrorCode::NoProgram),
        ("unknown", ErrorCode::NotFound),
    ] {
        assert_eq!(app.ending(&open_action(&app, name, HOSTILE, false)).status.error.unwrap().code, code, "{name}");
    }
    assert!(!home.join("ran").exists());
    assert_eq!(app.list_connections(), []);
}
