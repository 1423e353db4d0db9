//! The settings and the backups that earlier builds stored.

mod files;

use kubetend_core::*;
use kubetend_testkit::*;

use self::files::SETTINGS_OF_D906CAF;
use crate::app::*;

/// Newest first. The first changed two files, and the last made its file.
const EDITS: [(&str, i64, &str); 3] = [
    ("1798219270977", 1798219270977, "Deleted old; Deleted spare"),
    ("1798219270706", 1798219270706, "Renamed stage to staging"),
    ("1798219269698", 1798219269698, "Imported 1 context"),
];

fn stored_home() -> Home {
    files::copy_home(concat!(env!("CARGO_MANIFEST_DIR"), "/stored/home"))
}

/// Checks the settings as they were stored, and again after this build has saved them.
fn before_and_after_a_save(home: &Home, check: impl Fn(&App)) {
    let app = App::open(home);
    check(&app);
    app.run(app.set_preference("other", json!(1))).unwrap();
    drop(app);
    check(&App::open(home));
}

#[test]
fn the_first_releases_sources_marks_and_preferences_are_kept() {
    let home = stored_home();
    let path = |name| home.path(name).to_str().unwrap().to_owned();
    before_and_after_a_save(&home, |app| {
        let list = app.list_contexts();
        assert_eq!((app.settings_notice(), list.problems), (None, vec![]));
        let sources: Vec<_> = list.sources.into_iter().map(|source| (source.path, source.added)).collect();
        assert_eq!(sources, [(path("config"), false), (path("team"), true), (path("solo.yaml"), true)]);

        let marks: Vec<_> = list.contexts.into_iter().map(|it| (it.id, it.mark.favourite, it.mark.colour)).collect();
        let expected = [
            (path("team/lab.yaml#demo"), true, Some(Colour::Blue)),
            ("dev".into(), true, None),
            (path("team/lab.yaml#lab"), false, Some(Colour::Green)),
            ("prod".into(), true, Some(Colour::Red)),
            (path("solo.yaml#solo"), false, Some(Colour::Purple)),
            ("staging".into(), false, Some(Colour::Amber)),
        ];
        assert_eq!(marks, expected);

        let view = json!({
            "contexts": ["prod", "staging"], "resource": "configmaps", "namespaced": true, "namespaces": ["shop"],
        });
        assert_eq!(app.preference("view"), view);
        assert_eq!(app.preference("window"), json!({ "width": 1040.0, "height": 680.0, "maximized": false }));
        assert_eq!(app.preference("followCurrent"), true);
    });
}

#[test]
fn the_aliases_locks_marks_and_preferences_of_d906caf_are_kept() {
    let home = Home::default();
    let context = |name| (name, json!({ "server": format!("https://{name}.invalid") }), json!({}));
    home.write_config(&["dev", "prod", "staging"].map(context));
    home.write("state/settings.json", SETTINGS_OF_D906CAF);
    let stored: Json = serde_json::from_str(SETTINGS_OF_D906CAF).unwrap();
    before_and_after_a_save(&home, |app| {
        assert_eq!(app.settings_notice(), None);
        let contexts = app.list_contexts().contexts;
        let described: Json = contexts.iter().map(|it| json!([it.label, it.lock, it.mark])).collect();
        let expected = json!([
            ["dev", "byHand", { "favourite": false, "colour": null }],
            ["prod", "production", { "favourite": true, "colour": "red" }],
            ["Rehearsal", null, { "favourite": false, "colour": "amber" }],
        ]);
        assert_eq!(described, expected);
        for (key, value) in stored["preferences"].as_object().unwrap() {
            assert_eq!(app.preference(key), *value, "{key}");
        }
    });
}

#[test]
fn the_backups_are_listed_and_undoing_them_gives_the_original_bytes() {
    let home = stored_home();
    let app = App::open(&home);
    let records = app.run(app.list_edits()).unwrap();
    assert_eq!(records.iter().map(|it| (&*it.id, it.at, &*it.summary)).collect::<Vec<_>>(), EDITS);
    for (id, ..) in EDITS {
        app.run(app.undo_edit(id)).unwrap();
    }
    assert_eq!(home.read("config"), include_str!("original/config"));
    assert_eq!(home.read("team/lab.yaml"), include_str!("original/team/lab.yaml"));
    assert!(!home.path("made").exists());
}

#[test]
fn a_backup_is_not_undone_over_a_later_change() {
    let home = stored_home();
    let app = App::open(&home);
    home.write("config", home.read("config") + "# Later.\n");
    assert_eq!(app.run(app.undo_edit(EDITS[0].0)).unwrap_err().code, ErrorCode::Conflict);
}
