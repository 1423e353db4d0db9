//! Measures the verdicts on custom kinds against labelled objects. `docs/health.md` has the method.
//!
//! The argument is a file with one JSON value on each line: `{"file": …, "argo": "Degraded", "object": {…}}`.

use std::{collections::BTreeMap, env, fs};

use kubetend_kinds::{
    Object,
    custom::{CustomObject, RuleSet},
    health::Verdict,
    untyped::{entries, list, text, time},
};
use serde_json::Value as Json;

const HOUR_MS: i64 = 3_600_000;

fn main() {
    let path = env::args().nth(1).expect("usage: health_cases FILE");
    let lines = fs::read_to_string(path).expect("the file can be read");
    let cases: Vec<Json> = lines.lines().map(|line| serde_json::from_str(line).expect("a line is JSON")).collect();
    println!("With the general rule alone:");
    measure(&cases, Object::parse);
    println!("With the rule files:");
    let rules = RuleSet::default();
    measure(&cases, |resource, json| rules.parse_object(resource, json));
}

fn measure(cases: &[Json], parse: impl Fn(&str, &Json) -> Object) {
    let mut counts = BTreeMap::new();
    for case in cases {
        let json = &case["object"];
        let group = text(&json["apiVersion"]).split('/').next().unwrap_or_default();
        let object = parse(&format!("{}s.{group}", text(&json["kind"]).to_lowercase()), json);
        let now = newest_transition(json).or(object.metadata.creation_timestamp.ms()).unwrap_or_default() + HOUR_MS;
        let custom = object.as_kind::<CustomObject>().expect("the kind is custom");
        assert_eq!(custom.rule_error, None, "{}", case["file"]);
        let health = custom.health(now);
        let is_problem = object.active_issue(now).is_some();
        let label = text(&case["argo"]);
        *counts.entry((label, health.verdict, is_problem)).or_insert(0) += 1;

        let is_missed = label == "Degraded" && !is_problem;
        let is_false_alarm = label == "Healthy" && is_problem;
        let is_falsely_healthy = label != "Healthy" && health.verdict == Verdict::Healthy && !is_problem;
        if is_missed || is_false_alarm || is_falsely_healthy {
            println!("  {}: {label}, but {:?}: {}", text(&case["file"]), health.verdict, health.cause);
        }
    }
    for ((label, verdict, is_problem), count) in counts {
        println!("{count:5} {label} -> {verdict:?}{}", if is_problem { ", a problem" } else { "" });
    }
}

fn newest_transition(json: &Json) -> Option<i64> {
    let children = entries(json).map(|(_, value)| value).chain(list(json));
    children.filter_map(newest_transition).chain(time(&json["lastTransitionTime"])).max()
}
