//! A terminal's lifecycle on a real API server. What happens in the container is tested on the real node.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

fn shell(app: &App, context: &str) -> Terminal {
    let terminal = app.open_terminal(TerminalRequest::new(context, "shop", "web")).unwrap();
    app.hears(&terminal, "$ ");
    terminal
}

#[test]
fn it_works_with_either_verb_alone_and_a_refusal_names_create() {
    let (cluster, _kubelet) = with_a_pod();
    let user = |name, read, verb| (name, cluster.entry(), cluster.api.stream_user("shop", read, verb));
    let (_home, app) = App::on(&[
        user("websocket", &["get"], "get"),
        user("spdy", &["list"], "create"),
        user("neither", &["get"], "list"),
    ]);
    for context in ["websocket", "spdy", "spdy"] {
        let terminal = shell(&app, context);
        terminal.resize(TerminalSize::new(132, 43));
        wait_until("the size", || app.types(&terminal, "stty size\r", "$ ").contains("43 132"));
        app.types(&terminal, "echo größe 日本\r", "\ngröße 日本");
        app.run(terminal.write("exit 3\r")).unwrap();
        let last = app.ending(&terminal);
        assert_eq!((last.exit_code, last.status.stop_reason), (Some(3), Some(StopReason::Finished)));
        assert_eq!(app.run(terminal.write("late")).unwrap_err().code, ErrorCode::Stopped);
    }
    let refusal =
        app.ending(&app.open_terminal(TerminalRequest::new("neither", "shop", "web")).unwrap()).status.error.unwrap();
    assert!(refusal.code == ErrorCode::Forbidden && refusal.message.contains("cannot create"), "{refusal}");
    wait_equal(|| (cluster.open_streams(), app.list_connections().len()), (0, 0));
}

#[test]
fn each_way_of_ending_leaves_the_server_no_stream_and_says_why() {
    let (cluster, _kubelet) = with_a_pod();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let mut contexts =
        ["removed", "renamed", "repointed", "stopped", "dropped", "exit"].map(|name| cluster.context(name)).to_vec();
    contexts.push(through("cut", &cluster, &relay));
    let (home, app) = App::on(&contexts);
    let dropped = shell(&app, "dropped");
    let mut left = 6;
    let kubectl = |line: &str| drop(home.kubectl(line));
    type End<'a> = &'a dyn Fn(&Terminal);
    let ways: [(_, End<'_>, _); 6] = [
        ("removed", &|_| kubectl("config delete-context removed"), StopReason::ContextRemoved),
        ("renamed", &|_| kubectl("config rename-context renamed other"), StopReason::ContextRemoved),
        (
            "repointed",
            &|_| kubectl("config set-cluster repointed --server=https://127.0.0.1:1"),
            StopReason::ContextChanged,
        ),
        ("stopped", &|terminal| assert_eq!(app.run(app.stop_connection(&terminal.id())), 1), StopReason::User),
        ("cut", &|_| relay.cut(), StopReason::Cut),
        ("exit", &|_| app.run(app.shutdown()), StopReason::Shutdown),
    ];
    let terminals = ways.map(|(context, ..)| shell(&app, context));
    assert_eq!(cluster.open_streams(), 7);
    drop(dropped);
    for ((context, end, reason), terminal) in ways.into_iter().zip(terminals) {
        wait_equal(|| (cluster.open_streams(), app.list_connections().len() as i64), (left, left));
        end(&terminal);
        assert_eq!(app.ending(&terminal).status.stop_reason, Some(reason), "{context}");
        left -= 1;
    }
    wait_equal(|| cluster.open_streams(), 0);
}

#[test]
fn a_new_token_and_a_restart_disturb_no_shell_and_no_list_has_its_command() {
    let (cluster, _kubelet) = with_a_pod();
    let (home, app) = App::on(&[cluster.context("a")]);
    let terminal =
        app.open_terminal(TerminalRequest::new("a", "shop", "web").command(["sh", "--password=sesame"])).unwrap();
    app.types(&terminal, "echo one\r", "\none");
    home.kubectl(&format!("config set-credentials a --token={SECOND_TOKEN}"));
    wait_until("the mark", || app.connection(&terminal.id()).earlier_credentials);
    assert_eq!(app.restart_context("a"), 0);
    app.types(&terminal, "echo two\r", "\ntwo");
    let info = app.connection(&terminal.id());
    assert_eq!((info.kind, info.state, info.traffic.unwrap().sent), (ConnectionKind::Terminal, WatcherState::Live, 18));
    assert_eq!((cluster.open_streams(), app.list_watchers().len()), (1, 0));
    assert!(!format!("{info:?} {} {:?}", app.history_text(), app.drain()).contains("sesame"));
}

mod quick {
    use super::*;

    #[test]
    fn bad_requests_and_bad_replies_are_errors() {
        let server = ScriptedServer::start(|exchange| match exchange.header("upgrade") {
            Some("SPDY/3.1") if exchange.target.contains("/noise/") => {
                exchange.write(b"HTTP/1.1 101 Go\r\nconnection: Upgrade\r\nupgrade: SPDY/3.1\r\n\r\n")?;
                exchange.write(&[0xFF, 0xFF, 0, 1, 0, 0, 0, 0])?;
                exchange.pause(std::time::Duration::from_secs(5))
            }
            _ => exchange.json(200, &json!({})),
        });
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let open = |pod| app.open_terminal(TerminalRequest::new("a", "shop", pod));
        assert_eq!(open("../secrets/x").err().unwrap().code, ErrorCode::InvalidArgument);
        for (pod, cause) in [("plain", "did not upgrade"), ("noise", "is not SPDY")] {
            let error = app.ending(&open(pod).unwrap()).status.error.unwrap();
            assert!(error.message.contains(cause), "{error}");
        }
    }
}
