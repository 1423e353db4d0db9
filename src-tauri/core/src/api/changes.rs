//! The commands that preview, commit and undo changes to a cluster's objects.

use std::collections::BTreeMap;

use kubetend_client::{RequestOrigin, Session};
use kubetend_common::Result;
use serde_json::Value as Json;

use super::Kubetend;
use crate::changes::{
    self, Address, Change, ChangeRecord, CommitRequest, ObjectDiff, ObjectRef, Preview, Revision, Schema, Shown,
};
use crate::home_path;

impl Kubetend {
    /// Sends a change to the server as a dry run, and reports what it would do.
    ///
    /// Nothing in the cluster changes until you pass the preview's `token` to [`commit_change`](Self::commit_change).
    pub async fn preview_change(&self, context: &str, change: Change) -> Result<Preview> {
        if change.reveals() {
            self.policy.check_reveal()?;
        }
        self.changes.preview(context, change, &self.policy).await
    }

    /// Returns the version of the user's `helm`, such as `v3.19.0`. If there is none, the error says how to get it.
    pub async fn helm_version(&self) -> Result<String> {
        self.changes.helm.version().await
    }

    /// Applies a previewed change, provided that it would still do what the preview showed.
    ///
    /// If the preview has a `confirm` name, have the user type it, and pass what they typed as `confirm`.
    ///
    /// The call returns once the server has accepted the change, or `helm` has ended. A rollout or a drain then
    /// continues as a task, and [`list_changes`](Self::list_changes) reports its progress. Dropping the future does not
    /// cancel the commit.
    pub async fn commit_change(&self, token: &str, confirm: Option<&str>) -> Result<ChangeRecord> {
        let record = self.commit_changes(&[CommitRequest::new(token, confirm)]).await?;
        fail_if_incomplete(record)
    }

    /// Commits several previews, which may belong to different contexts, as one record that is undone as a whole.
    ///
    /// An error means that nothing was sent. Otherwise the record holds the outcome for each object, which may be a
    /// failure.
    pub async fn commit_changes(&self, previews: &[CommitRequest]) -> Result<ChangeRecord> {
        self.changes.commit(previews, &self.policy).await
    }

    /// Invalidates a preview's token before it expires, and frees the preview's copies of the objects.
    pub fn discard_change(&self, token: &str) {
        self.changes.discard(token);
    }

    /// Reverts the change record with this id, unless that would overwrite a later change.
    ///
    /// The undo is itself a change, and its own record is returned. It needs `confirm` if a preview of the undo would
    /// ask for a name.
    pub async fn undo_change(&self, id: &str, confirm: Option<&str>) -> Result<ChangeRecord> {
        let record = self.changes.undo(id, confirm, &self.policy).await?;
        fail_if_incomplete(record)
    }

    /// Lists the changes in the journal, newest first. A change that reaches outside this handle's scope is left out.
    pub fn list_changes(&self) -> Vec<ChangeRecord> {
        self.changes.list(&self.policy)
    }

    /// Returns what the change with this id did to each object of which the journal has copies for an undo.
    pub async fn list_change_diffs(&self, id: &str) -> Result<Vec<ObjectDiff>> {
        self.changes.diffs(id, &self.policy).await
    }

    /// Lists the drafts that this instance has saved, and those left by instances that have exited.
    pub async fn list_drafts(&self) -> Result<Vec<Json>> {
        self.changes.list_drafts().await
    }

    /// Replaces this instance's drafts in the journal. A draft is any JSON value, such as an edit that the user has not
    /// committed yet.
    ///
    /// A draft that may contain a Secret is not saved. The result holds the indices of those drafts.
    pub async fn save_drafts(&self, drafts: Vec<Json>) -> Result<Vec<usize>> {
        self.changes.save_drafts(drafts).await
    }

