//! The requests that list and watch a resource, and that follow a log.

use std::time::Duration;

use super::{Kind, Lines, Session};
use crate::{Error, LogTarget, Result, Shape, WatchRequest};

/// How long a reply may stall, and a watch without pings stay quiet.
pub const SILENCE: Duration = Duration::from_secs(40);
/// Without pings, only a watch that ends on time shows that the server is still there.
const UNPINGED_WATCH: Duration = Duration::from_secs(30);

pub(super) const JSON: &str = "application/json";
const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";

/// Refuses text that could not be a name, or that would leave its place in a URL.
pub fn check_segment(what: &str, text: &str) -> Result<()> {
    let valid = |c: char| !c.is_control() && !c.is_whitespace() && !"/%\\?#".contains(c);
    if matches!(text, "" | "." | "..") || text.len() > 512 || !text.chars().all(valid) {
        return Err(Error::invalid(format!("\"{}\" is not a valid {what}", text.chars().take(80).collect::<String>())));
    }
    Ok(())
}

pub(super) fn escape(segment: &str) -> impl std::fmt::Display {
    const KEPT: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    percent_encoding::utf8_percent_encode(segment, KEPT)
}

pub(super) fn with_query<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let present = pairs.into_iter().filter_map(|(key, value)| Some((key, value?)));
    format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(present).finish())
}

/// The objects that one watcher follows.
pub struct Collection<'a> {
    session: &'a Session,
    request: &'a WatchRequest,
    path: String,
    pinged: bool,
}

impl<'a> Collection<'a> {
    pub fn new(session: &'a Session, kind: &Kind, request: &'a WatchRequest) -> Self {
        let namespace = request.namespace.as_deref().filter(|_| kind.namespaced);
        let namespace = namespace.map(|name| format!("/namespaces/{}", escape(name))).unwrap_or_default();
        let path = format!("{}{namespace}/{}", kind.base_path(), escape(kind.plural()));
        Self { session, request, path, pinged: false }
    }

    pub async fn page(&mut self, limit: usize, after: Option<&str>) -> Result<Vec<u8>> {
        let path = self.url(&[("limit", Some(&limit.to_string())), ("continue", after)]);
        let reply = self.session.get(&path, self.accept(), true).await?;
        self.pinged = reply.is_pinged();
        reply.bytes().await
    }

    /// Returns the events, and how long the server was asked to send them.
    pub async fn watch(&self, version: &str) -> Result<(Lines, Duration)> {
        let length = if self.pinged { Duration::from_secs(fastrand::u64(1800..3000)) } else { UNPINGED_WATCH };
        let path = self.url(&[
            ("watch", Some("true")),
            ("resourceVersion", Some(version)),
            ("allowWatchBookmarks", Some("true")),
            ("timeoutSeconds", Some(&length.as_secs().to_string())),
        ]);
        let reply = self.session.get(&path, self.accept(), false).await?;
        Ok((reply.lines(Some(length + SILENCE - UNPINGED_WATCH)), length))
    }

    fn accept(&self) -> &'static str {
        if self.request.shape == Shape::Table { TABLE } else { JSON }
    }

    fn url(&self, extra: &[(&str, Option<&str>)]) -> String {
        let selectors = [
            ("labelSelector", self.request.label_selector.as_deref()),
            ("fieldSelector", self.request.field_selector.as_deref()),
        ];
        with_query(&self.path, selectors.into_iter().chain(extra.iter().copied()))
    }
}

impl Session {
    /// A container's log, each line led by its time: the last `tail` lines, or those from `since` on.
    pub async fn log(&self, namespace: &str, target: &LogTarget, tail: usize, since: Option<&str>) -> Result<Lines> {
        let path = format!("/api/v1/namespaces/{}/pods/{}/log", escape(namespace), escape(&target.pod));
        let tail = tail.to_string();
        let query = [
            ("container", target.container.as_deref()),
            (if target.previous { "previous" } else { "follow" }, Some("true")),
            ("timestamps", Some("true")),
            ("tailLines", Some(&*tail)),
            ("sinceTime", since),
        ];
        Ok(self.get(&with_query(&path, query), "*/*", false).await?.lines(None))
    }
}
