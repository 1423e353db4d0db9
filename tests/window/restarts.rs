//! What the window keeps when it is started again, or when a context goes.

use kubetend_testkit::{workloads::*, *};

use crate::*;

#[test]
fn a_restart_keeps_the_dock_and_a_missing_context_but_not_a_mistyped_kind() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(bare_pod("shop", "web"));
    for line in ["ready", "rare event"] {
        kubelet.print("shop/web/app", line);
    }
    let (home, window) = on_cluster(&cluster, &[]);
    window.tick("staging");
    chips(&window, &["prod Live", "staging Live"]);
    window.click(ROWS, "web");
    // These keys come before the log's code has loaded.
    window.run("for (const key of 'l/rare') active().dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, composed: true, cancelable: true }))");
    wait_equal(|| window.texts(LINES), ["rare event"]);

    wait_until("the dock to be saved", || home.read(SETTINGS).contains("pod/web"));
    window.quit();
    home.write_config(&[cluster.context("prod")]);
    let window = open(&home, &[]);
    window.sees(".banner", "staging is not in the kubeconfig");
    wait_equal(|| window.texts(LINES), ["ready", "rare event"]);
    home.write_config(&[cluster.context("prod"), cluster.context("staging")]);
    chips(&window, &["prod Live", "staging Live"]);

    window.quit();
    let window = open(&home, &["deploymnets"]);
    window.sees(".banner", "prod has no kind");
    window.press(&["w"]);
    let window = restart(window, &home, r#""watchers"]"#);
    chips(&window, &["prod Live", "staging Live"]);
    assert!(!home.read(SETTINGS).contains("deploymnets"));
}

#[test]
fn a_forward_whose_context_is_removed_is_listed_as_ended() {
    let cluster = Cluster::start();
    let _kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(pod("shop", "web", 0, Health::Running));
    let (home, window) = on_cluster(&cluster, &[]);
    window.click(ROWS, "web");
    window.click("aside button", "Port-forward");
    window.fill("dialog [placeholder='Number or name']", "8080");
    window.click("dialog .primary", "Forward");
    window.sees("[aria-label=Port-forwards] li", "Live");
    home.write_config(&[cluster.context("staging")]);
    window.sees("[aria-label=Port-forwards] li", "Ended prod / shop prod was removed from the kubeconfig");
    window.sees("footer", "1 ended");
    window.check_screen("forward-ended");
    window.click("[aria-label=Port-forwards] button", "Dismiss");
    window.sees(".empty", "No port-forwards");
}
