use std::fs;

use kubetend_core::*;
use kubetend_testkit::*;

use crate::*;

#[test]
fn files_and_folders_go_in_and_come_out_unchanged_and_replace_nothing_here() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    let app = &cluster.app;
    let home = &cluster.home;
    let content: Vec<u8> = (0..3_000_000_u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    home.write("mine/-rf $(x) ü/deep/data.bin", &content);
    let folder = home.write("back/keep", "").parent().unwrap().display().to_string();
    for (context, copy) in [("admin", "data.bin"), ("creator", "data-2.bin")] {
        let request = |from: &str, into: &str| CopyRequest::new(context, &cluster.space, "p", from, into);
        let upload = request(home.path("mine/-rf $(x) ü").to_str().unwrap(), "/tmp/").overwrite();
        let there = app.run(app.copy_to_pod(upload)).unwrap().path;
        let whole = app.run(app.copy_from_pod(request(&there, &folder))).unwrap();
        let file = app.run(app.copy_from_pod(request(&format!("{there}/deep/data.bin"), &folder))).unwrap();
        assert_eq!((&file.path, whole.warning), (&format!("{folder}/{copy}"), None));
        assert!(fs::read(file.path).unwrap() == content && fs::read(whole.path + "/deep/data.bin").unwrap() == content);
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 5);
    wait_equal(|| (cluster.api.open_streams(), app.list_connections().len()), (0, 0));
}

#[test]
fn a_named_link_gives_its_content_and_a_failure_names_its_cause_and_leaves_nothing() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    cluster.run(&cluster.space, "bare", json!({ "name": "main", "image": Node::BARE, "imagePullPolicy": "Never" }));
    cluster.exec("mkdir /tmp/d; cd /tmp/d; echo inside >/tmp/real; ln -s ../real link; mkfifo pipe");
    let app = &cluster.app;
    let folder = cluster.home.write("back/keep", "").parent().unwrap().display().to_string();
    let fetch = |pod, from| app.run(app.copy_from_pod(CopyRequest::new("admin", &cluster.space, pod, from, &folder)));
    for (pod, from, cause) in
        [("p", "/none", "No such file"), ("p", "/tmp/..", "does not end in the name"), ("bare", "/sleep", "has no tar")]
    {
        let error = fetch(pod, from).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    let error = app.run(app.copy_to_pod(CopyRequest::new("admin", &cluster.space, "p", &folder, "/none"))).unwrap_err();
    assert!(error.message.contains("No such file"), "{error}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(fetch("p", "/tmp/d").unwrap().warning.unwrap().starts_with("2 items left out"));
    fetch("p", "/tmp/d/link").unwrap();
    assert!(cluster.home.read("back/link") == "inside\n" && !cluster.home.path("back/link").is_symlink());
}

#[test]
fn a_copy_to_a_container_replaces_nothing_unless_it_is_told_to() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    let app = &cluster.app;
    for context in ["admin", "creator"] {
        cluster.exec("cd /tmp; rm -rf *; mkdir folder; echo theirs | tee file folder/file; ln -s none dangling");
        for name in ["file", "folder/file", "dangling", "new"] {
            cluster.home.write(name, "mine\n");
        }
        let request =
            |name| CopyRequest::new(context, &cluster.space, "p", cluster.home.path(name).to_str().unwrap(), "/tmp");
        for name in ["file", "folder", "dangling"] {
            let error = app.run(app.copy_to_pod(request(name))).unwrap_err();
            assert_eq!(error, Error::new(ErrorCode::Conflict, format!("/tmp/{name} already exists in the container")));
        }
        app.run(app.copy_to_pod(request("new"))).unwrap();
        assert_eq!(cluster.exec("cd /tmp; cat file folder/file new"), "theirs\ntheirs\nmine\n");
        for name in ["file", "folder"] {
            app.run(app.copy_to_pod(request(name).overwrite())).unwrap();
        }
        assert_eq!(cluster.exec("cd /tmp; cat file folder/file"), "mine\nmine\n");
    }
    wait_equal(|| cluster.api.open_streams(), 0);
}

