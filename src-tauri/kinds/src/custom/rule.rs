//! One rule of a rule file, and what it says about an object.

use serde_json::Value as Json;

use super::{
    action::ActionRule,
    expression::{Expression, Variables},
};
use crate::{
    Selector,
    health::{Health, Verdict},
    references::References,
    untyped::{list, plain, time},
};

pub struct KindRule {
    pub group: String,
    pub kinds: Vec<String>,
    pub checks: Vec<Check>,
    pub pods: Option<Expression>,
    pub references: Vec<ReferenceRule>,
    pub fields: Vec<Field>,
    pub actions: Vec<ActionRule>,
}

/// One item of a rule's `health`.
pub struct Check {
    pub when: Option<Expression>,
    pub after: Option<Expression>,
    pub verdict: Verdict,
    pub cause: String,
    pub message: Option<Expression>,
    pub since: Option<Expression>,
}

pub struct ReferenceRule {
    pub resource: &'static str,
    pub name: Expression,
    pub is_optional: bool,
}

pub struct Field {
    pub name: String,
    pub value: Expression,
}

/// A health that holds from some time on, such as a certificate's expiry.
pub struct TimedHealth {
    /// In milliseconds since the epoch.
    pub from: i64,
    pub health: Health,
}

#[derive(Default)]
pub struct RuleResult {
    /// The health of the first check that matches and has no `after`.
    pub health: Option<Health>,
    /// The matching checks before that one.
    pub timed: Vec<TimedHealth>,
    pub pod_selector: Option<Selector>,
    pub(super) references: References,
    /// The names and values of the summary's fields.
    pub fields: Vec<(String, Json)>,
}

impl KindRule {
    pub fn describes(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kinds.iter().any(|name| name == kind)
    }

    pub fn has_only_actions(&self) -> bool {
        let has_more =
            !self.checks.is_empty() || self.pods.is_some() || !self.references.is_empty() || !self.fields.is_empty();
        !self.actions.is_empty() && !has_more
    }

    /// An error names the file and the line of the expression that failed.
    pub fn apply(&self, object: &Json) -> Result<RuleResult, String> {
        let variables = Variables::of(object);
        let mut result = RuleResult::default();
        self.add_health(&variables, &mut result)?;
        let selector = evaluate_if_set(&self.pods, &variables)?;
        result.pod_selector = selector.is_object().then(|| selector.into());
        for reference in &self.references {
            let names = reference.name.evaluate(&variables)?;
            for name in list(&names).iter().chain([&names]).filter_map(Json::as_str).filter(|name| !name.is_empty()) {
                result.references.add(reference.resource, &Some(name.to_owned()), reference.is_optional);
            }
        }
        for field in &self.fields {
            result.fields.push((field.name.clone(), field.value.evaluate(&variables)?));
        }
        Ok(result)
    }

    fn add_health(&self, variables: &Variables, result: &mut RuleResult) -> Result<(), String> {
        for check in &self.checks {
            if let Some(when) = &check.when
                && !when.is_true(variables)?
            {
                continue;
            }
            let message = plain(&evaluate_if_set(&check.message, variables)?);
            let since = time(&evaluate_if_set(&check.since, variables)?);
            let health = Health::new(check.verdict, &check.cause, &message).since(since);
            let Some(after) = &check.after else {
                result.health = Some(health);
                break;
            };
            result.timed.extend(time(&after.evaluate(variables)?).map(|from| TimedHealth { from, health }));
        }
        Ok(())
    }
}

fn evaluate_if_set(expression: &Option<Expression>, variables: &Variables) -> Result<Json, String> {
    expression.as_ref().map_or(Ok(Json::Null), |expression| expression.evaluate(variables))
}
