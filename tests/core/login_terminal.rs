//! Logins that need a terminal.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

fn log_in(app: &App, context: &str) -> Terminal {
    let terminal = app.open_login(context, Some(TerminalSize::new(100, 30))).unwrap();
    app.hears(&terminal, "Password: ");
    terminal
}

#[test]
fn it_runs_once_when_asked_and_its_credential_stays_off_the_screen() {
    let cluster = Cluster::start();
    let home = Home::default();
    let mut user = home.password_login("Always");
    user["exec"]["env"] = json!([{ "name": "API_KEY", "value": "hunter2-key" }]);
    home.write_config(&[("prod", cluster.entry(), user.clone()), ("other", cluster.entry(), user)]);
    let app = App::open(&home);
    let ids = [app.start("prod", "pods"), app.start("other", "pods")];
    assert_eq!(ids.each_ref().map(|id| app.blocked(id).code), [ErrorCode::TerminalNeeded; 2]);
    app.restart_watcher(&ids[0]);
    let checkup = app.run(app.check_connection("prod")).unwrap();
    assert_eq!(checkup.steps.last().unwrap().code, Some(ErrorCode::TerminalNeeded));
    assert_eq!(home.read("runs"), "");

    let wrong = log_in(&app, "prod");
    assert_eq!(app.ending(&app.open_login("other", None).unwrap()).status.error.unwrap().code, ErrorCode::Conflict);
    let last = app.types_last(&wrong, "wrong\r", "Sorry");
    assert_eq!(last.status.error.unwrap().message, "the login plugin ask failed (exit status: 1)");

    let terminal = log_in(&app, "prod");
    assert!(app.list_connections().iter().any(|it| it.kind == ConnectionKind::Terminal && it.context == "prod"));
    app.run(terminal.write("sesame\r")).unwrap();
    let mut screen = Vec::new();
    let mut last = None;
    while let Some(update) = app.run(terminal.next()) {
        screen.extend(update.data);
        last = update.exit_code;
    }
    assert_eq!((&*String::from_utf8(screen).unwrap(), last), ("\r\nWelcome •••, at 30 100\r\n", Some(0)));
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!((home.read("runs").lines().count(), cluster.watches("pods")), (2, 2));
    assert!(home.read("info").contains("\"interactive\":true"));
}

#[test]
fn a_plugin_that_may_take_a_terminal_gets_one_after_it_has_failed_without() {
    let server = ScriptedServer::pods(one_pod);
    let home = Home::default();
    let contexts = ["IfAvailable", "Never"].map(|mode| (mode, server.entry(), home.password_login(mode)));
    home.write_config(&contexts);
    let app = App::open(&home);
    assert_eq!(app.list_contexts().contexts.iter().map(|it| it.terminal_login).collect::<Vec<_>>(), [true, false]);
    let id = app.start("IfAvailable", "pods");
    assert_eq!(app.blocked(&id).code, ErrorCode::LoginFailed);
    let terminal = log_in(&app, "IfAvailable");
    app.types(&terminal, "sesame\r", "Welcome");
    app.reaches(&id, WatcherState::Live);
    let refusal = app.ending(&app.open_login("Never", None).unwrap()).status.error.unwrap();
    assert_eq!((refusal.code, home.read("runs").lines().count()), (ErrorCode::InvalidArgument, 2));
}

#[test]
fn it_ends_with_its_terminal_its_context_a_stop_and_an_exit() {
    let home = Home::default();
    let contexts = ["closed", "interrupted", "stopped", "removed", "changed", "exit"];
    home.write_config(&contexts.map(|name| (name, offline(name).1, home.password_login("Always"))));
    let app = App::open(&home);
    for context in contexts {
        let mut terminal = Some(log_in(&app, context));
        let plugin = home.read("runs").lines().last().unwrap().parse().unwrap();
        assert!(is_running(plugin));
        match context {
            "closed" => terminal = None,
            "interrupted" => app.run(terminal.as_ref().unwrap().write("\x03")).unwrap(),
            "stopped" => drop(app.run(app.stop_context(context))),
            "removed" => drop(home.kubectl("config delete-context removed")),
            "changed" => drop(home.kubectl("config set-credentials changed --exec-arg=other")),
            _ => app.run(app.shutdown()),
        }
        assert_eq!(terminal.and_then(|terminal| app.ending(&terminal).exit_code), None, "{context}");
        wait_equal(|| (is_running(plugin), app.list_connections().len()), (false, 0));
    }
}

#[test]
fn one_that_was_just_closed_does_not_hold_up_the_next() {
    let home = Home::default();
    home.write_config(&[("a", offline("a").1, home.password_login("Always"))]);
    let app = App::open(&home);
    for _ in 0..20 {
        drop(log_in(&app, "a"));
    }
    assert_eq!(home.read("runs").lines().count(), 20);
}

#[test]
fn a_credential_that_the_server_refuses_is_no_login() {
    let server = ScriptedServer::start(|exchange| exchange.json(401, &json!({})));
    let home = Home::default();
    home.write_config(&[("a", server.entry(), home.password_login("Always"))]);
    let app = App::open(&home);
    let terminal = log_in(&app, "a");
    let last = app.types_last(&terminal, "sesame\r", "Welcome");
    assert_eq!((last.exit_code, last.status.error.unwrap().code), (None, ErrorCode::Unauthorized));
}
