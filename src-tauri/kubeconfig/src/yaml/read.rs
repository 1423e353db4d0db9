//! Parses the first YAML document of a text into a tree with line numbers. Like kubectl, it follows YAML 1.1 for
//! scalars and merge keys.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};
use serde_json::Value as Json;

use super::scalar::{is_null, typed_value};

const MAX_DEPTH: usize = 100;
/// The limit on a document's estimated size in memory, with its aliases expanded.
pub(super) const MAX_DOCUMENT_SIZE: usize = 128 << 20;
/// The estimated size of a node in memory, not counting its text.
const NODE_SIZE: usize = 96;
pub(super) const TOO_LARGE: &str =
    "it is too large: with its aliases expanded, it would take more than 128 MiB to read";
/// Inside a flow collection, the parser buffers every token until the outermost bracket closes. Each token comes with
/// one of these characters, so their count limits the size of that buffer.
const PUNCTUATION: &[u8] = b",[]{}:?-\"'&*!#";
const MAX_PUNCTUATION: usize = 2_000_000;
/// The total number of bytes that may be parsed again after whitespace repairs.
const REPAIR_BUDGET: usize = 8 << 20;

pub struct Node {
    pub line: usize,
    pub value: Value,
    /// For a map, the line of each key.
    pub(super) key_lines: Vec<usize>,
    /// The estimated size in memory of this node and its descendants, with aliases expanded.
    pub(super) size: usize,
    /// The number of levels of nodes below this one.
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
    /// The value of `key` in a map, unless that value is null. If the key occurs twice, the last one wins.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(pairs) = &self.value else { return None };
        let (_, node) = pairs.iter().rfind(|(k, _)| k == key)?;
        (!matches!(node.value, Value::Null)).then_some(node)
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Scalar { text, plain: true } => typed_value(text).unwrap_or_else(|| text.as_str().into()),
            Value::Scalar { text, .. } => text.as_str().into(),
            Value::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Value::Map(pairs) => pairs.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Reads as kubectl reads a kubeconfig: the last of two equal keys wins, and text after the document is ignored.
    Lenient,
    /// Rejects duplicate keys and text after the document, because a part of the text would be lost.
    /// `lines_before` is the number of lines in the file that precede this text.
    Strict { lines_before: usize },
}

pub(super) struct ParseError {
    pub line: usize,
    pub cause: String,
}

impl ParseError {
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}

/// Parses a text in [`Mode::Lenient`], as for a kubeconfig. An error gives a line and a cause, and never quotes the
/// text.
pub fn parse(text: &str) -> Result<Arc<Node>, String> {
    parse_tree(text, Mode::Lenient).map_err(|ParseError { line, cause }| format!("line {line}: {cause}"))
}

pub(super) fn parse_tree(text: &str, mode: Mode) -> Result<Arc<Node>, ParseError> {
    if let Some(offset) = text.bytes().position(|byte| byte < b' ' && !b"\t\n\r".contains(&byte)) {
        return Err(ParseError::new(super::line_at(text.as_bytes(), offset), "control characters are not allowed"));
    }
    let is_json = text.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    if is_json {
        return build_tree(super::json::events(text), mode);
    }
    if text.len() > MAX_PUNCTUATION && count_punctuation(text) > MAX_PUNCTUATION {
        return Err(ParseError::new(1, "it is too large: it has more than two million marks of punctuation"));
    }
    parse_with_repairs(text, mode)
}

/// Parses YAML, and tries again after each error that [`repair_whitespace`] can fix.
fn parse_with_repairs(text: &str, mode: Mode) -> Result<Arc<Node>, ParseError> {
    let mut text = Cow::Borrowed(text);
    let mut budget = REPAIR_BUDGET;
    loop {
        let mut error = match build_tree(events(&text), mode) {
            Ok(root) => return Ok(root),
            Err(error) => error,
        };
        budget = budget.saturating_sub(text.len() + 4096);
        if budget > 0
            && let Some(repaired) = repair_whitespace(&text, error.line, &error.cause)
        {
            text = Cow::Owned(repaired);
            continue;
        }
        // The parser reports a tab on the line where the preceding value begins.
        if error.cause.ends_with("found a tab") {
            error.line = next_tab_indented_line(&text, error.line).unwrap_or(error.line);
        }
        return Err(error);
    }
}

/// The number of the first line after line `after` that is indented with a tab.
fn next_tab_indented_line(text: &str, after: usize) -> Option<usize> {
    let lines_between = text.lines().skip(after).position(|line| line.trim_start_matches(' ').starts_with('\t'))?;
    Some(after + 1 + lines_between)
}

