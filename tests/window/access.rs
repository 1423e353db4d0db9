//! The way from "Forbidden" to the missing rule, and links that start no login.

use kubetend_testkit::*;

use crate::*;

#[test]
fn forbidden_leads_to_a_rule_that_allows_the_request() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[
        ("lab", cluster.entry(), json!({ "token": ADMIN_TOKEN, "as": "newcomer" })),
        cluster.context("admin"),
    ]);
    let window = open(&home, &["-n", "shop", "deployments.apps"]);
    window.click("button", "Which rule is missing?");
    window.sees("dialog", "This knows RBAC only");
    window.sees("dialog [role=status]", "Not all roles and bindings could be read");
    window.check_screen("missing-rule");
    let rule = window.run("return all('dialog pre')[0].textContent");
    home.kubectl(&format!("--context=admin create -f {}", home.write("rule.yaml", rule.as_str().unwrap()).display()));
    window.click("dialog button", "Close");
    window.invoke("restart_all", json!({})).unwrap();
    window.sees("header li", "lab Live");
}

#[test]
fn a_link_starts_no_login_until_the_user_opens_it() {
    let cluster = Cluster::start();
    cluster.api.create(workloads::deployment("shop", "web", 1));
    let home = Home::default();
    let credential = json!({ "apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": { "token": ADMIN_TOKEN } });
    let plugin =
        home.write_script("login", &format!("echo ran >{}; echo '{credential}'", home.path("logins").display()));
    let exec = json!({ "apiVersion": credential["apiVersion"], "command": plugin, "interactiveMode": "Never" });
    home.write_config(&[("mine", cluster.entry(), json!({ "exec": exec }))]);
    let server = cluster.entry()["server"].as_str().unwrap().to_owned();
    let link = format!(
        "kubetend://open?context=theirs&server={server}&resource=deployments.apps&namespace=shop&name=web&from=1000&to=2000"
    );
    let window = Window::open(program(), &home, &[&link]);
    window.sees("dialog", "It leads to deployments.apps shop/web in theirs");
    window.check_screen("link");
    assert!(window.watchers().is_empty() && home.read("logins").is_empty());

    window.click("dialog .primary:enabled", "Open");
    window.sees("aside h2", "web");
    window.click("footer button", "Range: 1970-01-01");
    window.check_screen("time-range");
    window.click("dialog button", "Clear the range");
    wait_until("the range to end", || !window.texts("footer").concat().contains("Range"));
}
