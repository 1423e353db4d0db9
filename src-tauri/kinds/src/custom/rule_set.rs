//! The rule files in use: the user's, and those that are built in.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::{ActionRule, RuleAction, rule::KindRule, rule_file::RuleFile};
use crate::{Object, resources::group_of, untyped::text};

/// Pairs each API group with its file in `rules`. A file is parsed when the first object of its group is.
macro_rules! built_in_files {
    ($($group:literal),* $(,)?) => {
        &[$(($group, {
            static FILE: LazyLock<RuleFile> = LazyLock::new(|| {
                RuleFile::parse(concat!($group, ".yaml"), include_str!(concat!("../../rules/", $group, ".yaml")))
            });
            &FILE
        })),*]
    };
}

static BUILT_IN_FILES: &[(&str, &LazyLock<RuleFile>)] = built_in_files![
    "apps.kruise.io",
    "argoproj.io",
    "autoscaling.internal.knative.dev",
    "capabilities.3scale.net",
    "ceph.rook.io",
    "cert-manager.io",
    "cluster.x-k8s.io",
    "external-secrets.io",
    "gateway.networking.k8s.io",
    "helm.toolkit.fluxcd.io",
    "kafka.banzaicloud.io",
    "kafka.strimzi.io",
    "karpenter.sh",
    "keda.sh",
    "kubevirt.io",
    "kustomize.toolkit.fluxcd.io",
    "minio.min.io",
    "monitoring.coreos.com",
    "numaflow.numaproj.io",
    "pkg.crossplane.io",
    "postgresql.cnpg.io",
    "proclaim.dogmatiq.io",
    "serving.knative.dev",
    "snapshot.storage.k8s.io",
    "source.toolkit.fluxcd.io",
    "work.karmada.io",
];

/// The default has the built-in rules alone.
#[derive(Default)]
pub struct RuleSet {
    user_rules: Vec<KindRule>,
    /// Why a user's file or rule is not in use. Each error begins with the file's name.
    pub errors: Vec<String>,
}

impl RuleSet {
    /// Adds a user's file. Its rule for a kind replaces the built-in one, and that of a file added earlier,
    /// unless it has only actions.
    pub fn add_file(&mut self, file_name: &str, text: &str) {
        let file = RuleFile::parse(file_name, text);
        self.user_rules.extend(file.rules);
        self.errors.extend(file.errors);
    }

    /// Parses an object of any kind. Unlike [`Object::parse`], this applies the rule for a custom kind.
    pub fn parse_object(&self, resource: &str, json: &Json) -> Object {
        let rules = self.rules_for(group_of(resource), text(&json["kind"]));
        Object::with_rule(resource, json, rules.into_iter().rfind(|rule| !rule.has_only_actions()))
    }

    /// Returns the actions of all rules for the object's kind. One replaces an earlier one of the same name.
    pub fn actions(&self, resource: &str, json: &Json) -> Vec<&ActionRule> {
        let actions =
            self.rules_for(group_of(resource), text(&json["kind"])).into_iter().flat_map(|rule| &rule.actions);
        let by_name: IndexMap<_, _> = actions.map(|action| (&action.name, action)).collect();
        by_name.into_values().collect()
    }

    /// Returns the actions that apply to the object now. One whose condition fails is among them, so that choosing it
    /// shows the error.
    pub fn offered_actions(&self, resource: &str, json: &Json) -> Vec<RuleAction> {
        let offered = self.actions(resource, json).into_iter().filter(|action| action.applies_to(json) != Ok(false));
        offered
            .map(|action| RuleAction { name: action.name.clone(), description: action.description.clone() })
            .collect()
    }

