//! The questions that a caller can ask, and the types of their answers.

use kubetend_kinds::{
    access::{GrantedRole, Subject},
    summary::{Summary, Target},
};
use serde::{Deserialize, Serialize};

use super::{
    AllowedSubjects, Comparison, ContextOverview, Drift, GitOpsList, InsightSource, Moment, Owner, Problems, Release,
    ReleaseContent, ReleaseObject, UrlPath, WhoCan,
};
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
    /// Each context's version and capacity, and its nodes and workloads by verdict.
    Overview {
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// Why a URL does not answer: the steps from its route to its pods.
    Url {
        /// A URL that an Ingress or an HTTPRoute takes, or a Service's, such as `http://web.shop.svc:8080`.
        url: String,
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// What has changed in namespaces.
    Timeline {
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
    },
    /// What has changed in namespaces, in a range of time.
    TimelineBetween {
        /// The contexts and namespaces to look in.
        sources: Vec<ViewSource>,
        /// In milliseconds since the epoch.
        from: i64,
        /// In milliseconds since the epoch.
        to: i64,
    },
    /// Who may make a request, by RBAC.
    WhoCan(WhoCan),
    /// What a subject may do, by RBAC.
    RolesOf {
        /// A context's id.
        context: String,
        /// A user, a group or a service account.
        subject: Subject,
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
    /// The owners of one object, up to the repository that it comes from.
    Owners {
        /// The object.
        #[serde(flatten)]
        target: Target,
        /// The other contexts in which its Argo CD Application may be.
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        contexts: Option<Vec<String>>,
    },
    /// The objects of Argo CD and Flux, in all namespaces.
    Gitops {
        /// The contexts to look in. A namespace is used only if the role may not list all.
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
    /// The objects of one Helm release.
    ReleaseObjects {
        /// A context's id.
        context: String,
        /// The release's namespace.
        namespace: String,
        /// The release's name.
        name: String,
    },
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "about", rename_all = "camelCase")]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "an insight holds one answer at a time")]
pub enum Answer {
    /// The answer to `summary`.
    Summary(Summary),
    /// The answer to `problems`.
    Problems(Problems),
    /// The answer to `overview`.
    Overview {
        /// In the order of the sources.
        contexts: Vec<ContextOverview>,
    },
    /// The answer to `url`.
    Url {
        /// Empty if no route takes the URL.
        paths: Vec<UrlPath>,
    },
    /// The answer to `timeline`, `timelineBetween` and `history`.
    Timeline {
        /// Newest first, 300 at most.
        moments: Vec<Moment>,
        /// How many there are in all.
        total: usize,
    },
    /// The answer to `whoCan`.
    WhoCan(AllowedSubjects),
    /// The answer to `rolesOf`.
    RolesOf {
        /// The subject's own, and then those of its groups.
        roles: Vec<GrantedRole>,
    },
    /// The answer to `compare`.
    Compare(Comparison),
    /// The answer to `drift`.
    Drift(Drift),
    /// The answer to `owners`.
    Owners {
        /// The nearest first.
        owners: Vec<Owner>,
    },
    /// The answer to `gitops`.
    Gitops(GitOpsList),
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
    /// The answer to `releaseObjects`.
    ReleaseObjects {
        /// Those of the newest revision's manifest, in its order.
        objects: Vec<ReleaseObject>,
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
