//! Changes to rows: the preview, the lock, the results and the undo.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

pub const WEB: &str = "/apis/apps/v1/namespaces/shop/deployments/web";
pub const READY: &str = "dialog .primary:enabled";
pub const RECORDS: &str = "[aria-label^=Changes] li";

#[track_caller]
pub fn select_all(window: &Window, rows: usize) {
    window.run("all('[role=grid]')[0].focus()");
    window.press(&[CONTROL, "a"]);
    window.sees("header button", &format!("{rows} selected"));
}

/// A window on the Deployments of the first context.
pub fn on_deployments(cluster: &Cluster, contexts: &[(&str, Json, Json)], args: &[&str]) -> (Home, Window) {
    cluster.api.create(deployment("shop", "web", 2));
    let home = Home::default();
    home.write_config(contexts);
    home.kubectl(&format!("config set-context {} --namespace=shop", contexts[0].0));
    let window = open(&home, args);
    window.click("nav button", "Deployments");
    window.sees(ROWS, "web");
    window.run("all('[role=grid]')[0].focus()");
    (home, window)
}

#[test]
fn a_preview_shows_production_and_its_lock_only_in_the_namespace_that_is_production() {
    let cluster = Cluster::start();
    cluster.api.create(namespace("test"));
    cluster.api.create(deployment("test", "trial", 1));
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.invoke("set_production", json!({ "context": "lab", "production": "namespace" })).unwrap();
    window.press(&["r"]);
    window.sees("dialog .banner", "lab is locked in shop");
    window.sees("dialog .where", "PRODUCTION");
    window.press(&[ESCAPE]);

    command(&window, "deploy test", "test");
    window.click(ROWS, "trial");
    window.press(&["r"]);
    window.sees(READY, "Restart");
    assert_eq!(window.texts("dialog :is(.banner, .production)"), [""; 0]);
    window.press(&[ESCAPE]);

    // The Namespace field names an unlocked namespace, but the object is cluster-scoped.
    editor::write(&window, &namespace("team").to_string());
    window.fill("[aria-label=Namespace]", "test");
    wait_equal(|| window.texts("[aria-label=Dock] .banner").len(), 0);
    window.click(".tools button", "Preview…");
    window.sees("[aria-label=Dock] .banner", "lab is locked in shop");
}

#[test]
fn production_is_unlocked_scaled_once_by_a_double_click_and_put_back() {
    let cluster = Cluster::audited();
    let (home, window) =
        on_deployments(&cluster, &[("shop-prod", cluster.entry(), json!({ "token": SECOND_TOKEN }))], &[]);
    home.kubectl("annotate deploy/web meta.helm.sh/release-name=store --token=admin-token");
    window.sees("header button", "Locked");
    window.press(&[SHIFT, "S"]);
    window.sees("dialog .banner", "shop-prod is locked");
    wait_equal(|| window.run("return all('[aria-label=Replicas]')[0].value"), "2");
    window.type_text("5");
    window.check_screen("change-locked");
    assert!(window.texts(READY).is_empty() && !cluster.audit().writes.iter().any(|it| it.user == "second"));

    window.click("dialog button", "Unlock for 15 minutes");
    window.sees(READY, "Scale");
    window.sees("dialog .where", &format!("shop-prod {}", cluster.api.url));
    window.sees("dialog .note", "The Helm release store manages Deployment shop/web");
    assert_eq!(window.texts(".diff :is(.removed, .added)"), ["- replicas: 2", "+ replicas: 5"]);
    window.check_screen("change");
    // Both the typing and the unlock start a preview, and the button is disabled while one runs.
    let double_click = format!("const it = all({READY:?})[0]; it?.click(); it?.click(); return !!it");
    wait_until("the button", || window.run(&double_click) == true);
    window.sees(".notice", "Sent: scale Deployment shop/web from 2 to 5, in shop-prod");
    window.sees("[aria-label^=Changes] li", "Under way");
    window.sees("header button", "Unlocked for 15 min");
    window.check_screen("changes");
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 5);

    window.reload();
    show_panel(&window, "1 change under way");
    window.click("button", "Undo: scale");
    window.sees(".diff .added", "replicas: 2");
    window.click(READY, "Undo");
    window.sees("[aria-label^=Changes] li", "Undone");
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 2);
    let is_scale = |uri: &str| uri.contains("/scale") && !uri.contains("dryRun");
    wait_equal(|| cluster.audit().writes.iter().filter(|it| it.user == "second" && is_scale(&it.uri)).count(), 2);
    window.press(&["w"]);
    window.click("[role=tab]", "Timeline");
    window.sees(".timeline", "kubectl --context=shop-prod --namespace=shop scale deployments.apps/web --replicas=5");
}

