//! The editor: its help, its refusals, and that it loses no text.

use kubetend_testkit::{keys::*, *};

use crate::{changes::*, *};

pub const TEXT: &str = ".page:not([inert]) .cm-content";

/// Finds `old` with the editor's search, and types over it.
#[track_caller]
pub fn retype(window: &Window, old: &str, new: &str) {
    window.click(".tools button", "Search");
    window.press(&[CONTROL, "a"]);
    window.type_text(old);
    window.press(&[ENTER]);
    window.press(&[ESCAPE]);
    wait_equal(|| window.run("return String(getSelection())"), old);
    window.type_text(new);
}

#[test]
fn an_edit_is_helped_refused_at_its_line_settled_and_saved() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.press(&["e"]);
    window.sees(TEXT, "kind: Deployment");
    focus_is_in(&window, ".cm-content");
    retype(&window, "replicas: 2", "replicas: -3");
    window.sees("[aria-label='Field help']", "spec.replicas integer Number of desired pods");
    window.press(&[ENTER]);
    window.type_text("minR");
    window.sees(".cm-tooltip-autocomplete", "minReadySeconds");
    window.sees(".cm-completionInfo", "Minimum number of seconds");
    window.check_screen("editor");
    window.click(".cm-tooltip-autocomplete li", "minReadySeconds");
    window.type_text("7");
    window.press(&[CONTROL, "s"]);
    window.sees(".refusal", "spec.replicas Invalid value: -3");
    assert_eq!(window.texts(".cm-lintRange-error").concat().replace(' ', ""), "replicas:-3");
    window.check_screen("editor-refused");

    [BACKSPACE; 2].iter().for_each(|key| window.press(&[key]));
    window.type_text("3");
    cluster.api.patch(WEB, json!({ "metadata": { "labels": { "theirs": "kept" } }, "spec": { "replicas": 9 } }));
    window.press(&[CONTROL, "s"]);
    window.sees(".refusal", "Take theirs 9 Keep yours 3");
    window.check_screen("editor-conflict");
    window.click("button", "Keep yours");
    window.sees(READY, "Save");
    wait_equal(
        || window.texts(".diff :is(.removed, .added)"),
        ["+ minReadySeconds: 7", "- replicas: 9", "+ replicas: 3"],
    );
    window.check_screen("editor-preview");
    window.press(&[CONTROL, ENTER]);
    window.sees(".notice", "Sent: edit Deployment shop/web");
    let web = cluster.api.get(WEB);
    assert_eq!(
        json!([web["spec"]["replicas"], web["spec"]["minReadySeconds"], web["metadata"]["labels"]["theirs"]]),
        json!([3, 7, "kept"])
    );
    assert_eq!(window.texts(TEXT), [""; 0]);
    focus_is_in(&window, "[role=grid]");
    window.click("button", "Undo: edit");
    window.click(READY, "Undo");
    wait_equal(|| cluster.api.get(WEB)["spec"]["replicas"].take(), 9);
}

#[test]
fn an_edited_value_is_neither_in_the_history_nor_in_the_diagnostics() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    window.press(&["e"]);
    window.sees(TEXT, "kind: Deployment");
    retype(&window, "imagePullPolicy: IfNotPresent", "env: [{name: DB_PASSWORD, value: marked-value}]");
    window.press(&[CONTROL, "s"]);
    window.sees(".diff .added", "marked-value");
    window.click(READY, "Save");
    window.sees(".notice", "Sent: edit Deployment shop/web");

    window.press(&["w"]);
    let diagnostics = window.copied_by("Copy diagnostics");
    assert!(diagnostics.contains("change made: edit Deployment shop/web"), "{diagnostics}");
    assert!(!diagnostics.contains("marked-value"), "{diagnostics}");
}

