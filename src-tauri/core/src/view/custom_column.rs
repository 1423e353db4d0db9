//! Parses a column in the form of kubectl's `custom-columns`, such as `IMAGE:.spec.containers[*].image`.

use std::sync::LazyLock;

use kubetend_common::{Error, Result};
use kubetend_connections::watch::{Column, cells};
use kubetend_kinds::untyped::plain;
use regex::{Captures, Regex};
use serde_json::Value as Json;
use serde_json_path::JsonPath;

const ID_PREFIX: &str = "@custom:";
const MAX_COLUMNS: usize = 20;
const MAX_SPEC_BYTES: usize = 500;
const MAX_CELL_BYTES: usize = 2000;
/// The parser's time doubles with each nested bracket.
const MAX_FILTERS_AND_GROUPS: usize = 6;

/// Matches a quoted text, a decimal number after an operator, or else one or two dots and a field's name.
static STEP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#""[^"]*"|'[^']*'|[=<>]\s*-?\d+\.\d+|(?<dots>\.\.?)(?<name>(?:\\.|[^\\.\[\]\s=!<>()*,&|'"])+)"#).ok()
});

pub struct CustomColumn {
    pub column: Column,
    path: JsonPath,
}

impl CustomColumn {
    pub fn parse_all(specs: &[String]) -> Result<Vec<Self>> {
        if specs.len() > MAX_COLUMNS {
            return Err(Error::invalid(format!("a table may have {MAX_COLUMNS} custom columns at most")));
        }
        specs.iter().map(|spec| Self::parse(spec)).collect()
    }

    fn parse(spec: &str) -> Result<Self> {
        if spec.len() > MAX_SPEC_BYTES {
            return Err(Error::invalid(format!("a custom column may be {MAX_SPEC_BYTES} bytes long at most")));
        }
        let invalid =
            |why: &str| Error::invalid(format!("the column \"{spec}\" {why}. Write it like NODE:.spec.nodeName"));
        let (heading, path) = spec.split_once(':').unwrap_or_default();
        if heading.trim().is_empty() || heading.contains('[') || path.trim().is_empty() {
            return Err(invalid("needs a heading, a colon and a path"));
        }
        if path.matches("..").count() > 1 {
            return Err(invalid("has more than one \"..\""));
        }
        if path.matches(['(', '?']).count() > MAX_FILTERS_AND_GROUPS {
            return Err(invalid(&format!("has too many filters: {} at most", MAX_FILTERS_AND_GROUPS / 2)));
        }
        let path =
            JsonPath::parse(&to_standard_path(path)).map_err(|_| invalid("has a path that is not valid JSONPath"))?;
        Ok(Self { column: Column::new(heading.trim(), "string", 0).with_id(format!("{ID_PREFIX}{spec}")), path })
    }

    /// Returns the cell in its stored form. As in kubectl, several values are joined by commas.
    pub fn cell(&self, object: &Json) -> String {
        let nodes = self.path.query(object);
        if nodes.is_empty() {
            return "<none>".into();
        }
        let mut cell = String::new();
        for (index, value) in nodes.iter().enumerate() {
            if index > 0 {
                cell.push(',');
            }
            cells::push_text(&mut cell, &plain(value));
            if cell.len() > MAX_CELL_BYTES {
                return format!("{}…", &cell[..cell.floor_char_boundary(MAX_CELL_BYTES)]);
            }
        }
        cell
    }
}

/// Turns kubectl's JSONPath into that of RFC 9535. kubectl's needs neither braces nor a first dot, and a field's name
/// may have hyphens, slashes and escaped dots.
fn to_standard_path(path: &str) -> String {
    let path = path.trim();
    let path = path.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(path);
    let path = path.strip_prefix('$').unwrap_or(path);
    let path = if path.starts_with(['.', '[']) { path.to_owned() } else { format!(".{path}") };
    let quote_name = |step: &Captures<'_>| match step.name("name") {
        Some(name) => {
            let descent = if &step["dots"] == ".." { ".." } else { "" };
            format!("{descent}[{}]", Json::from(name.as_str().replace('\\', "")))
        }
        None => step[0].replace("\\.", "."),
    };
    format!("${}", STEP.as_ref().map_or(path.as_str().into(), |step| step.replace_all(&path, quote_name)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cell_is_one_bounded_line_and_keeps_large_numbers() {
        let object = json!({ "a": { "text": "x\0y\n", "big": 9007199254740993_i64, "long": "é".repeat(5000), "map": { "b": 1 } } });
        let cell = |spec| CustomColumn::parse(spec).unwrap().cell(&object);
        assert_eq!(
            ["A:a.text", "A:a.big", "A:a.map", "A:a.none"].map(cell),
            ["x y ", "9007199254740993", r#"{"b":1}"#, "<none>"]
        );
        assert_eq!(cell("A:a.long").len(), MAX_CELL_BYTES + '…'.len_utf8());
    }

    #[test]
    fn a_bad_column_is_refused_with_its_cause() {
        for (spec, cause) in [
            (".spec.nodeName", "needs a heading"),
            (".spec.containers[0:1]", "needs a heading"),
            ("A:", "needs a heading"),
            ("A:.spec[", "not valid JSONPath"),
            ("A:..a..b", "more than one"),
            (&format!("A:.a{}", "[?(@.a".repeat(40)), "too many filters"),
            (&"A:.a".repeat(200), "500 bytes"),
        ] {
            let message = CustomColumn::parse(spec).err().unwrap().message;
            assert!(message.contains(cause), "{spec}: {message}");
        }
    }
}
