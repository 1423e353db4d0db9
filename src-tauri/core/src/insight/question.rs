//! The questions that a caller can ask, and the types of their answers.

use kubetend_kinds::object::meta;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Comparison, Drift, InsightSource, Moment, Problems, Release, ReleaseContent, Summary};
use crate::view::ViewSource;

/// What an insight is about.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "about", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Question {
    /// An object's health, facts and relations.
    Summary(Target),
    /// What is wrong, across kinds.
    Problems {
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// What has changed in namespaces.
    Timeline {
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// What has changed about one object, its pods and what it refers to.
    History(Target),
    /// Two objects, side by side.
    Compare {
        /// The object on the left.
        left: Target,
        /// The object on the right.
        right: Target,
    },
    /// How the objects of a kind differ between contexts.
    Drift {
        /// The resource, as discovery names it.
        resource: String,
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// The newest revision of each Helm release.
    Releases {
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// The revisions of one Helm release.
    Release {
        /// A context's id.
        context: String,
        /// The release's namespace.
        namespace: String,
        /// The release's name.
        name: String,
        /// The revision whose values and manifest to reveal, and the revision to compare it with.
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        reveal: Option<[u64; 2]>,
    },
}

/// One object of one context.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Target {
    /// A context's id.
    pub context: String,
    /// As discovery names it: `pods`, `deployments.apps`.
    pub resource: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

impl Target {
    /// Makes a target.
    pub fn new(context: &str, resource: &str, namespace: &str, name: &str) -> Self {
        Self { context: context.into(), resource: resource.into(), namespace: namespace.into(), name: name.into() }
    }

    pub(super) fn of_object(context: &str, resource: &str, object: &Json) -> Self {
        Self::new(context, resource, meta(object, "namespace"), meta(object, "name"))
    }

    /// Returns the object's context and namespace. For a cluster-scoped object, the source covers all namespaces.
    pub(super) fn source(&self) -> ViewSource {
        let namespace = (!self.namespace.is_empty()).then_some(self.namespace.as_str());
        ViewSource::new(&self.context, namespace)
    }

    /// Returns the object's key in a watcher's cache.
    pub(super) fn key(&self) -> String {
        if self.namespace.is_empty() { self.name.clone() } else { format!("{}/{}", self.namespace, self.name) }
    }

    /// Returns another object of the same context and namespace.
    pub(super) fn sibling(&self, resource: &str, name: &str) -> Self {
        Self::new(&self.context, resource, &self.namespace, name)
    }
}

/// A link to an object or, if `name` is empty, to the table rows that match a selector or a filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Link {
    /// The object, or the table.
    #[serde(flatten)]
    pub target: Target,
    /// A label selector, or `""`.
    pub selector: String,
    /// A view's filter, or `""`.
    pub filter: String,
}

impl From<Target> for Link {
    fn from(target: Target) -> Self {
        Self { target, selector: String::new(), filter: String::new() }
    }
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "about", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Answer {
    /// The answer to `summary`.
    Summary(Summary),
    /// The answer to `problems`.
    Problems(Problems),
    /// The answer to `timeline` and `history`.
    Timeline {
        /// Newest first, 300 at most.
        moments: Vec<Moment>,
        /// How many there are in all.
        total: usize,
    },
    /// The answer to `compare`.
    Compare(Comparison),
    /// The answer to `drift`.
    Drift(Drift),
    /// The answer to `releases`.
    Releases {
        /// Sorted by name, namespace and context.
        releases: Vec<Release>,
    },
    /// The answer to `release`.
    Release {
        /// Newest first.
        history: Vec<Release>,
        /// The content of the revision in `reveal`, once it has been read.
        content: Option<ReleaseContent>,
    },
}

/// An answer, with the state of its sources. The answer is complete only if it is not loading and every source is live.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InsightFrame {
    /// The answer, from whatever the sources have delivered.
    pub answer: Answer,
    /// Whether a list or a read is still under way for the first time.
    pub is_loading: bool,
    /// Each watcher that the answer used, and each read that failed.
    pub sources: Vec<InsightSource>,
}
