//! Recognises a dry run that failed only because it needs another object of the same apply, which does not exist yet.

use kubetend_common::{Error, ErrorCode};
use kubetend_kinds::resources::{CRDS, LIMIT_RANGES, NAMESPACES, RESOURCE_QUOTAS};

use crate::changes::{Effect, address::Address, pair::Pair};

/// Whether one of the `earlier` steps will remove the cause of `error`.
pub fn awaits_other_step<'a>(address: &Address, error: &Error, mut earlier: impl Iterator<Item = &'a Pair>) -> bool {
    earlier.any(|other| removes_cause(&other.address, other.effect(), address, error))
}

fn removes_cause(other: &Address, effect: Effect, address: &Address, error: &Error) -> bool {
    let is_elsewhere = other.namespace.is_some() && address.namespace.is_some() && other.namespace != address.namespace;
    if effect == Effect::Unchanged || is_elsewhere {
        return false;
    }
    let message = error.message.to_lowercase();
    let is_forbidden_by =
        |words: &[&str]| error.code == ErrorCode::Forbidden && words.iter().any(|it| message.contains(it));
    match other.kind.resource.as_str() {
        CRDS if other.name == address.kind.resource => {
            matches!(error.code, ErrorCode::NotFound | ErrorCode::InvalidArgument)
        }
        RESOURCE_QUOTAS if is_forbidden_by(&["quota"]) => true,
        LIMIT_RANGES if is_forbidden_by(&["quota", "usage per"]) => true,
        NAMESPACES if is_forbidden_by(&["podsecurity"]) => address.namespace.as_ref() == Some(&other.name),
        _ => effect == Effect::Created && says_missing(&message, other),
    }
}

/// Returns whether the server's `message`, in lower case, says that `object` does not exist.
fn says_missing(message: &str, object: &Address) -> bool {
    let name = object.name.to_lowercase();
    let kind = object.kind.kind.to_lowercase();
    let forms = [
        format!("{} \"{name}\" not found", object.kind.resource),
        format!("{kind} \"{name}\" not found"),
        format!("no {kind} with name {name} was found"),
    ];
    if forms.iter().any(|form| message.contains(form)) {
        return true;
    }
    // An operator's webhook has words of its own.
    let Some((_, reason)) = message.split_once("denied the request") else { return false };
    let mut words = reason.split(|it: char| !(it.is_alphanumeric() || it == '-' || it == '.'));
    words.any(|word| word.trim_end_matches('.') == name) && ["found", "exist"].iter().any(|it| reason.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::address::tests::address;

    #[test]
    fn a_refusal_must_name_both_the_kind_and_the_name_of_what_is_created() {
        let mut class = address("x");
        class.kind.kind = "PriorityClass".into();
        for (other, effect, message, expected) in [
            (address("namespaces"), Effect::Created, "namespaces \"web\" not found", true),
            (address("configmaps"), Effect::Created, "namespaces \"web\" not found", false),
            (address("namespaces"), Effect::Created, "namespaces \"web-2\" not found", false),
            (class.clone(), Effect::Created, "pods \"a\" is forbidden: no PriorityClass with name web was found", true),
            (class, Effect::Unchanged, "pods \"a\" is forbidden: no PriorityClass with name web was found", false),
            (
                address("secrets"),
                Effect::Created,
                "admission webhook \"a\" denied the request: web does not exist",
                true,
            ),
            (
                address("secrets"),
                Effect::Created,
                "admission webhook \"a\" denied the request: web is too large",
                false,
            ),
            (address("resourcequotas"), Effect::Changed, "pods \"a\" is forbidden: exceeded quota: web", true),
        ] {
            let error = Error::new(ErrorCode::Forbidden, message);
            assert_eq!(removes_cause(&other, effect, &address("pods"), &error), expected, "{message}");
        }
    }
}
