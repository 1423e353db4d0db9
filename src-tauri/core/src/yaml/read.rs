//! The first YAML document of a text, as a tree with line numbers, read the way kubectl reads it:
//! YAML 1.1 scalars and merge keys.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::Value as Json;

use super::scalar::{is_null, typed};

const MAX_DEPTH: usize = 100;
/// What a document may weigh with its aliases expanded: its text, plus this much for each node.
pub(super) const MAX_WEIGHT: usize = 128 << 20;
const NODE_WEIGHT: usize = 96;
pub(super) const TOO_LARGE: &str =
    "it is too large: with its aliases expanded, it would take more than 128 MiB to read";
/// Inside brackets, the parser holds every token until the last one closes. Each has one of these.
const MARKS: &[u8] = b",[]{}:?-\"'&*!#";
const MAX_MARKS: usize = 2_000_000;
/// How much text may be parsed again after repairs.
const REPAIR_BUDGET: usize = 8 << 20;

pub struct Node {
    pub line: usize,
    pub value: Value,
    /// For a map, the line of each key.
    pub(super) key_lines: Vec<usize>,
    pub(super) weight: usize,
    depth: usize,
}

pub enum Value {
    Null,
    /// `plain` is true when no quote or tag makes it a string.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Arc<Node>>),
    Map(Vec<(String, Arc<Node>)>),
}

impl Node {
    /// A map's value for `key`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(pairs) = &self.value else { return None };
        let (_, node) = pairs.iter().rfind(|(k, _)| k == key)?;
        (!matches!(node.value, Value::Null)).then_some(node)
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Scalar { text, plain: true } => typed(text).unwrap_or_else(|| text.as_str().into()),
            Value::Scalar { text, .. } => text.as_str().into(),
            Value::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Value::Map(pairs) => pairs.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// As kubectl reads a kubeconfig: the last of two equal keys counts, and what follows the document is ignored.
    Lenient,
    /// Both are errors, since a part of the text would be lost. The text comes after this many lines of its file.
    Strict { lines_before: usize },
}

/// For kubeconfigs. Errors give a line and a cause, and never quote the text.
pub fn parse(text: &str) -> Result<Arc<Node>, String> {
    tree(text, Mode::Lenient).map_err(|(line, cause)| format!("line {line}: {cause}"))
}

pub(super) fn tree(text: &str, mode: Mode) -> Result<Arc<Node>, (usize, String)> {
    if let Some(at) = text.bytes().position(|b| b < b' ' && !b"\t\n\r".contains(&b)) {
        return Err((super::line_at(text.as_bytes(), at), "control characters are not allowed".into()));
    }
    if text.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        return build(super::json::events(text), mode);
    }
    if text.len() > MAX_MARKS && marks_in(text) > MAX_MARKS {
        return Err((1, "it is too large: it has more than two million marks of punctuation".into()));
    }
    let mut text = Cow::Borrowed(text);
    let mut budget = REPAIR_BUDGET;
    loop {
        let (line, cause) = match build(events(&text), mode) {
            Ok(root) => return Ok(root),
            Err(failure) => failure,
        };
        budget = budget.saturating_sub(text.len() + 4096);
        match (budget > 0).then(|| repair(&text, line, &cause)).flatten() {
            Some(repaired) => text = Cow::Owned(repaired),
            // This one is reported where the value before it begins.
            None if cause.ends_with("found a tab") => {
                let is_tabbed = |line: &str| line.trim_start_matches(' ').starts_with('\t');
                return Err((text.lines().skip(line).position(is_tabbed).map_or(line, |more| line + 1 + more), cause));
            }
            None => return Err((line, cause)),
        }
    }
}

fn marks_in(text: &str) -> usize {
    MARKS.iter().map(|mark| memchr::memchr_iter(*mark, text.as_bytes()).count()).sum()
}

