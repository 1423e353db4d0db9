//! What a watcher is asked to follow. Equal requests share one watcher.

use serde::{Deserialize, Deserializer, Serialize};

use super::{Error, Result};

const MAX_SELECTOR: usize = 4096;

/// The form in which a watcher keeps what it follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Shape {
    /// Whole objects, less `managedFields` and the values of Secrets.
    #[default]
    Objects,
    /// The server's table rows: kubectl's columns, at a fraction of the memory.
    Table,
    /// The last lines of a container's log.
    Logs,
}

/// Which log to follow.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct LogTarget {
    /// The pod's name.
    pub pod: String,
    /// May be left out if the pod has only one.
    pub container: Option<String>,
    /// Read the log of the container's previous run.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub previous: bool,
}

impl LogTarget {
    /// The present log of a pod's only container.
    pub fn new(pod: impl Into<String>) -> Self {
        Self { pod: pod.into(), container: None, previous: false }
    }
}

/// What to watch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatchRequest {
    /// A context's id.
    pub context: String,
    /// `pods`, `deployments.apps`.
    pub resource: String,
    /// Absent: all namespaces.
    pub namespace: Option<String>,
    /// A label selector, applied by the server.
    pub label_selector: Option<String>,
    /// A field selector, applied by the server.
    pub field_selector: Option<String>,
    /// The default is `objects`.
    #[serde(default, deserialize_with = "null_as_default")]
    #[cfg_attr(test, ts(as = "Option<Shape>", optional))]
    pub shape: Shape,
    /// Given with the shape `logs`, and only then.
    pub log: Option<LogTarget>,
}

fn null_as_default<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shape, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl WatchRequest {
    /// Every object of a resource, in all namespaces.
    pub fn new(context: impl Into<String>, resource: impl Into<String>) -> Self {
        let (context, resource) = (context.into(), resource.into());
        Self {
            context,
            resource,
            namespace: None,
            label_selector: None,
            field_selector: None,
            shape: Shape::Objects,
            log: None,
        }
    }

    /// A container's log.
    pub fn logs(context: impl Into<String>, namespace: impl Into<String>, target: LogTarget) -> Self {
        Self { log: Some(target), ..Self::new(context, "pods").namespace(namespace).shape(Shape::Logs) }
    }

    /// Limits it to one namespace.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Limits it by labels.
    pub fn label_selector(self, selector: impl Into<String>) -> Self {
        Self { label_selector: Some(selector.into()), ..self }
    }

    /// Limits it by fields.
    pub fn field_selector(self, selector: impl Into<String>) -> Self {
        Self { field_selector: Some(selector.into()), ..self }
    }

    /// Chooses the shape.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Refuses what is malformed, and writes what is absent in one way.
    pub(crate) fn checked(mut self) -> Result<Self> {
        for option in [&mut self.namespace, &mut self.label_selector, &mut self.field_selector] {
            option.take_if(|text| text.is_empty());
        }
        check_segment("resource", &self.resource)?;
        self.resource.make_ascii_lowercase();
        self.namespace.iter().try_for_each(|namespace| check_segment("namespace", namespace))?;
        self.label_selector.iter().chain(&self.field_selector).try_for_each(|it| check_selector(it))?;
        match (&self.log, self.shape) {
            (None, Shape::Objects | Shape::Table) => {}
            (Some(log), Shape::Logs) if self.resource == "pods" && self.namespace.is_some() => {
                check_segment("pod", &log.pod)?;
                log.container.iter().try_for_each(|container| check_segment("container", container))?;
            }
            _ => {
                return Err(Error::invalid(
                    "a log needs the resource \"pods\", a namespace, the shape \"logs\" and `log`",
                ));
            }
        }
        Ok(self)
    }

    /// In words, for the history.
    pub(crate) fn describe(&self) -> String {
        let what = self.log.as_ref().map_or(self.resource.clone(), |log| format!("the log of {}", log.pod));
        let selectors: String =
            self.label_selector.iter().chain(&self.field_selector).map(|selector| format!(" ({selector})")).collect();
        format!(
            "{what}{}{selectors}",
            self.namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default()
        )
    }
}

/// Refuses text that could not be a name, or that would leave its place in a URL.
pub fn check_segment(what: &str, text: &str) -> Result<()> {
    let valid = |c: char| !c.is_control() && !c.is_whitespace() && !"/%\\?#".contains(c);
    if matches!(text, "" | "." | "..") || text.len() > 512 || !text.chars().all(valid) {
        return Err(Error::invalid(format!("\"{}\" is not a valid {what}", text.chars().take(80).collect::<String>())));
    }
    Ok(())
}

pub fn check_selector(selector: &str) -> Result<()> {
    if selector.len() > MAX_SELECTOR {
        return Err(Error::invalid(format!("a selector may be {MAX_SELECTOR} bytes long at most")));
    }
    Ok(())
}

/// In characters.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TerminalSize {
    /// The width.
    pub columns: u16,
    /// The height.
    pub rows: u16,
}

impl TerminalSize {
    /// Makes a size.
    pub fn new(columns: u16, rows: u16) -> Self {
        Self { columns, rows }
    }
}
