//! Parses label selectors as kubectl's `-l` takes them. The kube crate can write selectors, but not parse them.

use std::{cmp::Ordering, sync::LazyLock};

use kubetend_common::{Error, Result, check_selector};
use kubetend_connections::watch::Entry;
use regex::{Captures, Regex};

pub struct Requirement {
    key: String,
    test: Test,
    negated: bool,
}

enum Test {
    Exists,
    In(Vec<String>),
    /// `>` or `<`: the value is an integer, and has this ordering relative to the bound.
    Compare(Ordering, i64),
}

impl Requirement {
    pub fn matches(&self, entry: &Entry) -> bool {
        let passes = |value: &str| match &self.test {
            Test::Exists => true,
            Test::In(values) => values.iter().any(|wanted| wanted == value),
            Test::Compare(order, bound) => value.parse().is_ok_and(|value: i64| value.cmp(bound) == *order),
        };
        entry.label(&self.key).is_some_and(passes) != self.negated
    }
}

pub fn parse(selector: &str) -> Result<Vec<Requirement>> {
    static REQUIREMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?x-u)^(?: !\s*(?<absent>[\w./-]+) | (?<key>[\w./-]+)
            (?: \s*(?<operator>==|!=|=|>|<)\s*(?<value>[\w.-]*) | \s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\) )? ) \s*(?:,\s*|$)")
        .ok()
    });
    check_selector(selector)?;
    let mut rest = selector.trim();
    let mut requirements = Vec::new();
    while !rest.is_empty() {
        let Some(found) = REQUIREMENT.as_ref().and_then(|regex| regex.captures(rest)) else {
            return Err(Error::invalid(format!(
                "cannot read the label selector at \"{rest}\"; write it like app=web,tier!=db,env in (a,b),!canary"
            )));
        };
        requirements.push(parse_requirement(&found)?);
        rest = &rest[found[0].len()..];
    }
    Ok(requirements)
}

fn parse_requirement(captures: &Captures<'_>) -> Result<Requirement> {
    let group = |name| captures.name(name).map(|group| group.as_str());
    let test = match (group("operator"), group("value").or(group("values"))) {
        (Some(operator @ (">" | "<")), Some(bound)) => {
            let bound = bound
                .parse()
                .map_err(|_| Error::invalid(format!("{operator} in a label selector needs an integer after it")))?;
            Test::Compare(if operator == ">" { Ordering::Greater } else { Ordering::Less }, bound)
        }
        (_, Some(values)) => Test::In(values.split(',').map(|value| value.trim().to_owned()).collect()),
        (_, None) => Test::Exists,
    };
    Ok(Requirement {
        key: group("key").or(group("absent")).unwrap_or_default().to_owned(),
        test,
        negated: group("absent").is_some() || group("operator") == Some("!=") || group("set") == Some("notin"),
    })
}
