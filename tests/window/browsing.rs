use kubetend_testkit::{workloads::*, *};

use crate::*;

#[test]
fn a_new_crd_appears_with_kubectls_columns_and_sorts_by_value() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    create_backups(&cluster.api, &[("a", "Completed", "2Gi"), ("b", "Failed", "900Mi"), ("c", "Pending", "11Gi")]);
    command(&window, "bk", "Backups");
    window.sees("nav", "demo.invalid Backups");
    for flags in ["", " -o wide"] {
        let without_age = |line: &str| {
            line.rsplit_once(' ').unwrap().0.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase()
        };
        let expected: Vec<_> = home.kubectl(&format!("get backups -A{flags}")).lines().map(without_age).collect();
        wait_equal(
            || {
                window
                    .texts("[role=row]")
                    .iter()
                    .filter(|row| row.contains(' '))
                    .map(|row| without_age(row))
                    .collect::<Vec<_>>()
            },
            expected,
        );
        window.click("button", "Wide");
    }
    assert_eq!(
        (window.texts("[role=gridcell].bad"), window.texts("[role=gridcell].warning")),
        (vec![], vec!["Failed".to_owned(), "Pending".to_owned()])
    );
    window.click("[role=columnheader] button", "Size");
    wait_equal(|| column(&window, 2), ["b", "a", "c"]);
    window.click("[role=columnheader] button", "Size");
    wait_equal(|| column(&window, 2), ["c", "a", "b"]);
    let ages = column(&window, 5);
    wait_until("the ages to tick", || column(&window, 5) != ages);
}

#[test]
fn a_hundred_thousand_rows_stay_in_the_backend() {
    let gate = std::sync::mpsc::channel::<()>();
    let events = std::sync::mpsc::channel::<String>();
    let held = std::sync::Mutex::new(gate.1);
    let inbox = std::sync::Mutex::new(events.1);
    let server = ScriptedServer::pods(move |exchange| {
        if exchange.is_watch() {
            exchange.begin_stream()?;
            return inbox.lock().unwrap().iter().try_for_each(|event| exchange.chunk(&event));
        }
        if exchange.query("continue").is_some() {
            // Every page but the first waits until the gate is dropped.
            _ = held.lock().unwrap().recv();
        }
        table_page(exchange, 100_000)
    });
    let home = Home::default();
    home.write_config(&[("big", server.entry(), json!({}))]);
    let window = open(&home, &[]);
    window.sees(ROWS, "pod-000000");
    window.sees("header", "200 of 100,000 loaded");
    drop(gate.0);
    window.sees("header", "100,000 big Live");
    window.press(&[keys::END]);
    window.sees("[role=row][aria-selected=true]", "pod-099999");
    assert!(window.texts(ROWS).len() < 60);

    window.run("all('[role=grid]')[0].scrollTop = 50000 * 28");
    window.click(ROWS, "pod-050005");
    window.press(&[keys::ESCAPE]);
    wait_equal(|| window.texts("aside").len(), 0);
    let place = || {
        window.run("const row = all('[role=row][aria-selected=true]')[0]; return row && [row.children[1].innerText, row.getBoundingClientRect().top]")
    };
    let before = place();
    events
        .0
        .send(format!(
            "{{\"type\":\"DELETED\",\"object\":{}}}\n",
            table((0..1000).map(|number| (number, 0)), json!({}), false)
        ))
        .unwrap();
    window.sees("header", "99,000");
    assert_eq!((place(), &before[0]), (before.clone(), &json!("pod-050005")));

    window.press(&["/"]);
    window.type_text("07777");
    wait_equal(|| column(&window, 2).len(), 11);
    window.fill("[name=selector]", "app=db");
    window.sees(".empty", "Nothing matches");
    window.fill("[name=selector]", "app in (");
    window.sees("header [role=alert]", "cannot read the label selector");
}