#[test]
fn rows_of_several_contexts_each_get_their_own_result() {
    let cluster = Cluster::start();
    let other = Cluster::start();
    let long = "a-deployment-whose-name-is-as-long-as-names-can-be-made-at-all";
    for app in ["web", long] {
        other.api.create(deployment("shop", app, 1));
    }
    let reader = ("reader", cluster.entry(), json!({ "token": READER_TOKEN }));
    let (_home, window) = on_deployments(&cluster, &[cluster.context("one"), other.context("two"), reader], &[]);
    window.tick("two");
    window.tick("reader");
    wait_equal(|| window.texts(ROWS).len(), 4);
    select_all(&window, 4);
    window.press(&["r"]);
    window.sees(READY, "Restart 3");
    window.sees("dialog [aria-label=reader]", "Forbidden");
    window.check_screen("change-many");
    other.api.delete(WEB);
    other.api.create(deployment("shop", "web", 1));
    window.press(&[CONTROL, ENTER]);
    window.sees("dialog footer", "3 objects: 2 changed, 1 not made; 1 other left out");
    window.sees("dialog [aria-label=two]", "was deleted and recreated");
    window.check_screen("change-results");
    let is_restarted =
        |api: &Api, name| api.get(&WEB.replace("web", name))["spec"]["template"]["metadata"]["annotations"].is_object();
    assert_eq!(
        [is_restarted(&cluster.api, "web"), is_restarted(&other.api, long), is_restarted(&other.api, "web")],
        [true, true, false]
    );

    window.click("dialog button", "Preview again");
    window.click(READY, "Restart 1");
    wait_until("the restart", || is_restarted(&other.api, "web"));
    assert_eq!(cluster.api.get(WEB)["metadata"]["generation"], 2);
}

#[test]
fn what_the_role_forbids_is_disabled_with_the_reason() {
    let cluster = Cluster::start();
    let developer = ("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }));
    let (_home, window) = on_deployments(&cluster, &[developer], &[]);
    window.right_click(ROWS, "web");
    window.click("[aria-disabled=true]", "Delete…");
    window.sees("[role=tooltip]", "Your role may not delete deployments in shop");
    window.check_screen("change-forbidden");
}

#[test]
fn read_only_refuses_every_change_and_every_unlock() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("admin")], &["--read-only"]);
    window.sees("header button", "Read-only");
    let change = json!({ "action": "scale", "resource": "deploy", "namespace": "shop", "name": "web", "replicas": 0 });
    for (command, arguments) in [
        ("preview_change", json!({ "context": "admin", "change": change })),
        ("set_lock", json!({ "context": "admin", "locked": false })),
    ] {
        assert_eq!(window.invoke(command, arguments).unwrap_err()["code"], "contextLocked");
    }
    window.press(&[SHIFT, "A"]);
    window.sees(".notice", "the app was started with --read-only");
}

#[test]
fn a_namespace_is_deleted_only_by_its_name_and_an_open_preview_does_not_follow_its_context_elsewhere() {
    let cluster = Cluster::start();
    let other = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.press(&[CONTROL, "d"]);
    window.sees(READY, "Delete");
    other.api.create(deployment("shop", "web", 2));
    home.write_config(&[other.context("lab")]);
    window.sees("dialog [role=alert]", "pointed at another cluster");
    window.fill("[aria-label=Cascade]", "orphan");
    wait_equal(|| window.texts("dialog [aria-busy=false] [role=alert]").len(), 1);
    assert_eq!(window.texts(READY), [""; 0]);
    window.press(&[ESCAPE]);

    command(&window, "namespaces", "Namespaces");
    window.right_click(ROWS, "shop");
    window.click("[role=menuitem]", "Delete…");
    window.sees("dialog .note", "Everything in the namespace shop is deleted with it");
    window.fill("[aria-label='Type shop']", "sho");
    window.press(&[CONTROL, ENTER]);
    window.check_screen("change-typed");
    assert_eq!(window.texts(READY), [""; 0]);
    window.fill("[aria-label='Type shop']", "shop");
    window.click(READY, "Delete");
    window.sees(ROWS, "shop Terminating");
    assert_eq!(cluster.api.get("/api/v1/namespaces/shop")["status"]["phase"], "Active");
}

