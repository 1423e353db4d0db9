//! An action that a rule file declares for a kind, such as promoting a Rollout.

use serde::Serialize;
use serde_json::Value as Json;

use super::expression::{Expression, Variables};

pub struct ActionRule {
    pub name: String,
    pub description: String,
    pub(super) when: Option<Expression>,
    pub(super) patch: Expression,
}

/// An action that a rule file offers for an object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RuleAction {
    /// Such as `Promote`. The change `ruleAction` takes it.
    pub name: String,
    /// What it does, or `""`.
    pub description: String,
}

impl ActionRule {
    /// An error names the file and the line of the expression that failed.
    pub fn applies_to(&self, object: &Json) -> Result<bool, String> {
        self.when.as_ref().map_or(Ok(true), |when| when.is_true(&Variables::of(object)))
    }

    /// Returns the JSON merge patch for the object. `now` is an RFC 3339 timestamp.
    pub fn patch(&self, object: &Json, now: &str) -> Result<Json, String> {
        match self.patch.evaluate(&Variables::of(object).with_now(now))? {
            patch @ Json::Object(_) => Ok(patch),
            Json::Null => Err(self.patch.error("it reads a field that the object does not have")),
            _ => Err(self.patch.error("its result is not a map")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::custom::RuleSet;

    const NOW: &str = "2027-01-04T10:00:00Z";

    /// Returns the patch of each action that is offered, by its name.
    fn patches(rules: &RuleSet, resource: &str, object: &Json) -> Json {
        let actions = rules.actions(resource, object).into_iter().filter(|action| action.applies_to(object).unwrap());
        actions.map(|action| (action.name.clone(), action.patch(object, NOW).unwrap())).collect()
    }

    fn rollout_patches(spec: Json, status: Json) -> Json {
        patches(
            &RuleSet::default(),
            "rollouts.argoproj.io",
            &json!({ "kind": "Rollout", "spec": spec, "status": status }),
        )
    }

    #[test]
    fn a_rollout_gets_the_patches_of_its_kubectl_plugin() {
        let canary = json!({ "strategy": { "canary": { "steps": [{ "pause": {} }, { "analysis": {} }] } } });
        let updating = |more: Json| {
            let mut status = json!({ "currentPodHash": "new", "stableRS": "old", "currentStepIndex": 0 });
            status.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            status
        };
        assert_eq!(
            rollout_patches(canary.clone(), updating(json!({ "pauseConditions": [{ "reason": "CanaryPauseStep" }] }))),
            json!({
                "Promote": { "status": { "pauseConditions": null } },
                "Promote fully": { "status": { "promoteFull": true } },
                "Abort": { "status": { "abort": true } },
            })
        );
        assert_eq!(
            rollout_patches(canary.clone(), updating(json!({ "currentStepIndex": 1 })))["Promote"],
            json!({ "status": { "currentStepIndex": 2 } })
        );
        assert_eq!(
            rollout_patches(json!({ "paused": true }), json!({})),
            json!({ "Promote": { "spec": { "paused": false }, "status": {} } })
        );
        assert_eq!(
            rollout_patches(canary.clone(), updating(json!({ "abort": true }))),
            json!({ "Retry": { "status": { "abort": false } } })
        );
        assert_eq!(rollout_patches(canary, updating(json!({ "stableRS": "new", "currentStepIndex": 2 }))), json!({}));
    }

    #[test]
    fn a_certificate_is_renewed_by_its_issuing_condition_unless_that_is_true() {
        let ready = json!({ "type": "Ready", "status": "True" });
        let renew = |issuing| {
            let status = json!({ "conditions": [ready, { "type": "Issuing", "status": issuing }] });
            let object = json!({ "kind": "Certificate", "metadata": { "generation": 3 }, "status": status });
            patches(&RuleSet::default(), "certificates.cert-manager.io", &object)["Renew"].take()
        };
        let issuing = json!({
            "type": "Issuing",
            "status": "True",
            "reason": "ManuallyTriggered",
            "message": "Certificate re-issuance manually triggered",
            "lastTransitionTime": NOW,
            "observedGeneration": 3,
        });
        assert_eq!(renew("False"), json!({ "status": { "conditions": [ready, issuing] } }));
        assert_eq!(renew("True"), Json::Null);
    }

    #[test]
    fn a_scaled_object_is_paused_and_resumed_by_its_annotations() {
        let offered = |annotations: Json| {
            let object = json!({ "kind": "ScaledObject", "metadata": { "annotations": annotations } });
            patches(&RuleSet::default(), "scaledobjects.keda.sh", &object)
        };
        let pause = json!({ "Pause": { "metadata": { "annotations": { "autoscaling.keda.sh/paused": "true" } } } });
        let removed = json!({ "autoscaling.keda.sh/paused": null, "autoscaling.keda.sh/paused-replicas": null });
        let resume = json!({ "Resume": { "metadata": { "annotations": removed } } });
        assert_eq!(offered(Json::Null), pause);
        assert_eq!(offered(json!({ "autoscaling.keda.sh/paused": "false" })), pause);
        assert_eq!(offered(json!({ "autoscaling.keda.sh/paused": "true" })), resume);
        assert_eq!(offered(json!({ "autoscaling.keda.sh/paused-replicas": "0" })), resume);
    }

    #[test]
    fn a_users_action_is_added_to_the_built_in_rule() {
        let mut rules = RuleSet::default();
        let rule = "{ kinds: [ExternalSecret], actions: [{ name: Mark, patch: \"{'spec': {'at': now}}\" }] }";
        rules.add_file("mine.yaml", &format!("version: 1\ngroup: external-secrets.io\nrules: [{rule}]"));
        let resource = "externalsecrets.external-secrets.io";
        let object = json!({ "kind": "ExternalSecret", "metadata": { "name": "db" } });
        assert_eq!(
            patches(&rules, resource, &object),
            json!({ "Refresh": { "metadata": { "annotations": { "force-sync": NOW } } }, "Mark": { "spec": { "at": NOW } } })
        );
        assert_eq!(rules.parse_object(resource, &object).references().len(), 1);
    }
}
