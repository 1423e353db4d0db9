//! A cluster, as far as following a resource needs one. Tests put a model of one here.

use std::time::Duration;

use bytes::Bytes;

use crate::{
    cluster::{Collection, Kind, Lines, MetadataList, MetadataQuery, RawPage},
    model::{Error, Result},
};

pub const MAX_EVENT: usize = 16 << 20;

pub trait Source {
    type Events: Events;

    /// With `fresh`, what was discovered earlier is not trusted.
    async fn resolve(&self, fresh: bool) -> Result<Kind>;
    async fn page(&self, kind: &Kind, limit: usize, after: Option<&str>) -> Result<RawPage>;
    async fn look(&self, kind: &Kind, look: MetadataQuery<'_>) -> Result<MetadataList>;
    /// Also returns how long the watch is meant to last.
    async fn watch(&self, kind: &Kind, version: &str) -> Result<(Self::Events, Duration)>;
    /// Takes out of an error any credential that the server echoed.
    fn scrub(&self, error: Error) -> Error;
}

pub trait Events {
    /// Whole lines, or the start of one that is too long. Dropping the future loses nothing.
    async fn next(&mut self) -> Result<Option<Bytes>>;
}

impl Source for Collection<'_> {
    type Events = Lines;

    async fn resolve(&self, fresh: bool) -> Result<Kind> {
        self.session.resolve(&self.request.resource, fresh).await
    }

    async fn page(&self, kind: &Kind, limit: usize, after: Option<&str>) -> Result<RawPage> {
        Collection::page(self, kind, limit, after).await
    }

    async fn look(&self, kind: &Kind, look: MetadataQuery<'_>) -> Result<MetadataList> {
        Collection::look(self, kind, look).await
    }

    async fn watch(&self, kind: &Kind, version: &str) -> Result<(Lines, Duration)> {
        Collection::watch(self, kind, version).await
    }

    fn scrub(&self, error: Error) -> Error {
        self.session.scrub(error)
    }
}

impl Events for Lines {
    async fn next(&mut self) -> Result<Option<Bytes>> {
        Lines::next(self, MAX_EVENT).await
    }
}
