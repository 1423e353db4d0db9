//! A marked value in a Secret, in `env` and in an annotation is looked for wherever it must not be.

use std::{fmt::Write, fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

use super::*;

const IN_SECRET: &str = "marked-secret-value";
const IN_WORKLOAD: &str = "marked-plain-value";

fn files(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}

#[track_caller]
fn assert_lacks(place: &str, haystack: &str, value: &str) {
    // The start of a value's base64 does not depend on what follows it.
    for needle in [value.to_owned(), BASE64_STANDARD.encode(&value[..15])] {
        if let Some(at) = haystack.find(&needle) {
            panic!("{place}: {}", &haystack[haystack.floor_char_boundary(at.saturating_sub(300))..at + needle.len()]);
        }
    }
}

/// A policy that refuses each object with the label `refuse`, and quotes its values.
fn install_quoting_policy(setup: &Setup) {
    let rule = json!({ "apiGroups": ["", "apps"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["secrets", "deployments"] });
    let quote = "has(object.data) ? 'bad ' + string(object.data.password) : 'bad ' + object.metadata.annotations.note";
    let validation = json!({ "expression": "!has(object.metadata.labels) || !('refuse' in object.metadata.labels)", "messageExpression": quote });
    let group = "admissionregistration.k8s.io/v1";
    let policy = json!({ "spec": { "matchConstraints": { "resourceRules": [rule] }, "validations": [validation] } });
    let binding = json!({ "spec": { "policyName": "quote", "validationActions": ["Deny"] } });
    let text = documents([
        object_of(group, "ValidatingAdmissionPolicy", "quote", policy),
        object_of(group, "ValidatingAdmissionPolicyBinding", "quote", binding),
    ]);
    setup.shell("kubectl apply -f -", &text);
    let label = json!({ "metadata": { "labels": { "refuse": "yes" }, "annotations": { "note": "" } } });
    wait_until("the policy", || setup.cluster.api.json("PATCH", &format!("{WEB}?dryRun=All"), Some(&label)).is_err());
}

#[test]
fn a_marked_value_is_in_no_event_history_or_log_and_a_secrets_in_no_file_or_reply() {
    if in_child().is_none() {
        // A process of its own, so that the log holds this test's lines.
        let log = passes(&mut child(&Home::default(), ""));
        assert!(log.contains("change made: edit Secret shop/login"), "{log}");
        return [IN_SECRET, IN_WORKLOAD].into_iter().for_each(|value| assert_lacks("the log", &log, value));
    }
    let ours = Targets::new().with_target("kubetend", LevelFilter::TRACE);
    tracing_subscriber::registry().with(tracing_subscriber::fmt::layer()).with(ours).init();
    let setup = Setup::new();
    let app = &setup.app;
    let login = |number: u8| {
        let mut login = secret(
            "shop",
            "login",
            json!({ "password": format!("{IN_SECRET}-{number}"), "key": format!("{IN_SECRET}-key") }),
        );
        login["metadata"]["annotations"] = json!({
            "openshift.io/token-secret.value": format!("{IN_SECRET}-token"),
            "url": format!("postgres://admin:{IN_SECRET}-key@db"),
        });
        login
    };
    setup.shell("kubectl apply -f -", &login(0).to_string());
    let watcher = app.live("lab", "secrets");

    let mut replies = String::new();
    let mut make = |change: Json| {
        let preview = setup.preview(change).unwrap();
        let record = app.commit(&preview).unwrap();
        let undo = setup.preview(json!({ "action": "undo", "id": record.id })).unwrap();
        write!(replies, "{preview:?} {record:?} {undo:?} {:?}", app.commit(&undo).unwrap()).unwrap();
    };
    let typed = format!("password: {IN_SECRET}-typed");
    let edit_secret = |more: &str| {
        let replacements = [("password: \"<hidden>\"", &*typed), ("\nmetadata:\n", &format!("\nmetadata:\n{more}"))];
        edit("secret", "login", &setup.read("secret", "login", false), &replacements)
    };
    let edit_workload = |more: &str| {
        let metadata = format!("\n  annotations: {{note: {IN_WORKLOAD}}}\n  labels:\n{more}");
        let env = format!("        name: app\n        env: [{{name: DB_PASSWORD, value: {IN_WORKLOAD}}}]\n");
        let replacements = [("\n  labels:\n", &*metadata), ("        name: app\n", &env)];
        edit("deploy", "web", &setup.read("deploy", "web", false), &replacements)
    };
    make(edit_secret(""));
    make(apply(login(1)));
    make(on("delete", "secret", "login", json!({})));
    make(edit_workload(""));

    let overtaken = setup.preview(apply(login(2))).unwrap();
    setup.shell("kubectl apply -f -", &login(3).to_string());
    let mut errors = vec![app.commit(&overtaken).unwrap_err()];
    let refused = [edit_secret("  labels: {refuse: it}\n"), edit_workload("    refuse: it\n")];
    let previews = refused.map(|change| setup.preview(change).unwrap());
    install_quoting_policy(&setup);
    errors.extend(previews.map(|preview| app.commit(&preview).unwrap_err()));
    assert!(errors[0].diff.is_some() && errors[1].message.ends_with("bad <hidden>"), "{errors:?}");
    assert!(errors[2].message.contains(IN_WORKLOAD), "{errors:?}");
    app.run(app.save_drafts(vec![json!({ "text": login(4).to_string() })])).unwrap();

    let cached = app.show_cached(&watcher, "shop/login").unwrap().unwrap().text;
    let read = setup.read("secret", "login", false);
    write!(replies, "{errors:?} {:?} {:?} {cached} {read}", app.list_changes(), app.list_cached(&watcher)).unwrap();
    let told = format!("{:?} {} {:?}", app.drain(), app.history_text(), app.list_connections());
    let stored = files(&setup.home.path("state"));
    assert!(stored.contains("DB_PASSWORD"), "the journal has no copy of the workload");
    assert_lacks("a reply", &replies, IN_SECRET);
    assert_lacks("a file", &stored, IN_SECRET);
    assert_lacks("the events or the history", &told, IN_SECRET);
    assert_lacks("the events or the history", &told, IN_WORKLOAD);
}
