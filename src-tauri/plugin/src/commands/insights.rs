//! The commands that open an insight, such as the problems of a cluster, and usage charts.

use kubetend_core::*;

use super::keeping_stops;
use crate::{args::StreamId, caller::Caller, stream::Stream};

/// Keeps the answer to a question live. The contexts in `stopped` are not contacted until they are resumed.
///
/// Permission: `kubetend:insight`
pub async fn open_insight(
    caller: Caller,
    id: StreamId,
    question: Question,
    stopped: Option<Vec<String>>,
    name: Option<String>,
    keep_stopped: Option<bool>,
) -> Result<()> {
    let core = keeping_stops(&caller.core_for_secrets(), keep_stopped);
    let stopped = stopped.unwrap_or_default();
    let name = caller.subscriber_name(name);
    caller.open_stream(id, || Ok(Stream::Insight(core.open_insight(question, &stopped, &name)?.into())))
}

/// Keeps an object's usage charts live, from its cluster's Prometheus.
///
/// Permission: `kubetend:prometheus`
pub async fn open_usage(caller: Caller, id: StreamId, request: UsageRequest, keep_stopped: Option<bool>) -> Result<()> {
    let core = keeping_stops(&caller.core, keep_stopped);
    caller.open_stream(id, || Ok(Stream::Usage(core.open_usage(request)?.into())))
}
