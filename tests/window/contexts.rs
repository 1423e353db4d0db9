//! Thirty contexts, and the words for those that cannot be shown.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

/// Ten clusters in each of three regions, named as the AWS CLI names them. The first is the current one.
fn thirty(production: &Cluster, staging: &Cluster) -> (Home, Window) {
    let teams = ["shop", "billing", "search", "identity", "data-platform"];
    let clusters = teams.into_iter().flat_map(|team| ["prod", "staging"].map(|stage| format!("{team}-{stage}")));
    let in_regions = |name: String| {
        ["eu-west-1", "ap-south-1", "us-east-1"]
            .map(|region| format!("arn:aws:eks:{region}:111122223333:cluster/{name}"))
    };
    let (home, names): (_, Vec<_>) = (Home::default(), clusters.flat_map(in_regions).collect());
    let context = |name: &String| if name.contains("-prod") { production } else { staging };
    home.write_config(&names.iter().map(|name| context(name).context(name)).collect::<Vec<_>>());
    let window = open(&home, &[]);
    chips(&window, &["shop-prod · eu-west-1 Live"]);
    (home, window)
}

#[test]
fn whole_words_choose_a_context_and_production_is_in_the_title() {
    let cluster = Cluster::start();
    let staging = Cluster::start();
    let (_home, window) = thirty(&cluster, &staging);
    command(&window, "us shop prod", "shop-prod · us-east-1");
    wait_equal(|| window.title(), "Kubetend – PRODUCTION – shop-prod · us-east-1 – Pods");
    assert_eq!(window.texts("header .production"), ["PRODUCTION"]);
    command(&window, "us shop stag", "shop-staging · us-east-1");
    wait_equal(|| window.title(), "Kubetend – shop-staging · us-east-1 – Pods");
    assert_eq!(window.texts("header .production").len(), 0);
}

#[test]
fn the_filter_and_the_sort_go_by_the_name_that_is_shown() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let staging = Cluster::start();
    let (_home, window) = thirty(&cluster, &staging);
    window.type_text("cbilling-prod us-east");
    window.click("nav button", "All that match");
    wait_equal(|| column(&window, 1), ["shop-prod · eu-west-1", "billing-prod · us-east-1"]);
    window.click("[role=columnheader] button", "Context");
    wait_equal(|| column(&window, 1), ["billing-prod · us-east-1", "shop-prod · eu-west-1"]);
    window.fill("[name=filter]", "cluster");
    window.sees(".empty", "Nothing matches");
    let context = "arn:aws:eks:eu-west-1:111122223333:cluster/shop-prod";
    window.invoke("set_alias", json!({ "context": context, "alias": "Dublin cluster" })).unwrap();
    wait_equal(|| column(&window, 1), ["Dublin cluster"]);
}

#[test]
fn space_ticks_a_context_that_a_search_has_found_and_its_ring_goes_with_the_focus() {
    let cluster = Cluster::start();
    let staging = Cluster::start();
    let (_home, window) = thirty(&cluster, &staging);
    window.click("nav input[type=search]", "");
    window.type_text("search-staging eu");
    window.press(&[DOWN]);
    window.press(&[" "]);
    window.sees("[aria-label='Ticked contexts'] li", "search-staging · eu-west-1");
    window.click("[name=filter]", "");
    wait_equal(|| window.run("return getComputedStyle(all('nav .active')[0]).boxShadow"), "none");
}

#[test]
fn groups_are_ticked_at_once_saved_and_stay_in_sight() {
    let cluster = Cluster::start();
    let staging = Cluster::start();
    let (home, window) = thirty(&cluster, &staging);
    let toolbar = size(&window, "header").1;
    window.click("[aria-label=Groups] button", "Production");
    chips(&window, &["15 contexts 15 Live"]);
    assert_eq!((size(&window, "header").1, cluster.watches("pods")), (toolbar, 15));
    window.click("button", "Untick all");
    window.fill("nav input[type=search]", "search-staging");
    window.click("nav button", "All that match");
    window.fill("nav input[type=search]", "");
    window.click("button", "Untick search-staging · ap-south-1");
    let ticked = ["search-staging · eu-west-1", "search-staging · us-east-1"];
    wait_equal(|| window.texts("[aria-label='Ticked contexts'] li"), ticked);
    window.click("button", "Save as group");
    window.fill("dialog input", "Canaries");
    window.press(&[ENTER]);
    command(&window, "shop prod eu", "shop-prod · eu-west-1");
    home.kubectl("config rename-context arn:aws:eks:us-east-1:111122223333:cluster/search-staging canary");

    let window = restart(window, &home, "\"canary\"]");
    command(&window, "group canaries", "Canaries group of 2 contexts");
    chips(&window, &["search-staging · eu-west-1 Live", "canary Live"]);
}