    /// Returns the built-in rule first, and then the user's in the order of their files.
    fn rules_for(&self, group: &str, kind: &str) -> Vec<&KindRule> {
        let built_in = BUILT_IN_FILES.iter().filter(|(name, _)| *name == group).flat_map(|(_, file)| &file.rules);
        built_in.chain(&self.user_rules).filter(|rule| rule.describes(group, kind)).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{custom::CustomObject, health::Verdict};

    fn with_rules(rules: &str) -> RuleSet {
        let mut set = RuleSet::default();
        set.add_file("mine.yaml", &format!("version: 1\ngroup: cert-manager.io\nrules:\n{rules}"));
        set
    }

    fn with_check(when: &str) -> RuleSet {
        with_rules(&format!(
            "- kinds: [Certificate]\n  health:\n  - verdict: Degraded\n    cause: is mine\n    when: {when}\n"
        ))
    }

    /// Returns the verdict on a ready Certificate, and the rule's error.
    fn judge(set: &RuleSet, spec: Json) -> (Verdict, Option<String>) {
        let status = json!({ "conditions": [{ "type": "Ready", "status": "True" }] });
        let json = json!({ "kind": "Certificate", "spec": spec, "status": status });
        let object = set.parse_object("certificates.cert-manager.io", &json);
        let custom = object.as_kind::<CustomObject>().unwrap();
        (custom.health(0).verdict, custom.rule_error.clone())
    }

    #[test]
    fn every_file_in_the_folder_is_built_in_and_is_valid() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap();
        assert_eq!(folder.count(), BUILT_IN_FILES.len());
        for (group, file) in BUILT_IN_FILES {
            assert_eq!(file.errors, [""; 0]);
            assert!(!file.rules.is_empty() && file.rules.iter().all(|rule| rule.group == *group), "{group}");
        }
    }

    #[test]
    fn a_users_rule_decides_if_it_matches_and_a_missing_field_does_not_match() {
        let set = with_check("spec.size + 1 > 2 && conditions.Ready.status == 'True'");
        assert_eq!(judge(&set, json!({ "size": 2 })), (Verdict::Degraded, None));
        for spec in [json!({ "size": 1 }), json!({ "size": null }), json!(7)] {
            assert_eq!(judge(&set, spec), (Verdict::Healthy, None));
        }
    }

    #[test]
    fn a_bad_rule_names_its_line_and_the_others_are_kept() {
        let good = "- { kinds: [Certificate], health: [{ when: true, verdict: Suspended, cause: rests }] }\n";
        for (bad, error) in [
            ("- kinds: [A]\n  pods: spec.(\n", "mine.yaml:5: Syntax error"),
            ("- kinds: [A]\n  pods: sepc.selector\n", "mine.yaml:5: \"sepc\" is not a variable"),
            ("- kinds: [A]\n  pods: { app: web }\n", "mine.yaml:4: an expression must be a string"),
            ("- kinds: [A]\n  health:\n  - { verdict: Bad, cause: x }\n", "mine.yaml:6: unknown variant `Bad`"),
            ("- kinds: [A]\n  helth: []\n", "mine.yaml:4: unknown field `helth`"),
        ] {
            let set = with_rules(&format!("{bad}{good}"));
            assert!(set.errors.len() == 1 && set.errors[0].starts_with(error), "{:?}", set.errors);
            assert_eq!(judge(&set, json!({})).0, Verdict::Suspended);
        }
    }

    #[test]
    fn a_file_of_another_version_or_with_bad_yaml_is_refused() {
        let mut set = RuleSet::default();
        set.add_file("new.yaml", "# A note\nversion: 2\nother: 1\n");
        set.add_file("broken.yaml", "version: 1\n\tgroup: a\n");
        assert_eq!(set.errors[0], "new.yaml:2: a rule file needs \"version: 1\"");
        assert!(set.errors[1].starts_with("broken.yaml:2: "), "{:?}", set.errors);
    }

    #[test]
    fn a_deep_or_long_expression_is_refused_and_does_not_overflow_the_stack() {
        for when in [
            "(".repeat(900) + "true" + &")".repeat(900),
            "spec".to_owned() + &".a".repeat(990),
            "1+".repeat(990) + "1",
            "a".repeat(3000),
        ] {
            let set = with_check(&when);
            assert!(set.errors.len() == 1 && set.errors[0].starts_with("mine.yaml:8: "), "{:?}", set.errors);
        }
    }

    #[test]
    fn a_rule_that_fails_gives_unknown_and_a_costly_one_is_not_run_again() {
        let (verdict, error) = judge(&with_check("spec.size"), json!({ "size": 2 }));
        assert_eq!(
            (verdict, error.unwrap().as_str()),
            (Verdict::Unknown, "mine.yaml:8: its result is not true or false")
        );

        let costly = with_check("spec.items.all(a, spec.items.all(b, true))");
        let cut_off = (Verdict::Unknown, Some("mine.yaml:8: it was cut off after 100000 iterations".to_owned()));
        assert_eq!(judge(&costly, json!({ "items": [1] })), (Verdict::Degraded, None));
        assert_eq!(judge(&costly, json!({ "items": vec![1; 400] })), cut_off);
        assert_eq!(judge(&costly, json!({ "items": [1] })), cut_off);
    }
}
