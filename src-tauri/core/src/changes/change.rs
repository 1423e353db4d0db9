//! The requests with which a caller asks for a change.

use std::collections::BTreeMap;

use kubetend_kinds::resources::NODES;
use serde::Deserialize;

use super::{HelmRollback, HelmUpgrade, KeyChanges, Promotion, ReleaseRef};

/// A change to a cluster.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "action", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Change {
    /// Server-side apply of every object in a text.
    Apply(Manifests),
    /// The difference between two texts of one object.
    Edit(Rewrite),
    /// Deletes an object.
    Delete(Deletion),
    /// Sets the replicas of any kind that has a scale.
    Scale {
        /// What is scaled.
        #[serde(flatten)]
        object: ObjectRef,
        /// How many there are to be.
        replicas: u32,
    },
    /// Replaces the pods of a Deployment, a StatefulSet or a DaemonSet.
    Restart(ObjectRef),
    /// Pauses a Deployment's rollout.
    Pause(ObjectRef),
    /// Resumes a paused Deployment, a suspended CronJob or Job, or a GitOps object with the parents paused for it.
    Resume(ObjectRef),
    /// Gives a workload the pod template of an earlier revision.
    Rollback {
        /// The workload.
        #[serde(flatten)]
        object: ObjectRef,
        /// The default is the one before the newest.
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        revision: Option<i64>,
    },
    /// Sets the images of a pod, or of a workload's pods.
    SetImage {
        /// The pod or the workload.
        #[serde(flatten)]
        object: ObjectRef,
        /// By container. `*` is every one.
        images: BTreeMap<String, String>,
    },
    /// Sets the resource requests of a workload's containers.
    SetRequests {
        /// The workload.
        #[serde(flatten)]
        object: ObjectRef,
        /// By container, and then by resource: `{"app": {"cpu": "250m"}}`.
        requests: BTreeMap<String, BTreeMap<String, String>>,
    },
    /// Sets or removes keys of a ConfigMap or a Secret.
    SetKeys(KeyChanges),
    /// Carries fields, or a whole object, over from another context or namespace.
    Promote(Promotion),
    /// Keeps new pods off a node.
    Cordon(ObjectRef),
    /// Lets new pods on a node again.
    Uncordon(ObjectRef),
    /// Cordons a node, and evicts its pods.
    Drain(Draining),
    /// Makes a Job from a CronJob now.
    Run(ObjectRef),
    /// Suspends a CronJob or a Job, or a GitOps object with the parents that would resume it.
    Suspend(ObjectRef),
    /// Syncs an Argo CD Application, or has Flux reconcile an object.
    Sync {
        /// The Application, Kustomization, HelmRelease or source.
        #[serde(flatten)]
        object: ObjectRef,
        /// Whether Argo CD deletes what the source no longer has. Flux goes by `spec.prune`.
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        prune: Option<bool>,
    },
    /// Has Argo CD or Flux read a GitOps object's source again.
    Refresh(ObjectRef),
    /// Suspends the GitOps objects that deploy an object, and the parents that would resume them.
    PauseOwners(ObjectRef),
    /// Runs an action that a rule file declares for the object's kind.
    #[serde(rename_all = "camelCase")]
    RuleAction {
        /// The object.
        #[serde(flatten)]
        object: ObjectRef,
        /// As the object's summary lists it, such as `Promote`.
        action_name: String,
    },
    /// Runs `helm rollback`.
    HelmRollback(HelmRollback),
    /// Runs `helm upgrade`.
    HelmUpgrade(HelmUpgrade),
    /// Runs `helm uninstall`.
    HelmUninstall(ReleaseRef),
    /// Marks the pending revision of a Helm release as failed, so that Helm accepts another operation.
    HelmMarkFailed(ReleaseRef),
    /// Takes a change back.
    Undo {
        /// That of its record.
        id: String,
    },
}

impl Change {
    /// Returns whether it changes a Helm release. Its preview and its commit may then run the user's `helm`.
    pub fn is_helm(&self) -> bool {
        matches!(self, Self::HelmRollback(_) | Self::HelmUpgrade(_) | Self::HelmUninstall(_) | Self::HelmMarkFailed(_))
    }

    /// Returns whether its preview may show secret values.
    pub(crate) fn reveals(&self) -> bool {
        match self {
            Self::Edit(Rewrite { reveal, .. })
            | Self::SetKeys(KeyChanges { reveal, .. })
            | Self::HelmRollback(HelmRollback { reveal, .. })
            | Self::HelmUpgrade(HelmUpgrade { reveal, .. }) => *reveal == Some(true),
            _ => false,
        }
    }
}

/// One object of a cluster.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct ObjectRef {
    /// Any name that kubectl takes: `deployments.apps`, `deploy`.
    pub resource: String,
    /// The default is the context's. It is ignored for a kind that has none.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
    /// If it is given, another object of the same name is refused.
    pub uid: Option<String>,
}