#[test]
fn namespaces_are_chosen_or_typed() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(namespace("jobs"));
    for namespace in ["default", "jobs", "shop"] {
        cluster.api.create(bare_pod(namespace, &format!("in-{namespace}")));
    }
    home.write_config(&[cluster.context("admin"), ("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }))]);
    home.kubectl("config set-context developer --namespace=shop");
    let window = open(&home, &["--context", "developer"]);
    wait_equal(|| column(&window, 1), ["in-shop"]);
    window.press(&["n"]);
    window.sees("dialog", "You may not list the namespaces of developer");
    window.type_text("jobs");
    window.press(&[keys::ENTER]);
    window.sees(".banner", "cannot list resource \"pods\" in API group \"\" in the namespace \"jobs\"");
    window.check_screen("forbidden");

    window.click("nav [role=option]", "admin");
    wait_equal(|| column(&window, 1), ["default", "jobs", "shop"]);
    window.click("button", "All namespaces");
    window.tick("jobs");
    window.tick("shop");
    window.check_screen("namespaces");
    window.click("button", "Show ticked");
    wait_equal(|| column(&window, 2), ["in-jobs", "in-shop"]);
}

#[test]
fn a_view_says_when_it_is_stale_or_waiting_for_login() {
    let mut cluster = Cluster::dedicated();
    let home = Home::default();
    cluster.api.create(pod("shop", "web", 1, Health::Running));
    let plugin = home.write_script(
        "sso-login",
        &format!(
            "echo $$ > {}; echo 'Open the login page and enter ABCD' >&2; exec sleep 600",
            home.path("pid").display()
        ),
    );
    let user = json!({ "exec": { "apiVersion": "client.authentication.k8s.io/v1beta1", "command": plugin } });
    home.write_config(&[cluster.context("prod"), ("sso", cluster.entry(), user)]);
    let window = open(&home, &[]);
    window.tick("sso");
    window.sees(".banner", "sso is waiting for login through sso-login Open the login page and enter ABCD");
    window.sees("header li", "prod Live");
    cluster.kill_server();
    window.sees(".banner", "prod has been stale since");
    window.sees(".banner", "Connection refused");
    window.sees("[role=row].stale", "web-");
    window.check_screen("stale");
    cluster.start_server();
    window.run("all('.banner button').find((button) => button.innerText == 'Retry')?.click()");
    window.sees("header li", "prod Live");
    window.quit();
    wait_until("the plugin to be killed", || !is_running(home.read("pid").trim().parse().unwrap()));
}

#[test]
fn after_twenty_kinds_only_the_view_on_screen_is_watched() {
    let cluster = Cluster::start();
    let (_home, window) = on_cluster(&cluster, &["--idle-period", "3"]);
    for group in ["Network", "Configuration"] {
        window.click("nav button", group);
    }
    for kind in &window.texts("nav .kind")[5..25] {
        window.click("nav .kind", kind);
        window.sees("header", kind);
        window.sees("header li", "prod Live");
    }
    wait_equal(|| json!(cluster.open_watches()), json!({ "poddisruptionbudgets": 1 }));
    window.sees("footer", "1 open connection");
}

#[test]
fn columns_do_not_jump_after_going_back() {
    // The more rows are read, the wider the column of restarts.
    let pods = || (0..90).map(|number| (number, 10_usize.pow(number as u32 / 5)));
    let server = ScriptedServer::pods(move |exchange| {
        if exchange.is_watch() {
            return exchange.quiet_watch();
        }
        exchange.reply(200, "", table(pods(), json!({ "resourceVersion": "1" }), true).as_bytes())
    });
    let home = Home::default();
    home.write_config(&["one", "two"].map(|name| (name, server.entry(), json!({}))));
    let window = open(&home, &[]);
    window.sees("header", "90 one Live");
    window.sees("[role=grid][aria-busy=false]", "pod-000000");
    window.click("nav [role=option]", "two");
    window.sees("header", "90 two Live");

    let widths = "return every('[role=columnheader]').map((it) => it.offsetWidth)";
    let at_once = window.run(&format!("all('[aria-label=Back]')[0].click(); await Promise.resolve(); {widths}"));
    window.sees("header", "90 one Live");
    window.sees("[role=grid][aria-busy=false]", "pod-000000");
    assert_eq!(window.run(widths), at_once);
}
