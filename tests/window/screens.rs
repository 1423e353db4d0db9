//! Goes through the screens with thirty EKS contexts and long names, at two sizes, light and dark.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

/// A pod of this app has a name of 60 characters.
const APP: &str = "payments-reconciliation-worker-eu-settlemnt";
const CONTEXT_COUNT: usize = 30;
const NAMESPACE: &str = "payments-platform-settlement-and-reconciliation-production-1";

/// Checks one theme at each size, and pictures both. Nothing may reach past the window's edge.
#[track_caller]
fn look(window: &Window, name: &str) {
    for (width, height, checked_theme) in [(900, 600, "dark"), (1280, 800, "light")] {
        window.resize(width, height);
        for theme in ["dark", "light"] {
            window.run(&format!("document.documentElement.dataset.theme = '{theme}'"));
            let name = format!("tour-{name}-{width}-{theme}");
            if theme == checked_theme { window.check_screen(&name) } else { window.screenshot(&name) }
        }
        let outside = "return all('header :is(button, input), footer button, aside, dialog').filter((it) => it.getBoundingClientRect().right > innerWidth + 1).map((it) => it.outerHTML.slice(0, 200))";
        wait_equal(|| window.run(outside), json!([]));
    }
}

fn fill(api: &Api) {
    api.create(namespace(NAMESPACE));
    let mut workload = deployment(NAMESPACE, APP, 2);
    workload["status"] = json!({ "replicas": 2, "updatedReplicas": 2, "readyReplicas": 1, "availableReplicas": 1 });
    api.create(workload);
    for (number, health) in [Health::Running, Health::Crashing].into_iter().enumerate() {
        let mut pod = pod(NAMESPACE, APP, number, health);
        pod["spec"]["containers"][0]["resources"]["limits"] = json!({ "memory": "256Mi" });
        let pod = api.create(pod);
        api.create(event(&pod, "Warning", "BackOff", "Back-off restarting failed container"));
    }
    api.create(service(NAMESPACE, APP));
    api.create(helm_release(NAMESPACE, APP, 1, "deployed", "1.42.0"));
    let metadata = json!({ "name": APP, "namespace": NAMESPACE });
    let hard = json!({ "pods": "2", "requests.memory": "8Gi" });
    let status = json!({ "hard": hard, "used": { "pods": "2", "requests.memory": "3Gi" } });
    api.create(json!({ "apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": { "hard": hard }, "status": status }));
    let rule =
        json!({ "from": [{ "podSelector": { "matchLabels": { "app": "gateway" } } }], "ports": [{ "port": 8080 }] });
    let policy = json!({ "podSelector": { "matchLabels": { "app": APP } }, "ingress": [rule] });
    api.create(
        json!({ "apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": policy }),
    );
}

/// Runs `tour` in a window on the pods of the first of thirty contexts.
fn with_thirty_contexts(tour: impl FnOnce(&Window)) {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    fill(&cluster.api);
    let _metrics = Metrics::start(&cluster.api, |_| Some(["60m".into(), "200Mi".into()]));
    kubelet.print(&format!("{NAMESPACE}/{}/app", pod_name(APP, 1)), "level=error out of memory");
    let arn = |number: usize| {
        let region = ["eu-west-1", "us-east-1", "ap-southeast-2"][number % 3];
        let cluster = ["checkout", "identity", "payments-platform", "search", "shop"][number / 6];
        format!("arn:aws:eks:{region}:123456789012:cluster/{cluster}-{}", ["staging", "prod"][number / 3 % 2])
    };
    let arns: Vec<_> = (0..CONTEXT_COUNT).map(arn).collect();
    let home = Home::default();
    home.write_config(&arns.iter().map(|arn| cluster.context(arn)).collect::<Vec<_>>());
    tour(&open(&home, &[]));
}

#[test]
fn every_page_fits_and_is_accessible_with_thirty_contexts_and_long_names() {
    with_thirty_contexts(tour_pages);
}

#[test]
fn every_dialog_and_panel_fits_and_is_accessible_with_thirty_contexts_and_long_names() {
    with_thirty_contexts(tour_dialogs_and_panels);
}

#[test]
fn changing_and_managing_fit_and_are_accessible_with_thirty_contexts_and_long_names() {
    with_thirty_contexts(tour_changing_and_managing);
}

fn unlock(window: &Window) {
    window.click("header button", "Locked");
    window.click("[role=menuitem]", "15 minutes");
    window.sees("header button", "Unlocked");
}