impl ObjectRef {
    /// An empty `namespace` is the context's.
    pub fn new(resource: &str, namespace: &str, name: &str) -> Self {
        Self { resource: resource.into(), namespace: Some(namespace.into()), name: name.into(), uid: None }
    }
}

/// Objects to apply.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct Manifests {
    /// YAML or JSON, with any number of documents and lists.
    pub text: String,
    /// If it is given, an object that names another is refused. If not, one that names none gets the context's.
    pub namespace: Option<String>,
    /// Whether to take fields from the managers that own them.
    pub force: Option<bool>,
}

impl Manifests {
    /// Not forced.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), namespace: None, force: None }
    }
}

/// An edit of one object.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct Rewrite {
    /// The object.
    #[serde(flatten)]
    pub object: ObjectRef,
    /// Its text as it was read.
    pub original: String,
    /// Its text as it is to be.
    pub text: String,
    /// For each field that someone else has changed too, whose value stands.
    pub settle: Option<BTreeMap<String, Side>>,
    /// Whether the preview may show a Secret's values.
    pub reveal: Option<bool>,
}

impl Rewrite {
    /// With nothing settled, and nothing revealed.
    pub fn new(object: ObjectRef, original: impl Into<String>, text: impl Into<String>) -> Self {
        Self { object, original: original.into(), text: text.into(), settle: None, reveal: None }
    }
}

/// Whose value stands, where two have changed one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Side {
    /// The edit's.
    Yours,
    /// The cluster's.
    Theirs,
}

/// What to delete, and how.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Deletion {
    /// The object.
    #[serde(flatten)]
    pub object: ObjectRef,
    /// The default is `background`.
    pub cascade: Option<Cascade>,
    /// In seconds. The default is the object's own. With 0, a pod is forgotten before its processes have ended.
    pub grace_period: Option<u32>,
}

impl Deletion {
    /// As kubectl deletes by default.
    pub fn new(object: ObjectRef) -> Self {
        Self { object, cascade: None, grace_period: None }
    }
}

/// What becomes of the objects that a deleted one owns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Cascade {
    /// They are deleted after it.
    #[default]
    Background,
    /// They are deleted before it.
    Foreground,
    /// They stay.
    Orphan,
}

/// Which node to drain, and how. The pods of DaemonSets and static pods stay.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Draining {
    /// The node.
    #[serde(flatten)]
    pub object: ObjectRef,
    /// Whether to evict pods that no controller will make again.
    pub force: Option<bool>,
    /// Whether to evict pods that have an `emptyDir`, whose data is lost.
    pub delete_empty_dir_data: Option<bool>,
    /// In seconds. The default is each pod's own.
    pub grace_period: Option<u32>,
}

impl Draining {
    /// One that refuses to lose a pod or its data.
    pub fn new(node: &str) -> Self {
        Self { object: ObjectRef::new(NODES, "", node), force: None, delete_empty_dir_data: None, grace_period: None }
    }
}

/// Which pod gets a debug container. It cannot be taken out of the pod again.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DebugRequest {
    /// A context's id.
    pub context: String,
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// The pod's uid, so that no other pod or cluster can be meant.
    pub uid: String,
    /// Its default command must be a shell.
    pub image: String,
    /// The container whose processes it is to see.
    pub container: Option<String>,
    /// Whether it must be able to read that container's files. It then gets the capability `SYS_PTRACE`, or else runs
    /// as that container's user.
    pub needs_file_access: Option<bool>,
}

impl DebugRequest {
    /// One that sees only its own processes.
    pub fn new(context: &str, namespace: &str, pod: &str, uid: &str, image: &str) -> Self {
        Self {
            context: context.into(),
            namespace: namespace.into(),
            pod: pod.into(),
            uid: uid.into(),
            image: image.into(),
            container: None,
            needs_file_access: None,
        }
    }
}

/// Which node gets a debug pod, for a shell on that node.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct NodeShellRequest {
    /// A context's id.
    pub context: String,
    /// The node's name.
    pub node: String,
    /// The pod's namespace, which must admit privileged pods.
    pub namespace: String,
    /// It needs `sh`, `sleep` and `chroot`.
    pub image: String,
}

impl NodeShellRequest {
    /// Creates a request for a pod of `image` in `namespace`.
    pub fn new(context: &str, node: &str, namespace: &str, image: &str) -> Self {
        Self { context: context.into(), node: node.into(), namespace: namespace.into(), image: image.into() }
    }
}

/// One preview of a commit.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct CommitRequest {
    /// The preview's.
    pub token: String,
    /// What the user typed, if the preview has a `confirm`.
    pub confirm: Option<String>,
}

impl CommitRequest {
    /// `confirm` is what the user typed, if the preview asks for a name.
    pub fn new(token: &str, confirm: Option<&str>) -> Self {
        Self { token: token.into(), confirm: confirm.map(str::to_owned) }
    }
}

/// The text is left out, since it may hold a Secret.
impl std::fmt::Debug for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Change").finish_non_exhaustive()
    }
}