fn count_punctuation(text: &str) -> usize {
    PUNCTUATION.iter().map(|mark| memchr::memchr_iter(*mark, text.as_bytes()).count()).sum()
}

/// Fixes whitespace that our parser rejects and kubectl's accepts, in the places where it carries no meaning: an
/// unindented line inside brackets or quotes, and a tab after a colon. Returns `None` for any other error.
fn repair_whitespace(text: &str, line: usize, cause: &str) -> Option<String> {
    let padding = " ".repeat(40);
    let mut lines: Vec<_> = text.split_inclusive('\n').map(Cow::Borrowed).collect();
    let (error_line, later_lines) = lines.get_mut(line.checked_sub(1)?..)?.split_first_mut()?;
    let is_unpadded = |line: &&mut Cow<'_, str>| !line.starts_with(&padding);
    let line_to_indent = match cause {
        "invalid indentation" | "invalid indentation in flow construct" => Some(error_line).filter(is_unpadded)?,
        // The parser reports this error on the line where the quote opens.
        "invalid indentation in quoted scalar" => later_lines.iter_mut().find(is_unpadded)?,
        _ if cause.starts_with("':' must be followed") && error_line.contains(":\t") => {
            *error_line = error_line.replacen(":\t", ": ", 1).into();
            return Some(lines.concat());
        }
        _ => return None,
    };
    line_to_indent.to_mut().insert_str(0, &padding);
    Some(lines.concat())
}

/// A parser event and its line.
pub(super) type EventResult<'a> = Result<(Event<'a>, usize), ParseError>;

fn events(text: &str) -> impl Iterator<Item = EventResult<'_>> {
    Parser::new_from_str(text).map(move |result| match result {
        Ok((event, span)) => Ok((event, span.start.line())),
        Err(error) => Err(describe_scan_error(text, &error)),
    })
}

fn describe_scan_error(text: &str, error: &ScanError) -> ParseError {
    // The parser's message may quote the text in backticks, and our errors must not.
    let cause = error.info().split('`').next().unwrap_or_default().trim_end_matches([':', ' ']);
    if cause.starts_with("simple key expect") {
        let line = last_content_line(text, error.marker().index());
        return ParseError::new(line, "a key needs a colon and a space after it");
    }
    ParseError::new(error.marker().line(), cause)
}

/// The number of the last line that is neither blank nor a comment, within the first `characters` characters.
/// The parser notices a key without a colon only at the next token, so this finds the line of that key.
fn last_content_line(text: &str, characters: usize) -> usize {
    let end = text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let content_lines = text[..end].lines().zip(1..).filter(|(line, _)| is_content(line));
    content_lines.last().map_or(1, |(_, number)| number)
}

fn build_tree<'a>(mut events: impl Iterator<Item = EventResult<'a>>, mode: Mode) -> Result<Arc<Node>, ParseError> {
    let mut builder = TreeBuilder { is_strict: mode != Mode::Lenient, ..TreeBuilder::default() };
    while let Some(result) = events.next() {
        let (event, line) = result?;
        // The builder rejects a misplaced list or map when it ends, but the error names the line where it begins.
        let error_line = match (&event, builder.stack.last()) {
            (Event::SequenceEnd | Event::MappingEnd, Some(collection)) => collection.node.line,
            _ => line,
        };
        let root = builder.handle_event(event, line).map_err(|cause| ParseError::new(error_line, cause))?;
        if let Mode::Strict { lines_before } = mode
            && let Some(DuplicateKey { key, first_line }) = &builder.duplicate
        {
            let key: String = key.chars().take(80).collect();
            let cause = format!("the key {key:?} is given twice: it is also on line {}", lines_before + first_line);
            return Err(ParseError { line, cause });
        }
        if let Some(root) = root {
            if builder.is_strict {
                expect_end(events)?;
            }
            return Ok(root);
        }
    }
    Ok(Arc::new(Node { line: 1, value: Value::Null, key_lines: Vec::new(), size: 0, depth: 0 }))
}

/// Fails if any content follows the root node.
fn expect_end<'a>(events: impl Iterator<Item = EventResult<'a>>) -> Result<(), ParseError> {
    for result in events {
        let (event, line) = result?;
        if !matches!(event, Event::DocumentStart(_) | Event::DocumentEnd | Event::StreamEnd) {
            return Err(ParseError::new(line, "a document must begin with ---"));
        }
    }
    Ok(())
}

/// The anchor id that the parser gives to a node without an anchor.
const NO_ANCHOR: usize = 0;

