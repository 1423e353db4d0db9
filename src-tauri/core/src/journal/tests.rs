use tempfile::tempdir;

use super::*;

fn change(id: &str, at: i64, copies: &str) -> [RowWrite; 3] {
    [
        RowWrite::Change { id: id.into(), at, json: id.into() },
        RowWrite::Object { change: id.into(), position: 0, json: format!("object of {id}") },
        RowWrite::Copies { change: id.into(), position: 0, json: Some(copies.into()) },
    ]
}

fn ids(journal: &mut Journal) -> Vec<String> {
    journal.changes_if_modified().unwrap().unwrap().into_iter().map(|row| row.json).collect()
}

#[test]
fn reading_creates_nothing() {
    let folder = tempdir().unwrap();
    let mut journal = Journal::new(&folder.path().join("state"));
    assert_eq!(ids(&mut journal), [""; 0]);
    assert_eq!(journal.drafts().unwrap(), [""; 0]);
    journal.save_drafts(&[]).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn only_the_user_may_read_its_files() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempdir().unwrap();
    let mut journal = Journal::new(folder.path());
    journal.save(&change("a", now_ms(), "")).unwrap();
    for name in [FILE, "journal.sqlite-wal", "journal.sqlite-shm"] {
        assert_eq!(fs::metadata(folder.path().join(name)).unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
}

#[test]
fn two_instances_see_each_others_changes_and_keep_their_own_drafts() {
    let folder = tempdir().unwrap();
    let mut first = Journal::new(folder.path());
    let mut second = Journal::new(folder.path());
    assert_eq!(ids(&mut second), [""; 0]);
    first.save(&change("a", 1, "copies of a")).unwrap();
    first.save_drafts(&["first".into()]).unwrap();
    second.save(&change("b", 2, "")).unwrap();
    second.save_drafts(&["second".into()]).unwrap();

    let rows = second.changes_if_modified().unwrap().unwrap();
    assert_eq!(rows.iter().map(|row| &row.objects[0]).collect::<Vec<_>>(), ["object of a", "object of b"]);
    assert!(second.changes_if_modified().unwrap().is_none());
    assert_eq!(second.copies("a", 0).unwrap().unwrap(), "copies of a");
    assert!(!second.has_ended(&rows[0].instance));
    assert_eq!(second.drafts().unwrap(), ["second"]);

    drop(first);
    assert!(second.has_ended(&rows[0].instance));
    assert_eq!(second.drafts().unwrap(), ["first", "second"]);
    assert_eq!(Journal::new(folder.path()).drafts().unwrap(), [""; 0]);
}

#[test]
fn the_oldest_changes_go_at_each_limit_unless_they_are_in_use() {
    let folder = tempdir().unwrap();
    let mut journal = Journal::new(folder.path());
    let month_ago = now_ms() - 31 * 24 * 60 * 60 * 1000;
    journal.save(&change("in use", month_ago, "")).unwrap();
    journal.save(&change("old", month_ago, "copies")).unwrap();
    assert_eq!(journal.prune(&["in use".into()]).unwrap(), ["old"]);
    assert_eq!(journal.copies("old", 0).unwrap(), None);

    for number in 0..501 {
        journal.save(&change(&number.to_string(), now_ms(), "")).unwrap();
    }
    assert_eq!(journal.prune(&[]).unwrap(), ["in use", "0"]);

    let large = "x".repeat(101 << 20);
    for id in ["large", "newest"] {
        journal.save(&change(id, now_ms(), &large)).unwrap();
    }
    assert_eq!(journal.prune(&[]).unwrap().last().unwrap(), "large");
    assert_eq!(ids(&mut journal), ["newest"]);
}

#[test]
fn a_damaged_file_is_kept_under_another_name() {
    let folder = tempdir().unwrap();
    let path = folder.path().join(FILE);
    Journal::new(folder.path()).save(&change("a", 1, "")).unwrap();
    let whole = fs::read(&path).unwrap();
    let overwritten = [&whole[..4096], &vec![0xff; whole.len() - 4096]].concat();
    for damaged in [b"not a database".repeat(100), whole[..5000].to_vec(), overwritten] {
        fs::write(&path, &damaged).unwrap();
        let mut journal = Journal::new(folder.path());
        assert_eq!(ids(&mut journal), [""; 0]);
        journal.save(&change("b", 2, "")).unwrap();
        let kept = journal.moved_to.clone().unwrap();
        assert!(journal.notice().unwrap().ends_with(kept.to_str().unwrap()));
        assert_eq!(fs::read(&kept).unwrap(), damaged);
        fs::remove_file(kept).unwrap();
    }
}

#[test]
fn a_file_of_a_later_format_is_not_touched() {
    let folder = tempdir().unwrap();
    let path = folder.path().join(FILE);
    Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 2").unwrap();
    let before = fs::read(&path).unwrap();
    let error = Journal::new(folder.path()).save(&change("a", 1, "")).unwrap_err();
    assert!(error.message.contains("a later release wrote it (format 2)"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_full_disk_fails_the_write_and_loses_nothing() {
    let folder = tempdir().unwrap();
    let mut journal = Journal::new(folder.path());
    journal.save(&change("a", 1, "")).unwrap();
    let limit = |journal: &Journal, pages: i64| {
        journal.connection.as_ref().unwrap().pragma_update(None, "max_page_count", pages).unwrap();
    };
    limit(&journal, 1);
    let large = change("b", 2, &"x".repeat(100_000));
    assert!(journal.save(&large).unwrap_err().message.ends_with("database or disk is full"));
    assert_eq!(ids(&mut journal), ["a"]);
    assert!(journal.notice().is_some());

    limit(&journal, 1000);
    journal.save(&large).unwrap();
    assert_eq!(journal.notice(), None);
}

#[cfg(unix)]
#[test]
fn a_draft_that_was_replaced_can_be_erased_from_every_file() {
    let folder = tempdir().unwrap();
    let mut journal = Journal::new(folder.path());
    let is_on_disk = || {
        let mut files = fs::read_dir(folder.path()).unwrap().filter_map(|entry| fs::read(entry.unwrap().path()).ok());
        files.any(|bytes| memchr::memmem::find(&bytes, b"hunter2").is_some())
    };
    journal.save_drafts(&["password: hunter2".into()]).unwrap();
    journal.save_drafts(&[]).unwrap();
    assert!(is_on_disk());
    journal.truncate_wal().unwrap();
    assert!(!is_on_disk());
}

#[cfg(unix)]
#[test]
fn a_file_that_is_deleted_while_it_is_open_is_begun_again() {
    let folder = tempdir().unwrap();
    let mut journal = Journal::new(folder.path());
    journal.save(&change("a", now_ms(), "")).unwrap();
    for name in [FILE, "journal.sqlite-wal", "journal.sqlite-shm"] {
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    Journal::new(folder.path()).save(&change("b", now_ms(), "")).unwrap();
    journal.save(&change("c", now_ms(), "")).unwrap();
    assert_eq!(ids(&mut Journal::new(folder.path())), ["b", "c"]);
}

#[test]
fn only_one_instance_can_claim_the_change_of_one_that_has_ended() {
    let folder = tempdir().unwrap();
    let mut ended = Journal::new(folder.path());
    ended.save(&change("a", now_ms(), "")).unwrap();
    let owner = ended.instance.id.clone();
    drop(ended);
    let claims = [(); 2].map(|()| Journal::new(folder.path()).claim("a", &owner).unwrap());
    assert_eq!(claims, [true, false]);
}
