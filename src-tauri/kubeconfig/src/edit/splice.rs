//! Removes, replaces and appends any number of list entries in one pass over a file's text.
//!
//! For each change, yaml-edit takes time in proportion to the length of the list. This module therefore uses yaml-edit
//! only to find the entries, and splices the text itself.

use std::{collections::HashMap, ops::Range};

use serde_json::{Value as Json, json};
use yaml_edit::{AsYaml, Sequence, SyntaxKind, YamlFile, YamlNode};

use super::{Section, patch::Patch};
use crate::yaml;

/// Replaces one byte range of the text.
struct Splice {
    range: Range<usize>,
    replacement: String,
}

/// The extent of an entry or a field in the text, from its first token to its last.
struct Span {
    range: Range<usize>,
    /// Whether the span defines a YAML anchor. Such a span is left to yaml-edit, which moves a removed anchor to the
    /// place where it is next used.
    has_anchor: bool,
}

/// Where one list entry is in the text.
struct EntrySpans {
    whole: Span,
    /// The `cluster`, `user` or `context` field, unless it is absent or comes from a YAML alias or merge key.
    body: Option<BodyField>,
}

struct BodyField {
    span: Span,
    in_flow_mapping: bool,
}

/// Applies the patches that can be spliced, both to `text` and to `model`. `file` is the syntax tree of `text`.
/// Returns the new text, and the patches that are left for yaml-edit. Returns `None` if the root is not a mapping,
/// or two splices overlap. The caller must check that the new text parses to `model`.
pub fn apply_patches<'a>(
    text: &str,
    file: &YamlFile,
    model: &mut Json,
    patches: &[&'a Patch],
) -> Option<(String, Vec<&'a Patch>)> {
    let root = file.document()?.as_mapping()?;
    let mut splices = Vec::new();
    let mut is_applied = vec![false; patches.len()];
    for section in Section::ALL {
        let Some(entries) = model.get_mut(section.list()).and_then(Json::as_array_mut) else { continue };
        let Some(sequence) = root.get_sequence(section.list()) else { continue };
        let list =
            ListText { text, section, spans: entry_spans(&sequence, section), is_flow: sequence.is_flow_style() };
        // Otherwise there is no entry to take the style from, or the spans do not match the entries.
        if !entries.is_empty() && list.spans.len() == entries.len() {
            splices.extend(list.apply(entries, patches, &mut is_applied));
        }
    }
    let remaining = patches.iter().zip(is_applied).filter(|(_, is_applied)| !is_applied).map(|(patch, _)| *patch);
    Some((apply_splices(text, splices)?, remaining.collect()))
}

/// Returns `None` if two splices overlap.
fn apply_splices(text: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut spliced = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for Splice { range, replacement } in splices {
        spliced.extend([text.get(copied_up_to..range.start)?, &replacement]);
        copied_up_to = range.end;
    }
    spliced += text.get(copied_up_to..)?;
    Some(spliced)
}

fn entry_spans(sequence: &Sequence, section: Section) -> Vec<EntrySpans> {
    use SyntaxKind::{ANCHOR, COMMA, COMMENT, INDENT, MAPPING_ENTRY, NEWLINE, SEQUENCE_ENTRY, WHITESPACE};
    // This is a macro and not a function, because yaml-edit does not export the type of its syntax nodes.
    macro_rules! span_of {
        ($node:expr) => {{
            let tokens = $node.descendants_with_tokens().filter_map(|element| element.into_token());
            let content = tokens.filter(|token| ![COMMA, COMMENT, INDENT, NEWLINE, WHITESPACE].contains(&token.kind()));
            let spans =
                content.map(|token| Span { range: token.text_range().into(), has_anchor: token.kind() == ANCHOR });
            spans.reduce(|a, b| Span { range: a.range.start..b.range.end, has_anchor: a.has_anchor || b.has_anchor })
        }};
    }
    let children = sequence.as_node().into_iter().flat_map(|node| node.children());
    let spans = children.filter(|child| child.kind() == SEQUENCE_ENTRY).filter_map(|entry| {
        let mapping = entry.children().find_map(|child| YamlNode::from_syntax(child)?.as_mapping().cloned());
        let body = mapping.and_then(|mapping| {
            let field = mapping.find_all_entries_by_key(section.key()).last()?;
            let field = field.key_node()?.as_node()?.ancestors().find(|node| node.kind() == MAPPING_ENTRY)?;
            Some(BodyField { span: span_of!(field)?, in_flow_mapping: mapping.is_flow_style() })
        });
        Some(EntrySpans { whole: span_of!(entry)?, body })
    });
    spans.collect()
}

/// One of a kubeconfig's lists, as it is written in the text.
struct ListText<'a> {
    /// The text of the whole file.
    text: &'a str,
    section: Section,
    /// One element for each entry. The methods below require at least one.
    spans: Vec<EntrySpans>,
    is_flow: bool,
}

