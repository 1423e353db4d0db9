//! Production, locks, marks and aliases belong to a cluster, whatever its contexts are called.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

type Context<'a> = (&'a str, Json, Json);

/// On a port of loopback where nothing listens.
fn at(name: &str, port: u16) -> Context<'_> {
    (name, json!({ "server": format!("https://127.0.0.1:{port}") }), token("unused"))
}

fn colour(colour: &str) -> Mark {
    serde_json::from_value(json!({ "colour": colour })).unwrap()
}

fn info(app: &App, id: &str) -> ContextInfo {
    app.list_contexts().contexts.into_iter().find(|context| context.id == id).unwrap()
}

fn locks(app: &App) -> Json {
    app.list_contexts().contexts.into_iter().map(|context| (context.id, json!(context.lock))).collect()
}

fn configure(home: &Home, app: &App, contexts: &[Context<'_>]) {
    app.drain();
    home.write_config(contexts);
    app.next_change();
}

/// Whether a lock refuses a shell, at once or when the cluster has said which it is.
fn refuses_a_shell(app: &App, context: &str, namespace: &str) -> bool {
    let error = match app.open_terminal(TerminalRequest::new(context, namespace, "none")) {
        Ok(terminal) => app.ending(&terminal).status.error.unwrap(),
        Err(error) => error,
    };
    assert!(matches!(error.code, ErrorCode::ContextLocked | ErrorCode::NotFound), "{error}");
    error.code == ErrorCode::ContextLocked
}

/// Another address of the cluster, with another CA.
fn behind_a_proxy<'a>(name: &'a str, cluster: &Cluster) -> (Nginx, Context<'a>) {
    let nginx = Nginx::with(cluster, &Authority::default().server(), "http2", "", "");
    let entry = json!({ "server": format!("https://127.0.0.1:{}", nginx.port), "insecure-skip-tls-verify": true });
    (nginx, (name, entry, token(SECOND_TOKEN)))
}

#[test]
fn another_address_is_locked_by_its_uid_for_shells_copies_and_the_list() {
    let cluster = Cluster::start();
    let fronts = ["shell", "copy", "watch"].map(|name| behind_a_proxy(name, &cluster));
    let mut contexts = vec![cluster.context("main")];
    contexts.extend(fronts.iter().map(|(_, context)| context.clone()));
    let (home, app) = App::on(&contexts);
    app.run(app.set_production("main", Production::Cluster)).unwrap();
    assert_eq!(locks(&app), json!({ "main": "production", "shell": null, "copy": null, "watch": null }));

    assert!(refuses_a_shell(&app, "shell", "shop"));
    let copy = CopyRequest::new("copy", "shop", "none", "/file", home.path("").to_str().unwrap());
    assert_eq!(app.run(app.copy_from_pod(copy)).unwrap_err().code, ErrorCode::ContextLocked);
    app.live("watch", "pods");
    let all = json!({ "main": "production", "shell": "production", "copy": "production", "watch": "production" });
    wait_equal(|| locks(&app), all.clone());
    wait_equal(|| locks(&App::open(&home)), all);

    app.run(app.set_lock("shell", false)).unwrap();
    assert!(!refuses_a_shell(&app, "shell", "shop") && refuses_a_shell(&app, "main", "shop"));
    app.run(app.set_production("watch", Production::Off)).unwrap();
    assert_eq!(locks(&app), json!({ "main": null, "shell": null, "copy": null, "watch": null }));

    app.run(app.set_lock("copy", true)).unwrap();
    assert_eq!(info(&app, "main").lock, Some(Lock::ByHand));
}

#[test]
fn a_role_that_cannot_tell_is_locked_until_the_user_says_otherwise() {
    let cluster = Cluster::start();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let developer = ("developer", cluster.entry_at(&relay.url("https")), token(DEVELOPER_TOKEN));
    let (_home, app) = App::on(&[cluster.context("prod"), developer]);
    assert!(refuses_a_shell(&app, "developer", "shop"));
    app.run(app.set_production("developer", Production::Off)).unwrap();
    assert!(!refuses_a_shell(&app, "developer", "shop") && refuses_a_shell(&app, "prod", "shop"));
}

#[test]
fn an_unlock_ends_when_another_cluster_answers_at_the_same_address() {
    let mut cluster = Cluster::dedicated();
    let (_home, app) = App::on(&[cluster.context("prod")]);
    app.run(app.set_lock("prod", false)).unwrap();
    assert!(!refuses_a_shell(&app, "prod", "shop"));
    cluster.recreate();
    assert!(refuses_a_shell(&app, "prod", "shop"));
}

