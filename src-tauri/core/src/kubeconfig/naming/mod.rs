//! What each context is called on screen.
//!
//! Invariants:
//! - No two labels look alike.
//! - An alias changes no other context's label, and is shown only while it is nothing that another
//!   context goes by: its id, name, short form or alias.
//! - The work is linear in the number of contexts.

mod distinct;
mod providers;

use std::collections::{BTreeMap, HashMap};

use super::{ContextInfo, Snapshot};
use crate::model::{Error, Result};

const MAX_ALIAS: usize = 60;

/// By context id.
pub type Aliases = BTreeMap<String, String>;

impl Snapshot {
    /// Every context with its label, alias and family, in the order of ids.
    pub fn named(&self, aliases: &Aliases) -> Vec<ContextInfo> {
        let mut contexts = self.shortened(aliases);
        if aliases.is_empty() {
            return contexts;
        }
        let claims = Claims::of(&contexts);
        for (index, context) in contexts.iter_mut().enumerate() {
            if let Some(alias) = context.alias.as_ref().filter(|alias| claims.rival(alias, index).is_none()) {
                context.label = alias.clone();
            }
        }
        contexts
    }

    /// Fails if a context other than `id` goes by `alias`.
    pub fn check_alias_is_free(&self, id: &str, alias: &str, aliases: &Aliases) -> Result<()> {
        let contexts = self.shortened(aliases);
        let index = contexts.iter().position(|context| context.id == id).ok_or_else(|| Error::unknown_context(id))?;
        let Some(rival) = Claims::of(&contexts).rival(alias, index) else { return Ok(()) };
        let message = format!("\"{alias}\" could be taken for the context {}", contexts[rival].label);
        Err(Error::conflict(message))
    }

    /// Labelled as if there were no aliases.
    fn shortened(&self, aliases: &Aliases) -> Vec<ContextInfo> {
        let (mut contexts, mut forms) = (Vec::new(), Vec::new());
        for context in self.contexts.values() {
            let (family, form) = providers::recognise(context);
            // The settings file may have been edited by hand.
            let alias = aliases.get(&context.info.id).and_then(|alias| clean_alias(alias).ok()?);
            contexts.push(ContextInfo { alias, family: family.map(str::to_owned), ..context.info.clone() });
            forms.push((form, context.info.source.as_str()));
        }
        for (context, label) in contexts.iter_mut().zip(distinct::labels(&forms)) {
            context.label = label;
        }
        contexts
    }
}

/// An alias as it is stored, or `None` for a blank one.
pub fn clean_alias(typed: &str) -> Result<Option<String>> {
    let alias = typed.trim();
    // Emoji are made with joiners and variation selectors.
    let is_hidden = |c: char| is_invisible(c) && !matches!(c, '\u{200D}' | '\u{FE0F}');
    if alias.contains(is_hidden) {
        return Err(Error::invalid("an alias must not hold control characters or invisible ones"));
    }
    if alias.chars().count() > MAX_ALIAS {
        return Err(Error::invalid(format!("an alias may be {MAX_ALIAS} characters long at most")));
    }
    Ok((!appearance(alias).is_empty()).then(|| alias.to_owned()))
}

/// Which contexts go by each text, in any case.
struct Claims(HashMap<String, Vec<usize>>);

impl Claims {
    fn of(contexts: &[ContextInfo]) -> Self {
        let mut claims: HashMap<_, Vec<_>> = HashMap::new();
        for (index, ContextInfo { id, name, label, alias, .. }) in contexts.iter().enumerate() {
            for text in [id, name, label].into_iter().chain(alias) {
                claims.entry(appearance(text).to_lowercase()).or_default().push(index);
            }
        }
        Self(claims)
    }

    fn rival(&self, alias: &str, owner: usize) -> Option<usize> {
        self.0.get(&appearance(alias).to_lowercase())?.iter().copied().find(|index| *index != owner)
    }
}

fn joined(label: &str, detail: &str) -> String {
    if detail.is_empty() { label.to_owned() } else { format!("{label} · {detail}") }
}

/// What a reader sees of a text.
fn appearance(text: &str) -> String {
    text.replace(|c: char| is_invisible(c) && !c.is_whitespace(), "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Control characters, line separators, and Unicode's default ignorable code points.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}' | '\u{17B4}'..='\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF0}'..='\u{FFF8}' | '\u{1BCA0}'..='\u{1BCA3}'
            | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}
