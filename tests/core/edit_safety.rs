//! Edits never lose anything: not to a refusal, a rival writer, a full disk or a kill.

use std::{fs, thread};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, editing::*};

#[test]
fn undo_refuses_to_overwrite_a_later_change_and_backups_are_bounded() {
    let (home, app) = open(COMMENTED);
    let records: Vec<_> =
        (0..22).map(|round| app.run(app.edit(namespace("dev", &format!("n{round}")))).unwrap()).collect();
    let undo = |id: &str| app.run(app.undo_edit(id)).map(drop).map_err(|error| error.code);
    assert_eq!(App::open(&home).run(app.list_edits()).unwrap(), records[2..].iter().rev().cloned().collect::<Vec<_>>());
    assert_eq!(
        [&*records[0].id, "../..", &records[20].id].map(undo),
        [Err(ErrorCode::NotFound), Err(ErrorCode::NotFound), Err(ErrorCode::Conflict)]
    );
    assert_eq!([&*records[21].id, &records[20].id].map(undo), [Ok(()), Ok(())]);
    assert_eq!(app.list_contexts().contexts[0].namespace, "n19");
    home.kubectl("config use-context prod");
    let later = home.read("config");
    assert_eq!((undo(&records[19].id), home.read("config")), (Err(ErrorCode::Conflict), later));
}

#[test]
fn no_update_is_lost_beside_a_busy_kubectl() {
    let names: Vec<_> = (0..15).map(|number| format!("ours-{number}")).collect();
    let (home, app) = App::on(&names.iter().map(|name| offline(name)).collect::<Vec<_>>());
    let mut theirs = Vec::new();
    thread::scope(|scope| {
        let ours = scope.spawn(|| {
            for name in &names {
                let before = home.read("config").matches("theirs-").count();
                wait_until("a write by kubectl", || home.read("config").matches("theirs-").count() > before);
                app.run(app.edit(namespace(name, "edited"))).unwrap();
            }
        });
        for name in (0..).take_while(|_| !ours.is_finished()).map(|number| format!("theirs-{number}")) {
            // kubectl gives up at once when it meets a lock, and says so.
            let wrote = home
                .kubectl_command()
                .args(["config", "set-context", &name, "--namespace=edited"])
                .output()
                .unwrap()
                .status
                .success();
            theirs.extend(wrote.then_some(name));
        }
    });
    let contexts = options(&home).read_contexts().contexts;
    assert!(theirs.len() >= names.len());
    assert_eq!(contexts.iter().filter(|context| context.namespace == "edited").count(), names.len() + theirs.len());
}

#[test]
fn a_process_killed_in_the_middle_leaves_a_whole_file_and_no_obstacle() {
    if let Some(options) = in_child() {
        let app = App::with(options);
        for space in ["b", "a"].repeat(500) {
            app.run(app.edit(namespace("dev", space))).unwrap();
        }
        return;
    }
    let version =
        |space: &str| format!("{}#{}\n", COMMENTED.replace("web #", &format!("{space} #")), "padding ".repeat(100_000));
    let home = Home::default();
    home.write("config", version("a"));
    let draft = home.path(".config.kubetend.tmp");
    // It is killed the moment that it is seen at each step.
    let steps: [&dyn Fn() -> bool; 3] =
        [&|| home.path("config.lock").metadata().is_ok_and(|lock| lock.len() > 0), &|| draft.exists(), &|| {
            home.read("config").contains("b # the")
        }];
    for step in steps.iter().cycle().take(6) {
        let mut process = Process::spawn(child(&home, "").stdout(std::process::Stdio::null()));
        while !step() {
            assert!(!process.has_ended());
        }
        drop(process);
        assert!([version("a"), version("b")].contains(&home.read("config")));
        let app = App::open(&home);
        app.run(app.edit(namespace("dev", "a"))).unwrap();
        assert!(!draft.exists() && !home.path("config.lock").exists());
    }
}

mod quick {
    use super::*;

    #[test]
    fn a_refused_edit_names_its_cause_and_leaves_the_file_untouched() {
        let (home, app) = open(COMMENTED);
        let refused = |edit, code, cause: &str| {
            let before = home.read("config");
            let error = app.run(app.edit(edit)).unwrap_err();
            assert!(error.code == code && error.message.contains(cause), "{error:?}");
            assert_eq!((home.read("config"), app.run(app.list_edits()).unwrap().len()), (before, 0));
        };
        refused(rename("dev", "prod"), ErrorCode::Conflict, "already has a context named \"prod\"");
        refused(rename("dev", " "), ErrorCode::InvalidArgument, "empty");
        refused(delete(&["dev", "gone"], false), ErrorCode::UnknownContext, "gone");
        refused(namespace("dev", "a/b"), ErrorCode::InvalidArgument, "namespace");
        let lock = home.write("config.lock", "");
        refused(rename("dev", "x"), ErrorCode::Locked, "config.lock");
        fs::remove_file(lock).unwrap();
        home.write(
            "config",
            "contexts:\n- {name: dev, context: &shared {cluster: a}}\n- {name: prod, context: *shared}\n",
        );
        refused(namespace("dev", "x"), ErrorCode::Conflict, "anchor");
        home.write("config", "contexts: [");
        refused(rename("dev", "x"), ErrorCode::InvalidConfig, "line 2");
        home.write("config", COMMENTED);
        let mut permissions = home.config().metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(home.config(), permissions).unwrap();
        refused(rename("dev", "x"), ErrorCode::Io, "read-only");
    }

    #[test]
    fn a_write_that_runs_out_of_room_changes_nothing() {
        if let Some(options) = in_child() {
            let app = App::with(options);
            // The first fails on the new file, and the second, once the file has grown, on the backup.
            let error = app.run(app.edit(rename("dev", &"x".repeat(5000)))).unwrap_err();
            return assert!(error.code == ErrorCode::Io && error.message.contains("too large"), "{error:?}");
        }
        for content in [COMMENTED.to_owned(), format!("{COMMENTED}#{}\n", "x".repeat(5000))] {
            let home = Home::default();
            home.write("config", &content);
            passes(&mut child(&home, "trap '' XFSZ; ulimit -f 4"));
            assert_eq!(home.read("config"), content);
            assert_eq!(
                [home.path(""), home.path("state/backups")].map(|folder| fs::read_dir(folder).unwrap().count()),
                [2, 0]
            );
        }
    }

    #[test]
    fn a_backup_of_format_1_can_be_undone() {
        let (home, app) = open("contexts: []\n");
        let digest = "b1dc21b2f59046782ea5c490361ad4872f9b3b8c7fc52f1275b1732deccf38e2";
        let file = json!({ "path": home.config(), "before": "0.kubeconfig", "afterSha256": digest });
        home.write(
            "state/backups/5/manifest.json",
            json!({ "version": 1, "at": 5, "summary": "Deleted 2 contexts", "files": [file] }).to_string(),
        );
        home.write("state/backups/5/0.kubeconfig", COMMENTED);
        assert_eq!(app.run(app.undo_edit("5")).unwrap().summary, "Deleted 2 contexts");
        assert_eq!(home.read("config"), COMMENTED);
    }
}
