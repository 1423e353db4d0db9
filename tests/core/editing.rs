//! What edits do, compared with what kubectl does.

use std::fs;

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

pub const COMMENTED: &str = "\
# Team clusters. Ask in #platform.
apiVersion: v1
kind: Config
current-context: dev   # switched on Monday
x-team: {owner: platform}

contexts:
# Development
- name: dev
  context:
    user: shared
    cluster: dev
    namespace: web # the usual one
# Production: careful
- context:
    cluster: prod
    user: shared
  name: 'prod'
  x-colour: red

clusters:
  - name: dev
    cluster: {server: \"https://dev.invalid\"}
  - name: prod
    cluster:
      server: https://prod.invalid
users:
- name: shared
  user:
    token: shared-token
# The end.
";

pub fn rename(context: &str, name: &str) -> Edit {
    Edit::Rename { context: context.into(), name: name.into() }
}

pub fn delete(contexts: &[&str], prune: bool) -> Edit {
    Edit::Delete { contexts: contexts.iter().map(|&context| context.into()).collect(), prune }
}

pub fn namespace(context: &str, namespace: &str) -> Edit {
    Edit::SetNamespace { context: context.into(), namespace: namespace.into() }
}

fn current(context: &str) -> Edit {
    Edit::MakeCurrent { context: context.into() }
}

pub fn open(content: impl AsRef<[u8]>) -> (Home, App) {
    let home = Home::default();
    home.write("config", content);
    let app = App::open(&home);
    (home, app)
}

#[test]
fn an_edit_changes_its_own_lines_and_no_other_byte() {
    let prod = "- context:\n    cluster: prod\n    user: shared\n  name: 'prod'\n  x-colour: red\n";
    let dev = "- name: dev\n  context:\n    user: shared\n    cluster: dev\n    namespace: web # the usual one\n";
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        for (edit, expected) in [
            (
                rename("dev", "no"),
                COMMENTED.replacen("- name: dev", "- name: \"no\"", 1).replace("context: dev ", "context: \"no\" "),
            ),
            (current("prod"), COMMENTED.replace("context: dev ", "context: prod ")),
            (namespace("dev", "jobs"), COMMENTED.replace("web #", "jobs #")),
            (namespace("prod", "007"), COMMENTED.replace("shared\n  name:", "shared\n    namespace: \"007\"\n  name:")),
            (delete(&["dev"], false), COMMENTED.replace(dev, "")),
            (
                delete(&["prod"], true),
                COMMENTED
                    .replace(prod, "")
                    .replace("  - name: prod\n    cluster:\n      server: https://prod.invalid\n", ""),
            ),
        ] {
            let (home, app) = open(encode(COMMENTED));
            let record = app.run(app.edit(edit.clone())).unwrap();
            assert!(fs::read(home.config()).unwrap() == encode(&expected), "{edit:?} gave:\n{}", home.read("config"));
            app.run(app.undo_edit(&record.id)).unwrap();
            assert_eq!(fs::read(home.config()).unwrap(), encode(COMMENTED));
        }
    }
}

#[test]
fn the_only_entry_of_a_flow_list_is_deleted_with_its_trailing_comma() {
    let (home, app) = open("contexts: [{name: dev, context: {cluster: dev}}, ] # one\n");
    app.run(app.edit(delete(&["dev"], false))).unwrap();
    assert_eq!(home.read("config"), "contexts: [ ] # one\n");
}

