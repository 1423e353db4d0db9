//! Takes any text for a selector, a filter and a cell.

use super::{
    ViewQuery,
    filter::{Filter, Origin},
    order::Scale,
};
use crate::watch::{Column, Entry, LabelSet, Tone};

pub fn exercise(text: &str) {
    let row = Entry::row(Default::default(), LabelSet::new("app=web\0rank=3\0", None), "web-1\x001/2", Tone::Good);
    let columns = ["Name", "Ready"].map(|name| Column::new(name, "string", 0));
    let origin = Origin { context: "prod", columns: &columns, has_contexts: true, has_namespaces: true };
    let (filter, _) = Filter::new(&ViewQuery { filter: text.into(), selector: text.into(), ..ViewQuery::default() });
    filter.for_source(origin)("shop", &row);
    for scale in std::iter::successors(Some(Scale::Age), |scale| (*scale != Scale::Text).then(|| scale.next())) {
        assert!(scale.key(text).is_none_or(|key| key.compare(key, false).is_eq()));
    }
}
