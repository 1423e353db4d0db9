//! The command that opens an insight, such as the problems of a cluster.

use kubetend_core::*;
use tauri::{Runtime, State, Webview, command};

use super::{Core, for_view, for_window};
use crate::{Leases, args::Arg, leases::PageId, stream::Stream};

#[command]
#[allow(clippy::too_many_arguments)]
pub async fn open_insight<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    id: Arg<String>,
    question: Arg<Question>,
    stopped: Arg<Option<Vec<String>>>,
    name: Arg<Option<String>>,
    keep_stopped: Arg<Option<bool>>,
) -> Result<()> {
    let core = for_view(&for_window(&core, &webview), keep_stopped);
    let stopped = stopped.0.unwrap_or_default();
    let name = name.0.unwrap_or_else(|| webview.label().to_owned());
    leases.open(PageId::from(&webview), id.0, || {
        Ok(Stream::Insight(core.open_insight(question.0, &stopped, &name)?.into()))
    })
}