impl ListText<'_> {
    /// Applies this section's patches to `entries` where it can, and marks those patches in `is_applied`.
    /// Returns the splices that make the same changes to the text.
    fn apply(&self, entries: &mut Vec<Json>, patches: &[&Patch], is_applied: &mut [bool]) -> Vec<Splice> {
        let name_of = |entry: &Json| entry["name"].as_str().unwrap_or_default().to_owned();
        let indices: HashMap<String, usize> = entries.iter().map(name_of).zip(0..).collect();
        let mut splices = Vec::new();
        let mut is_kept = vec![true; entries.len()];
        let mut added = Vec::new();
        for (patch, is_applied) in patches.iter().zip(is_applied) {
            match patch {
                Patch::Remove { section, name } if *section == self.section => {
                    let Some(&index) = indices.get(name) else { continue };
                    if self.spans[index].whole.has_anchor {
                        continue;
                    }
                    is_kept[index] = false;
                }
                Patch::Put { section, entry } if *section == self.section => match indices.get(&name_of(entry)) {
                    None => added.push(entry.clone()),
                    Some(&index) => {
                        let body = &entry[section.key()];
                        let Some(splice) = self.replace_body(index, body) else { continue };
                        splices.push(splice);
                        entries[index][section.key()] = body.clone();
                    }
                },
                _ => continue,
            }
            *is_applied = true;
        }
        splices.extend(self.remove_entries(&is_kept));
        let has_kept_entry = is_kept.contains(&true);
        splices.extend(self.append(&added, has_kept_entry));
        if !has_kept_entry && added.is_empty() {
            splices.extend(self.remove_trailing_comma());
        }
        let mut is_kept = is_kept.into_iter();
        entries.retain(|_| is_kept.next() == Some(true));
        entries.append(&mut added);
        splices
    }

    /// Returns `None` if the entry has no body field of its own, or if that field defines an anchor.
    fn replace_body(&self, index: usize, body: &Json) -> Option<Splice> {
        let field = self.spans[index].body.as_ref().filter(|field| !field.span.has_anchor)?;
        let key = self.section.key();
        let replacement = if field.in_flow_mapping {
            format!("\"{key}\": {body}")
        } else {
            self.indented_block(&json!({ key: body }), &field.span)
        };
        Some(Splice { range: field.span.range.clone(), replacement })
    }

    fn remove_entries(&self, is_kept: &[bool]) -> impl Iterator<Item = Splice> {
        let last_kept = is_kept.iter().rposition(|is_kept| *is_kept);
        (0..is_kept.len()).filter(|index| !is_kept[*index]).map(move |index| {
            let later_entry_is_kept = last_kept.is_some_and(|last_kept| index < last_kept);
            Splice { range: self.removal_range(index, later_entry_is_kept), replacement: String::new() }
        })
    }

    /// The text to delete for an entry: its whole lines in a block list, or the entry and one comma in a flow list.
    fn removal_range(&self, index: usize, later_entry_is_kept: bool) -> Range<usize> {
        let entry = &self.spans[index].whole.range;
        if !self.is_flow {
            self.line_start(entry.start)..self.line_end(entry.end)
        } else if later_entry_is_kept {
            entry.start..self.spans[index + 1].whole.range.start
        } else if index > 0 {
            self.spans[index - 1].whole.range.end..entry.end
        } else {
            entry.clone()
        }
    }

    /// A flow list may end with a comma, unless it is empty.
    fn remove_trailing_comma(&self) -> Option<Splice> {
        let rest = self.text[self.spans.last()?.whole.range.end..].trim_start();
        let start = self.text.len() - rest.len();
        (self.is_flow && rest.starts_with(',')).then(|| Splice { range: start..start + 1, replacement: String::new() })
    }

    /// Inserts `entries` after the last entry, in that entry's style and indentation.
    fn append(&self, entries: &[Json], has_kept_entry: bool) -> Option<Splice> {
        if entries.is_empty() {
            return None;
        }
        let last = &self.spans.last()?.whole;
        let line_prefix = &self.text[self.line_start(last.range.start)..last.range.start];
        if self.is_flow {
            let gap = if line_prefix.trim().is_empty() { format!("\n{line_prefix}") } else { " ".into() };
            let separator = format!(",{gap}");
            let mut replacement = entries.iter().map(Json::to_string).collect::<Vec<_>>().join(&separator);
            if has_kept_entry {
                replacement.insert_str(0, &separator);
            }
            return Some(Splice { range: last.range.end..last.range.end, replacement });
        }
        let end = self.line_end(last.range.end);
        let line_break = if self.text[..end].ends_with('\n') { "" } else { "\n" };
        let replacement = format!("{line_break}{line_prefix}{}\n", self.indented_block(&entries.into(), last));
        Some(Splice { range: end..end, replacement })
    }

    /// Formats `value` as block YAML, with every line but the first indented to the column where `span` begins.
    fn indented_block(&self, value: &Json, span: &Span) -> String {
        let column = span.range.start - self.line_start(span.range.start);
        yaml::block(value, yaml::Style::Cautious).trim_end().replace('\n', &format!("\n{}", " ".repeat(column)))
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The offset just past the line break that ends the line at `offset`.
    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |newline| offset + newline + 1)
    }
}
