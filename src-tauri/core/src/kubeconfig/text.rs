//! A kubeconfig's bytes as text, and back in the same encoding. kubectl reads UTF-8 and UTF-16.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::yaml::line_at;

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    if !is_damaged {
        return Ok(text.into_owned());
    }
    let line = line_at(text.as_bytes(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
    Err(format!("line {line}: not valid {}; save the file as UTF-8", encoding.name()))
}

/// `text` in the encoding of `original`, which encoding_rs can read and not write.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let Some((encoding, length)) = encoding_rs::Encoding::for_bom(original) else { return text.into() };
    let mut bytes = original[..length].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}
