//! Terminals and forwards in the window.

use std::net::TcpListener;

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

const FORWARDS: &str = "[aria-label=Port-forwards] li";

fn with_a_pod(cluster: &Cluster) -> (Kubelet, Home, Window) {
    let kubelet = Kubelet::start(&cluster.api);
    let mut pod = pod("shop", "web", 0, Health::Running);
    pod["spec"]["containers"].as_array_mut().unwrap().push(json!({ "name": "proxy", "image": "proxy" }));
    cluster.api.create(pod);
    let (home, window) = on_cluster(cluster, &[]);
    window.sees(ROWS, "web");
    window.press(&[SHIFT, "U"]);
    window.click("[role=menuitem]", "prod Unlock for 15 minutes");
    window.sees("header button", "Unlocked");
    (kubelet, home, window)
}

fn enter(window: &Window, line: &str, answer: &str) {
    window.type_text(line);
    window.press(&[ENTER]);
    window.sees(SCREEN, answer);
}

fn shell(window: &Window) {
    window.press(&["s"]);
    window.sees(SCREEN, "/app$");
}

#[test]
fn the_window_draws_with_the_elements_that_other_apps_embed() {
    let cluster = Cluster::start();
    let (kubelet, _home, window) = with_a_pod(&cluster);
    kubelet.print(&format!("shop/{}/app", pod_name("web", 0)), "listening");
    window.sees("kubetend-context-picker [role=option]", "staging");
    window.sees("kubetend-table [role=row]", "web");
    window.press(&["l"]);
    window.sees("kubetend-log .line", "listening");
    shell(&window);
    window.sees("kubetend-terminal .xterm-rows", "/app$");
}

#[test]
fn a_terminal_has_colours_its_size_search_and_the_keys_of_a_shell() {
    let cluster = Cluster::start();
    let (_kubelet, _home, window) = with_a_pod(&cluster);
    shell(&window);
    enter(&window, "printf \\e[38;2;10;90;200mblue\\e[0m\\n", "blue web");
    let colour_of = |text: &str| {
        window.run(&format!("return getComputedStyle(all('{SCREEN} span').find((it) => words(it) == '{text}')).color"))
    };
    assert!(colour_of("blue") != colour_of(":/app$") && colour_of(&pod_name("web", 0)) != colour_of(":/app$"));
    assert_eq!(window.run("return Object.hasOwn(HTMLSpanElement.prototype, 'setAttribute')"), false);
    enter(&window, "printf \\e[7minverse\\e[0m\\n", "inverse web");
    assert_ne!(colour_of("inverse"), colour_of(":/app$"));
    window.resize(1000, 700);
    let rows = window.run(&format!("await new Promise(requestAnimationFrame); return all('{SCREEN} > div').length"));
    enter(&window, "stty size", &format!("size {rows} "));
    for chord in [&[CONTROL, "w"][..], &[CONTROL, "k"], &[ESCAPE]] {
        window.press(chord);
    }
    enter(&window, "ls", "app.toml");
    window.check_screen("shell");
    window.press(&[CONTROL, SHIFT, "F"]);
    window.type_text("toml");
    window.sees(".tools [role=status]", "1 of 1");
    window.press(&[ESCAPE]);
    focus_is_in(&window, ".xterm");
    window.sees("footer", "1 terminal");

    window.fill("[aria-label=Container]", "proxy");
    wait_equal(|| cluster.open_streams(), 2);
    window.sees(SCREEN, "/app$");
    window.type_text("exit 3");
    window.press(&[ENTER]);
    window.sees(".banner", "The process exited with code 3");
    for _ in 0..2 {
        focus_is_in(&window, ".xterm");
        window.press(&[CONTROL, SHIFT, "W"]);
    }
    wait_equal(|| (cluster.open_streams(), window.texts("[data-region=dock]").len()), (0, 0));
}

#[test]
fn the_user_copies_and_pastes_and_output_can_neither_write_the_clipboard_nor_make_a_link() {
    let cluster = Cluster::start();
    let (_kubelet, _home, window) = with_a_pod(&cluster);
    shell(&window);
    enter(&window, "ls", "app.toml");
    window.press(&[CONTROL, SHIFT, "F"]);
    window.type_text("app.toml");
    window.click(".xterm-screen", "");
    window.run("const field = all('[aria-label=\"Search the terminal\"]')[0]; field.dispatchEvent(new Event('input', { bubbles: true }))");
    window.press(&[CONTROL, SHIFT, "C"]);
    enter(&window, "printf \\e]52;c;ZXZpbA==\\a\\e]8;;http://127.0.0.1:9/\\alink\\e]8;;\\a\\n", "link web");
    assert_eq!(window.texts(".xterm [class*=xterm-underline]").len(), 0);
    assert_eq!(window.clipboard(), "app.toml");
    window.type_text("echo pasted ");
    window.press(&[CONTROL, SHIFT, "V"]);
    window.sees(SCREEN, "echo pasted app.toml");
}

#[test]
fn a_terminal_keeps_its_text_and_waits_to_be_asked_after_a_rename_and_ends_with_its_page() {
    let cluster = Cluster::start();
    let (_kubelet, home, window) = with_a_pod(&cluster);
    shell(&window);
    home.kubectl(&format!("config set-credentials prod --token={SECOND_TOKEN}"));
    window.sees(".tag", "earlier credentials");
    enter(&window, "echo still here", "here still here");
    window.click("footer button", "open connection");
    window.sees(".task", "Live this app");
    window.sees(".note", "Opened with earlier credentials");
    window.check_screen("inspector-terminal");
    window.click("footer button", "open connection");
    home.kubectl("config rename-context prod live");
    window.sees(".banner", "Its context was renamed to live");
    wait_equal(|| cluster.open_streams(), 0);
    window.check_screen("shell-ended");
    window.click("button", "Reconnect");
    window.click(".banner button", "Unlock for 15 minutes");
    wait_equal(|| window.texts(SCREEN)[0].matches("/app$").count(), 3);
    window.sees(SCREEN, "still here");
    assert_eq!(cluster.open_streams(), 1);
    window.reload();
    wait_equal(|| cluster.open_streams(), 0);
}