#[test]
fn production_may_cover_only_the_namespace_of_its_context() {
    let cluster = Cluster::start();
    cluster.api.create(namespace("test"));
    let home = Home::default();
    home.write_config(&[cluster.context("prod"), cluster.context("test"), cluster.context("admin")]);
    home.kubectl("config set-context prod --namespace=shop");
    home.kubectl("config set-context test --namespace=test");
    let app = App::open(&home);
    assert_eq!(locks(&app), json!({ "prod": "production", "test": "production", "admin": "production" }));
    let refusal = app.run(app.set_production("admin", Production::Namespace)).unwrap_err();
    assert!(refusal.message.contains("names no namespace"), "{refusal}");

    app.run(app.set_production("prod", Production::Namespace)).unwrap();
    let app = App::open(&home);
    assert_eq!(locks(&app), json!({ "prod": "production", "test": null, "admin": null }));
    assert_eq!(info(&app, "test").production_namespaces, ["shop"]);
    for context in ["prod", "test"] {
        assert!(refuses_a_shell(&app, context, "shop") && !refuses_a_shell(&app, context, "test"));
    }
    app.run(app.set_lock("test", false)).unwrap();
    assert!(!refuses_a_shell(&app, "test", "shop"));

    home.kubectl("config set-context prod --namespace=test");
    app.next_change();
    assert!(refuses_a_shell(&app, "prod", "shop"));
}

fn note_everything(app: &App, id: &str) {
    app.run(app.set_alias(id, Some("Shop"))).unwrap();
    app.run(app.set_mark(id, colour("purple"))).unwrap();
    app.run(app.set_lock(id, true)).unwrap();
}

fn notes(app: &App, id: &str) -> Json {
    let context = info(app, id);
    json!([context.label, context.mark.colour, context.lock])
}

mod quick {
    use super::*;

    #[test]
    fn production_outlasts_a_colour_a_rename_while_closed_and_a_second_context() {
        for name in ["shop-prod", "shop"] {
            let (home, app) = App::on(&[at(name, 1), at("lab", 2)]);
            if name == "shop" {
                app.run(app.set_mark(name, colour("red"))).unwrap();
            }
            app.run(app.set_mark(name, colour("green"))).unwrap();
            assert_eq!(locks(&app), json!({ name: "production", "lab": null }));
            drop(app);

            let another_login = ("second", at("", 1).1, json!({ "username": "bob", "password": "unused" }));
            home.write_config(&[at("renamed", 1), another_login, at("lab", 2)]);
            let app = App::open(&home);
            assert_eq!(locks(&app), json!({ "renamed": "production", "second": "production", "lab": null }));
            assert_eq!(options(&home).read_contexts(), app.list_contexts());

            app.run(app.set_production("renamed", Production::Off)).unwrap();
            assert_eq!(locks(&App::open(&home)), json!({ "renamed": null, "second": null, "lab": null }));
        }
    }

    #[test]
    fn a_name_makes_production_once_and_listing_connects_to_nothing() {
        let server = ScriptedServer::pods(one_pod);
        let named = |name| (name, server.entry(), token("unused"));
        let (home, app) = App::on(&[named("shop-prod")]);
        drop(app);
        home.write_config(&[named("shop")]);
        let app = App::open(&home);
        assert_eq!(locks(&app), json!({ "shop": "production" }));

        configure(&home, &app, &[named("shop-prod")]);
        app.run(app.set_production("shop-prod", Production::Off)).unwrap();
        let shop = info(&App::open(&home), "shop-prod");
        assert_eq!((shop.production, shop.lock, shop.mark.colour), (false, None, None));
        assert_eq!(server.requests("").len(), 0);
    }

