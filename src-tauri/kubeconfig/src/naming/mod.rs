//! Chooses the label under which each context is displayed.
//!
//! Invariants:
//! - No two labels look alike.
//! - An alias never changes another context's label. It is displayed only while it differs from the id, name, short
//!   form and alias of every other context.
//! - The work is linear in the number of contexts.

mod providers;
mod unique;

use std::collections::{BTreeMap, HashMap};

use kubetend_common::{Error, Result};

use self::unique::LabelParts;
use super::{ContextInfo, Snapshot};

const MAX_ALIAS: usize = 60;

/// The user's aliases, by context id.
pub type Aliases = BTreeMap<String, String>;

impl Snapshot {
    /// Every context with its label, alias and provider filled in, sorted by id.
    pub fn named(&self, aliases: &Aliases) -> Vec<ContextInfo> {
        let mut contexts = self.with_default_labels(aliases);
        if aliases.is_empty() {
            return contexts;
        }
        let names = NameIndex::of(&contexts);
        for (index, context) in contexts.iter_mut().enumerate() {
            if let Some(alias) = &context.alias
                && names.find_conflict(alias, index).is_none()
            {
                context.label = alias.clone();
            }
        }
        contexts
    }

    /// Fails if `alias` matches the id, name, label or alias of a context other than `id`.
    pub fn check_alias_is_free(&self, id: &str, alias: &str, aliases: &Aliases) -> Result<()> {
        let contexts = self.with_default_labels(aliases);
        let index = contexts.iter().position(|context| context.id == id).ok_or_else(|| Error::unknown_context(id))?;
        let Some(other) = NameIndex::of(&contexts).find_conflict(alias, index) else { return Ok(()) };
        let message = format!("\"{alias}\" could be taken for the context {}", contexts[other].label);
        Err(Error::conflict(message))
    }

    /// Every context, with the label that it would have if there were no aliases.
    fn with_default_labels(&self, aliases: &Aliases) -> Vec<ContextInfo> {
        let mut contexts = Vec::new();
        let mut label_parts = Vec::new();
        for context in self.contexts.values() {
            let (provider, short_form) = providers::recognise(context);
            // The alias is validated again, because the user may have edited the settings file by hand.
            let alias = aliases.get(&context.info.id).and_then(|alias| clean_alias(alias).ok()?);
            contexts.push(ContextInfo { alias, family: provider.map(str::to_owned), ..context.info.clone() });
            label_parts.push(LabelParts { short_form, source: &context.info.source });
        }
        for (context, label) in contexts.iter_mut().zip(unique::labels(&label_parts)) {
            context.label = label;
        }
        contexts
    }
}

/// Validates and trims an alias that the user typed. Returns `None` for a blank alias.
pub fn clean_alias(typed: &str) -> Result<Option<String>> {
    let alias = typed.trim();
    // Emoji need the zero-width joiner and the variation selector, so those two are allowed.
    let is_forbidden = |c: char| is_invisible(c) && !matches!(c, '\u{200D}' | '\u{FE0F}');
    if alias.contains(is_forbidden) {
        return Err(Error::invalid("an alias must not hold control characters or invisible ones"));
    }
    if alias.chars().count() > MAX_ALIAS {
        return Err(Error::invalid(format!("an alias may be {MAX_ALIAS} characters long at most")));
    }
    Ok((!visible_text(alias).is_empty()).then(|| alias.to_owned()))
}

/// Maps each id, name, label and alias, in lowercase, to the indices of the contexts that have it.
struct NameIndex(HashMap<String, Vec<usize>>);

impl NameIndex {
    fn of(contexts: &[ContextInfo]) -> Self {
        let mut names: HashMap<_, Vec<_>> = HashMap::new();
        for (index, ContextInfo { id, name, label, alias, .. }) in contexts.iter().enumerate() {
            for text in [id, name, label].into_iter().chain(alias) {
                names.entry(visible_text(text).to_lowercase()).or_default().push(index);
            }
        }
        Self(names)
    }

    /// The index of a context other than `owner` that `alias` could be mistaken for.
    fn find_conflict(&self, alias: &str, owner: usize) -> Option<usize> {
        let contexts = self.0.get(&visible_text(alias).to_lowercase())?;
        contexts.iter().copied().find(|index| *index != owner)
    }
}

fn append_detail(label: &str, detail: &str) -> String {
    if detail.is_empty() { label.to_owned() } else { format!("{label} · {detail}") }
}

/// The text as a reader sees it: without invisible characters, and with each run of whitespace as one space.
fn visible_text(text: &str) -> String {
    let visible = text.replace(|c: char| is_invisible(c) && !c.is_whitespace(), "");
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `c` is a control character, a line separator, or one of Unicode's default ignorable code points.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}' | '\u{17B4}'..='\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF0}'..='\u{FFF8}' | '\u{1BCA0}'..='\u{1BCA3}'
            | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}
