//! The commands that change a cluster.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::Kubetend;
use crate::{
    changes::{self, Address, Change, ChangeRecord, CommitRequest, ObjectRef, Preview, Revision, Schema, Shown},
    cluster::{RequestOrigin, Session},
    model::Result,
};

impl Kubetend {
    /// Has the server try a change as a dry run. Nothing is changed until the token is committed.
    pub async fn preview_change(&self, context: &str, change: Change) -> Result<Preview> {
        if matches!(&change, Change::Edit(edit) if edit.reveal == Some(true)) {
            self.policy.check_reveal()?;
        }
        self.changes.preview(context, change, &self.policy).await
    }

    /// Makes a previewed change, if it still does what its preview said. `confirm` is the name that the
    /// user typed, if the preview asks for one.
    ///
    /// It returns once the server has taken the change. A rollout or a drain goes on as a task, and
    /// [`list_changes`](Self::list_changes) has its progress. Dropping the future stops nothing.
    pub async fn commit_change(&self, token: &str, confirm: Option<&str>) -> Result<ChangeRecord> {
        if_made(self.commit_changes(&[CommitRequest::new(token, confirm)]).await?)
    }

    /// Commits several previews, of any contexts, as one record with one undo.
    ///
    /// An error means that nothing was sent. Otherwise the record says what became of each object.
    pub async fn commit_changes(&self, previews: &[CommitRequest]) -> Result<ChangeRecord> {
        self.changes.commit(previews, &self.policy).await
    }

    /// Voids a preview now, which frees its copies of the objects.
    pub fn discard_change(&self, token: &str) {
        self.changes.discard(token);
    }

    /// Takes a change back, unless that would overwrite a later one. The undo is a change of its own,
    /// and needs `confirm` if its preview would ask for a name.
    pub async fn undo_change(&self, id: &str, confirm: Option<&str>) -> Result<ChangeRecord> {
        if_made(self.changes.undo(id, confirm, &self.policy).await?)
    }

    /// The changes in the journal, newest first.
    pub fn list_changes(&self) -> Vec<ChangeRecord> {
        self.changes.list(&self.policy)
    }

    /// The drafts that this instance has saved, and those of instances that have ended.
    pub async fn list_drafts(&self) -> Result<Vec<Json>> {
        self.changes.list_drafts().await
    }

    /// Replaces this instance's drafts in the journal. A draft is any JSON value.
    ///
    /// Those that may hold a Secret are left out, and their positions are returned.
    pub async fn save_drafts(&self, drafts: Vec<Json>) -> Result<Vec<usize>> {
        self.changes.save_drafts(drafts).await
    }

    /// An object as the server has it now, to be edited. With `reveal`, a Secret has its values as text.
    pub async fn read_object(&self, context: &str, object: ObjectRef, reveal: bool) -> Result<Shown> {
        if reveal {
            self.policy.check_reveal()?;
        }
        let uid = object.uid.clone();
        let versions = self.changes.secret_versions.clone();
        let read = move |session, address| async move {
            changes::read(&session, &address, uid.as_deref(), reveal, &versions).await
        };
        self.about(context, object, read).await
    }

    /// The revisions of a Deployment, a StatefulSet or a DaemonSet, newest first.
    pub async fn list_revisions(&self, context: &str, object: ObjectRef) -> Result<Vec<Revision>> {
        let uid = object.uid.clone();
        self.about(context, object, |session, address| async move {
            changes::revisions(&session, address, uid.as_deref()).await
        })
        .await
    }

    /// The actions on an object that the user's role forbids, each with the reason.
    pub async fn check_changes(&self, context: &str, object: ObjectRef) -> Result<BTreeMap<String, String>> {
        self.policy.check_unlocked(context)?;
        self.about(context, object, |session, address| async move { changes::forbidden(&session, &address).await })
            .await
    }

    /// A kind's fields and their descriptions.
    pub async fn get_schema(&self, context: &str, api_version: &str, kind: &str) -> Result<Schema> {
        let (api_version, kind) = (api_version.to_owned(), kind.to_owned());
        self.read(context, RequestOrigin::User, |session| async move {
            changes::schema(&session, &api_version, &kind).await
        })
        .await
    }

    async fn about<T, F>(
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
        let located = |session| async move {
            let address = Address::of(&session, &object, info.home()).await?;
            policy.check_change_scope(&info.id, address.namespace.as_deref())?;
            work(session, address).await
        };
        self.read(context, RequestOrigin::User, located).await
    }
}

fn if_made(mut record: ChangeRecord) -> Result<ChangeRecord> {
    match record.error.take() {
        Some(error) => Err(error),
        None => Ok(record),
    }
}