#[test]
fn each_file_ends_up_meaning_what_kubectls_own_edit_makes_it_mean() {
    let by_kubectl = Home::default();
    by_kubectl.write("config", COMMENTED);
    by_kubectl.kubectl("config use-context dev");
    by_kubectl.kubectl("config set-context dev --namespace=other");
    let aliased = "x: &base {cluster: dev, user: shared, namespace: web}\ncontexts:\n- {name: dev, context: *base}\n- name: prod\n  context:\n    <<: *base\n    cluster: prod";
    let styles = [
        COMMENTED.to_owned(),
        by_kubectl.read("config"),
        by_kubectl.kubectl("config view --raw -o json"),
        aliased.to_owned(),
    ];
    let second = "contexts:\n- name: later\n  context: {cluster: dev}\n- name: prod\n  context: {cluster: dev}\n";
    for first in &styles {
        for (edit, line) in [
            (rename("prod", "a:b#c"), "rename-context prod a:b#c"),
            (rename("later", "123"), "rename-context later 123"),
            (delete(&["prod"], false), "delete-context prod"),
            (delete(&["later"], false), "delete-context later"),
            (namespace("dev", ""), "set-context dev --namespace="),
            (namespace("prod", "jobs"), "set-context prod --namespace=jobs"),
            (namespace("later", "jobs"), "set-context later --namespace=jobs"),
            (current("later"), "use-context later"),
        ] {
            let [ours, theirs] = [(); 2].map(|()| Home::default());
            let files = |home: &Home| [home.path("missing"), home.write("first", first), home.write("second", second)];
            let app = App::with(options(&ours).kubeconfigs(files(&ours)));
            app.run(app.edit(edit)).unwrap_or_else(|error| panic!("{line}: {error}\n{first}"));
            let list = std::env::join_paths(files(&theirs)).unwrap();
            assert!(
                theirs
                    .kubectl_command()
                    .env("KUBECONFIG", list)
                    .arg("config")
                    .args(line.split(' '))
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            for file in ["missing", "first", "second"] {
                let meaning = |home: &Home| home.kubectl(&format!("config view --raw --kubeconfig={file}"));
                assert_eq!(
                    ours.path(file).exists().then(|| meaning(&ours)),
                    theirs.path(file).exists().then(|| meaning(&theirs)),
                    "{line} on {file}"
                );
            }
            assert_eq!(serde_json::from_str::<Json>(&ours.read("first")).is_ok(), first.starts_with('{'));
        }
    }
}

#[test]
fn large_and_odd_files_are_edited_or_refused_whole() {
    let entry = |number| format!("- context:\n    cluster: c{number}\n    user: u{number}\n  name: n{number}\n");
    let large = format!("contexts:\n{}", (0..10_000).map(entry).collect::<String>());
    let small = format!("contexts:\n{}", entry(9999));
    for (text, must_work) in [
        (large, true),
        (format!("{small}---\nsecond: document\n"), true),
        (small.replacen('\n', "\r\n", 2), true),
        (format!("{small}---\n{}", "[".repeat(100_000)), false),
        (format!("{small}---\n{}", "- ".repeat(100_000)), false),
    ] {
        let (home, app) = open(&text);
        let worked = app.run(app.edit(rename("n9999", "last"))).is_ok();
        assert!(worked || !must_work, "{}", &text[..60]);
        assert!(home.read("config") == if worked { text.replace("n9999", "last") } else { text });
    }
}

mod quick {
    use super::*;

    #[test]
    fn deleting_everything_leaves_a_file_that_kubectl_reads() {
        let (home, app) = open(COMMENTED);
        let preview = |contexts: &[&str]| {
            json!(app.run(app.preview_delete(&contexts.iter().map(|&id| id.into()).collect::<Vec<_>>())).unwrap())
        };
        assert_eq!(preview(&["prod"]), json!({ "watchers": 0, "clusters": ["prod"], "users": [] }));
        assert_eq!(
            preview(&["prod", "dev"]),
            json!({ "watchers": 0, "clusters": ["dev", "prod"], "users": ["shared"] })
        );
        assert_eq!(app.run(app.edit(delete(&["dev", "prod"], true))).unwrap().summary, "Deleted 2 contexts");
        assert_eq!(app.next_change().removed, ["dev", "prod"]);
        assert_eq!(home.kubectl("config view -o jsonpath={.contexts}{.clusters}{.users}"), "nullnullnull");
        let comments = |text: &str| text.lines().filter(|line| line.starts_with('#')).count();
        assert_eq!(comments(&home.read("config")), comments(COMMENTED), "{}", home.read("config"));
    }

    #[test]
    fn a_context_that_is_production_by_its_name_stays_so_after_a_rename() {
        let (home, app) = App::on(&[offline("shop-prod")]);
        home.kubectl("config rename-context shop-prod shop-eu");
        wait_equal(|| app.names(), ["shop-eu"]);
        assert_eq!(App::open(&home).list_contexts().contexts[0].mark.colour, Some(Colour::Red));
    }

    #[test]
    fn marks_follow_a_rename_whoever_makes_it() {
        let (home, app) = open(COMMENTED);
        let mark: Mark = serde_json::from_value(json!({ "favourite": true, "colour": "blue" })).unwrap();
        app.run(app.set_mark("dev", mark)).unwrap();
        app.run(app.edit(rename("dev", "a"))).unwrap();
        assert_eq!(json!(app.next_change().renamed), json!([{ "from": "dev", "to": "a" }]));
        home.kubectl("config rename-context a b");
        assert_eq!(json!(app.next_change().renamed), json!([{ "from": "a", "to": "b" }]));
        assert_eq!(App::open(&home).list_contexts().contexts[0].mark, mark);
    }

    #[test]
    #[cfg(unix)]
    fn an_edit_goes_through_a_symlink_and_keeps_the_mode() {
        let home = Home::default();
        let real = home.write("dotfiles/kubeconfig", COMMENTED);
        fs::set_permissions(&real, std::os::unix::fs::PermissionsExt::from_mode(0o640)).unwrap();
        symlink(&real, home.config()).unwrap();
        let app = App::open(&home);
        let record = app.run(app.edit(current("prod"))).unwrap();
        let mode = |name: &str| mode(home.path(name));
        assert!(home.config().is_symlink() && home.read("dotfiles/kubeconfig").contains("current-context: prod"));
        let backup = format!("state/backups/{}", record.id);
        assert_eq!([mode("config"), mode(&backup), mode(&format!("{backup}/0.kubeconfig"))], [0o640, 0o700, 0o600]);
        assert_eq!(fs::read_dir(home.path("dotfiles")).unwrap().count(), 1);
    }
}
