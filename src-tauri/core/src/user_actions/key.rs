//! Reads an action's shortcut, as the window or k9s spells it.

/// Returns the window's spelling: `Ctrl-Shift-B` gives `Mod+Shift+b`. `Mod` is Ctrl, or Command on a Mac.
pub fn normalize(text: &str) -> Result<String, String> {
    let invalid = || format!("\"{text}\" is not a key; write it like b, Shift+b, Ctrl+Alt+b or F2");
    let lowercase = text.trim().to_lowercase();
    let mut rest = lowercase.as_str();
    let mut modifiers = Vec::new();
    while let Some((modifier, after)) = rest.split_once(['-', '+']).filter(|_| rest.len() > 1) {
        rest = after;
        modifiers.push(match modifier {
            "ctrl" | "cmd" | "mod" => "Mod",
            "alt" => "Alt",
            "shift" => "Shift",
            _ => return Err(invalid()),
        });
    }
    let is_function_key = (1..=12).any(|number| rest == format!("f{number}"));
    let key = match rest.as_bytes() {
        [character] if character.is_ascii_graphic() => rest.to_owned(),
        _ if is_function_key => rest.to_uppercase(),
        _ => return Err(invalid()),
    };
    let mut chord: Vec<_> = ["Mod", "Alt", "Shift"].into_iter().filter(|it| modifiers.contains(it)).collect();
    chord.push(&key);
    Ok(chord.join("+"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_windows() {
        for (text, chord) in
            [("b", "b"), ("Shift-L", "Shift+l"), ("shift+ctrl+x", "Mod+Shift+x"), ("f2", "F2"), ("Ctrl--", "Mod+-")]
        {
            assert_eq!(normalize(text).as_deref(), Ok(chord));
        }
        for text in ["", "Shift", "Ctrl-", "ab", "F13", "ü"] {
            assert!(normalize(text).is_err(), "{text}");
        }
    }
}
