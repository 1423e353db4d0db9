use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

#[test]
fn a_login_that_needs_a_terminal_gets_the_docks_when_the_user_asks() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(bare_pod("shop", "web"));
    home.write_config(&[("prod", cluster.entry(), home.password_login("Always"))]);
    let window = open(&home, &[]);
    window.sees(".banner", "prod needs you to log in");
    assert_eq!(home.read("runs"), "");
    window.click("button", "Log in on a terminal");
    window.sees(SCREEN, "Password:");
    window.check_screen("login-terminal");
    window.type_text("wrong");
    window.press(&[ENTER]);
    window.sees("[data-region=dock] .banner", "The login to prod failed");
    window.check_screen("login-terminal-failed");
    window.click("button", "Try again");
    window.sees(SCREEN, "Sorry Password:");
    // The rest of a double click lands on Cancel.
    window.run("all('button[slot=tools]')[0].dispatchEvent(new MouseEvent('click', { detail: 2, bubbles: true }))");
    // An echo of the first attempt would have come before its refusal.
    assert!(!window.texts(SCREEN).concat().contains("wrong"));
    window.type_text("sesame");
    assert!(!window.texts("body").concat().contains("sesame"));
    window.press(&[ENTER]);
    window.sees(".notice", "Logged in to prod");
    window.sees("[role=row]", "web");
    assert_eq!((window.texts("[data-region=dock]").len(), home.read("runs").lines().count()), (0, 2));
}

#[test]
fn many_contexts_that_need_a_login_are_offered_one_after_another() {
    let server = ScriptedServer::start(|_| Ok(()));
    let home = Home::default();
    let names = ["eu-west-1", "us-east-1", "ap-south-1"]
        .map(|region| format!("arn:aws:eks:{region}:123456789012:cluster/shop"));
    home.write_config(&names.each_ref().map(|name| (name.as_str(), server.entry(), home.password_login("Always"))));
    let view = json!({ "contexts": names, "resource": "pods", "namespaced": true, "namespaces": null });
    home.write(SETTINGS, json!({ "version": 1, "preferences": { "view": view } }).to_string());
    let window = open(&home, &[]);
    window.resize(900, 600);
    window.sees(".banner", "3 contexts are not live: 3 not logged in");
    window.click(".banner button", "Log in to");
    window.sees(SCREEN, "Password:");
    window.check_screen("login-many");
    window.press(&[CONTROL, "c"]);
    window.sees("[data-region=dock] .banner", "The login to shop · ap-south-1 was stopped");
}

#[test]
fn test_connection_says_step_by_step_how_far_it_gets() {
    let cluster = Cluster::start();
    let home = Home::default();
    let misnamed = cluster.entry_at(&format!("https://localhost:{}", cluster.port));
    home.write_config(&[cluster.context("good"), ("misnamed", misnamed, json!({}))]);
    let window = open(&home, &[]);
    window.click("button", "Manage");
    window.click(".context-row", "good");
    window.click("button", "Test connection");
    window.sees(".steps li", "You are OK admin, in system:masters");
    window.sees(".steps li", "May list OK Everywhere: pods");
    window.check_screen("checkup");
    window.click(".context-row", "misnamed");
    window.click("button", "Test connection");
    window.sees(".steps li", "TLS Failed localhost");
    window.sees(".card", "Not connected");
    window.resize(900, 600);
    window.check_screen("checkup-failed");
}
