use std::collections::BTreeMap;

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

fn query(change: impl FnOnce(&mut ViewQuery)) -> ViewQuery {
    let mut query = ViewQuery::default();
    change(&mut query);
    query
}

fn sort(column: &str, descending: bool) -> Option<Sort> {
    Some(Sort { column: column.into(), descending })
}

#[track_caller]
fn frame(app: &App, view: &View, wanted: impl Fn(&Frame) -> bool) -> Frame {
    std::iter::repeat_with(|| app.run(view.next())).find(wanted).unwrap()
}

fn all_live(frame: &Frame) -> bool {
    frame.sources.iter().all(|source| source.status.state == WatcherState::Live)
}

fn names(frame: &Frame) -> Vec<&str> {
    frame.rows.iter().map(|row| &*row.id.name).collect()
}

#[test]
fn filters_and_selectors_choose_what_kubectl_would() {
    let cluster = Cluster::start();
    for (number, (app, health)) in
        [("web", Health::Running), ("web", Health::Crashing), ("db", Health::Running), ("job", Health::Completed)]
            .into_iter()
            .enumerate()
    {
        cluster.api.create(pod("shop", app, number, health));
    }
    cluster.api.create(bare_pod("default", "unlabelled"));
    for (number, app, rank) in [(0, "web", "10"), (2, "db", "2"), (3, "job", "high")] {
        let path = format!("/api/v1/namespaces/shop/pods/{}", pod_name(app, number));
        cluster.api.patch(&path, json!({ "metadata": { "labels": { "rank": rank } } }));
    }
    let (home, app) = App::on(&[cluster.context("a")]);
    let view = app.open_view("pods", vec![ViewSource::new("a", None)], ViewQuery::default(), "test").unwrap();
    frame(&app, &view, all_live);
    let ask = |change: &dyn Fn(&mut ViewQuery)| {
        view.set_query(query(change));
        app.run(view.next())
    };
    for selector in [
        "app=web",
        "app == db",
        "app!=web",
        "app",
        "!app",
        "app in (db, job)",
        "app notin (db),app",
        "app=",
        "app=we",
        "rank>2",
        "rank < 10",
        "rank>1,app=db",
    ] {
        let expected = home
            .kubectl_command()
            .args(["get", "pods", "-A", "-o", "jsonpath={.items[*].metadata.name}", "-l", selector])
            .output()
            .unwrap();
        assert_eq!(
            names(&ask(&|query| query.selector = selector.into())).join(" ").as_bytes(),
            expected.stdout,
            "{selector}"
        );
    }
    assert!(ask(&|query| query.selector = "app in (".into()).query_error.unwrap().message.contains("app in ("));
    assert!(ask(&|query| query.selector = "rank>high".into()).query_error.unwrap().message.contains("integer"));
    let total = |filter: &str, wide| ask(&|query| (query.filter, query.wide) = (filter.into(), wide)).total;
    assert_eq!(
        [
            total("WEB", false),
            total("web !running", false),
            total("default", false),
            total("worker-2", false),
            total("worker-2", true),
            total(".*", true)
        ],
        [2, 1, 1, 0, 1, 0]
    );
    assert_eq!(names(&ask(&|query| query.problems_only = true)), ["unlabelled", &pod_name("web", 1)]);
}

#[test]
fn one_context_that_fails_leaves_the_rest_of_a_merged_view_working() {
    let cluster = Cluster::start();
    let hanging = ScriptedServer::start(|exchange| exchange.hang());
    create_backups(&cluster.api, &[("large", "Completed", "2Gi"), ("small", "Failed", "900Mi")]);
    let (home, app) = App::on(&[
        cluster.context("a"),
        cluster.context("b"),
        ("denied", cluster.entry(), token(DEVELOPER_TOKEN)),
        ("slow", hanging.entry(), json!({})),
    ]);
    let sources = ["slow", "b", "a", "denied", "unknown"].map(|context| ViewSource::new(context, None));
    let view = app
        .open_view("backups.demo.invalid", sources.into(), query(|query| query.sort = sort("Size", false)), "test")
        .unwrap();
    let states = |frame: &Frame| json!(frame.sources.iter().map(|source| source.status.state).collect::<Vec<_>>());
    let merged = frame(&app, &view, |frame| states(frame) == json!(["live", "live", "blocked", "starting", "stopped"]));
    assert_eq!(names(&merged), ["small", "small", "large", "large"]);

    let before = home.read("config");
    home.kubectl("config delete-context b");
    let reduced = frame(&app, &view, |frame| frame.sources[1].status.stop_reason == Some(StopReason::ContextRemoved));
    assert_eq!(names(&reduced), ["small", "large"]);
    home.write("config", before);
    wait_equal(|| app.names().len(), 4);
    view.resume(Some("b"));
    frame(&app, &view, |frame| frame.total == 4);
}

/// The frame that answers a query, once every source is live.
#[track_caller]
fn answer(app: &App, view: &View, change: impl FnOnce(&mut ViewQuery)) -> Frame {
    let mut query = query(change);
    query.serial = fastrand::u64(1..);
    view.set_query(query.clone());
    frame(app, view, |frame| frame.serial == query.serial && all_live(frame))
}