#[test]
fn many_rows_are_one_record_with_one_undo_which_can_be_undone() {
    let cluster = Cluster::start();
    let other = Cluster::start();
    other.api.create(deployment("shop", "web", 1));
    for number in 0..18 {
        cluster.api.create(deployment("shop", &format!("app-{number}"), 1));
    }
    let (home, window) = on_deployments(&cluster, &[cluster.context("one"), other.context("two")], &[]);
    let paused = || {
        let lists = [&cluster, &other].map(|it| it.api.get("/apis/apps/v1/namespaces/shop/deployments"));
        lists
            .iter()
            .flat_map(|list| list["items"].as_array().unwrap())
            .filter(|it| it["spec"]["paused"] == true)
            .count()
    };
    window.tick("two");
    wait_equal(|| window.texts(ROWS).len(), 20);
    select_all(&window, 20);
    window.press(&["z"]);
    window.click(READY, "Pause 20 objects");
    window.sees(".notice", "and 19 more, in 2 contexts");
    assert_eq!(paused(), 20);

    signal(window.pid, "KILL");
    let window = open(&home, &[]);
    window.click("footer button", "Changes");
    window.sees(RECORDS, "20 objects changed");
    assert_eq!((window.texts(RECORDS).len(), window.texts(".notice").len()), (1, 0));
    window.click("button", "Undo: pause");
    window.sees(READY, "Undo 20 objects");
    window.check_screen("undo-many");
    window.click(READY, "Undo");
    window.sees(RECORDS, "20 objects undone");
    assert_eq!((paused(), window.texts(RECORDS).len()), (0, 2));

    window.click("button", "Undo: undo: pause");
    window.click(READY, "Undo 20 objects");
    window.sees(RECORDS, "Undo: undo: pause");
    wait_equal(paused, 20);

    other.api.delete(WEB);
    window.click("button", "Undo: undo: undo: pause");
    window.sees("dialog [aria-label=two]", "Refused");
    window.click(READY, "Undo 19 objects");
    window.sees("dialog footer", "19 objects changed; 1 other left out");
    window.sees(RECORDS, "Partly undone");
    assert_eq!(paused(), 0);
}

#[test]
fn many_rows_that_each_ask_for_a_name_are_confirmed_by_their_count_and_context() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    for number in 0..5 {
        cluster.api.create(namespace(&format!("team-{number}")));
    }
    command(&window, "namespaces", "Namespaces");
    window.fill("[data-focus=filter]", "team-");
    wait_equal(|| window.texts(ROWS).len(), 5);
    select_all(&window, 5);
    window.press(&[CONTROL, "d"]);
    window.sees(".confirmation", "team-0, team-1, team-2, team-3, team-4 Type 5 changes in lab");
    window.fill(".confirmation input", "team-0");
    window.check_screen("change-typed-many");
    assert_eq!(window.texts(READY), [""; 0]);
    window.fill(".confirmation input", "5 changes in lab");
    window.click(READY, "Delete 5 objects");
    window.sees(".notice", "Done: delete Namespace team-0, and 4 more");
    assert_eq!(cluster.api.get("/api/v1/namespaces/team-4")["status"]["phase"], "Terminating");
}

#[test]
fn a_long_journal_is_drawn_in_part_and_an_earlier_day_has_its_date() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let apply = "const apply = async (names) => {
        const text = names.map((name) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } })).join('\\n---\\n');
        const { token } = await call('preview_change', { context: 'lab', change: { action: 'apply', text } });
        await call('commit_change', { token });
    };";
    for hundred in 0..5 {
        window.run(&format!(
            "{apply} await Promise.all([...Array(100).keys()].map((it) => apply([`one-{hundred}-${{it}}`])))"
        ));
    }
    window.press(&["u"]);
    window.sees(RECORDS, "450 earlier changes");
    window.run(&format!("{apply} apply([...Array(1000).keys()].map((it) => `many-${{it}}`))"));
    window.sees(RECORDS, " waiting");
    // The writes go one by one, and on a busy machine all of them take longer than one wait may.
    for number in [250, 500, 750] {
        eventually(|| cluster.api.json("GET", &format!("/api/v1/namespaces/shop/configmaps/many-{number}"), None));
    }
    window.sees(RECORDS, "1,000 objects created");
    window.click("summary", "1,000 objects");
    window.sees(RECORDS, "900 more objects");
    let elements = window.run("return all('[aria-label^=Changes] *').length");
    assert!(elements.as_u64() < Some(2000), "{elements}");

    assert_eq!(window.texts("time .day"), [""; 0]);
    let day = window.run(
        "const at = new Date((await call('list_changes'))[0].at);
        Date.now = () => at.getTime() + 48 * 3600e3;
        return at.toLocaleDateString('sv');",
    );
    window.sees("time .day", day.as_str().unwrap());
    window.check_screen("changes-long");
}
