//! Removes, replaces and appends any number of a list's entries in one pass over the text.
//!
//! yaml-edit takes time in proportion to the list for each change. Here it only says where the entries are.

use std::{collections::HashMap, ops::Range};

use serde_json::{Value as Json, json};
use yaml_edit::{AsYaml, Sequence, SyntaxKind, YamlFile, YamlNode};

use super::{Section, patch::Patch};
use crate::yaml;

type Splice = (Range<usize>, String);

/// Where an entry or a field stands, from its first token to its last.
struct Place {
    range: Range<usize>,
    /// yaml-edit moves an anchor that goes to where it is next used.
    has_anchor: bool,
}

/// An entry, with its body's field if it has one of its own.
struct Item {
    whole: Place,
    body: Option<(Place, bool)>,
}

/// Changes `model` too. Returns the new text, and the patches that are left for yaml-edit.
pub fn splice<'a>(
    text: &str,
    file: &YamlFile,
    model: &mut Json,
    patches: &[&'a Patch],
) -> Option<(String, Vec<&'a Patch>)> {
    let root = file.document()?.as_mapping()?;
    let (mut splices, mut is_done) = (Vec::new(), vec![false; patches.len()]);
    for section in Section::ALL {
        let entries = model.get_mut(section.list()).and_then(Json::as_array_mut);
        if let Some((sequence, entries)) = root.get_sequence(section.list()).zip(entries) {
            let list = List { text, section, items: items(&sequence, section), is_flow: sequence.is_flow_style() };
            if !entries.is_empty() && list.items.len() == entries.len() {
                splices.extend(list.change(entries, patches, &mut is_done));
            }
        }
    }
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut spliced, mut at) = (String::with_capacity(text.len()), 0);
    for (range, new) in splices {
        spliced.extend([text.get(at..range.start)?, &new]);
        at = range.end;
    }
    spliced += text.get(at..)?;
    Some((spliced, patches.iter().zip(is_done).filter(|(_, is_done)| !is_done).map(|(patch, _)| *patch).collect()))
}

fn items(sequence: &Sequence, section: Section) -> Vec<Item> {
    use SyntaxKind::{ANCHOR, COMMA, COMMENT, INDENT, NEWLINE, SEQUENCE_ENTRY, WHITESPACE};
    // A macro, because yaml-edit does not export the type of its nodes.
    macro_rules! place {
        ($node:expr) => {{
            let tokens = $node.descendants_with_tokens().filter_map(|it| it.into_token());
            let tokens = tokens.filter(|it| ![COMMA, COMMENT, INDENT, NEWLINE, WHITESPACE].contains(&it.kind()));
            let place = tokens.map(|it| Place { range: it.text_range().into(), has_anchor: it.kind() == ANCHOR });
            place.reduce(|a, b| Place { range: a.range.start..b.range.end, has_anchor: a.has_anchor || b.has_anchor })
        }};
    }
    let entries =
        sequence.as_node().into_iter().flat_map(|node| node.children()).filter(|it| it.kind() == SEQUENCE_ENTRY);
    let each = entries.filter_map(|entry| {
        let mapping = entry.children().find_map(|child| YamlNode::from_syntax(child)?.as_mapping().cloned());
        let body = mapping.and_then(|mapping| {
            let field = mapping.find_all_entries_by_key(section.key()).last()?;
            let field = field.key_node()?.as_node()?.ancestors().find(|it| it.kind() == SyntaxKind::MAPPING_ENTRY)?;
            Some((place!(field)?, mapping.is_flow_style()))
        });
        Some(Item { whole: place!(entry)?, body })
    });
    each.collect()
}

struct List<'a> {
    text: &'a str,
    section: Section,
    /// Not empty.
    items: Vec<Item>,
    is_flow: bool,
}

impl List<'_> {
    fn change(&self, entries: &mut Vec<Json>, patches: &[&Patch], is_done: &mut [bool]) -> Vec<Splice> {
        let name = |entry: &Json| entry["name"].as_str().unwrap_or_default().to_owned();
        let positions: HashMap<_, _> = entries.iter().map(name).zip(0..).collect();
        let (mut splices, mut stays, mut added) = (Vec::new(), vec![true; entries.len()], Vec::new());
        for (patch, is_done) in patches.iter().zip(is_done) {
            match patch {
                Patch::Remove { section, name } if *section == self.section => {
                    let Some(at) = positions.get(name).filter(|at: &&usize| !self.items[**at].whole.has_anchor) else {
                        continue;
                    };
                    stays[*at] = false;
                }
                Patch::Put { section, entry } if *section == self.section => match positions.get(&name(entry)) {
                    None => added.push(entry.clone()),
                    Some(at) => {
                        let Some((field, is_flow)) = self.items[*at].body.as_ref().filter(|(it, _)| !it.has_anchor)
                        else {
                            continue;
                        };
                        let (key, body) = (section.key(), &entry[section.key()]);
                        let new = if *is_flow {
                            format!("\"{key}\": {body}")
                        } else {
                            self.block(&json!({ key: body }), field)
                        };
                        splices.push((field.range.clone(), new));
                        entries[*at][key] = body.clone();
                    }
                },
                _ => continue,
            }
            *is_done = true;
        }
        let last_to_stay = stays.iter().rposition(|stays| *stays);
        let gone = (0..stays.len()).filter(|at| !stays[*at]);
        splices.extend(gone.map(|at| (self.extent(at, Some(at) < last_to_stay), String::new())));
        splices.extend(self.append(&added));
        let mut stays = stays.into_iter();
        entries.retain(|_| stays.next() == Some(true));
        entries.append(&mut added);
        splices
    }

    /// What goes with an entry: its lines, or one of the commas beside it.
    fn extent(&self, at: usize, has_one_after: bool) -> Range<usize> {
        let own = &self.items[at].whole.range;
        match at.checked_sub(1) {
            _ if !self.is_flow => self.line_start(own.start)..self.line_end(own.end),
            _ if has_one_after => own.start..self.items[at + 1].whole.range.start,
            Some(before) => self.items[before].whole.range.end..own.end,
            None => own.clone(),
        }
    }

    fn append(&self, entries: &[Json]) -> Option<Splice> {
        let last = &self.items.last().filter(|_| !entries.is_empty())?.whole;
        let before = &self.text[self.line_start(last.range.start)..last.range.start];
        if self.is_flow {
            let gap = if before.trim().is_empty() { format!("\n{before}") } else { " ".into() };
            let new = entries.iter().flat_map(|entry| [",".into(), gap.clone(), entry.to_string()]).collect();
            return Some((last.range.end..last.range.end, new));
        }
        let end = self.line_end(last.range.end);
        let opening = if self.text[..end].ends_with('\n') { "" } else { "\n" };
        Some((end..end, format!("{opening}{before}{}\n", self.block(&entries.into(), last))))
    }

    /// Indented for the column at which `place` begins.
    fn block(&self, value: &Json, place: &Place) -> String {
        let column = place.range.start - self.line_start(place.range.start);
        yaml::block(value, yaml::Style::Cautious).trim_end().replace('\n', &format!("\n{}", " ".repeat(column)))
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |end| at + end + 1)
    }
}