#[test]
fn a_folder_with_link_loops_is_copied_once_each_way() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    cluster.exec(
        "mkdir -p /tmp/d/deep /tmp/again; cd /tmp/d; echo once >file
        ln -s . loop; ln -s .. deep/up; ln -s /tmp/d/file deep/absolute; ln -s d /tmp/named",
    );
    let app = &cluster.app;
    let request = |from: &str, into: &str| CopyRequest::new("admin", &cluster.space, "p", from, into);
    let home = cluster.home.path("").display().to_string();
    let copied = app.run(app.copy_from_pod(request("/tmp/d", &home))).unwrap();
    assert_eq!(copied.warning, None);
    let links = ["d/loop", "d/deep/up", "d/deep/absolute"].map(|link| fs::read_link(cluster.home.path(link)).unwrap());
    assert_eq!(links, [".", "..", "../file"].map(std::path::PathBuf::from));

    app.run(app.copy_to_pod(request(&copied.path, "/tmp/again"))).unwrap();
    assert_eq!(
        cluster.exec("cd /tmp/again; find . -type f; find . -type l | wc -l; cat d/deep/absolute"),
        "./d/file\n3\nonce\n"
    );

    app.run(app.copy_from_pod(request("/tmp/named", &home))).unwrap();
    assert!(!cluster.home.path("named").is_symlink() && cluster.home.path("named/loop").is_symlink());
    assert_eq!(cluster.home.read("named/file"), "once\n");
}

#[test]
fn a_mounted_config_map_comes_out_readable() {
    let cluster = NodeLease::open();
    cluster.api.create(workloads::config_map(&cluster.space, "settings", json!({ "key": "value" })));
    let mut container = Node::container("main", IDLE);
    container["volumeMounts"] = json!([{ "name": "settings", "mountPath": "/settings" }]);
    let volumes = json!([{ "name": "settings", "configMap": { "name": "settings" } }]);
    cluster.create_pod(&cluster.space, "p", json!({ "containers": [container], "volumes": volumes }));
    cluster.home.kubectl("wait --for=condition=Ready --timeout=60s pod/p");
    for from in ["/settings", "/settings/key"] {
        let request = CopyRequest::new("admin", &cluster.space, "p", from, cluster.home.path("").to_str().unwrap());
        assert_eq!(cluster.app.run(cluster.app.copy_from_pod(request)).unwrap().warning, None);
    }
    assert_eq!([cluster.home.read("settings/key"), cluster.home.read("key")], ["value"; 2]);
}

#[test]
fn a_star_is_part_of_a_name_and_a_wildcard_or_a_tilde_is_refused_by_name() {
    let cluster = NodeLease::open();
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    cluster.exec("cd /tmp; echo one >a.log; echo star >'a*'");
    let app = &cluster.app;
    let request = |from: &str, into: &str| CopyRequest::new("admin", &cluster.space, "p", from, into);
    let file = cluster.home.write("back/mine.log", "");
    let folder = file.parent().unwrap().to_str().unwrap();
    for (outcome, cause) in [
        (app.run(app.copy_from_pod(request("/tmp/*.log", folder))), "\"/tmp/*.log\": wildcards are not expanded"),
        (app.run(app.copy_from_pod(request("~/a.log", folder))), "\"~/a.log\": ~ is not expanded"),
        (app.run(app.copy_to_pod(request(&format!("{folder}/*.log"), "/tmp"))), "*.log\": wildcards are not expanded"),
        (app.run(app.copy_to_pod(request(file.to_str().unwrap(), "/t*"))), "\"/t*\": wildcards are not expanded"),
        (app.run(app.copy_to_pod(request(file.to_str().unwrap(), "~"))), "\"~\": ~ is not expanded"),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.code == ErrorCode::InvalidArgument && error.message.contains(cause), "{error}");
    }
    app.run(app.copy_from_pod(request("/tmp/a*", folder))).unwrap();
    assert_eq!((cluster.home.read("back/a*"), fs::read_dir(folder).unwrap().count()), ("star\n".into(), 2));
}