#[test]
fn open_hands_a_forwards_address_to_the_desktop() {
    let cluster = Cluster::start();
    let home = Home::default();
    let _kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(pod("shop", "web", 0, Health::Running));
    home.write_config(&[cluster.context("a")]);
    home.write_script("bin/xdg-open", "echo \"$@\" >\"$HOME/opened\"");
    let launcher = home.write_script("app", &format!("PATH=$HOME/bin:$PATH exec '{}' \"$@\"", program()));
    let window = Window::open_on_pods(launcher, &home, &[]);
    window.sees(ROWS, "web");
    let request = json!({ "context": "a", "namespace": "shop", "target": pod_name("web", 0), "port": 8080 });
    let port = window.invoke("start_forward", request).unwrap()["localPort"].take();
    window.press(&[SHIFT, "P"]);
    window.click("button", "in the browser");
    wait_equal(|| home.read("opened"), format!("http://localhost:{port}/\n"));
}

#[test]
fn a_forward_is_started_follows_a_rename_and_is_saved_but_never_starts_by_itself() {
    const SAVED: &str = r#""forwards":[{"context":"live""#;
    let cluster = Cluster::start();
    let (_kubelet, home, window) = with_a_pod(&cluster);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    window.press(&[SHIFT, "F"]);
    let field = |name: &str| window.run(&format!("return all('dialog [name={name}]')[0]?.value ?? ''"));
    wait_equal(|| field("port"), "8080");
    wait_until("a free port on offer", || field("local") != "");
    window.fill("dialog [name=local]", &taken.local_addr().unwrap().port().to_string());
    window.click("dialog label", "Save for later");
    window.click("dialog button", "Forward");
    window.sees("dialog [role=alert]", "is taken by another program");
    window.check_screen("forward-dialog");
    let port = taken.local_addr().unwrap().port();
    drop(taken);
    window.click("dialog button", "Forward");
    window.sees(FORWARDS, &format!("localhost:{port} → pod/{}:8080 Live", pod_name("web", 0)));
    fetch(port, "/").unwrap();
    window.click("button", &format!("Copy localhost:{port}"));
    window.sees(".notice", "Copied");
    assert_eq!(window.clipboard(), format!("localhost:{port}"));
    window.check_screen("forwards");

    home.kubectl("config rename-context prod live");
    window.sees(FORWARDS, "Live live");
    fetch(port, "/").unwrap();
    wait_until("the saved forward", || home.read(SETTINGS).split_whitespace().collect::<String>().contains(SAVED));
    window.reload();
    window.sees("footer", "1 forward");
    let window = restart(window, &home, SAVED);
    window.sees(FORWARDS, "Stopped");
    assert!(fetch(port, "/").is_err() && cluster.open_streams() == 0);
    window.click("button", &format!("Start localhost:{port}"));
    window.sees(FORWARDS, "Live");
    home.kubectl("config delete-context live");
    window.sees(FORWARDS, "live was removed from the kubeconfig");
    wait_equal(|| (fetch(port, "/").is_err(), cluster.open_streams()), (true, 0));
}

#[test]
fn a_forward_offers_the_port_of_the_default_container() {
    let cluster = Cluster::start();
    let mut pod = pod("shop", "web", 0, Health::Running);
    let proxy = json!({ "name": "proxy", "image": "proxy", "ports": [{ "containerPort": 15090 }] });
    pod["spec"]["containers"].as_array_mut().unwrap().insert(0, proxy);
    pod["metadata"]["annotations"] = json!({ "kubectl.kubernetes.io/default-container": "app" });
    cluster.api.create(pod);
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "web");
    window.press(&[SHIFT, "F"]);
    wait_equal(|| window.run("return all('dialog [name=port]')[0]?.value ?? ''"), "8080");
}

#[test]
fn a_debug_container_is_previewed_and_recorded_like_any_change() {
    let cluster = Cluster::start();
    let (_kubelet, _home, window) = with_a_pod(&cluster);
    let path = format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 0));
    shell(&window);
    // The stand-in kubelet has a shell for every image, so the terminal never offers this by itself.
    window.run(&format!(
        "all('kubetend-terminal')[0].dispatchEvent(new CustomEvent('kubetend-debug', {{ detail: {} }}))",
        json!({ "uid": cluster.api.get(&path)["metadata"]["uid"], "container": "app" })
    ));
    window.fill("dialog input", "two words");
    window.sees("dialog [role=alert]", "An image is one word");
    window.fill("dialog input", "tools:1");
    window.sees("dialog [aria-busy=false] .added", "image: tools:1");
    window.check_screen("debug-preview");
    assert_eq!(cluster.api.get(&path)["spec"]["ephemeralContainers"], Json::Null);

    window.click(changes::READY, "Add to the pod");
    window.sees(".notice", "Done: add the debug container");
    let added = cluster.api.get(&path)["spec"]["ephemeralContainers"].take();
    assert_eq!((added.as_array().unwrap().len(), &added[0]["image"]), (1, &json!("tools:1")));
    wait_equal(|| window.run("return all('kubetend-terminal')[0].request.container"), added[0]["name"].clone());
}
