//! A fuzz target that parses arbitrary bytes as a `Status`, and as a group of aggregated discovery.

use super::{Kind, aggregated, status_error};

/// Returns the first kind that the bytes describe, or else Secrets.
pub fn fuzz(bytes: &[u8]) -> Kind {
    status_error(500, &serde_json::from_slice(bytes).unwrap_or_default());
    let groups: Vec<_> = serde_json::from_slice(bytes).into_iter().collect();
    let discovered = aggregated::parse_kinds(&groups).ok().and_then(|list| list.kinds.into_iter().next());
    let kind = discovered.unwrap_or(Kind::new("secrets", "v1", "Secret"));
    assert!(!kind.list_path(Some("shop")).contains(['?', '#', ' ']));
    kind
}
