use kubetend_testkit::{workloads::bare_pod, *};

use crate::*;

/// A server that refuses everything at once, for contexts whose data does not matter.
fn refusing() -> ScriptedServer {
    ScriptedServer::start(|exchange| exchange.json(403, &json!({})))
}

/// A home with these contexts on one server.
fn home_with(server: &ScriptedServer, names: &[&str]) -> Home {
    let home = Home::default();
    home.write_config(&names.iter().map(|name| (*name, server.entry(), json!({}))).collect::<Vec<_>>());
    home
}

fn manager(home: &Home) -> Window {
    let window = open(home, &[]);
    window.press(&["m"]);
    window.sees(".card h2", "");
    window
}

fn stored_marks(home: &Home) -> Json {
    serde_json::from_str::<Json>(&home.read(SETTINGS)).unwrap_or_default()["marks"].take()
}

/// The manager, with the contexts `prod`, which is watched, and `staging`.
fn manager_on(cluster: &Cluster) -> (Home, Window) {
    let (home, window) = on_cluster(cluster, &[]);
    window.click("button", "Manage");
    window.sees(".context-row", "staging");
    (home, window)
}

#[test]
fn the_manager_opens_on_the_context_in_view() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("prod"), cluster.context("staging")]);
    let window = open(&home, &["--context", "staging"]);
    window.click("button", "Manage");
    window.sees(".context-row[aria-selected=true]", "staging");
}

#[test]
fn a_context_is_tested_made_current_and_given_a_namespace() {
    let cluster = Cluster::start();
    let (home, window) = manager_on(&cluster);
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
}

#[test]
fn a_renamed_context_keeps_its_marks_and_is_exported_by_its_new_name() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (home, window) = manager_on(&cluster);
    window.click(".context-row", "prod");
    window.click("button", "Favourite");
    window.sees("[aria-pressed=true].star", "Favourite");
    window.click("button", "blue");
    window.click("button", "Rename…");
    window.fill("dialog input", "staging");
    window.click("dialog button", "Rename");
    window.sees("dialog [role=alert]", "already has a context named \"staging\"");
    window.check_screen("rename");
    window.fill("dialog input", "world");
    window.click("dialog button", "Rename");
    window.sees("header li", "world Live");
    window.sees("header li [data-colour=blue]", "");
    window.sees(".card h2", "world");
    assert_eq!(window.texts(".context-row .context-name"), ["world", "staging"]);
    window.check_screen("manager");

    window.click("button", "Export…");
    window.click("dialog button", "Export");
    window.sees(".card", "Exported to ~/world.kubeconfig");
    assert_eq!(home.kubectl("get pods -A -o name --kubeconfig=world.kubeconfig"), "pod/web\n");

    window.click("[role=tab]", "Backups");
    window.sees("li", "Renamed prod to world");
    window.check_screen("backups");
}

#[test]
fn deleted_contexts_stop_their_watchers_and_come_back_by_undo() {
    let cluster = Cluster::start();
    let (home, window) = manager_on(&cluster);
    let before = home.read("config");
    window.click(".context-row [data-name=prod]", "");
    window.click(".context-row [data-name=staging]", "");
    window.click("button", "Delete 2…");
    window.sees("dialog", "1 watcher will stop");
    window.click("dialog label", "cluster prod, cluster staging, user prod and user staging");
    window.check_screen("delete");
    window.click("dialog button", "Delete");
    window.sees("h2", "No contexts");
    wait_equal(|| cluster.watches("pods"), 0);
    assert!(!home.read("config").contains(ADMIN_TOKEN));
    window.sees(".notice", "Deleted 2 contexts");
    window.click("button", "Undo");
    window.sees("header li", "prod Live");
    assert_eq!(home.read("config"), before);
}

#[test]
fn an_import_is_previewed_and_disturbs_no_watch() {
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
    window.check_screen("import");
    window.click("dialog button", "Import");
    window.sees(".context-row", "other.crt does not exist");
    assert_eq!(
        home.kubectl("config view -o jsonpath={.contexts[0].context}"),
        r#"{"cluster":"prod-2","user":"prod-2"}"#
    );
    assert_eq!(cluster.finished("WATCH", "pods"), 0);
}

#[test]
fn a_folder_is_added_as_a_source_and_removed_live() {
    let cluster = Cluster::start();
    let (home, window) = manager_on(&cluster);
    for name in ["one", "two"] {
        home.write(&format!("more/{name}.yaml"), Home::config_text(&[cluster.context("admin")]));
    }
    window.click("[role=tab]", "Sources");
    window.click("button", "Add source…");
    window.fill("dialog input", "~/more");
    window.click("dialog button", "Add");
    window.sees(".lines li", "more Remove");
    window.check_screen("sources");
    window.click("nav [role=option]", "two.yaml");
    window.sees("header li", "two.yaml Live");
    window.press(&["m"]);
    window.click("[role=tab]", "Sources");
    window.click("button", "Remove");
    window.sees(".outcome", "No longer following");
    window.sees(".banner", "was removed");
}

