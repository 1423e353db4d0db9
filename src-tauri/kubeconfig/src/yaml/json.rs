//! Turns valid JSON into YAML parser events, one at a time.
//!
//! The YAML parser could read JSON itself, but it treats the whole text as one flow collection and buffers all of its
//! tokens, which takes two hundred times the size of the text.

use saphyr_parser::{Event, ScalarStyle};

use super::read::{EventResult, ParseError};

pub fn events(mut json: &str) -> impl Iterator<Item = EventResult<'_>> {
    let mut line = 1;
    std::iter::from_fn(move || {
        let rest = json.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        line += json[..json.len() - rest.len()].matches('\n').count();
        let (event, length) = match rest.bytes().next()? {
            b'{' => (Event::MappingStart(0, None), 1),
            b'[' => (Event::SequenceStart(0, None), 1),
            b'}' => (Event::MappingEnd, 1),
            b']' => (Event::SequenceEnd, 1),
            b'"' => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                let Some(Ok(text)) = strings.next() else {
                    json = "";
                    return Some(Err(ParseError::new(line, "a text holds an escape that is no character")));
                };
                (Event::Scalar(text.into(), ScalarStyle::DoubleQuoted, 0, None), strings.byte_offset())
            }
            _ => {
                let word = rest.split([' ', '\t', '\r', '\n', ',', '}', ']']).next()?;
                (Event::Scalar(word.into(), ScalarStyle::Plain, 0, None), word.len())
            }
        };
        json = &rest[length..];
        Some(Ok((event, line)))
    })
}