#[test]
fn typed_text_outlasts_a_tab_a_reload_a_close_and_its_context() {
    let cluster = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab"), cluster.context("other")], &[]);
    window.press(&["e"]);
    window.sees(TEXT, "kind: Deployment");
    retype(&window, "replicas: 2", "replicas: 41");
    window.press(&[CONTROL, "t"]);
    window.click("nav [role=option]", "other");
    window.sees(TEXT, "replicas: 41");
    window.reload();
    window.sees(TEXT, "replicas: 41");
    window.click("button", "Close the editor");
    window.click(".notice button", "Undo");
    home.write_config(&[cluster.context("other")]);
    window.sees("[data-region=dock] .banner", "lab was removed from the kubeconfig");
    window.sees(TEXT, "replicas: 41");
    window.check_screen("editor-removed");

    home.write_config(&[cluster.context("other"), cluster.context("lab")]);
    window.click(".tools button", "Preview…");
    window.click(READY, "Save");
    wait_equal(|| cluster.api.get(WEB)["spec"]["replicas"].take(), 41);
}

#[test]
fn a_secrets_values_come_to_the_page_only_behind_reveal() {
    let cluster = Cluster::start();
    cluster.api.create(workloads::secret("shop", "login", json!({ "password": "hunter2" })));
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    command(&window, "secrets", "Secrets");
    window.click(ROWS, "login");
    window.click("aside button", "Change");
    window.click("[role=menuitem]", "Edit");
    window.sees(TEXT, "password: \"<hidden>\"");
    window.click(".tools button", "Reveal");
    window.sees(TEXT, "password: hunter2");
    retype(&window, "hunter2", "hunter3");
    window.press(&[CONTROL, "s"]);
    window.click(READY, "Save");
    window.sees(".notice", "Done");
    assert_eq!(cluster.api.get("/api/v1/namespaces/shop/secrets/login")["data"]["password"], "aHVudGVyMw==");
    window.click(".notice button", "Undo");
    window.click(READY, "Undo");
    window.sees(".notice", "Done: undo: edit");
    let kept = format!(
        "{} {} {}",
        home.read(LOG),
        home.read(SETTINGS),
        window.run("return [{ ...sessionStorage }, await call('history')]")
    );
    assert!(
        kept.contains("edit Secret shop/login") && !kept.contains("hunter") && !kept.contains("aHVudGVy"),
        "{kept}"
    );
}

/// As the system's dialog would.
fn choose(window: &Window, files: &[(&str, Vec<u8>)]) {
    window.run(&format!(
        "const [input, chosen] = [document.querySelector('.page:not([inert]) input[type=file]'), new DataTransfer()];
        for (const [name, bytes] of {}) chosen.items.add(new File([new Uint8Array(bytes)], name));
        input.files = chosen.files;
        input.dispatchEvent(new Event('change', {{ bubbles: true }}));",
        json!(files)
    ));
}

/// Opens an editor to apply `text`.
pub fn write(window: &Window, text: &str) {
    command(window, "apply yaml", "Apply YAML");
    window.sees(TEXT, "Paste or type");
    choose(window, &[("objects.yaml", text.into())]);
    window.sees(TEXT, "objects.yaml");
}

/// Without a namespace.
pub fn config_maps(names: &[&str]) -> String {
    let document =
        |name| format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  colour: blue\n");
    names.iter().map(document).collect::<Vec<_>>().join("---\n")
}