#[test]
fn thirty_eks_contexts_are_told_apart_and_one_takes_an_alias() {
    let regions = ["eu-west-1", "us-east-1", "ap-southeast-2"];
    let clusters = ["shop", "checkout", "search", "identity", "payments-platform"];
    let arns: Vec<_> = regions
        .iter()
        .flat_map(|region| clusters.map(|cluster| format!("arn:aws:eks:{region}:123456789012:cluster/{cluster}")))
        .flat_map(|arn| ["prod", "staging"].map(|stage| format!("{arn}-{stage}")))
        .collect();
    let server = refusing();
    let home = home_with(&server, &arns.iter().map(String::as_str).collect::<Vec<_>>());
    let window = manager(&home);
    let before = home.read("config");
    window.resize(900, 600);
    window.check_screen("manager-eks");
    window.fill(".toolbar [type=search]", "eks shop-prod");
    let names = || window.texts(".context-row .context-name");
    wait_equal(names, ["shop-prod · ap-southeast-2", "shop-prod · eu-west-1", "shop-prod · us-east-1"]);
    window.click(".context-row", "eu-west-1");
    window.sees(".card", &format!("Name {} Provider EKS", arns[0]));
    window.sees(".card [aria-pressed=true]", "Whole cluster");
    assert_eq!(
        window.run("return all('.context-row.active .context-name')[0].title"),
        format!("{} in {}", arns[0], home.config().display())
    );

    window.fill("[aria-label=Alias]", "shop-prod · us-east-1");
    window.sees(".card [role=alert]", "could be taken for the context shop-prod · us-east-1");
    window.check_screen("alias-refused");
    window.fill("[aria-label=Alias]", "");
    window.click("input", "Alias");
    window.type_text("<b>till</b>");
    window.press(&[keys::ENTER]);
    window.sees(".card h2", "<b>till</b>");
    window.fill(".toolbar [type=search]", "till");
    wait_equal(names, ["<b>till</b>"]);
    assert_eq!((home.read("config"), window.texts(".card [role=alert]").len()), (before, 0));
}

#[test]
fn production_outlasts_a_colour_and_is_narrowed_or_lifted_only_after_a_question() {
    let server = refusing();
    let home = home_with(&server, &["shop", "test"]);
    home.kubectl("config set-context shop --namespace=checkout");
    let window = manager(&home);
    let tagged = || window.texts(".context-row:has(.tag.bad) .context-name");
    window.click("[aria-label=Production] button", "Whole cluster");
    wait_equal(tagged, ["shop", "test"]);
    window.click(".card button", "green");
    wait_equal(|| stored_marks(&home)["shop"]["colour"].take(), json!("green"));
    window.sees("[aria-label=Production] [aria-pressed=true]", "Whole cluster");
    window.check_screen("production");

    window.click("[aria-label=Production] button", "Only checkout");
    window.click("dialog button", "Only this namespace");
    wait_equal(tagged, ["shop"]);
    window.sees(".card", "starts locked in checkout");
    window.check_screen("production-namespace");

    window.click("[aria-label=Production] button", "No");
    window.sees("dialog", "Is shop not production?");
    window.check_screen("production-off");
    assert_eq!(tagged(), ["shop"]);
    window.click("dialog button", "Not production");
    wait_equal(tagged, [""; 0]);
    wait_equal(|| window.title().contains("PRODUCTION"), false);
}

#[test]
fn the_card_stays_on_its_context_when_the_list_changes() {
    let server = refusing();
    let home = home_with(&server, &["a", "b"]);
    let favourite = json!({ "favourite": true, "colour": null });
    let settings = json!({ "version": 1, "marks": { "a": favourite, "b": favourite } });
    home.write(SETTINGS, settings.to_string());
    let window = manager(&home);
    window.click(".card button", "Favourite");
    wait_equal(|| window.texts(".context-row .context-name"), ["b", "a"]);
    window.click(".card button", "Whole cluster");
    wait_equal(|| stored_marks(&home), json!({ "a": { "favourite": false, "colour": "red" }, "b": favourite }));

    window.run("for (const css of ['.card button.star', '.card [aria-label=blue]']) all(css)[0].click()");
    wait_equal(|| stored_marks(&home)["a"].take(), json!({ "favourite": true, "colour": "blue" }));
    home.kubectl("config rename-context a z");
    window.sees(".card h2", "z");
    home.kubectl("config delete-context z");
    window.sees(".card", "Choose a context");
}

#[test]
fn each_edit_shows_its_own_outcome_and_deleting_the_current_context_is_warned_of() {
    let server = refusing();
    let home = home_with(&server, &["a", "b"]);
    let window = manager(&home);
    let notice_is = |text: &str| wait_equal(|| window.texts(".page .notice"), [text]);
    window.click(".context-row .context-name", "b");
    window.click("button", "Rename…");
    window.fill("dialog input", "c");
    window.click("dialog button", "Rename");
    notice_is("Renamed b to c Undo");
    window.click(".page .notice button", "Undo");
    notice_is("Undone: Renamed b to c");
    window.sees(".card h2", "b");
    window.click("button", "Delete…");
    window.sees("dialog", "No watcher will stop");
    assert!(!window.texts("dialog").concat().contains("current context"));
    window.click("dialog button", "Delete");
    notice_is("Deleted b Undo");

    window.click(".context-row .context-name", "a");
    window.click("button", "Delete…");
    window.sees("dialog .warning", "a is the current context");
}