#[derive(Default)]
struct TreeBuilder {
    /// The lists and maps that have begun and not yet ended, with the innermost last.
    stack: Vec<OpenCollection>,
    anchors: HashMap<usize, Arc<Node>>,
    /// The estimated size of all the nodes so far.
    size: usize,
    is_strict: bool,
    /// The first key that a map defines twice. Only strict mode looks for one.
    duplicate: Option<DuplicateKey>,
}

struct DuplicateKey {
    key: String,
    first_line: usize,
}

struct OpenCollection {
    node: Node,
    anchor: usize,
    /// In a map, the key whose value comes next.
    pending_key: Option<Key>,
    /// The line of each key that the map defines itself. Merged keys are left out, because the map may override them.
    own_key_lines: HashMap<String, usize>,
}

enum Key {
    Named {
        name: String,
        line: usize,
    },
    /// The merge key, `<<`.
    Merge,
}

impl TreeBuilder {
    /// Adds one event to the tree. Returns the root node once it is complete.
    fn handle_event(&mut self, event: Event<'_>, line: usize) -> Result<Option<Arc<Node>>, &'static str> {
        let new_node =
            |value, text_len| Node { line, value, key_lines: Vec::new(), size: text_len + NODE_SIZE, depth: 0 };
        let (node, anchor) = match event {
            Event::SequenceStart(anchor, _) => {
                return self.begin_collection(new_node(Value::List(Vec::new()), 0), anchor);
            }
            Event::MappingStart(anchor, _) => {
                return self.begin_collection(new_node(Value::Map(Vec::new()), 0), anchor);
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let collection = self.stack.pop().ok_or("a collection ends that never began")?;
                (Arc::new(collection.node), collection.anchor)
            }
            Event::Scalar(text, style, anchor, tag) => {
                let plain = style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix != "str");
                let length = text.len();
                let value = if plain && is_null(&text) {
                    Value::Null
                } else {
                    Value::Scalar { text: text.into_owned(), plain }
                };
                self.size += length + NODE_SIZE;
                (Arc::new(new_node(value, length)), anchor)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or("an alias refers to itself")?.clone();
                self.size += node.size;
                (node, NO_ANCHOR)
            }
            _ => return Ok(None),
        };
        self.finish_node(node, anchor, line)
    }

    /// Checks the limits, and adds a complete node to its parent. Returns the node if it is the root.
    fn finish_node(&mut self, node: Arc<Node>, anchor: usize, line: usize) -> Result<Option<Arc<Node>>, &'static str> {
        if self.size > MAX_DOCUMENT_SIZE {
            return Err(TOO_LARGE);
        }
        if node.depth + self.stack.len() > MAX_DEPTH {
            return Err("the nesting is too deep");
        }
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.stack.last_mut() else { return Ok(Some(node)) };
        parent.add(node)?;
        if self.is_strict
            && let Some(Key::Named { name, .. }) = &parent.pending_key
            && let Some(first_line) = parent.own_key_lines.insert(name.clone(), line)
        {
            self.duplicate = Some(DuplicateKey { key: name.clone(), first_line });
        }
        Ok(None)
    }

    fn begin_collection(&mut self, node: Node, anchor: usize) -> Result<Option<Arc<Node>>, &'static str> {
        if self.stack.len() >= MAX_DEPTH {
            return Err("the nesting is too deep");
        }
        self.size += NODE_SIZE;
        self.stack.push(OpenCollection { node, anchor, pending_key: None, own_key_lines: HashMap::new() });
        Ok(None)
    }
}

impl OpenCollection {
    /// Adds the next item of a list, or the next key or value of a map.
    fn add(&mut self, child: Arc<Node>) -> Result<(), &'static str> {
        self.node.size += child.size;
        self.node.depth = self.node.depth.max(child.depth + 1);
        match (&mut self.node.value, self.pending_key.take()) {
            (Value::List(items), _) => items.push(child),
            (Value::Map(pairs), Some(Key::Named { name, line })) => {
                pairs.push((name, child));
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
            _ => self.pending_key = Some(Key::from_node(&child)?),
        }
        Ok(())
    }
}

impl Key {
    fn from_node(node: &Node) -> Result<Self, &'static str> {
        match &node.value {
            Value::Scalar { text, plain: true } if text == "<<" => Ok(Self::Merge),
            Value::Scalar { text, plain } => {
                // kubectl turns the unquoted key `on` into "true", and `0x10` into "16".
                let typed_key = typed_value(text).filter(|_| *plain);
                let name = typed_key.map_or_else(|| text.clone(), |value| value.to_string());
                Ok(Self::Named { name, line: node.line })
            }
            _ => Err("a key must be text"),
        }
    }
}
