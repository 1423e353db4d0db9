//! The fuzz target for kubeconfigs. It parses arbitrary bytes and tries each kind of edit on them. An edit may be
//! refused, but it must never produce a wrong result.

use std::path::Path;

use super::{Action, Choice, Import, ImportSource, Resolution, Section, Workspace, workspace::ConfigFile};
use crate::{Snapshot, document::Document};

const IMPORTED: &str = "contexts: [{name: a, context: {cluster: a, user: new}}, {name: new, context: {cluster: a}}]
clusters: [{name: a, cluster: {server: 'https://new.invalid'}}]
users: [{name: new, user: {token: 'no: #'}}]";

pub fn fuzz(bytes: &[u8]) {
    let path = Path::new("/fuzz/config");
    let _ = crate::yaml::documents(&String::from_utf8_lossy(bytes));
    let Ok(document) = Document::parse(bytes, path) else { return };
    let mut snapshot = Snapshot::default();
    snapshot.add_group(&[(path, &document)], false, &mut |_| Ok("content".into()));
    snapshot.list(&Default::default(), &Default::default());

    let open = || ConfigFile::parse(path, Some(bytes.to_vec())).map(Workspace::with_file);
    let names: Vec<_> = document.contexts.keys().cloned().collect();
    let first = names.first().cloned().unwrap_or_default();
    let source = ImportSource::Text(IMPORTED.into());
    let choices = [(Section::Context, "a"), (Section::Cluster, "a"), (Section::Context, "new"), (Section::User, "new")];
    let choices = choices.map(|(section, name)| Choice::new(section, name, Resolution::Replace)).into();
    let digest = kubetend_common::text::sha256(IMPORTED.as_bytes());
    // Each case is an action, a context's name, and whether that context should exist afterwards.
    for (action, name, should_exist) in [
        (Action::Rename { from: first.clone(), to: "no: #".into() }, "no: #", true),
        (Action::Delete { names: vec![first.clone()], prune: true }, &*first, false),
        (Action::Delete { names, prune: true }, &first, false),
        (Action::SetNamespace { context: first.clone(), namespace: "007".into() }, &first, true),
        (Action::MakeCurrent(first.clone()), &first, true),
        (Action::Import(Import { source, digest, choices }), "new", true),
    ] {
        let Ok(mut workspace) = open() else { return };
        let rewrites = action.plan(&mut workspace).and_then(|_| workspace.into_rewrites()).unwrap_or_default();
        for after in rewrites.into_iter().filter_map(|rewrite| rewrite.after) {
            let edited = Document::parse(&after, path).map(|document| document.contexts.contains_key(name));
            assert_eq!(edited, Ok(should_exist));
        }
    }
}