/// Mends white space that the parser refuses and kubectl's takes, where it carries no meaning:
/// a line inside brackets or quotes that is not indented, and a tab after a colon.
fn repair(text: &str, line: usize, cause: &str) -> Option<String> {
    let padding = " ".repeat(40);
    let mut lines: Vec<_> = text.split_inclusive('\n').map(Cow::Borrowed).collect();
    let (first, rest) = lines.get_mut(line.checked_sub(1)?..)?.split_first_mut()?;
    let unpadded = |line: &&mut Cow<'_, str>| !line.starts_with(&padding);
    let target = match cause {
        "invalid indentation" | "invalid indentation in flow construct" => Some(first).filter(unpadded)?,
        // This one is reported where the quote opens.
        "invalid indentation in quoted scalar" => rest.iter_mut().find(unpadded)?,
        _ if cause.starts_with("':' must be followed") && first.contains(":\t") => {
            *first = first.replacen(":\t", ": ", 1).into();
            return Some(lines.concat());
        }
        _ => return None,
    };
    target.to_mut().insert_str(0, &padding);
    Some(lines.concat())
}

/// An event with its line, or a line with a cause.
pub(super) type Step<'a> = Result<(Event<'a>, usize), (usize, String)>;

fn events(text: &str) -> impl Iterator<Item = Step<'_>> {
    Parser::new_from_str(text).map(move |step| {
        step.map(|(event, span)| (event, span.start.line())).map_err(|error| {
            let cause = error.info().split('`').next().unwrap_or_default().trim_end_matches([':', ' ']);
            match error.marker() {
                marker if cause.starts_with("simple key expect") => {
                    (last_content_line(text, marker.index()), "a key needs a colon and a space after it".into())
                }
                marker => (marker.line(), cause.to_owned()),
            }
        })
    })
}

/// The last line that is neither blank nor a comment, within this many characters. A key without a colon is
/// noticed only where the next token begins.
fn last_content_line(text: &str, characters: usize) -> usize {
    let end = text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    text[..end].lines().zip(1..).filter(|(line, _)| is_content(line)).last().map_or(1, |(_, number)| number)
}

fn build<'a>(mut events: impl Iterator<Item = Step<'a>>, mode: Mode) -> Result<Arc<Node>, (usize, String)> {
    let mut tree = Builder { is_strict: mode != Mode::Lenient, ..Builder::default() };
    while let Some(step) = events.next() {
        let (event, line) = step?;
        // A list or a map that cannot stand where it does is refused when it ends, and reported where it begins.
        let ending = tree.open.last().filter(|_| matches!(event, Event::SequenceEnd | Event::MappingEnd));
        let start = ending.map_or(line, |open| open.node.line);
        let root = tree.step(event, line).map_err(|cause| (start, cause.to_owned()))?;
        if let Mode::Strict { lines_before } = mode
            && let Some(Duplicate { key, first_line }) = &tree.duplicate
        {
            let key: String = key.chars().take(80).collect();
            return Err((
                line,
                format!("the key {key:?} is given twice: it is also on line {}", lines_before + first_line),
            ));
        }
        if let Some(root) = root {
            if tree.is_strict {
                expect_end(events)?;
            }
            return Ok(root);
        }
    }
    Ok(Arc::new(Node { line: 1, value: Value::Null, key_lines: Vec::new(), weight: 0, depth: 0 }))
}

