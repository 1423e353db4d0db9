//! The file browser's reads, and the preview of an upload.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::*;

fn names(content: &PathContent) -> Vec<&str> {
    content.entries.iter().flatten().map(|entry| &*entry.name).collect()
}

#[test]
fn folders_are_listed_files_are_read_and_an_upload_says_what_it_replaces() {
    let cluster = NodeLease::open();
    let (app, home) = (&cluster.app, &cluster.home);
    cluster.run(&cluster.space, "p", Node::container("main", IDLE));
    cluster.exec(
        "mkdir -p /tmp/d/empty; cd /tmp/d; echo old >notes; echo odd >'-rf $(x) *'; echo >.hidden; echo >'two\nlines'
        ln -s /tmp/d/empty link; mkfifo pipe; yes | head -c 2000000 >large",
    );
    for context in ["admin", "creator"] {
        let read = |path| app.run(app.read_path(PathRequest::new(context, &cluster.space, "p", "main", path)));
        let folder = read("/tmp/d/").unwrap();
        assert_eq!(names(&folder), ["empty", "-rf $(x) *", ".hidden", "large", "link", "notes", "pipe", "two\nlines"]);
        assert_eq!(read("/tmp/d/link").unwrap().entries, Some(Vec::new()));
        assert_eq!(read("/tmp/d/-rf $(x) *").unwrap().text.unwrap(), "odd\n");
        assert!(read("/tmp/d/large").unwrap().is_truncated);
        assert_eq!(read("/bin/sh").unwrap().text, None);
        assert_eq!(read("/tmp/none").unwrap_err().code, ErrorCode::NotFound);
        assert_eq!(read("/tmp/d/pipe").unwrap_err().message, "/tmp/d/pipe is a device, a pipe or a socket");
    }

    cluster.exec("mkdir /many; cd /many; seq 10100 | xargs touch");
    let many = app.run(app.read_path(PathRequest::new("admin", &cluster.space, "p", "main", "/many"))).unwrap();
    assert_eq!((names(&many).len(), many.is_truncated), (10_000, true));

    home.write("d/notes", "new\n");
    home.write("d/deep/added", "12345");
    let preview = |name, into| {
        let request = CopyRequest::new("admin", &cluster.space, "p", home.path(name).to_str().unwrap(), into);
        app.run(app.preview_upload(request)).unwrap()
    };
    let folder = preview("d", "/tmp");
    assert_eq!((folder.files, folder.bytes, folder.replaced), (2, 9, Some(vec!["notes".into()])));
    assert_eq!(preview("d/notes", "/tmp/d").diff.unwrap(), "@@ -1 +1 @@\n-old\n+new\n");
    assert!(!preview("d/notes", "/tmp").exists);
    assert_eq!(cluster.exec("cat /tmp/d/notes; ls /tmp"), "old\nd\n");

    app.run(app.set_lock("admin", true)).unwrap();
    let locked = app.run(app.read_path(PathRequest::new("admin", &cluster.space, "p", "main", "/")));
    assert_eq!(locked.unwrap_err().code, ErrorCode::ContextLocked);
}

#[test]
fn an_image_without_a_shell_is_read_and_written_through_a_debug_container() {
    let cluster = NodeLease::open();
    let (app, space) = (&cluster.app, &cluster.space);
    let mounts = json!([{ "name": "data", "mountPath": "/data" }]);
    let mut init = Node::container("init", "echo own >/data/file; ln -s /data/file /data/absolute");
    init["volumeMounts"] = mounts.clone();
    let user = json!({ "runAsUser": 65532, "runAsGroup": 65532 });
    let bare = json!({ "name": "main", "image": Node::BARE, "volumeMounts": mounts, "securityContext": user });
    for (pod, shares_processes) in [("root", false), ("baseline", true)] {
        let volumes = json!([{ "name": "data", "emptyDir": {} }]);
        let spec = json!({ "initContainers": [init], "containers": [bare], "volumes": volumes, "shareProcessNamespace": shares_processes });
        cluster.create_pod(space, pod, spec);
    }
    for (pod, profile) in [("root", "general"), ("baseline", "restricted")] {
        cluster.ready(space, pod, 1);
        let mut request = PathRequest::new("admin", space, pod, "main", "/");
        assert_eq!(app.run(app.read_path(request.clone())).unwrap_err().code, ErrorCode::NoProgram);
        let uid = cluster.home.kubectl(&format!("get pod {pod} -o jsonpath={{.metadata.uid}}"));
        let mut debug = DebugRequest::new("admin", space, pod, &uid, Node::BUSYBOX);
        debug.container = Some("main".into());
        debug.needs_file_access = Some(true);
        let DebugPreview { preview, container, .. } = wait_for("the namespace's policy", || {
            app.run(app.preview_debug_container(debug.clone())).ok().filter(|it| it.preview.command.ends_with(profile))
        });
        app.commit(&preview).unwrap();
        request.debug_container = Some(container.clone());
        let mut read = |path: &str| {
            request.path = path.into();
            app.run(app.read_path(request.clone()))
        };
        let root = eventually(|| read("/").map_err(|error| error.message));
        assert!(names(&root).contains(&"sleep") && !names(&root).contains(&"bin"), "{root:?}");
        let file = read("/data/absolute").unwrap();
        assert_eq!(file.text.unwrap(), "own\n");

        let copy = |from: &str, into: &str| {
            let mut request = CopyRequest::new("admin", space, pod, from, into);
            request.container = Some(container.clone());
            request
        };
        let home = cluster.home.path("").display().to_string();
        let downloaded = app.run(app.copy_from_pod(copy(&file.copy_path, &home))).unwrap().path;
        assert_eq!(std::fs::read_to_string(downloaded).unwrap(), "own\n");
        let upload = cluster.home.write("upload", "mine\n");
        app.run(app.copy_to_pod(copy(upload.to_str().unwrap(), &read("/data").unwrap().copy_path))).unwrap();
        assert_eq!(read("/data/upload").unwrap().text.unwrap(), "mine\n");
        cluster
            .home
            .kubectl(&format!("label namespace {space} pod-security.kubernetes.io/enforce=baseline --overwrite"));
    }
}