fn tour_pages(window: &Window) {
    window.click(ROWS, "CrashLoopBackOff");
    window.sees("aside [aria-label=Usage]", "200Mi in use");
    look(window, "pod");
    for (kind, text) in [
        ("ResourceQuotas", "Used up: pods"),
        ("NetworkPolicies", "Ingress rule 1"),
        ("Services", "endpoints"),
        ("Deployments", "Degraded"),
    ] {
        command(window, kind, kind);
        window.click(ROWS, APP);
        window.sees("aside", text);
        look(window, kind);
    }
    window.click("aside button", "Logs");
    window.sees(LINES, "out of memory");
    window.click("aside button", "Restart");
    window.sees("dialog", "locked");
    look(window, "change");
    window.press(&[ESCAPE]);
    look(window, "log");
    window.click("button", "Close the log");
    for (page, text) in [
        ("Overview", "1 Degraded"),
        ("Problems", "OOMKilled"),
        ("What changed", "BackOff"),
        ("Helm releases", "deployed"),
    ] {
        window.click("nav button", page);
        window.sees("main", text);
        look(window, page);
    }
    window.click("[data-stop]", APP);
    window.sees("aside", "Reveal");
    look(window, "release");

    for _ in 0..7 {
        window.press(&[CONTROL, "t"]);
    }
    window.click("nav button", "EKS");
    window.click("nav button", "Overview");
    wait_equal(|| window.texts("tbody [role=meter]").len(), 2 * CONTEXT_COUNT);
    look(window, "fleet");
    let narrowest = window.run(
        "return Math.min(...all('[aria-label=Tabs] [aria-selected=false] .context-name').map((it) => it.offsetWidth))",
    );
    assert!(narrowest.as_i64().unwrap() >= 80, "{narrowest}");
    window.click("nav button", "Deployments");
    window.sees(ROWS, APP);
    look(window, "merged");
    window.press(&["4"]);
    window.sees("main", "Drift");
    look(window, "drift");
    window.click("footer button", "Settings");
    window.sees("dialog", "Time zone");
    look(window, "settings");
}

fn tour_dialogs_and_panels(window: &Window) {
    window.click(ROWS, "Running");
    for (page, text) in [("History", "last wrote"), ("YAML", "apiVersion")] {
        window.click("aside [role=tab]", page);
        window.sees("aside", text);
        look(window, page);
    }
    unlock(window);

    for (action, text) in [
        ("Choose namespaces", NAMESPACE),
        ("Choose columns", "Add custom column"),
        ("Forward a port", "Local port"),
        ("Transfer files", "From the container"),
        ("Delete", "Dry run passed"),
        ("Trace a URL", "URL"),
        ("Logs by labels", "Logs"),
        ("Show the keys", "Reopen closed tab"),
    ] {
        command(window, action, action);
        window.sees("dialog", text);
        look(window, action);
        window.press(&[ESCAPE]);
    }
    window.press(&[CONTROL, "k"]);
    window.fill("[role=combobox]", "pay");
    window.sees("dialog [role=option]", APP);
    look(window, "palette");
    // The usage columns have cached a PodMetrics of the same name.
    let found = window.invoke("find_cached", json!({ "text": pod_name(APP, 0) })).unwrap();
    let resources: Vec<_> = found.as_array().unwrap().iter().map(|it| it["resource"].as_str().unwrap()).collect();
    assert_eq!(resources.into_iter().filter(|it| it.starts_with("pods")).collect::<Vec<_>>(), ["pods"]);
    window.press(&[ESCAPE]);

    for (action, text) in
        [("Shell", "Live"), ("Port-forwards", "forward"), ("Watchers", "Stop all"), ("Edit", "apiVersion")]
    {
        window.click(ROWS, "Running");
        command(window, action, action);
        window.sees("[data-region=dock] [role=tabpanel]:not([inert])", text);
        look(window, action);
    }
    window.click("button", "Close the editor");
    window.click("nav button", "Manage");
    for (page, text) in [("Contexts", "Import"), ("Sources", "config"), ("Backups", "backup")] {
        window.click("main [role=tab]", page);
        window.sees("main", text);
        look(window, page);
    }
}

fn tour_changing_and_managing(window: &Window) {
    window.click(ROWS, "CrashLoopBackOff");
    for (page, text) in [("Events", "BackOff"), ("Logs", "out of memory")] {
        window.click("aside [role=tab]", page);
        window.sees("aside", text);
        look(window, page);
    }
    unlock(window);
    command(window, "nodes", "Nodes");
    window.click(ROWS, NODES[0]);
    window.click("aside [role=tab]", "Summary");
    window.sees("aside", "allocatable");
    look(window, "node");
    window.click("aside button", "Drain");
    window.sees("dialog", "Dry run passed");
    look(window, "drain");
    window.press(&[ESCAPE]);

    command(window, "deploy", "Deployments");
    window.click(ROWS, APP);
    window.press(&["="]);
    window.click("[role=menuitem]", "checkout-prod");
    window.sees("dialog", "checkout-prod");
    look(window, "compare");
    window.press(&[ESCAPE]);
    window.click("aside button", "Restart");
    window.click("dialog .primary:enabled", "Restart");
    window.sees("[aria-label^=Changes] li", APP);
    look(window, "changes");
    window.click("button", "Close Changes");

    window.click("nav button", "Manage");
    window.click("button", "Test connection");
    window.sees(".steps li", "May list OK");
    look(window, "checkup");
    for (button, text) in [("Rename…", "Rename"), ("Import…", "Preview"), ("Clean up…", "Check servers")] {
        window.click("button", button);
        window.sees("dialog", text);
        look(window, button);
        window.press(&[ESCAPE]);
    }
}
