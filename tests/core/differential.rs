//! Generated sets of files, read by kubectl and by us.

use std::{fmt::Write, process::Command};

use fastrand::Rng;
use kubetend_testkit::*;

use crate::{app::options, quick::reading::summary};

const NAMES: [&str; 10] =
    ["a", "b", "Prod", "arn:aws:eks:eu:1:cluster/x", "本番", "two words", "123", "no", "null", "a#b"];

/// `None` if kubectl refuses the files.
pub fn kubectl_summary(kubectl: &mut Command) -> Option<Json> {
    let output = kubectl.args(["config", "view", "--raw", "-o", "json"]).output().unwrap();
    let config: Json = output.status.success().then(|| serde_json::from_slice(&output.stdout).unwrap())?;
    let list = |key: &str| config[key].as_array().cloned().unwrap_or_default();
    let text = |value: &Json| value.as_str().unwrap_or_default().to_owned();
    let contexts = list("contexts").into_iter().map(|entry| {
        let body = &entry["context"];
        let server = list("clusters").iter().find(|cluster| cluster["name"] == body["cluster"]).map(|cluster| text(&cluster["cluster"]["server"]));
        json!({ "name": entry["name"], "cluster": body["cluster"], "user": body["user"], "namespace": text(&body["namespace"]), "server": server.unwrap_or_default() })
    });
    Some(json!({ "currentContext": config["current-context"], "contexts": contexts.collect::<Json>() }))
}

fn scalar(random: &mut Rng, name: &str) -> String {
    // Now and then a name that needs quotes goes without.
    let needs_quotes = ["123", "no", "null"].contains(&name) && random.u8(..15) > 0;
    match random.u8(..if needs_quotes { 2 } else { 4 }) {
        0 => format!("\"{name}\""),
        1 => format!("'{name}'"),
        _ => name.to_owned(),
    }
}

fn any(random: &mut Rng) -> String {
    let name = random.choice(NAMES).unwrap();
    scalar(random, name)
}

fn file(random: &mut Rng, number: usize) -> Vec<u8> {
    let mut text = random.choice(["", "---\n", "# note\n", "apiVersion: v1\nkind: Config\n"]).unwrap().to_owned();
    text += "x-shared: &shared {namespace: merged, user: a}\n";
    let mut sections = ["cluster", "user", "context"];
    random.shuffle(&mut sections);
    for section in sections {
        let indent = random.choice(["", "  "]).unwrap();
        writeln!(text, "{section}s:").unwrap();
        let amount = random.usize(..5);
        let mut names = random.choose_multiple(NAMES, amount);
        if random.u8(..40) == 0 {
            names.extend(names.first().copied());
        }
        for name in names {
            let mut fields = match section {
                "cluster" => vec![format!("server: https://file{number}.invalid/{}", random.u8(..))],
                "user" => vec!["token: t".into(), "unknown: [1, 2]".into()],
                _ => vec![
                    format!("cluster: {}", any(random)),
                    format!("user: {}", any(random)),
                    "namespace: own".into(),
                    "<<: *shared".into(),
                    "namespace: ''".into(),
                ],
            };
            random.shuffle(&mut fields);
            fields.truncate(random.usize(1..=5));
            let name = scalar(random, name);
            let entry = match random.bool() {
                true => format!("- {{name: {name}, {section}: {{{}}}}}", fields.join(", ")),
                false => format!(
                    "- {section}:\n{indent}    {}\n{indent}  name: {name} # why",
                    fields.join(&format!("\n{indent}    "))
                ),
            };
            writeln!(text, "{indent}{entry}").unwrap();
        }
    }
    if random.bool() {
        writeln!(text, "current-context: {}", any(random)).unwrap();
    }
    match random.u8(..8) {
        0 => text.replace('\n', "\r\n").into(),
        1 => format!("\u{feff}{text}").into(),
        2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

#[test]
fn generated_configs_read_as_in_kubectl() {
    let mut accepted = 0;
    for seed in 0..120 {
        let mut random = Rng::with_seed(seed);
        let home = Home::default();
        let mut files: Vec<_> = (0..random.usize(1..=3))
            .map(|number| home.write(&format!("{number}.yaml"), file(&mut random, number)))
            .collect();
        files.extend([home.path("missing"), files[0].clone()]);
        random.shuffle(&mut files);
        let list = options(&home).kubeconfigs(&files).read_contexts();
        match kubectl_summary(home.kubectl_command().env("KUBECONFIG", std::env::join_paths(&files).unwrap())) {
            Some(expected) => {
                assert_eq!(summary(&list), expected, "seed {seed}");
                assert!(
                    !list.problems.iter().any(|problem| problem.message.starts_with("line ")),
                    "seed {seed}: {:?}",
                    list.problems
                );
                accepted += 1;
            }
            None => assert!(
                list.problems.iter().any(|problem| problem.message.starts_with("line ")),
                "seed {seed}: kubectl refuses"
            ),
        }
    }
    assert!((60..120).contains(&accepted), "{accepted}");
}