#[test]
fn with_thirty_contexts_and_a_pane_nothing_that_matters_is_clipped() {
    let mut cluster = Cluster::dedicated();
    let kubelet = Kubelet::start(&cluster.api);
    for (number, app) in ["checkout", "basket", "recommendation-engine", "web"].into_iter().enumerate() {
        cluster.api.create(pod("shop", app, number, if number == 0 { Health::Crashing } else { Health::Running }));
    }
    kubelet.print(&format!("shop/{}/app", pod_name("checkout", 0)), "fatal error: out of memory");
    let mut staging = Cluster::dedicated();
    let (_home, window) = thirty(&cluster, &staging);
    staging.api.create(pod("shop", "web", 1, Health::Running));
    window.press(&[CONTROL, "t"]);
    window.fill("nav input[type=search]", "shop-prod");
    window.click("nav button", "All that match");
    window.fill("nav input[type=search]", "");
    window.click(ROWS, "checkout");
    window.sees("aside", "OOMKilled");
    let clipped = "const boxes = all('body, .app, nav, header, footer, aside, .tab-bar');
        const texts = all('h1, h2, .production, header .state, header .states, header button, .ticked h3, nav .parts > :last-child, aside .parts > *');
        return [...boxes, ...texts].filter((it) => it.scrollWidth > it.clientWidth + 4 && it.clientWidth).map((it) => it.outerHTML.slice(0, 160))";
    let check = |name: &str| {
        for (width, height) in [(900, 600), (1440, 900)] {
            window.resize(width, height);
            window.check_screen(&format!("{name}-{width}"));
            wait_equal(|| window.run(clipped), json!([]));
        }
    };
    check("thirty");
    window.press(&["l"]);
    window.sees(".line", "out of memory");
    window.click("[aria-label=Groups] button", "EKS");
    chips(&window, &["30 contexts 30 Live"]);
    window.click(ROWS, "checkout");
    check("thirty-all");
    window.press(&["w"]);
    cluster.kill_server();
    staging.kill_server();
    window.sees(".banner", "30 contexts are not live: 30 stale");
    check("thirty-stale");
}

#[test]
fn a_kind_that_is_missing_or_forbidden_gets_words_that_fit() {
    let cluster = Cluster::start();
    let other = Cluster::start();
    let home = Home::default();
    create_backups(&cluster.api, &[("nightly", "Completed", "1Gi")]);
    home.write_config(&[cluster.context("a"), ("developer", other.entry(), json!({ "token": DEVELOPER_TOKEN }))]);
    home.kubectl("config set-context developer --namespace=shop");
    let window = open(&home, &[]);
    window.sees("nav", "Deployments");
    command(&window, "bk", "Backups");
    window.click("nav [role=option]", "developer");
    window.sees(".banner", "developer has no kind Backups");
    chips(&window, &["developer Not served"]);
    window.check_screen("not-served");
    command(&window, "roles", "Roles");
    window.sees(".banner", "You may not list Roles in shop of developer");
    assert!(window.texts(".empty")[0].starts_with("Your role lacks the list verb for Roles here"));
}

#[test]
fn a_context_that_returns_after_a_change_of_kind_is_live_in_its_namespace() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(bare_pod("shop", "web"));
    home.write_config(&[("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }))]);
    home.kubectl("config set-context developer --namespace=shop");
    let window = open(&home, &[]);
    let config = home.read("config");
    window.click("nav .kind", "Deployments");
    home.kubectl("config delete-context developer");
    window.sees(".banner", "developer was removed");
    window.click("nav .kind", "Pods");
    window.sees("h1", "Pods");
    home.write("config", config);
    wait_equal(|| column(&window, 1), ["web"]);
}

#[test]
fn a_removed_source_is_called_that() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    let path = home.write("team.yaml", Home::config_text(&[cluster.context("lab")]));
    window.invoke("add_source", json!({ "path": path })).unwrap();
    window.click("nav [role=option]", "lab");
    window.sees("header li", "Live");
    window.invoke("remove_source", json!({ "path": path })).unwrap();
    window.sees(".notice", "lab is no longer followed, as its source was removed. 1 watcher stopped.");
    window.sees(".banner", "lab is no longer followed");
}

#[test]
fn a_problem_of_the_kubeconfig_is_one_click_away() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    home.write("config", "contexts: [\n");
    window.click("footer button", "1 kubeconfig problem");
    window.sees("[role=tabpanel][aria-label=Sources]", "line 2");
}

#[test]
fn a_hundred_contexts_work_within_256_descriptors_and_their_removal_is_seen() {
    let cluster = Cluster::start();
    let home = Home::default();
    let names: Vec<_> = (0..100).map(|number| format!("team-{number}")).collect();
    let contexts: Vec<_> = names.iter().map(|name| cluster.context(name)).collect();
    home.write_config(&contexts);
    // The hard limit too, or the app would raise the soft one.
    let limited = home.write_script("limited", &format!("ulimit -n 256\nexec '{}' \"$@\"", program()));
    let window = Window::open_on_pods(limited, &home, &[]);
    chips(&window, &["team-0 Live"]);
    window.fill("nav input[type=search]", "team");
    window.click("nav button", "All that match");
    for (resource, kind) in [("pods", "Pods"), ("services", "Services"), ("deployments", "Deployments")] {
        command(&window, resource, kind);
        wait_equal(|| cluster.watches(resource), 100);
        chips(&window, &["100 contexts 100 Live"]);
    }
    home.write_config(&contexts[..1]);
    wait_equal(|| ["pods", "services", "deployments"].map(|resource| cluster.watches(resource)), [1, 1, 1]);
}