#[test]
fn a_text_keeps_its_namespaces_and_one_without_any_does_not_leave_the_table_unnoticed() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("lab")]);
    let window = open(&home, &["--namespace=shop"]);
    let two = ["shop", "kube-public"].map(|it| workloads::config_map(it, "named", json!({})).to_string());
    write(&window, &two.join("\n---\n"));
    window.fill("[aria-label=Namespace]", "shop");
    window.click(".tools button", "Preview…");
    window.sees(".refusal", "\"kube-public\" does not match the namespace \"shop\"");
    window.fill("[aria-label=Namespace]", "");
    window.click(".tools button", "Preview…");
    window.sees(READY, "Apply");
    assert_eq!(window.texts("dialog .banner"), [""; 0]);
    window.click(READY, "Apply");
    window.sees(".notice", "Done: apply 2 objects");

    write(&window, &config_maps(&["unnamed"]));
    window.click(".tools button", "Preview…");
    window.sees("dialog .banner", "1 object would go to the namespace default, but the table shows shop");
    window.check_screen("apply-namespace");
    window.click("dialog button", "Use shop");
    window.sees("dialog [aria-busy=false] li", "ConfigMap shop/unnamed");
    window.click(READY, "Apply");
    window.sees(".notice", "Done: apply ConfigMap shop/unnamed");
    let namespaces_of = |name| {
        home.kubectl(&format!("get cm -A --field-selector=metadata.name={name} -o jsonpath={{..metadata.namespace}}"))
    };
    assert_eq!([namespaces_of("named"), namespaces_of("unnamed")], ["kube-public shop", "shop"]);
}

#[test]
fn an_object_without_a_dry_run_is_not_counted_as_having_passed_one() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let inside = workloads::config_map("team", "inside", json!({}));
    write(&window, &format!("{}\n---\n{inside}", workloads::namespace("team")));
    window.click(".tools button", "Preview…");
    window.sees("dialog .state", "Dry run passed for 1 of 2");
    window.sees("dialog summary", "ConfigMap team/inside new; a dry run is possible only once");
}

#[test]
fn an_undo_that_deletes_claims_asks_for_the_name() {
    let cluster = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let mut stateful_set = workloads::deployment("shop", "db", 1);
    stateful_set["kind"] = "StatefulSet".into();
    stateful_set["spec"]["persistentVolumeClaimRetentionPolicy"] = json!({ "whenDeleted": "Delete" });
    let claim = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    stateful_set["spec"]["volumeClaimTemplates"] = json!([{ "metadata": { "name": "data" }, "spec": claim }]);
    write(&window, &stateful_set.to_string());
    window.click(".tools button", "Preview…");
    window.click(READY, "Apply");
    window.click("[aria-label^=Changes] button", "Undo…");
    window.sees(".confirmation", "Type db to go on");
    assert_eq!(window.texts(READY), [""; 0]);
    window.fill(".confirmation input", "db");
    window.click(READY, "Undo");
    wait_equal(|| home.kubectl("get statefulsets --output=name"), "");
}

#[test]
fn files_as_people_save_them_are_applied_and_a_conflict_is_forced_only_by_choice() {
    let cluster = Cluster::start();
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let manifest = |name| {
        format!(
            "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: {name}\r\ndata:\r\n  text: |\r\n    café\r\n"
        )
    };
    let wide = format!("\u{feff}{}", manifest("wide")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let scaled = json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web" }, "spec": { "replicas": 6 } });
    window.press(&[SHIFT, "A"]);
    window.sees(TEXT, "Paste or type");
    window.check_screen("apply-empty");
    choose(&window, &[("latin.yaml", b"name: caf\xe9".to_vec())]);
    window.sees(".refusal", "latin.yaml is not UTF-8 text");
    choose(
        &window,
        &[
            ("marked.yaml", format!("\u{feff}{}", manifest("marked")).into()),
            ("wide.yaml", wide),
            ("web.json", scaled.to_string().into()),
        ],
    );
    window.click(".tools button", "Preview…");
    window.sees(".refusal", "conflict with \"kube-controller-manager\"");
    window.check_screen("apply-conflict");
    window.click("button", "Preview with force…");
    window.sees(READY, "Apply");
    window.check_screen("apply");
    window.click(READY, "Apply");
    window.sees(".notice", "Sent: apply 3 objects");
    for name in ["marked", "wide"] {
        assert_eq!(cluster.api.get(&format!("/api/v1/namespaces/shop/configmaps/{name}"))["data"]["text"], "café\n");
    }
    assert_eq!(cluster.api.get(WEB)["spec"]["replicas"], 6);
}
