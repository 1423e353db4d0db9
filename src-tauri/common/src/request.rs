//! The request that describes a watcher, and the checks on its arguments. Equal requests share one watcher.

use serde::{Deserialize, Deserializer, Serialize};

use super::{Error, Result};

const MAX_SELECTOR_BYTES: usize = 4096;
const MAX_SEGMENT_BYTES: usize = 512;

/// The form in which a watcher caches what it receives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Shape {
    /// Whole objects, without `managedFields` and without the values of Secrets.
    #[default]
    Objects,
    /// The server's table rows. They have kubectl's columns, and take a fraction of the memory of whole objects.
    Table,
}

/// What to watch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatchRequest {
    /// The context's id.
    pub context: String,
    /// The resource as kubectl takes it, such as `pods` or `deployments.apps`.
    pub resource: String,
    /// The namespace to watch. If it is absent, all namespaces are watched.
    pub namespace: Option<String>,
    /// A label selector, applied by the server.
    pub label_selector: Option<String>,
    /// A field selector, applied by the server.
    pub field_selector: Option<String>,
    /// The form in which items are cached. The default is `objects`.
    #[serde(default, deserialize_with = "null_as_default")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Shape>", optional))]
    pub shape: Shape,
}

/// Null stands for an absent field, as it does for the request's other optional fields.
fn null_as_default<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shape, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl WatchRequest {
    /// Creates a request for all objects of a resource, in all namespaces.
    pub fn new(context: impl Into<String>, resource: impl Into<String>) -> Self {
        Self {
            context: context.into(),
            resource: resource.into(),
            namespace: None,
            label_selector: None,
            field_selector: None,
            shape: Shape::Objects,
        }
    }

    /// Limits the request to one namespace.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Limits the request to the objects that match a label selector.
    pub fn label_selector(self, selector: impl Into<String>) -> Self {
        Self { label_selector: Some(selector.into()), ..self }
    }

    /// Limits the request to the objects that match a field selector.
    pub fn field_selector(self, selector: impl Into<String>) -> Self {
        Self { field_selector: Some(selector.into()), ..self }
    }

    /// Sets the form in which items are cached.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// `None` stands for all namespaces.
    #[doc(hidden)]
    pub fn in_namespace(self, namespace: Option<String>) -> Self {
        Self { namespace, ..self }
    }

    /// Validates the request and normalises it: the resource becomes lower case, and an empty namespace or selector
    /// becomes `None`.
    #[doc(hidden)]
    pub fn validated(mut self) -> Result<Self> {
        for option in [&mut self.namespace, &mut self.label_selector, &mut self.field_selector] {
            option.take_if(|text| text.is_empty());
        }
        check_path_segment("resource", &self.resource)?;
        self.resource.make_ascii_lowercase();
        if let Some(namespace) = &self.namespace {
            check_path_segment("namespace", namespace)?;
        }
        for selector in self.selectors() {
            check_selector(selector)?;
        }
        Ok(self)
    }

    fn selectors(&self) -> impl Iterator<Item = &String> {
        self.label_selector.iter().chain(&self.field_selector)
    }

    /// Describes the request for the user, as in "pods in shop (app=web)".
    #[doc(hidden)]
    pub fn describe(&self) -> String {
        let namespace = self.namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
        let selectors: String = self.selectors().map(|selector| format!(" ({selector})")).collect();
        format!("{}{namespace}{selectors}", self.resource)
    }
}

/// Checks that `text` could be a name, and that it cannot break out of its segment of a URL path.
///
/// `noun` says in the error message what the text is, such as "namespace".
pub fn check_path_segment(noun: &str, text: &str) -> Result<()> {
    let is_forbidden = |c: char| c.is_control() || c.is_whitespace() || "/%\\?#".contains(c);
    if matches!(text, "" | "." | "..") || text.len() > MAX_SEGMENT_BYTES || text.chars().any(is_forbidden) {
        let excerpt: String = text.chars().take(80).collect();
        return Err(Error::invalid(format!("\"{excerpt}\" is not a valid {noun}")));
    }
    Ok(())
}

/// Checks the length of a label or field selector, but not its syntax.
pub fn check_selector(selector: &str) -> Result<()> {
    if selector.len() > MAX_SELECTOR_BYTES {
        return Err(Error::invalid(format!("a selector may be {MAX_SELECTOR_BYTES} bytes long at most")));
    }
    Ok(())
}

/// The size of a terminal, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TerminalSize {
    /// The width.
    pub columns: u16,
    /// The height.
    pub rows: u16,
}

impl TerminalSize {
    /// Creates a size from a width and a height.
    pub fn new(columns: u16, rows: u16) -> Self {
        Self { columns, rows }
    }
}
