//! The actions that rule files declare.

use super::*;

fn action(resource: &str, name: &str) -> Json {
    on("ruleAction", resource, "web", json!({ "actionName": name }))
}

#[test]
fn a_paused_rollout_is_promoted_through_its_status_and_its_spec() {
    for has_status_subresource in [true, false] {
        let setup = Setup::new();
        setup.cluster.api.define_kind("argoproj.io/v1alpha1", "Rollout", has_status_subresource);
        let rollout = object_of("argoproj.io/v1alpha1", "Rollout", "web", json!({ "spec": { "paused": true } }));
        let path = object_path(&setup.cluster.api.create(rollout));
        let status =
            json!({ "pauseConditions": [{ "reason": "CanaryPauseStep" }], "currentPodHash": "b", "stableRS": "a" });
        setup.cluster.api.patch(
            &format!("{path}{}", if has_status_subresource { "/status" } else { "" }),
            json!({ "status": status }),
        );

        let summary = setup.app.ask(json!({ "about": "summary", "context": "lab", "resource": "rollouts.argoproj.io", "namespace": "shop", "name": "web" }));
        let offered =
            |answer: &Json| items(&answer["actions"]).iter().map(|it| text(&it["name"])).collect::<Vec<_>>().join(", ");
        setup.app.answers(&summary, offered, "Promote, Promote fully, Abort");
        assert_eq!(code(setup.preview(action("rollouts", "Retry"))), Some(ErrorCode::Conflict));
        assert_eq!(code(setup.preview(action("rollouts", "Explode"))), Some(ErrorCode::NotFound));

        setup.make(action("rollouts", "Promote"));
        let live = setup.get(&path);
        assert_eq!((&live["spec"]["paused"], &live["status"]["pauseConditions"]), (&json!(false), &Json::Null));
        let abort = setup.preview(action("rollouts", "Abort")).unwrap();
        assert_eq!((changed_lines(&abort), abort.undoable), (vec!["+abort: true".into()], !has_status_subresource));
        setup.shell(&abort.command, "");
        setup.app.answers(&summary, offered, "Retry");
    }
}

#[test]
fn a_users_action_is_previewed_and_undone_and_a_broken_one_names_its_line() {
    let setup = Setup::new();
    let rules = "version: 1\ngroup: apps\nrules:\n- kinds: [Deployment]\n  actions:\n  \
        - { name: Double, patch: \"{'spec': {'replicas': spec.replicas * 2}}\" }\n  \
        - { name: Broken, patch: spec.replicas }\n";
    setup.home.write("state/rules/mine.yaml", rules);
    let preview = eventually(|| setup.preview(action("deploy", "Double")).map_err(|error| error.message));
    let record = setup.app.commit(&preview).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 4);
    setup.app.undo(&record).unwrap();
    assert_eq!(setup.get(WEB)["spec"]["replicas"], 2);
    let error = setup.preview(action("deploy", "Broken")).unwrap_err();
    assert!(error.message.ends_with("mine.yaml:7: its result is not a map"), "{error}");
}
