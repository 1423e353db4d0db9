//! Several instances on one state folder.

use std::{fs::File, thread};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

fn favourite() -> Mark {
    serde_json::from_value(json!({ "favourite": true })).unwrap()
}

fn favourites(list: ContextList) -> Vec<String> {
    list.contexts.into_iter().filter(|context| context.mark.favourite).map(|context| context.id).collect()
}

#[test]
fn marks_that_two_instances_set_at_once_are_all_saved_and_seen() {
    let names: Vec<_> = (100..300).map(|number| number.to_string()).collect();
    let (home, first) = App::on(&names.iter().map(|name| offline(name)).collect::<Vec<_>>());
    let apps = [first, App::open(&home)];
    thread::scope(|scope| {
        for (app, share) in apps.iter().zip(names.chunks(100)) {
            scope.spawn(move || {
                for name in share {
                    app.run(app.set_mark(name, favourite())).unwrap();
                }
            });
        }
    });
    assert_eq!(favourites(options(&home).read_contexts()), names);
    for app in &apps {
        wait_equal(|| favourites(app.list_contexts()), names.clone());
    }
}

#[test]
fn what_one_instance_saves_the_other_announces() {
    let (home, first) = App::on(&[offline("a")]);
    let second = App::open(&home);
    let announced = || wait_until("an event", || second.drain().iter().any(|it| matches!(it, Event::ConfigChanged)));
    first.run(first.set_alias("a", Some("Mine"))).unwrap();
    announced();
    assert_eq!(second.list_contexts().contexts[0].label, "Mine");

    // The second learns of it through a write of its own, or from the file: either way it must say so.
    first.run(first.set_mark("a", favourite())).unwrap();
    second.run(second.set_preference("x", 1.into())).unwrap();
    announced();
    assert_eq!(favourites(second.list_contexts()), ["a"]);

    let extra = home.write("extra", Home::config_text(&[offline("b")]));
    first.run(first.add_source(&extra)).unwrap();
    assert_eq!(second.next_change().added, [format!("{}#b", extra.display())]);
    second.run(second.remove_source(&extra)).unwrap();
    wait_equal(|| first.names(), ["a"]);
}

#[test]
fn a_rename_that_both_instances_follow_keeps_its_mark() {
    let home = Home::default();
    home.write_config(&[offline("old")]);
    let files = [home.config(), home.write("later", Home::config_text(&[offline("new")]))];
    let apps = [(); 2].map(|()| App::with(options(&home).kubeconfigs(&files)));
    apps[0].run(apps[0].set_mark("old", favourite())).unwrap();
    wait_equal(|| favourites(apps[1].list_contexts()), ["old"]);
    home.kubectl("config rename-context old new");
    for app in &apps {
        assert_eq!(json!(app.next_change().renamed), json!([{ "from": "old", "to": "new" }]));
    }
    assert_eq!(favourites(options(&home).read_contexts()), ["new"]);
}

#[test]
fn drafts_that_a_kill_left_are_cleared_unless_a_write_is_under_way() {
    let home = Home::default();
    let files = [".tmpAb3xYz", ".tmp.notes", "other"].map(|name| home.write(&format!("state/{name}"), "{\"vers"));
    let left = || files.each_ref().map(|file| file.exists());
    let writer = File::create(home.path("state/settings.lock")).unwrap();
    writer.lock().unwrap();
    drop(App::open(&home));
    assert_eq!(left(), [true; 3]);
    writer.unlock().unwrap();
    drop(App::open(&home));
    assert_eq!(left(), [false, true, true]);
}
