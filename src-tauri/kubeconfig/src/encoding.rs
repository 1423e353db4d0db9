//! Decodes a kubeconfig's bytes, and encodes edited text in the same encoding. kubectl reads UTF-8 and UTF-16.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::yaml::line_at;

/// Decodes UTF-8, or UTF-16 if the bytes start with its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, had_errors) = UTF_8.decode(bytes);
    if !had_errors {
        return Ok(text.into_owned());
    }
    let line = line_at(text.as_bytes(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
    Err(format!("line {line}: not valid {}; save the file as UTF-8", encoding.name()))
}

/// Encodes `text` with the encoding and byte order mark of `original`. encoding_rs can read UTF-16 but cannot write it.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let Some((encoding, bom_len)) = encoding_rs::Encoding::for_bom(original) else { return text.into() };
    let mut bytes = original[..bom_len].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}
