//! The form of keys, and the ways to create objects.

use kubetend_testkit::{workloads::*, *};

use crate::*;

const READY: &str = "dialog .primary:enabled";
const EDITOR: &str = ".cm-content";

#[test]
fn a_secret_gets_a_file_and_its_edits_outlast_the_dialog_and_another_writer() {
    let cluster = Cluster::start();
    let path =
        object_path(&cluster.api.create(secret("shop", "login", json!({ "a": "one", "b": "two", "c": "three" }))));
    let (_home, window) = on_lab(&cluster, &["-n", "shop", "secret/login"]);
    window.click("aside button", "Edit keys");
    window.fill("[aria-label='Value of b']", "discarded");
    window.click("dialog button", "Discard");
    window.click("aside button", "Edit keys");
    window.fill("[aria-label='Value of a']", "typed");
    window.click("dialog button", "Remove c");
    window.click("dialog button", "Add a key");
    window.sees("dialog [role=alert]", "A key has no name");
    window.run(
        "const input = [...document.querySelectorAll('dialog [type=file]')].at(-1), files = new DataTransfer();
        files.items.add(new File([new Uint8Array([255, 0])], 'key.der'));
        input.files = files.files; input.dispatchEvent(new Event('change', { bubbles: true }))",
    );
    window.sees("dialog li", "A file of 2 bytes");
    window.check_screen("keys-secret");
    window.click("dialog button", "Close");

    cluster.api.patch(&path, json!({ "stringData": { "b": "theirs" } }));
    window.click("aside button", "Edit keys");
    window.click("dialog button:enabled", "Reveal");
    window.sees("dialog button", "Hide");
    window.click(READY, "Preview…");
    window.sees("dialog", "yours replaces theirs");
    window.click("dialog button:enabled", "Preview again");
    window.click(READY, "Save");
    wait_equal(
        || cluster.api.get(&path)["data"].take(),
        json!({ "a": "dHlwZWQ=", "b": "dGhlaXJz", "key.der": "/wA=" }),
    );
}

#[test]
fn objects_are_created_from_a_skeleton_a_copy_and_a_kustomization() {
    let cluster = Cluster::start();
    cluster.api.create(service("shop", "web"));
    let home = Home::default();
    home.write_config(&[cluster.context("lab")]);
    home.write(".bash_profile", format!("export PATH={}:$PATH", tool("").display()));
    home.write("overlay/kustomization.yaml", "namespace: shop\nconfigMapGenerator: [{name: made, literals: [a=1]}]");
    let window = open(&home, &["-n", "shop", "svc/web"]);
    let apply = |resource: &str, name: &str| {
        window.click("[role=tabpanel]:not([inert]) button", "Preview…");
        window.click(READY, "Apply");
        wait_until(name, || cluster.api.get(&format!("/api/v1/namespaces/shop/{resource}")).to_string().contains(name));
        wait_until("the dialog to close", || window.texts("dialog").is_empty());
    };
    window.sees("aside", "web");
    window.sees(ROWS, "web");
    command(&window, "Create a copy", "Create a copy…");
    window.sees(EDITOR, "name: web-copy");
    apply("services", "web-copy");

    command(&window, "deployments", "Deployments");
    window.sees("h1", "Deployments");
    command(&window, "Create an object", "Create an object of this kind…");
    window.sees(EDITOR, "image: ''");
    window.sees(EDITOR, "# replicas: Number of desired pods");
    window.check_screen("skeleton");

    command(&window, "Apply a folder", "Apply a folder");
    window.fill("dialog input", "~/nowhere");
    window.click(READY, "Open");
    window.sees("dialog", "cannot read");
    window.fill("dialog input", "~/overlay");
    window.check_screen("folder");
    window.click(READY, "Open");
    window.sees(EDITOR, "name: made-");
    apply("configmaps", "made-");
}