#[test]
fn three_defaults_are_told_apart_in_the_list_the_dialog_and_the_result() {
    let server = refusing();
    let home = home_with(&server, &["main"]);
    let text = Home::config_text(&[("default", server.entry(), json!({}))]);
    let sources = ["k3s", "lab", "pi"].map(|folder| home.write(&format!("{folder}/config"), &text));
    home.write(SETTINGS, json!({ "version": 1, "sources": sources }).to_string());
    let window = manager(&home);
    assert_eq!(
        window.texts(".context-row .context-name"),
        ["default · k3s/config", "default · lab/config", "default · pi/config", "main"]
    );
    window.click(".context-row", "lab/config");
    window.click("button", "Delete…");
    window.sees("dialog h2", "Delete default · lab/config?");
    window.click("dialog button", "Delete");
    window.sees(".page .notice", "Deleted default · lab/config");
    assert_eq!(sources.map(|file| std::fs::read_to_string(file).unwrap() == text), [true, false, true]);
}

#[test]
fn an_import_takes_one_source_proposes_free_names_and_says_whom_a_replacement_touches() {
    let server = refusing();
    let home = home_with(&server, &["kubernetes", "kubernetes-2"]);
    home.kubectl("config set-context shares --cluster=kubernetes-2 --user=kubernetes");
    let text = Home::config_text(&[("kubernetes", server.entry(), json!({ "token": "another" }))]);
    let window = manager(&home);
    window.click("button", "Import…");
    window.fill("dialog input", "~/other");
    window.fill("textarea", &text);
    window.sees("dialog [role=alert]", "not both");
    assert_eq!(window.texts("dialog button:disabled"), ["Preview"]);
    window.fill("dialog input", "");
    window.click("button", "Preview");
    window.fill("[aria-label='What to do with user kubernetes']", "replace");
    window.sees(".entry .warning", "kubernetes and shares use your user of this name");
    window.check_screen("import-replace");
    let name = "[aria-label='New name of context kubernetes']";
    assert_eq!(window.run(&format!("return all(\"{name}\")[0].value")), "kubernetes-3");
    window.fill(name, "third ");
    window.click("dialog button", "Import");
    window.sees(".page .notice", "Imported 1 context");
    assert_eq!(home.kubectl("config get-contexts -o name"), "kubernetes\nkubernetes-2\nshares\nthird\n");
}

#[test]
fn a_clean_up_lists_reasons_asks_servers_on_request_and_is_undone_in_one_step() {
    let home = Home::default();
    let server = refusing();
    let other = refusing();
    let dead = Relay::start(Protocol::Plain, server.port());
    dead.set_blocked(true);
    home.write("old.crt", include_str!("../core/expired.crt"));
    home.write("old.key", server.authority.client("me").key);
    let expired = json!({ "client-certificate": "old.crt", "client-key": "old.key" });
    let gone = json!({ "server": dead.url("https"), "insecure-skip-tls-verify": true });
    home.write_config(&[
        ("main", server.entry(), json!({})),
        ("refuses", other.entry(), home.short_lived_login()),
        ("arn:aws:eks:eu-west-1:123456789012:cluster/old-prod", gone, json!({})),
        ("kubeadm", server.entry(), expired.clone()),
        ("spared", server.entry(), expired),
    ]);
    home.kubectl("config set-context minikube --cluster=minikube");
    let window = manager(&home);
    let before = home.read("config");
    window.resize(900, 600);
    window.click("button", "Clean up…");
    wait_equal(
        || window.texts(".picks li"),
        [
            "kubeadm Expired: its client certificate expired on 2021-03-04",
            "minikube Dangling: cluster \"minikube\" is not defined",
            "spared Expired: its client certificate expired on 2021-03-04",
        ],
    );
    window.click("input", "Delete spared");
    window.sees("dialog button", "Delete 2 contexts");
    assert_eq!(other.requests("").len(), 0);
    window.click("button", "Check servers");
    window.sees(".survey", "2 of 3 answered");
    window.sees(".picks li", "old-prod · eu-west-1 Production No answer: cannot reach 127.0.0.1");
    window.sees("dialog", "2 of 4 selected");
    window.click("input", "Delete old-prod");
    window.sees("dialog .prune", "old-prod");
    window.check_screen("clean-up");
    window.click("dialog button", "Delete 3 contexts");
    window.sees(".page .notice", "Deleted 3 contexts");
    assert_eq!(home.kubectl("config get-contexts -o name"), "main\nrefuses\nspared\n");
    window.click(".page .notice button", "Undo");
    window.sees(".page .notice", "Undone");
    assert_eq!((home.read("config"), home.read("runs")), (before, String::new()));
}
