//! A fuzz target that uses arbitrary text as a selector, a filter, a custom column and a cell.

use kubetend_connections::watch::{Column, Entry, LabelSet};
use kubetend_kinds::health::Tone;

use super::{
    CustomColumn, ViewQuery,
    filter::{Filter, FilterScope},
    order::SortMode,
};

pub fn fuzz(text: &str) {
    let row = Entry::row(Default::default(), LabelSet::new("app=web\0rank=3\0", None), "web-1\x001/2", Tone::Good);
    let columns = ["Name", "Ready"].map(|name| Column::new(name, "string", 0));
    let scope = FilterScope { context_name: "prod", columns: &columns, spans_contexts: true, spans_namespaces: true };
    let (filter, _) = Filter::new(&ViewQuery { filter: text.into(), selector: text.into(), ..ViewQuery::default() });
    filter.for_source(scope).matches("shop", &row);
    for column in CustomColumn::parse_all(&[format!("A:{text}")]).unwrap_or_default() {
        column.cell(&serde_json::json!({ "a": [{ "b": 1 }, "é", [null]] }));
    }
    let next_mode = |mode: &SortMode| (*mode != SortMode::Text).then(|| mode.next());
    for mode in std::iter::successors(Some(SortMode::Age), next_mode) {
        assert!(mode.key(text).is_none_or(|key| key.compare(key, false).is_eq()));
    }
}
