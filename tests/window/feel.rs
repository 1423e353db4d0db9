use kubetend_testkit::{workloads::*, *};

use crate::*;

/// A window on the pods of `a`, which runs, and `b`, which crashes.
fn with_a_crashing_pod(cluster: &Cluster) -> (Home, Window) {
    cluster.api.create(pod("shop", "a", 0, Health::Running));
    cluster.api.create(pod("shop", "b", 1, Health::Crashing));
    let (home, window) = on_cluster(cluster, &[]);
    window.sees(ROWS, "b-");
    (home, window)
}

#[test]
fn keys_open_a_row_return_to_the_table_and_list_themselves() {
    let cluster = Cluster::start();
    let (_home, window) = with_a_crashing_pod(&cluster);
    for key in [keys::DOWN, keys::DOWN, keys::ENTER] {
        window.press(&[key]);
    }
    window.sees("aside h2", "b-");
    window.press(&[keys::ESCAPE]);
    wait_equal(|| window.run("return [all('aside').length, active().getAttribute('role')]"), json!([0, "grid"]));
    window.press(&["?"]);
    window.sees("dialog", "Filter the table");
    window.check_screen("keys");
    window.press(&[keys::ESCAPE]);
    wait_equal(|| window.texts("dialog").len(), 0);
}

#[test]
fn back_and_forward_return_to_a_view_as_it_was_left() {
    let cluster = Cluster::start();
    let (_home, window) = with_a_crashing_pod(&cluster);
    window.press(&["p"]);
    wait_equal(|| column(&window, 4), ["CrashLoopBackOff"]);
    command(&window, "deploy", "Deployments");
    window.sees("h1", "Deployments");
    window.press(&[keys::ALT, keys::LEFT]);
    wait_equal(|| column(&window, 4), ["CrashLoopBackOff"]);
    window.press(&[keys::ALT, keys::RIGHT]);
    window.sees("h1", "Deployments");
}

#[test]
fn keys_tick_contexts_and_the_palette_chooses_one_and_stops_all() {
    let cluster = Cluster::start();
    let (_home, window) = with_a_crashing_pod(&cluster);
    for key in ["c", keys::DOWN, keys::DOWN, " "] {
        window.press(&[key]);
    }
    chips(&window, &["prod Live", "staging Live"]);
    command(&window, "prod", "prod");
    chips(&window, &["prod Live"]);

    command(&window, "stop all", "Stop all connections");
    wait_until("no watch", || cluster.open_watches().is_empty());
}

#[test]
fn the_view_follows_the_current_context_only_when_asked_to() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    home.kubectl("config use-context staging");
    window.sees("nav [role=option]", "staging current");
    assert_eq!(window.texts("header li"), ["prod Live"]);
    window.click("label", "Follow current-context");
    for context in ["prod", "staging"] {
        home.kubectl(&format!("config use-context {context}"));
        window.sees("nav [role=option]", &format!("{context} current"));
        chips(&window, &[&format!("{context} Live")]);
    }
}

#[test]
fn the_view_and_the_size_are_remembered() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    command(&window, "staging", "staging");
    command(&window, "ns", "Namespaces");
    window.resize(1000, 700);
    wait_until("the view to be saved", || home.read(SETTINGS).contains("\"resource\": \"namespaces\""));
    window.quit();
    let window = open(&home, &[]);
    window.sees(ROWS, "shop Active");
    assert_eq!(
        (window.texts("header li"), window.run("return [innerWidth, innerHeight]")),
        (vec!["staging Live".to_owned()], json!([1000, 700]))
    );
    wait_equal(|| json!(cluster.open_watches()), json!({ "namespaces": 1 }));
}

#[test]
fn damaged_settings_are_set_aside_and_the_current_context_opens() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("prod")]);
    home.write(SETTINGS, "{ nonsense");
    let window = open(&home, &[]);
    window.sees(".notice", "was set aside as");
    window.sees("header li", "prod Live");
}

#[test]
fn the_page_runs_no_inline_script() {
    let home = Home::default();
    let window = open(&home, &[]);
    let inline = "const script = document.createElement('script'); script.textContent = 'window.ran = true'; document.body.append(script); return window.ran ?? false";
    assert_eq!(window.run(inline), false, "the CSP must refuse inline scripts");
}

#[test]
fn the_smallest_window_holds_five_thousand_long_names() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(pod("shop", "checkout", 1, Health::Crashing));
    let names: Vec<_> =
        (0..5000).map(|number| format!("arn:aws:eks:eu-west-1:000000000000:cluster/shop-prod-{number:04}")).collect();
    let contexts: Json =
        names.iter().map(|name| json!({ "name": name, "context": { "cluster": "a", "user": "a" } })).collect();
    let mut config: Json = serde_json::from_str(&Home::config_text(&[cluster.context("a")])).unwrap();
    (config["contexts"], config["current-context"]) = (contexts, names[0].clone().into());
    home.write("config", config.to_string());
    let window = open(&home, &[]);
    window.resize(900, 600);
    window.fill("nav input[type=search]", "prod-499");
    window.tick("shop-prod-4991 · eu-west-1");
    window.click(ROWS, "checkout");
    window.sees("aside", "CrashLoopBackOff");
    window.check_screen("small");
    window.press(&["w"]);
    window.press(&["m"]);
    window.sees(".context-row", "shop-prod-0001");
    window.sees(".watcher", "pods");
    window.check_screen("small-panels");
    assert!(window.texts("[role=option]").len() < 50);
    // A divider reaches 4 pixels past its edge.
    let overflowing = "return all('body, .app, nav, header, footer, .toolbar, .scroll').filter((it) => it.scrollWidth > it.clientWidth + 4).map((it) => it.outerHTML.slice(0, 60))";
    assert_eq!(window.run(overflowing), json!([]));
}
