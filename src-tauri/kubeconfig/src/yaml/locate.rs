//! Finds the line of a field that the API server names, for example in a validation error.
//!
//! The server writes field paths in several forms: `spec.ports[0].name`, `data[a.b]`, `.data.a.b`,
//! `.spec.containers[name="web"].image`, and paths through a list with no index at all.

use super::{Node, Value};

impl Node {
    /// The line of the field at `path`, or of its closest ancestor that exists.
    pub(super) fn locate(&self, path: &str) -> usize {
        self.best_match(path, self.line).line
    }

    /// Follows `path` from this node as far as possible. `line` is the line of this node's key.
    fn best_match(&self, path: &str, line: usize) -> PathMatch {
        let path = path.strip_prefix('.').unwrap_or(path);
        let this_node = PathMatch { unmatched_len: path.len(), line };
        if path.is_empty() {
            return this_node;
        }
        let best_child = match &self.value {
            Value::Map(pairs) => {
                let last_key_first = pairs.iter().zip(&self.key_lines).rev();
                let matches = last_key_first
                    .filter_map(|((key, child), key_line)| Some(child.best_match(strip_key(path, key)?, *key_line)));
                matches.min_by_key(|found| found.unmatched_len)
            }
            Value::List(items) => {
                let (selector, rest) = split_selector(path).unwrap_or(("", path));
                let selected = items.iter().enumerate().filter(|(index, item)| item.is_selected(*index, selector));
                selected.map(|(_, item)| item.best_match(rest, item.line)).min_by_key(|found| found.unmatched_len)
            }
            Value::Null | Value::Scalar { .. } => None,
        };
        best_child.unwrap_or(this_node)
    }

    /// Whether `selector` picks this list item. A selector is an index or a list of `key=value` pairs, and an empty
    /// selector picks every item.
    fn is_selected(&self, index: usize, selector: &str) -> bool {
        if let Ok(wanted_index) = selector.parse::<usize>() {
            return wanted_index == index;
        }
        let has_value = |(key, wanted): (&str, &str)| match self.get(key).map(|node| &node.value) {
            Some(Value::Scalar { text, .. }) => text == wanted.trim_matches('"'),
            // The server may have filled in a key that the item leaves out.
            _ => true,
        };
        selector.split(',').filter_map(|pair| pair.split_once('=')).all(has_value)
    }
}

/// The rest of `path`, if its first segment is `key` or `[key]`.
fn strip_key<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let bracketed = || path.strip_prefix('[')?.strip_prefix(key)?.strip_prefix(']');
    let rest = path.strip_prefix(key).or_else(bracketed)?;
    let is_whole_segment = rest.is_empty() || rest.starts_with(['.', '[']);
    is_whole_segment.then_some(rest)
}

/// Splits `[selector]rest` into the selector and the rest.
fn split_selector(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix('[')?.split_once(']')
}

struct PathMatch {
    /// The length of the end of the path that was not found.
    unmatched_len: usize,
    line: usize,
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_field_is_found_however_the_server_names_it() {
        let text = "data:\n  a: 1\n  a.b: 2\nspec:\n  # note\n  ports:\n  - port: 80\n  - port: 443\n    name: tls\n";
        let root = crate::yaml::parse(text).unwrap();
        for (field, line) in [
            ("data[a.b]", 3),
            (".data.a.b", 3),
            ("data.a", 2),
            ("spec", 4),
            ("spec.ports[1].name", 9),
            ("spec.ports[0].name", 7),
            (".spec.ports[port=443,protocol=\"TCP\"].name", 9),
            ("spec.ports.name", 9),
            ("spec.selector", 4),
            ("spec.ports[7]", 6),
        ] {
            assert_eq!(root.locate(field), line, "{field}");
        }
    }
}