    /// Fetches an object from the server as YAML, for editing.
    ///
    /// A Secret's values are hidden. With `reveal`, they are included as plain text.
    pub async fn read_object(&self, context: &str, object: ObjectRef, reveal: bool) -> Result<Shown> {
        if reveal {
            self.policy.check_reveal()?;
        }
        let uid = object.uid.clone();
        let secret_versions = self.changes.secret_versions.clone();
        let read = move |session, address| async move {
            changes::read(&session, &address, uid.as_deref(), reveal, &secret_versions).await
        };
        self.request_for_object(context, object, read).await
    }

    /// Fetches an object as the manifest of a new one: without its status, what the cluster has assigned, and the
    /// marks of the tool that deploys it. `reveal` is as for [`read_object`](Self::read_object).
    pub async fn read_copy(&self, context: &str, object: ObjectRef, reveal: bool) -> Result<Shown> {
        if reveal {
            self.policy.check_reveal()?;
        }
        let read = move |session, address| async move { changes::read_copy(&session, &address, reveal).await };
        self.request_for_object(context, object, read).await
    }

    /// Returns the manifests of a local folder as one text, for [`Change::Apply`].
    ///
    /// If the folder has a kustomization, the user's `kubectl kustomize` builds it.
    pub async fn read_manifests(&self, folder: &str) -> Result<String> {
        changes::read_folder(home_path::expand(folder), &self.registry.cleanup_tasks).await
    }

    /// Replaces with `<hidden>` every value of the namespace's Secrets that occurs in `texts`, such as log lines.
    pub async fn hide_secret_values(&self, context: &str, namespace: &str, texts: Vec<String>) -> Result<Vec<String>> {
        // A caller could test guesses with it.
        self.policy.check_reveal()?;
        let namespace = namespace.to_owned();
        let hide = |session| async move { changes::hide_values_of_namespace(&session, &namespace, texts).await };
        self.request(context, RequestOrigin::User, hide).await
    }

    /// Lists the revisions of a Deployment, a StatefulSet or a DaemonSet, newest first.
    pub async fn list_revisions(&self, context: &str, object: ObjectRef) -> Result<Vec<Revision>> {
        let uid = object.uid.clone();
        let list = |session, address| async move { changes::revisions(&session, address, uid.as_deref()).await };
        self.request_for_object(context, object, list).await
    }

    /// Asks the server which actions on an object the user's role forbids. Returns the reason for each, keyed by the
    /// action's name.
    pub async fn check_changes(&self, context: &str, object: ObjectRef) -> Result<BTreeMap<String, String>> {
        self.policy.check_unlocked(context)?;
        let check = |session, address| async move { changes::forbidden(&session, &address).await };
        self.request_for_object(context, object, check).await
    }

    /// Fetches a kind's OpenAPI schema, which has its fields and their descriptions.
    pub async fn get_schema(&self, context: &str, api_version: &str, kind: &str) -> Result<Schema> {
        let api_version = api_version.to_owned();
        let kind = kind.to_owned();
        let fetch = |session| async move { changes::schema(&session, &api_version, &kind).await };
        self.request(context, RequestOrigin::User, fetch).await
    }

    /// Resolves `object` to its address, checks that this handle may change objects there, and then runs `work`.
    async fn request_for_object<T, F>(
        &self,
        context: &str,
        object: ObjectRef,
        work: impl FnOnce(Session, Address) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let info = self.registry.context(context)?;
        let policy = self.policy.clone();
        let resolve_and_run = |session| async move {
            let address = Address::of(&session, &object, info.default_namespace()).await?;
            policy.check_change_scope(&info.id, address.namespace.as_deref())?;
            work(session, address).await
        };
        self.request(context, RequestOrigin::User, resolve_and_run).await
    }
}

/// Turns a record in which some object was not changed into the error that the record holds.
fn fail_if_incomplete(mut record: ChangeRecord) -> Result<ChangeRecord> {
    match record.error.take() {
        Some(error) => Err(error),
        None => Ok(record),
    }
}