fn expect_end<'a>(events: impl Iterator<Item = Step<'a>>) -> Result<(), (usize, String)> {
    for step in events {
        let (event, line) = step?;
        if !matches!(event, Event::DocumentStart(_) | Event::DocumentEnd | Event::StreamEnd) {
            return Err((line, "a document must begin with ---".into()));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: HashMap<usize, Arc<Node>>,
    weight: usize,
    is_strict: bool,
    /// The first key that was given twice.
    duplicate: Option<Duplicate>,
}

struct Duplicate {
    key: String,
    first_line: usize,
}

struct Open {
    node: Node,
    anchor: usize,
    key: Option<Key>,
    /// The line of each key that the map gives itself. One that it takes from a merge may be given again.
    own_keys: HashMap<String, usize>,
}

enum Key {
    Name(String, usize),
    Merge,
}

impl Builder {
    /// Returns the root once it is complete.
    fn step(&mut self, event: Event<'_>, line: usize) -> Result<Option<Arc<Node>>, &'static str> {
        let new = |value, weight| Node { line, value, key_lines: Vec::new(), weight: weight + NODE_WEIGHT, depth: 0 };
        let (node, anchor) = match event {
            Event::SequenceStart(anchor, _) => return self.begin(new(Value::List(Vec::new()), 0), anchor),
            Event::MappingStart(anchor, _) => return self.begin(new(Value::Map(Vec::new()), 0), anchor),
            Event::SequenceEnd | Event::MappingEnd => {
                let open = self.open.pop().ok_or("a collection ends that never began")?;
                (Arc::new(open.node), open.anchor)
            }
            Event::Scalar(text, style, anchor, tag) => {
                let plain = style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix != "str");
                let length = text.len();
                let value = if plain && is_null(&text) {
                    Value::Null
                } else {
                    Value::Scalar { text: text.into_owned(), plain }
                };
                self.weight += length + NODE_WEIGHT;
                (Arc::new(new(value, length)), anchor)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or("an alias refers to itself")?.clone();
                self.weight += node.weight;
                (node, 0)
            }
            _ => return Ok(None),
        };
        if self.weight > MAX_WEIGHT {
            return Err(TOO_LARGE);
        }
        if node.depth + self.open.len() > MAX_DEPTH {
            return Err("the nesting is too deep");
        }
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else { return Ok(Some(node)) };
        parent.add(node)?;
        if self.is_strict
            && let Some(Key::Name(key, _)) = &parent.key
            && let Some(first_line) = parent.own_keys.insert(key.clone(), line)
        {
            self.duplicate = Some(Duplicate { key: key.clone(), first_line });
        }
        Ok(None)
    }

    fn begin(&mut self, node: Node, anchor: usize) -> Result<Option<Arc<Node>>, &'static str> {
        if self.open.len() >= MAX_DEPTH {
            return Err("the nesting is too deep");
        }
        self.weight += NODE_WEIGHT;
        self.open.push(Open { node, anchor, key: None, own_keys: HashMap::new() });
        Ok(None)
    }
}

impl Open {
    fn add(&mut self, child: Arc<Node>) -> Result<(), &'static str> {
        self.node.weight += child.weight;
        self.node.depth = self.node.depth.max(child.depth + 1);
        match (&mut self.node.value, self.key.take()) {
            (Value::List(items), _) => items.push(child),
            (Value::Map(pairs), Some(Key::Name(key, line))) => {
                pairs.push((key, child));
                self.node.key_lines.push(line);
            }
            (Value::Map(pairs), Some(Key::Merge)) => {
                let maps = match &child.value {
                    Value::List(maps) => maps.as_slice(),
                    _ => std::slice::from_ref(&child),
                };
                for map in maps.iter().rev() {
                    let Value::Map(merged) = &map.value else {
                        return Err("a merge key needs a map, or a list of maps");
                    };
                    pairs.extend(merged.iter().cloned());
                    self.node.key_lines.extend(&map.key_lines);
                }
            }
            _ => {
                self.key = Some(match &child.value {
                    Value::Scalar { text, plain: true } if text == "<<" => Key::Merge,
                    // kubectl makes the key `on` "true", and `0x10` "16".
                    Value::Scalar { text, plain } => {
                        let meaning = typed(text).filter(|_| *plain);
                        Key::Name(meaning.map_or_else(|| text.clone(), |value| value.to_string()), child.line)
                    }
                    _ => return Err("a key must be text"),
                });
            }
        }
        Ok(())
    }
}