    #[test]
    fn a_name_locks_even_if_nothing_can_be_saved() {
        let home = Home::default();
        home.write_config(&[at("prod", 1), at("second", 1)]);
        home.write("state/settings.json", r#"{"version": 2}"#);
        let app = App::open(&home);
        assert_eq!(app.run(app.set_production("prod", Production::Off)).unwrap_err().code, ErrorCode::Io);
        assert_eq!(locks(&app), json!({ "prod": "production", "second": "production" }));
    }

    #[test]
    fn locking_a_context_whose_namespace_is_production_locks_the_rest_unless_it_ends_an_unlock() {
        let home = Home::default();
        home.write_config(&[at("prod", 1), at("test", 1)]);
        home.kubectl("config set-context prod --namespace=shop");
        let app = App::open(&home);
        app.run(app.set_production("prod", Production::Namespace)).unwrap();

        app.run(app.set_lock("prod", false)).unwrap();
        app.run(app.set_lock("prod", true)).unwrap();
        assert_eq!(locks(&app), json!({ "prod": "production", "test": null }));
        app.run(app.set_lock("prod", true)).unwrap();
        assert_eq!(locks(&App::open(&home)), json!({ "prod": "byHand", "test": "byHand" }));
    }

    #[test]
    fn clusters_that_teleport_serves_at_one_address_are_told_apart() {
        let through_tsh = |name, cluster: &str| {
            let args = ["kube", "credentials", &format!("--kube-cluster={cluster}")];
            let exec = json!({ "apiVersion": "client.authentication.k8s.io/v1beta1", "command": "tsh", "args": args });
            (name, at("", 1).1, json!({ "exec": exec }))
        };
        let (_home, app) = App::on(&[through_tsh("prod", "a"), through_tsh("same", "a"), through_tsh("other", "b")]);
        assert_eq!(locks(&app), json!({ "prod": "production", "same": "production", "other": null }));
    }

    #[test]
    fn another_cluster_under_a_deleted_name_inherits_nothing() {
        let (home, app) = App::on(&[at("default", 1)]);
        note_everything(&app, "default");
        configure(&home, &app, &[]);
        configure(&home, &app, &[at("default", 2)]);
        assert_eq!(notes(&app, "default"), json!(["default", null, null]));
        configure(&home, &app, &[at("default", 1)]);
        assert_eq!(notes(&app, "default"), json!(["Shop", "purple", "byHand"]));
        drop(app);

        home.write_config(&[at("default", 2), at("other", 3)]);
        let app = App::open(&home);
        app.run(app.set_mark("default", colour("blue"))).unwrap();
        assert_eq!(notes(&app, "default"), json!(["default", "blue", null]));
        app.run(app.set_alias("other", Some("Shop"))).unwrap();
    }

    #[test]
    fn a_context_keeps_everything_through_a_new_port_and_while_it_is_broken() {
        let server = ScriptedServer::pods(one_pod);
        let (home, app) = App::on(&[("minikube", server.entry(), token("unused"))]);
        note_everything(&app, "minikube");
        drop(app);
        for edit in ["set-cluster minikube --server=https://127.0.0.1:1", "delete-cluster minikube"] {
            home.kubectl(&format!("config {edit}"));
            assert_eq!(notes(&App::open(&home), "minikube"), json!(["Shop", "purple", "byHand"]), "{edit}");
        }
    }

    #[test]
    fn marks_and_locks_that_were_stored_by_name_migrate() {
        let home = Home::default();
        home.write_config(&[at("shop", 1), at("lab", 2), at("prod-copy", 3), at("prod", 4)]);
        let mark = |colour| json!({ "favourite": true, "colour": colour });
        let stored = json!({
            "version": 1,
            "sources": [],
            "marks": { "shop": mark("red"), "prod-copy": mark("green"), "absent": mark("red") },
            "aliases": { "lab": "Lab" },
            "locks": { "lab": true, "away": true },
            "shell": { "kubeconfig": null, "hasProxy": true },
            "preferences": {},
        });
        home.write("state/settings.json", stored.to_string());
        let unchanged = options(&home).read_contexts();
        let app = App::open(&home);
        assert_eq!(app.list_contexts(), unchanged);
        assert_eq!(
            locks(&app),
            json!({ "shop": "production", "lab": "byHand", "prod-copy": null, "prod": "production" })
        );
        assert_eq!(info(&app, "lab").label, "Lab");
        drop(app);
        let saved: Json = serde_json::from_str(&home.read("state/settings.json")).unwrap();
        for field in ["version", "marks", "aliases", "shell"] {
            assert_eq!(saved[field], stored[field]);
        }

        home.write_config(&[at("a", 1), at("b", 2), at("prod-copy", 3), at("absent", 5), at("away", 6)]);
        assert_eq!(
            locks(&App::open(&home)),
            json!({ "a": "production", "b": "byHand", "prod-copy": null, "absent": "production", "away": "byHand" })
        );
    }

    #[test]
    fn a_scope_limits_who_says_what_is_production() {
        let (_home, app) = App::on(&[at("prod", 1)]);
        let limited = app.with_scope(|_, _| Err(Error::new(ErrorCode::NotPermitted, "no")));
        assert_eq!(app.run(limited.set_production("prod", Production::Off)).unwrap_err().code, ErrorCode::NotPermitted);
        assert_eq!(app.run(app.set_production("none", Production::Off)).unwrap_err().code, ErrorCode::UnknownContext);
        assert_eq!(locks(&app), json!({ "prod": "production" }));
    }
}
