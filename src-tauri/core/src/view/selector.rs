//! Label selectors, as kubectl's `-l` takes them. kube can write these, but not read them.

use std::{cmp::Ordering, sync::LazyLock};

use regex::Regex;

use crate::{
    model::{Error, Result, check_selector},
    watch::Entry,
};

pub struct Requirement {
    key: String,
    test: Test,
    negated: bool,
}

enum Test {
    Exists,
    IsAmong(Vec<String>),
    /// It is an integer, and so ordered against this one.
    Is(Ordering, i64),
}

impl Requirement {
    pub fn holds_for(&self, entry: &Entry) -> bool {
        let passes = |value: &str| match &self.test {
            Test::Exists => true,
            Test::IsAmong(values) => values.iter().any(|wanted| wanted == value),
            Test::Is(order, bound) => value.parse().is_ok_and(|value: i64| value.cmp(bound) == *order),
        };
        entry.label(&self.key).is_some_and(passes) != self.negated
    }
}

pub fn parse(selector: &str) -> Result<Vec<Requirement>> {
    static NEXT: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?x-u)^(?: !\s*(?<absent>[\w./-]+) | (?<key>[\w./-]+)
            (?: \s*(?<operator>==|!=|=|>|<)\s*(?<value>[\w.-]*) | \s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\) )? ) \s*(?:,\s*|$)")
        .ok()
    });
    check_selector(selector)?;
    let mut rest = selector.trim();
    let mut requirements = Vec::new();
    while !rest.is_empty() {
        let Some(found) = NEXT.as_ref().and_then(|next| next.captures(rest)) else {
            return Err(Error::invalid(format!(
                "cannot read the label selector at \"{rest}\"; write it like app=web,tier!=db,env in (a,b),!canary"
            )));
        };
        let part = |name| found.name(name).map(|part| part.as_str());
        let test = match (part("operator"), part("value").or(part("values"))) {
            (Some(operator @ (">" | "<")), Some(bound)) => {
                let bound = bound
                    .parse()
                    .map_err(|_| Error::invalid(format!("{operator} in a label selector needs an integer after it")))?;
                Test::Is(if operator == ">" { Ordering::Greater } else { Ordering::Less }, bound)
            }
            (_, Some(values)) => Test::IsAmong(values.split(',').map(|value| value.trim().to_owned()).collect()),
            (_, None) => Test::Exists,
        };
        requirements.push(Requirement {
            key: part("key").or(part("absent")).unwrap_or_default().to_owned(),
            test,
            negated: part("absent").is_some() || part("operator") == Some("!=") || part("set") == Some("notin"),
        });
        rest = &rest[found[0].len()..];
    }
    Ok(requirements)
}