#[test]
fn a_filter_takes_choices_and_columns_and_ignores_what_all_rows_share() {
    let cluster = Cluster::start();
    for (number, (app, health)) in
        [("web", Health::Running), ("shipping", Health::Crashing), ("running-db", Health::NoImage)]
            .into_iter()
            .enumerate()
    {
        cluster.api.create(pod("shop", app, number, health));
    }
    let (_home, app) = App::on(&[cluster.context("a")]);
    let view = app.open_view("pods", vec![ViewSource::new("a", Some("shop"))], ViewQuery::default(), "test").unwrap();
    for (filter, expected) in [
        ("sh", "shipping"),
        ("web|db", "running web"),
        ("!web|db", "shipping"),
        ("web|", "web"),
        ("running", "running web"),
        ("STATUS:running", "web"),
        ("!status:running", "running shipping"),
        ("status:crash|image restarts:7", "shipping"),
        ("node:worker-3", "running"),
        ("status:", "running shipping web"),
        ("app:web", "web"),
        ("nocolumn:web", ""),
    ] {
        let frame = answer(&app, &view, |query| (query.filter, query.labels) = (filter.into(), vec!["app".into()]));
        let apps: Vec<_> = names(&frame).iter().map(|name| name.split('-').next().unwrap()).collect();
        assert_eq!(apps.join(" "), expected, "{filter}");
    }
}

