use kubetend_testkit::{keys::*, *};

use crate::*;

const SCREEN: &str = "[role=tabpanel]:not([inert]) .xterm-rows";

fn open(cluster: &NodeLease) -> Window {
    let window = Window::open_on_pods(env!("CARGO_BIN_EXE_kubetend"), &cluster.home, &[]);
    window.sees("[role=row]", "p ");
    window
}

#[test]
fn yes_leaves_the_page_working_and_quitting_leaves_no_shell() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    let window = open(&cluster);
    window.press(&["s"]);
    window.sees(SCREEN, "#");
    window.enter_line("yes");
    window.sees(SCREEN, "y y y y");
    window.press(&[CONTROL, "c"]);
    window.sees(SCREEN, "#");
    window.enter_line("top");
    window.sees(SCREEN, "Load average");
    window.check_screen("top");
    window.quit();
    wait_equal(|| (cluster.exec("ps -o comm"), cluster.api.open_streams()), ("COMMAND\nsleep\nps\n".to_owned(), 0));
}

#[test]
fn an_image_without_a_shell_is_debugged_and_a_file_comes_out_of_the_debug_container() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", json!({ "name": "main", "image": Node::BARE, "imagePullPolicy": "Never" }));
    let window = open(&cluster);
    window.press(&["s"]);
    window.sees(".banner", "This image has no shell");
    window.click("button", "Add a debug container…");
    window.fill("dialog input", Node::BUSYBOX);
    window.sees("dialog [aria-busy=false] .added", Node::BUSYBOX);
    window.check_screen("debug");
    window.click("button", "Add to the pod");
    window.sees("[data-region=dock] .state", "Live");
    window.enter_line("ps | tee /tmp/found");
    window.sees(SCREEN, "/sleep 2147483647");
    window.click("button", "Files…");
    window.fill("dialog [name=from]", "/tmp/found");
    window.check_screen("files");
    window.click("dialog button", "Copy");
    window.sees(".notice", "Copied to");
    assert!(cluster.home.read("found").contains("/sleep 2147483647"));
}

#[test]
fn the_log_of_a_pod_that_is_stuck_opens_on_the_failing_init_container() {
    let cluster = NodeLease::open();
    let init = [Node::container("first", "echo fine"), Node::container("migrate", "echo no database; exit 1")];
    cluster.create_pod(
        &cluster.space,
        "p",
        json!({ "initContainers": init, "containers": [Node::container("main", IDLE)] }),
    );
    let window = open(&cluster);
    window.sees("[role=row]", "Init:CrashLoopBackOff");
    window.press(&["l"]);
    window.sees(".line", "no database");
    window.sees(".line.note", "restart");
    window.check_screen("init-crash");
    window.fill("[aria-label=Container]", "main");
    window.sees(".banner", "main is not running: PodInitializing");
    window.click("label", "Previous");
    window.sees(".banner", "There is no previous run");
}

#[test]
fn a_copy_from_the_home_folder_asks_before_it_replaces_a_file() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    cluster.exec("echo theirs >/tmp/notes");
    cluster.home.write("notes", "mine\n");
    let window = open(&cluster);
    window.press(&["t"]);
    window.click("dialog button", "To the container");
    window.fill("dialog [name=from]", "~/notes");
    window.click("dialog button", "Preview");
    window.sees("dialog .banner", "/tmp/notes already exists in the container");
    window.sees("dialog .removed", "theirs");
    window.check_screen("files-replace");
    cluster.exec("echo newer >/tmp/notes");
    window.click("dialog button", "Replace");
    window.sees("dialog .removed", "newer");
    assert_eq!(cluster.exec("cat /tmp/notes"), "newer\n");
    window.click("dialog button", "Replace");
    window.sees(".notice", "Copied to /tmp/notes");
    assert_eq!(cluster.exec("cat /tmp/notes"), "mine\n");
}

#[test]
fn an_image_without_a_shell_is_browsed_and_its_debug_container_ends_with_the_browser() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", json!({ "name": "main", "image": Node::BARE, "imagePullPolicy": "Never" }));
    cluster.home.write("notes", "mine\n");
    let window = open(&cluster);
    window.press(&["b"]);
    window.click("button", "Add a debug container…");
    window.fill("dialog input", Node::BUSYBOX);
    window.sees("dialog [aria-busy=false] .added", Node::BUSYBOX);
    window.click("button", "Add to the pod");
    window.sees("[role=option]", "sleep");
    window.check_screen("files-folder");
    window.click("[role=option]", "etc/");
    window.sees("[role=option]", "hostname");
    window.click("button", "Upload…");
    window.fill("dialog [name=from]", "~/notes");
    window.click("dialog button", "Preview");
    window.sees("dialog .banner", "/etc/notes would be created");
    window.click("dialog button", "Copy");
    window.click("[role=option]", "notes");
    window.sees("[data-region=dock] pre", "mine");
    window.check_screen("files-file");
    window.click("button", "Download");
    wait_equal(|| cluster.home.read("notes-2"), "mine\n");

    window.click("[aria-label^='Close the files']", "");
    let state = || cluster.home.kubectl("get pod p -o jsonpath={.status.ephemeralContainerStatuses[0].state}");
    wait_until("the debug container to end", || state().contains("terminated"));
}

#[test]
fn a_nodes_pane_shows_its_disk_and_opens_a_shell_whose_pod_goes_when_the_app_quits() {
    let cluster = NodeLease::open();
    let window = Window::open(env!("CARGO_BIN_EXE_kubetend"), &cluster.home, &["nodes/node-1"]);
    window.sees("[aria-label=Disk]", "free of");
    window.run("all('[aria-label=Disk]')[0].scrollIntoView()");
    window.check_screen("node-disk");
    window.click("[aria-label=Actions] button", "Shell");
    window.fill("dialog input", Node::BUSYBOX);
    window.sees("dialog [aria-busy=false] .added", Node::BUSYBOX);
    window.check_screen("node-shell-preview");
    window.click("button", "Create the pod");
    window.sees(SCREEN, "#");
    window.enter_line("unset HISTFILE; echo kubelets: $(pgrep -c kubelet)");
    window.sees(SCREEN, "kubelets: 1");
    window.check_screen("node-shell");
    window.quit();
    wait_equal(|| cluster.home.kubectl("get pods -o name"), "");
}
