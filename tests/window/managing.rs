use kubetend_testkit::{workloads::bare_pod, *};

use crate::*;

#[test]
fn a_context_is_marked_tested_edited_deleted_and_brought_back() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (home, window) = on_cluster(&cluster, &[]);
    window.click("button", "Manage");
    window.click(".context-row", "staging");
    window.click("button", "Test connection");
    window.sees(".card", "Connected: Kubernetes v1.");
    window.click("button", "Make current");
    window.sees(".context-row", "staging current");
    window.click("button", "Set namespace…");
    window.type_text("shop");
    window.press(&[keys::ENTER]);
    window.sees(".card", "Namespace shop");
    assert_eq!(home.kubectl("config view --minify -o jsonpath={.contexts[0].name}/{..namespace}"), "staging/shop");

    window.click(".context-row", "prod");
    window.click("button", "Favourite");
    window.sees("[aria-pressed=true].star", "Favourite");
    window.click("button", "blue");
    window.click("button", "Rename…");
    window.fill("dialog input", "staging");
    window.click("dialog button", "Rename");
    window.sees("dialog [role=alert]", "already has a context named \"staging\"");
    window.screenshot("rename");
    window.fill("dialog input", "world");
    window.click("dialog button", "Rename");
    window.sees("header li", "world Live");
    window.sees("header li [data-colour=blue]", "");
    window.sees(".card h2", "world");
    assert_eq!(window.texts("nav .context-name"), ["world", "staging"]);
    window.screenshot("manager");

    window.click("button", "Export…");
    window.click("dialog button", "Export");
    window.sees(".card", "Exported to ~/world.kubeconfig");
    assert_eq!(home.kubectl("get pods -A -o name --kubeconfig=world.kubeconfig"), "pod/web\n");

    let before = home.read("config");
    window.click("input", "Select world");
    window.click("input", "Select staging");
    window.click("button", "Delete 2…");
    window.sees("dialog", "1 watcher will stop");
    window.click("dialog label", "cluster prod, cluster staging, user prod, user staging");
    window.screenshot("delete");
    window.click("dialog button", "Delete");
    window.sees("h2", "No contexts");
    wait_equal(|| cluster.watches("pods"), 0);
    assert!(!home.read("config").contains(ADMIN_TOKEN));
    window.sees(".notice", "Deleted 2 contexts");
    window.click("button", "Undo");
    window.sees("header li", "world Live");
    assert_eq!(home.read("config"), before);
    window.click("[role=tab]", "Backups");
    window.sees("li", "Renamed prod to world");
    window.screenshot("backups");
}

#[test]
fn an_import_is_previewed_and_a_source_is_added_live() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    let exec = json!({ "exec": { "apiVersion": "client.authentication.k8s.io/v1beta1", "command": "cloud", "args": ["get token"] } });
    let text = Home::config_text(&[(
        "prod",
        json!({ "server": "https://other.invalid", "certificate-authority": "/etc/other.crt" }),
        exec,
    )]);
    window.press(&["m"]);
    window.click("button", "Import…");
    window.fill("textarea", &text);
    window.click("button", "Preview");
    window.sees(".entry", "Runs on your computer when opened: cloud \"get token\"");
    window.sees(".entry", "Reads /etc/other.crt");
    window.fill("[aria-label='New name of context prod']", "other");
    window.screenshot("import");
    window.click("dialog button", "Import");
    window.sees(".context-row", "other.crt does not exist");
    assert_eq!(
        home.kubectl("config view -o jsonpath={.contexts[0].context}"),
        r#"{"cluster":"prod-2","user":"prod-2"}"#
    );
    assert_eq!(cluster.finished("WATCH", "pods"), 0);

    ["one", "two"].iter().for_each(|name| {
        drop(home.write(&format!("more/{name}.yaml"), Home::config_text(&[cluster.context("admin")])))
    });
    window.click("[role=tab]", "Sources");
    window.click("button", "Add source…");
    window.fill("dialog input", "~/more");
    window.click("dialog button", "Add");
    window.sees(".lines li", "more Remove");
    window.screenshot("sources");
    window.click("nav [role=option]", "two.yaml");
    window.sees("header li", "two.yaml Live");
    window.press(&["m"]);
    window.click("[role=tab]", "Sources");
    window.click("button", "Remove");
    window.sees(".banner", "was removed");
}