#[test]
fn a_column_has_one_order_and_an_id_of_its_own() {
    let cluster = Cluster::start();
    let mut definition = backup_definition();
    definition["spec"]["versions"][0]["additionalPrinterColumns"][0]["name"] = "Name".into();
    cluster.api.create(definition);
    eventually(|| cluster.api.json("GET", "/apis/demo.invalid/v1/backups", None));
    let create = |name: &str, phase: &str, size: &str, copies: Option<u8>| {
        let metadata = json!({ "name": name, "namespace": "shop", "labels": { "tier": phase } });
        let spec = json!({ "phase": phase, "size": size, "copies": copies });
        cluster
            .api
            .create(json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": metadata, "spec": spec }));
    };
    create("a", "z", "2m", Some(10));
    create("b", "y", "1h", None);
    create("c", "x", "30s", Some(9));
    let (_home, app) = App::on(&[cluster.context("a")]);
    let view =
        app.open_view("backups.demo.invalid", vec![ViewSource::new("a", None)], ViewQuery::default(), "test").unwrap();
    let sorted = |column, descending| {
        let frame =
            answer(&app, &view, |query| (query.sort, query.labels) = (sort(column, descending), vec!["tier".into()]));
        let ids: Vec<_> = frame.columns.iter().map(|column| &*column.id).collect();
        assert_eq!(ids, ["Name", "Name#2", "Size", "Copies", "Age", "@label:tier"]);
        names(&frame).concat()
    };
    let orders = [
        sorted("Name", false),
        sorted("Name#2", false),
        sorted("@label:tier", false),
        sorted("Copies", false),
        sorted("Copies", true),
        sorted("Size", false),
    ];
    assert_eq!(orders, ["abc", "cba", "cba", "cab", "acb", "cab"]);

    // One value that is no duration makes all of them text.
    create("d", "w", "25 days or so", None);
    assert_eq!(names(&frame(&app, &view, |frame| frame.total == 4)).concat(), "bdac");
}

#[test]
fn cached_objects_are_found_once_each_with_whole_names_first() {
    let cluster = Cluster::start();
    for (namespace, name) in [("shop", "a-web"), ("shop", "web-2"), ("default", "web"), ("shop", "db")] {
        cluster.api.create(bare_pod(namespace, name));
    }
    let (_home, app) = App::on(&[cluster.context("a")]);
    let views = [None, Some("shop")].map(|namespace| {
        app.open_view("pods", vec![ViewSource::new("a", namespace)], ViewQuery::default(), "test").unwrap()
    });
    for view in &views {
        frame(&app, view, all_live);
    }
    let found =
        |text: &str, limit| app.find_cached(text, limit).into_iter().map(|it| it.name).collect::<Vec<_>>().join(" ");
    assert_eq!(
        [
            found("WEB", 9),
            found("web", 2),
            found("shop web", 9),
            found("shop", 9),
            found("", 9),
            found("web", 0),
            found(&"é".repeat(999), 9)
        ],
        ["web web-2 a-web", "web web-2", "web-2 a-web", "", "", "", ""]
    );
}

#[test]
fn rows_are_in_order_of_context_and_then_of_name_by_default() {
    let cluster = Cluster::start();
    for name in ["db", "web"] {
        cluster.api.create(bare_pod("shop", name));
    }
    let (_home, app) = App::on(&[cluster.context("a"), cluster.context("b")]);
    let sources = ["a", "b"].map(|context| ViewSource::new(context, Some("shop")));
    let view = app.open_view("pods", sources.into(), ViewQuery::default(), "test").unwrap();
    let merged = frame(&app, &view, |frame| frame.total == 4);
    let rows: Vec<_> = merged.rows.iter().map(|row| format!("{}/{}", row.id.context, row.id.name)).collect();
    assert_eq!(rows, ["a/db", "a/web", "b/db", "b/web"]);
    let id = RowId { context: "b".into(), namespace: "shop".into(), name: "db".into() };
    assert_eq!(answer(&app, &view, |query| query.selected = Some(id)).selected_index, Some(2));
}

mod quick {
    use super::*;

    #[test]
    fn rows_stay_in_order_and_in_place_through_random_changes() {
        let (events, inbox) = std::sync::mpsc::channel::<String>();
        let inbox = parking_lot::Mutex::new(inbox);
        let server = ScriptedServer::pods(move |exchange| {
            if !exchange.is_watch() {
                return table_page(exchange, 300);
            }
            exchange.begin_stream()?;
            inbox.lock().iter().try_for_each(|event| exchange.chunk(&event))
        });
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let send = |kind: &str, pod| {
            events.send(format!("{{\"type\":\"{kind}\",\"object\":{}}}\n", table([pod], json!({}), false))).unwrap()
        };
        let whole = query(|query| (query.limit, query.sort, query.filter) = (500, sort("Restarts", true), "!7".into()));
        let view = app.open_view("pods", vec![ViewSource::new("a", None)], whole, "test").unwrap();
        frame(&app, &view, all_live);
        let mut truth: BTreeMap<usize, usize> = (0..300).map(|number| (number, number % 50)).collect();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20 {
            for _ in 0..random.usize(20..80) {
                let pod = (random.usize(..400), random.usize(..20));
                if random.u8(..3) == 0 {
                    send("DELETED", pod);
                    truth.remove(&pod.0)
                } else {
                    send("MODIFIED", pod);
                    truth.insert(pod.0, pod.1)
                };
            }
            let mut expected: Vec<_> =
                truth.iter().filter(|(number, restarts)| !format!("{number}{restarts}").contains('7')).collect();
            expected.sort_by_key(|(_, restarts)| std::cmp::Reverse(**restarts));
            let expected: Vec<_> = expected.iter().map(|(number, _)| format!("pod-{number:06}")).collect();
            frame(&app, &view, |frame| names(frame) == expected);
        }

        view.set_query(query(|query| (query.offset, query.limit, query.serial) = (100, 10, 1)));
        let before = frame(&app, &view, |frame| frame.serial == 1 && frame.total == truth.len());
        assert_eq!((before.start, before.rows.len()), (75, 60));
        send("DELETED", (*truth.keys().next().unwrap(), 0));
        let after = frame(&app, &view, |frame| frame.total < before.total);
        assert_eq!((after.shift, names(&after)), (-1, names(&before)));
        view.set_query(query(|query| {
            (query.offset, query.limit, query.selected) = (usize::MAX, usize::MAX, Some(before.rows[0].id.clone()))
        }));
        assert_eq!(app.run(view.next()).selected_index, Some(74));
    }

    #[test]
    fn rows_beyond_the_window_are_read_by_position_or_id_up_to_a_limit() {
        let server = ScriptedServer::pods(|exchange| {
            if exchange.is_watch() {
                exchange.begin_stream().and_then(|()| exchange.hang())
            } else {
                table_page(exchange, 10_001)
            }
        });
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let view = app.open_view("pods", vec![ViewSource::new("a", None)], ViewQuery::default(), "test").unwrap();
        frame(&app, &view, all_live);
        let ids = |rows: Vec<Row>| rows.into_iter().map(|row| row.id).collect::<Vec<_>>();
        let last = ids(view.rows_at(9999, usize::MAX).unwrap());
        assert_eq!(last.iter().map(|id| &*id.name).collect::<Vec<_>>(), ["pod-009999", "pod-010000"]);
        assert_eq!(view.rows_at(0, 10_001).unwrap_err().code, ErrorCode::LimitExceeded);
        answer(&app, &view, |query| query.filter = "!9999".into());
        assert_eq!(ids(view.rows_of(&last).unwrap()), last[1..]);
    }

    #[test]
    fn a_view_too_large_for_one_thread_is_filtered_and_sorted_as_a_whole() {
        let server = ScriptedServer::pods(|exchange| {
            if exchange.is_watch() { exchange.quiet_watch() } else { table_page(exchange, 10_000) }
        });
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let view = app.open_view("pods", vec![ViewSource::new("a", None)], ViewQuery::default(), "test").unwrap();
        frame(&app, &view, all_live);
        answer(&app, &view, |query| (query.filter, query.sort) = ("!name:77".into(), sort("Restarts", true)));

        let mut numbers: Vec<_> = (0..10_000).filter(|number| !number.to_string().contains("77")).collect();
        numbers.sort_by_key(|number| std::cmp::Reverse(number % 50));
        let shown: Vec<_> = view.rows_at(0, 10_000).unwrap().into_iter().map(|row| row.id.name).collect();
        assert_eq!(shown, numbers.iter().map(|number| format!("pod-{number:06}")).collect::<Vec<_>>());
    }
}
