//! Quotes the variables in the script of a k9s plugin.
//!
//! k9s pastes a name into the script's text, wherever it stands. Here the shell expands it, which it does not do within
//! single quotes, and which would split a name at its spaces outside any quotes.

use super::command::{VARIABLES, references, replace_references};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Single,
    Double,
    Comment,
    /// Quotes mean nothing in a here-document. Its end is not looked for.
    HereDocument,
}

pub fn quote_variables(script: &str) -> Result<String, String> {
    let quoting = quoting_by_byte(script);
    let mut variables = references(script).filter(|reference| VARIABLES.contains(&reference.name));
    if variables.any(|reference| quoting[reference.range.start] == Quoting::HereDocument) {
        return Err("its script has a variable in or after a here-document, which cannot be quoted safely".into());
    }
    Ok(replace_references(script, |reference| {
        let text = &script[reference.range.clone()];
        match quoting[reference.range.start] {
            _ if !VARIABLES.contains(&reference.name) => None,
            Quoting::None => Some(format!("\"{text}\"")),
            Quoting::Single => Some(format!("'\"{text}\"'")),
            Quoting::Double | Quoting::Comment | Quoting::HereDocument => None,
        }
    }))
}

pub fn is_in_double_quotes(script: &str, index: usize) -> bool {
    quoting_by_byte(script).get(index) == Some(&Quoting::Double)
}

/// Returns the quoting that holds before each byte.
fn quoting_by_byte(script: &str) -> Vec<Quoting> {
    let bytes = script.as_bytes();
    let mut all = Vec::new();
    let mut quoting = Quoting::None;
    // Each open parenthesis has the quoting that holds again after it, since `$(…)` starts afresh.
    let mut outer = Vec::new();
    let mut is_escaped = false;
    for (index, &byte) in bytes.iter().enumerate() {
        all.push(quoting);
        let previous = bytes[..index].last().copied().unwrap_or(b' ');
        let was_escaped = std::mem::take(&mut is_escaped);
        match (quoting, byte) {
            _ if was_escaped => {}
            (Quoting::None | Quoting::Double, b'\\') => is_escaped = true,
            (Quoting::None, b'\'') => quoting = Quoting::Single,
            (Quoting::None, b'"') => quoting = Quoting::Double,
            (Quoting::None, b'#') if previous.is_ascii_whitespace() => quoting = Quoting::Comment,
            (Quoting::None, b'<') if previous != b'<' && starts_here_document(&bytes[index..]) => {
                quoting = Quoting::HereDocument
            }
            (Quoting::Single, b'\'') | (Quoting::Double, b'"') | (Quoting::Comment, b'\n') => quoting = Quoting::None,
            (Quoting::None, b'(') => outer.push(Quoting::None),
            (Quoting::Double, b'(') if previous == b'$' => outer.push(std::mem::replace(&mut quoting, Quoting::None)),
            (Quoting::None, b')') => quoting = outer.pop().unwrap_or(Quoting::None),
            _ => {}
        }
    }
    all
}

fn starts_here_document(text: &[u8]) -> bool {
    text.starts_with(b"<<") && !text.starts_with(b"<<<")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_variable_ends_up_within_double_quotes() {
        for (script, expected) in [
            ("get $NAME -n=${NAMESPACE} $other", r#"get "$NAME" -n="${NAMESPACE}" $other"#),
            (r#"echo "it's $NAME""#, r#"echo "it's $NAME""#),
            (r#"jq '.x == "$NAME"'"#, r#"jq '.x == "'"$NAME"'"'"#),
            (r#"echo "$(get $NAME) $NAME""#, r#"echo "$(get "$NAME") $NAME""#),
            ("# don't\necho \\' $NAME", "# don't\necho \\' \"$NAME\""),
            ("get $NAME <<END\nname: $other\nEND", "get \"$NAME\" <<END\nname: $other\nEND"),
            ("cat <<<$NAME", "cat <<<\"$NAME\""),
        ] {
            assert_eq!(quote_variables(script).unwrap(), expected);
        }
        assert!(quote_variables("cat <<END\nit's\nEND\nget $NAME").unwrap_err().contains("here-document"));
    }
}
