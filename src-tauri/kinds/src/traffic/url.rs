//! Finds the Ingress, the HTTPRoute or the Service that a URL leads to.

use super::{Step, TrafficPath};
use crate::{
    Object,
    builtin::service::Backend,
    health::Verdict,
    reader::{ObjectKey, ObjectReader, Query},
    resources::{HTTP_ROUTES, INGRESSES, SECRETS},
    summary::Chapter,
};

const MAX_PATHS: usize = 6;

/// The parts of a URL that decide where a request goes.
pub struct Destination {
    /// In lower case.
    pub host: String,
    pub port: u16,
    pub is_https: bool,
    pub path: String,
}

/// A rule of an Ingress or a route that can take a request.
pub struct MatchedRule {
    /// The highest wins: first by the host, then by the path.
    pub specificity: (usize, usize),
    /// The rule's host and path, as the object has them.
    pub description: String,
    pub backends: Vec<Backend>,
    /// The Secret with the host's certificate, if the object names one.
    pub tls_secret: Option<String>,
}

pub enum PathMatch<'a> {
    Exact(&'a str),
    /// Matches whole segments.
    Prefix(&'a str),
    /// A regular expression, or what a controller makes of it. Only its literal start is compared.
    Pattern(&'a str),
}

impl PathMatch<'_> {
    /// Returns `None` if the path does not match.
    pub fn specificity(&self, path: &str) -> Option<usize> {
        match *self {
            Self::Exact(exact) => (exact == path).then_some(usize::MAX),
            Self::Prefix(prefix) => {
                let prefix = prefix.trim_end_matches('/');
                let rest = path.strip_prefix(prefix)?;
                (rest.is_empty() || rest.starts_with('/')).then_some(prefix.len() + 1)
            }
            Self::Pattern(pattern) => {
                let literal = pattern.trim_start_matches('^').split(['(', '[', '*', '.', '$', '\\', '?']).next()?;
                path.starts_with(literal).then_some(literal.trim_end_matches('/').len() + 1)
            }
        }
    }
}

/// Returns `None` if the host does not match. An empty `pattern` matches any host.
pub fn host_specificity(pattern: &str, host: &str) -> Option<usize> {
    match pattern.strip_prefix('*') {
        _ if pattern.is_empty() => Some(0),
        Some(suffix) => host.ends_with(suffix).then_some(suffix.len()),
        None => (pattern == host).then_some(usize::MAX),
    }
}

/// Returns a chapter for each path that a request takes. It has several if a route splits its traffic.
///
/// `namespaces` are those in which to look for routes. `""` stands for all.
pub fn paths_to(
    reader: &mut dyn ObjectReader,
    context: &str,
    namespaces: &[&str],
    destination: &Destination,
    now: i64,
) -> Vec<Chapter> {
    let labels: Vec<_> = destination.host.trim_end_matches(".cluster.local").split('.').collect();
    if let [name, namespace, "svc"] = labels[..] {
        let backend = Backend { service: name.into(), port: destination.port.to_string() };
        let path = TrafficPath::to_backend(reader, namespace, &backend, now);
        return vec![Chapter::new(format!("Path to {backend}"), path.facts(context))];
    }
    let mut matches = Vec::new();
    for (resource, namespace) in
        namespaces.iter().flat_map(|namespace| [(INGRESSES, namespace), (HTTP_ROUTES, namespace)])
    {
        let query = Query { is_optional: resource == HTTP_ROUTES, ..Query::in_namespace(resource, namespace) };
        for route in reader.list(query).objects {
            let rules = route.rules.matching_rules(&destination.host, &destination.path);
            for mut rule in rules {
                rule.tls_secret.take_if(|_| !destination.is_https);
                matches.push((route.clone(), rule));
            }
        }
    }
    let best = matches.iter().map(|(_, rule)| rule.specificity).max();
    matches.retain(|(_, rule)| Some(rule.specificity) == best);

    let mut chapters = Vec::new();
    for (route, rule) in &matches {
        if rule.backends.is_empty() {
            let mut steps = route_steps(reader, route, rule, now);
            steps.push(Step::new(
                "Service",
                Verdict::Unknown,
                "the rule redirects, or leads to another namespace or kind, which is not followed",
            ));
            chapters
                .push(Chapter::new(format!("Path to {}", route.metadata.name), TrafficPath { steps }.facts(context)));
        }
        for backend in rule.backends.iter().take(MAX_PATHS.saturating_sub(chapters.len())) {
            let mut steps = route_steps(reader, route, rule, now);
            steps.extend(TrafficPath::to_backend(reader, &route.metadata.namespace, backend, now).steps);
            chapters.push(Chapter::new(format!("Path to {backend}"), TrafficPath { steps }.facts(context)));
        }
    }
    chapters.truncate(MAX_PATHS);
    chapters
}

fn route_steps(reader: &mut dyn ObjectReader, route: &Object, rule: &MatchedRule, now: i64) -> Vec<Step> {
    let title = format!("{} {}/{}", route.kind, route.metadata.namespace, route.metadata.name);
    let step = match route.diagnose(reader, now) {
        Some(issue) => Step::new("Route", issue.status(), format!("{title} {}", issue.cause)),
        None => Step::new("Route", Verdict::Healthy, format!("{title}, by its rule {}", rule.description)),
    };
    let mut steps = vec![step.with_link(route)];
    let namespace = &route.metadata.namespace;
    if let Some(name) = &rule.tls_secret
        && reader.is_known_missing(ObjectKey { resource: SECRETS, namespace, name })
    {
        steps.push(Step::new("TLS", Verdict::Degraded, format!("the Secret {name} does not exist")));
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::{PathMatch::*, *};

    #[test]
    fn a_prefix_matches_whole_segments_and_the_most_exact_rule_wins() {
        assert_eq!(Prefix("/cart").specificity("/cartoon"), None);
        assert_eq!(Exact("/cart").specificity("/cart/"), None);
        assert_eq!(Pattern("/api(/|$)(.*)").specificity("/cart"), None);
        let ranked = [Prefix("/"), Pattern("/cart(/|$)(.*)"), Prefix("/cart/items/"), Exact("/cart/items")];
        let specificities = ranked.map(|rule| rule.specificity("/cart/items").unwrap());
        assert!(specificities.is_sorted_by(|a, b| a < b), "{specificities:?}");
    }

    #[test]
    fn a_host_wins_over_a_wildcard_and_that_over_no_host() {
        let specificities =
            ["other.invalid", "", "*.invalid", "shop.invalid"].map(|it| host_specificity(it, "shop.invalid"));
        assert!(specificities.is_sorted_by(|a, b| a < b), "{specificities:?}");
    }
}
