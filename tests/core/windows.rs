//! What is particular to Windows.

use std::{env, fs, os::windows::prelude::*, path::Path, process::Command, thread};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_core::*;
use kubetend_testkit::*;
use windows_sys::Win32::Security::{Authorization::*, *};

use crate::{app::*, editing::*};

/// There is no API server for Windows, so `KUBETEND_CLUSTER` names the kubeconfig of one that runs elsewhere.
#[test]
fn removing_a_context_closes_its_watch() {
    let config: Json = serde_json::from_slice(&fs::read(env::var_os("KUBETEND_CLUSTER").unwrap()).unwrap()).unwrap();
    let cluster = &config["clusters"][0]["cluster"];
    let authority = BASE64_STANDARD.decode(text(&cluster["certificate-authority-data"])).unwrap();
    let api = Api::new(text(&cluster["server"]), Some(str::from_utf8(&authority).unwrap()), ADMIN_TOKEN);
    let watches = || api.metric("apiserver_longrunning_requests", "WATCH")["pods"];
    let own = watches();
    let context = |name| (name, cluster.clone(), token(ADMIN_TOKEN));
    let (home, app) = App::on(&[context("kept"), context("gone")]);
    let [kept, gone] = ["kept", "gone"].map(|name| app.live(name, "pods"));
    assert!(!app.keys(&gone).is_empty());
    wait_equal(watches, own + 2);

    home.write_config(&[context("kept")]);
    assert_eq!(app.next_change().removed, ["gone"]);
    wait_equal(watches, own + 1);
    assert_eq!(app.info(&kept).status.state, WatcherState::Live);
}

#[test]
fn the_home_folder_is_the_one_that_kubectl_takes() {
    if let Some(home) = env::var_os("KUBETEND_TEST_HOME") {
        return println!("found {}", Options::new(home).read_contexts().sources[0].path);
    }
    let home = Home::default();
    let found = || {
        let drive = home.path("drive").display().to_string();
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env_remove("KUBECONFIG");
        command.env("KUBETEND_TEST_HOME", home.path("state")).env("HOME", home.path("home"));
        command.env("USERPROFILE", home.path("profile")).env("HOMEDRIVE", &drive[..2]).env("HOMEPATH", &drive[2..]);
        let output = passes(&mut command);
        ["home", "drive", "profile"].into_iter().find(|name| output.contains(&format!(r"\{name}\.kube\config")))
    };
    assert_eq!(found(), Some("home"));
    for (file, expected) in [
        ("drive/other", "drive"),
        ("profile/other", "profile"),
        ("home/other", "home"),
        ("profile/.kube/config", "profile"),
        ("drive/.kube/config", "drive"),
        ("home/.kube/config", "home"),
    ] {
        home.write(file, COMMENTED);
        assert_eq!(found(), Some(expected), "after {file}");
    }
}

#[test]
fn one_file_in_two_letter_cases_is_one_file() {
    let home = Home::default();
    home.write("config", COMMENTED);
    let app = App::with(options(&home).kubeconfigs([home.config(), home.path("CONFIG")]));
    assert_eq!((app.list_contexts().problems, app.names()), (vec![], vec!["dev".into(), "prod".into()]));
    app.run(app.edit(rename("dev", "lab"))).unwrap();
    assert_eq!(app.names(), ["lab", "prod"]);
}

#[test]
fn nul_is_an_empty_file() {
    let home = Home::default();
    home.write("config", COMMENTED);
    let list = options(&home).kubeconfigs(["NUL".into(), home.config()]).read_contexts();
    assert_eq!((list.problems, list.contexts.len()), (vec![], 2));
}

/// As Go opens a file: others may read and write it, and not replace it.
fn read_like_kubectl(home: &Home) -> fs::File {
    fs::File::options().read(true).share_mode(3).open(home.config()).unwrap()
}

#[test]
fn an_edit_waits_for_a_reader() {
    let (home, app) = open(COMMENTED);
    let reader = read_like_kubectl(&home);
    thread::scope(|scope| {
        let edit = scope.spawn(|| app.run(app.edit(rename("dev", "lab"))));
        wait_until("the draft", || home.read(".config.kubetend.tmp").contains("lab"));
        // Nothing shows that the first try has been made, and a shorter hold would only test less.
        thread::sleep(std::time::Duration::from_millis(300));
        drop(reader);
        edit.join().unwrap().unwrap();
    });
    assert_eq!(app.names(), ["lab", "prod"]);
}

#[test]
fn a_reader_that_stays_is_named_and_nothing_changes() {
    let (home, app) = open(COMMENTED);
    let _reader = read_like_kubectl(&home);
    let error = app.run(app.edit(rename("dev", "lab"))).unwrap_err();
    assert!(error.message.contains("another program has it open"), "{error:?}");
    assert_eq!((home.read("config"), home.path(".config.kubetend.tmp").exists()), (COMMENTED.into(), false));
}

fn wide(text: impl AsRef<std::ffi::OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

#[allow(unsafe_code)]
fn acl(path: &Path) -> Vec<u32> {
    let name = wide(path);
    let mut descriptor = vec![0_u32; 1024];
    let mut length = 0;
    let room = descriptor.as_mut_ptr().cast();
    assert_ne!(unsafe { GetFileSecurityW(name.as_ptr(), DACL_SECURITY_INFORMATION, room, 4096, &mut length) }, 0);
    descriptor.truncate(length as usize / 4);
    descriptor
}

#[test]
#[allow(unsafe_code)]
fn an_edit_keeps_the_acl() {
    let (home, app) = open(COMMENTED);
    let everyone = wide("D:P(A;;FA;;;WD)");
    let mut descriptor = std::ptr::null_mut();
    unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(everyone.as_ptr(), 1, &mut descriptor, &mut 0);
        assert_ne!(SetFileSecurityW(wide(home.config()).as_ptr(), DACL_SECURITY_INFORMATION, descriptor), 0);
    }
    let before = acl(&home.config());
    assert_ne!(before, acl(&home.write("new", "")));
    app.run(app.edit(rename("dev", "lab"))).unwrap();
    assert_eq!(acl(&home.config()), before);
}
