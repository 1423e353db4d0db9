//! Problems and summaries of custom kinds: rule files, and the kinds that are listed instead of watched.

use super::*;

fn problems(app: &App) -> Insight {
    app.ask(json!({ "about": "problems", "sources": shop() }))
}

fn rule_file(when: &str) -> String {
    format!(
        "version: 1\ngroup: demo.invalid\nrules:\n- kinds: [Backup]\n  health:\n  - when: {when}\n    \
         verdict: Degraded\n    cause: has failed\n  fields: [{{ name: Stored, value: spec.size }}]\n"
    )
}

#[test]
fn a_users_rule_applies_while_its_file_exists_and_a_mistake_names_its_line() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    create_backups(&cluster.api, &[("good", "Completed", "1Gi"), ("bad", "Failed", "2Gi")]);
    let insight = problems(&app);
    let summary = app.ask(about("summary", "backups.demo.invalid", "shop", "bad"));
    app.answers(&insight, |it| (causes(it).len(), it["checked"].clone()), (0, json!(2)));

    home.write("state/rules/backups.yaml", rule_file("spec.phase == 'Failed'"));
    app.answers(&insight, causes, ["bad: has failed"]);
    let frame = app.answers(&summary, |it| it["health"]["value"].clone(), "Has failed");
    assert_eq!(frame["answer"]["chapters"][0]["facts"][1]["value"], "2Gi");

    home.write("state/rules/mistake.yaml", rule_file("spec.phase =="));
    let frame = app.answers(&insight, |it| items(&it["ruleErrors"]).len(), 1);
    assert!(text(&frame["answer"]["ruleErrors"][0]).contains("mistake.yaml:6: "), "{frame}");
    assert_eq!(causes(&frame["answer"]), ["bad: has failed"]);

    std::fs::remove_dir_all(home.path("state/rules")).unwrap();
    app.answers(&insight, |it| (causes(it).len(), it["ruleErrors"].clone()), (0, json!([])));
}

#[test]
fn a_numerous_kind_is_listed_in_pages_and_a_second_answer_is_loading_until_it_has_that() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    let mut definition = backup_definition();
    definition["metadata"]["name"] = "scanreports.demo.invalid".into();
    definition["spec"]["names"] = json!({ "plural": "scanreports", "kind": "ScanReport" });
    definition["spec"]["versions"][0]["subresources"] = json!({ "status": {} });
    cluster.api.create(definition);
    eventually(|| cluster.api.json("GET", "/apis/demo.invalid/v1/scanreports", None));
    for number in 0..201 {
        let phase = if number == 200 { "Failed" } else { "Completed" };
        let name = format!("scan-{number:03}");
        cluster.api.create(in_shop("demo.invalid/v1", "ScanReport", &name, json!({ "status": { "phase": phase } })));
    }

    let insight = problems(&app);
    let frame = app.answers(&insight, causes, ["scan-200: reports phase Failed"]);
    assert_eq!(
        (&frame["answer"]["listed"], &frame["answer"]["checked"]),
        (&json!(["scanreports.demo.invalid"]), &json!(201))
    );
    assert!(cluster.open_watches().iter().all(|(resource, _)| resource != "scanreports"));

    // Its watchers are live from the start, since the first answer has them.
    assert!(app.run(problems(&app).next()).is_loading);
}

#[test]
fn a_table_follows_the_rule_files_and_the_clock_on_one_watch() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    create_backups(&cluster.api, &[("nightly", "Completed", "1Gi")]);
    let set_status = |status| {
        cluster.api.patch("/apis/demo.invalid/v1/namespaces/shop/backups/nightly", json!({ "status": status }));
    };
    let sources = vec![ViewSource::new("lab", None)];
    let view = app.open_view("backups.demo.invalid", sources, ViewQuery::default(), "test").unwrap();
    let has_tone = |expected| app.row_is(&view, "nightly", |row| row.tone == expected);
    has_tone(Tone::Plain);

    let ready = json!({ "type": "Ready", "status": "True" });
    set_status(json!({ "conditions": [ready, { "type": "Degraded", "status": "True" }] }));
    has_tone(Tone::Bad);
    set_status(json!({ "conditions": [ready] }));
    has_tone(Tone::Good);

    home.write("state/rules/backups.yaml", rule_file("spec.size == '1Gi'"));
    has_tone(Tone::Bad);
    home.write("state/rules/backups.yaml", rule_file("true").replace("when: true", "after: status.expiresAt"));
    has_tone(Tone::Good);
    set_status(json!({ "expiresAt": ago(-3) }));
    has_tone(Tone::Bad);
    wait_equal(|| cluster.watches("backups"), 1);
}
