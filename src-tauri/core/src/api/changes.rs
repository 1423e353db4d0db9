//! The commands that change a cluster.

use std::{collections::BTreeMap, sync::Arc};

use super::Kubetend;
use crate::{
    changes::{self, Address, Change, ChangeRecord, ObjectRef, Preview, Revision, Schema, Shown},
    cluster::{Occasion, Session},
    model::Result,
};

impl Kubetend {
    /// Has the server try a change as a dry run. Nothing is changed until the token is committed.
    pub async fn preview_change(&self, context: &str, change: Change) -> Result<Preview> {
        if matches!(&change, Change::Edit(edit) if edit.reveal == Some(true)) {
            self.policy.check_reveal()?;
        }
        self.ledger.preview(context, change, self.limit()).await
    }

    /// Makes a previewed change, in the cluster and to the objects that were previewed, or not at all.
    ///
    /// It returns once the server has taken the change. A rollout or a drain goes on as a task, and
    /// [`list_changes`](Self::list_changes) has its progress. Dropping the future stops nothing.
    pub async fn commit_change(&self, token: &str) -> Result<ChangeRecord> {
        self.ledger.commit(token, &self.limit()).await
    }

    /// Voids a preview now, which frees its copies of the objects.
    pub fn discard_change(&self, token: &str) {
        self.ledger.discard(token);
    }

    /// Takes a change back, unless that would overwrite a later one. The undo is a change of its own.
    pub async fn undo_change(&self, id: &str) -> Result<ChangeRecord> {
        self.ledger.undo(id, &self.limit()).await
    }

    /// The last 500 changes, newest first.
    pub fn list_changes(&self) -> Vec<ChangeRecord> {
        self.ledger.list(&self.limit())
    }

    /// An object as the server has it now, to be edited. With `reveal`, a Secret has its values as text.
    pub async fn read_object(&self, context: &str, object: ObjectRef, reveal: bool) -> Result<Shown> {
        if reveal {
            self.policy.check_reveal()?;
        }
        let uid = object.uid.clone();
        let read =
            move |session, address| async move { changes::read(&session, &address, uid.as_deref(), reveal).await };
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
        self.read(
            context,
            Occasion::Asked,
            |session| async move { changes::schema(&session, &api_version, &kind).await },
        )
        .await
    }

    fn limit(&self) -> changes::Limit {
        let policy = self.policy.clone();
        Arc::new(move |context, namespace| policy.check_change_scope(context, namespace))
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
        let (info, limit) = (self.registry.context(context)?, self.limit());
        let located = |session| async move {
            let address = Address::of(&session, &object, info.home()).await?;
            limit(&info.id, address.namespace.as_deref())?;
            work(session, address).await
        };
        self.read(context, Occasion::Asked, located).await
    }
}
