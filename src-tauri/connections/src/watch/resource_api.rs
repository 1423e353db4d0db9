//! The requests that a watcher makes to follow one resource. They are a trait so that tests can use a fake server.

use std::time::Duration;

use bytes::Bytes;
use kubetend_client::{Collection, Kind, Lines, MetadataList, MetadataQuery, RawPage};
use kubetend_common::{Error, Result};

pub const MAX_EVENT_BYTES: usize = 16 << 20;

pub trait ResourceApi {
    type Events: EventStream;

    /// Looks the resource up in discovery. With `rediscover`, earlier results of discovery are not trusted.
    async fn resolve(&self, rediscover: bool) -> Result<Kind>;
    async fn list_page(&self, kind: &Kind, limit: usize, continue_token: Option<&str>) -> Result<RawPage>;
    async fn list_metadata(&self, kind: &Kind, query: MetadataQuery<'_>) -> Result<MetadataList>;
    /// Returns the events, and the timeout after which the server was asked to end the watch.
    async fn watch(&self, kind: &Kind, resource_version: &str) -> Result<(Self::Events, Duration)>;
    /// Removes from an error any credential that the server echoed.
    fn scrub(&self, error: Error) -> Error;
}

pub trait EventStream {
    /// Returns whole lines, or the start of a line that is too long. It is cancel safe.
    async fn next(&mut self) -> Result<Option<Bytes>>;
}

impl ResourceApi for Collection<'_> {
    type Events = Lines;

    async fn resolve(&self, rediscover: bool) -> Result<Kind> {
        self.session.resolve(&self.request.resource, rediscover).await
    }

    async fn list_page(&self, kind: &Kind, limit: usize, continue_token: Option<&str>) -> Result<RawPage> {
        Collection::list_page(self, kind, limit, continue_token).await
    }

    async fn list_metadata(&self, kind: &Kind, query: MetadataQuery<'_>) -> Result<MetadataList> {
        Collection::list_metadata(self, kind, query).await
    }

    async fn watch(&self, kind: &Kind, resource_version: &str) -> Result<(Lines, Duration)> {
        Collection::watch(self, kind, resource_version).await
    }

    fn scrub(&self, error: Error) -> Error {
        self.session.scrub(error)
    }
}

impl EventStream for Lines {
    async fn next(&mut self) -> Result<Option<Bytes>> {
        Lines::next(self, MAX_EVENT_BYTES).await
    }
}
