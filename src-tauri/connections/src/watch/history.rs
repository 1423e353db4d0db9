//! Checks whether the server still has the history that a cache came from, before a watch resumes.
//!
//! A cluster that was recreated or restored at the same address accepts the old resource version,
//! and does not report what it lacks. So the check asks for the cached object that was written
//! last, because a restore loses that write first. It also compares the number of objects, which
//! reveals deletions that a restore has undone.

use futures_util::future::OptionFuture;
use kubetend_client::{Kind, MetadataList, MetadataQuery};
use kubetend_common::{Error, ErrorCode, Result};

use super::{Entry, resource_api::ResourceApi, watcher::ResumePoint, writer::Writer};

/// How the server's history relates to the one that the cache came from.
pub enum History {
    /// The watch can resume. The server has reached `server_version` by now.
    Same {
        server_version: u64,
    },
    /// The cluster was recreated or restored.
    Different,
    Unknown,
}

/// One answer of the server, compared with the cache.
struct Comparison {
    /// The resource version of the answer, if it is a number.
    server_version: Option<u64>,
    matches_cache: bool,
}

pub async fn check(api: &impl ResourceApi, writer: &Writer, resume_point: &ResumePoint) -> Result<History> {
    match query_history(api, writer, resume_point).await {
        Err(error) if is_check_unsupported(&error) => Ok(History::Unknown),
        result => result,
    }
}

/// An API may be unable to answer the check's queries, and still be able to serve a plain list.
fn is_check_unsupported(error: &Error) -> bool {
    match error.code {
        ErrorCode::Expired | ErrorCode::InvalidArgument | ErrorCode::LimitExceeded => true,
        ErrorCode::Server => ![429, 502, 503].into_iter().any(|status| error.has_status(status)),
        _ => false,
    }
}

async fn query_history(api: &impl ResourceApi, writer: &Writer, resume_point: &ResumePoint) -> Result<History> {
    let ResumePoint { kind, resource_version, .. } = resume_point;
    let (newest, cached_count) = writer.read(|data| {
        let newest = data.cache.iter().max_by_key(|entry| entry.version()).cloned();
        (newest, data.cache.len())
    });
    let Some(newest) = newest.filter(|entry| entry.version() > 0 && entry.uid().is_some()) else {
        return Ok(History::Unknown);
    };
    let Ok(cached_version) = resource_version.parse::<u64>() else { return Ok(History::Unknown) };
    // The server counts the remaining items only in a list that has no selector.
    let request = writer.request();
    let has_selector = request.label_selector.is_some() || request.field_selector.is_some();
    let expected_count = (!has_selector).then_some(cached_count);

    let present = compare(api, kind, &newest, expected_count, None).await?;
    let Some(server_version) = present.server_version else { return Ok(History::Unknown) };
    if server_version < cached_version {
        return Ok(History::Different);
    }
    if present.matches_cache {
        return Ok(History::Same { server_version });
    }

    // Ordinary writes may explain the mismatch. The server's state at the cache's own version
    // decides, if the server still has that version.
    let past = compare(api, kind, &newest, expected_count, Some(resource_version)).await?;
    if past.server_version != Some(cached_version) {
        return Ok(History::Unknown);
    }
    Ok(if past.matches_cache { History::Same { server_version } } else { History::Different })
}

/// Compares the cache's newest object and its count with the server's, as of the resource version `at`, or as of now.
async fn compare(
    api: &impl ResourceApi,
    kind: &Kind,
    newest: &Entry,
    expected_count: Option<usize>,
    at: Option<&str>,
) -> Result<Comparison> {
    let (by_name, for_count) = tokio::join!(
        api.list_metadata(kind, MetadataQuery { object: Some(newest.namespace_and_name()), at }),
        OptionFuture::from(expected_count.map(|_| api.list_metadata(kind, MetadataQuery { object: None, at }))),
    );
    let by_name = by_name?;
    let for_count = for_count.transpose()?;

    let has_newest = by_name.items.iter().flatten().any(|item| {
        newest.uid().as_ref() == Some(&item.metadata.uid)
            && item.metadata.resource_version.parse() == Ok(newest.version())
    });
    let server_count = for_count.as_ref().and_then(total_count);
    let count_matches = server_count.is_none() || server_count == expected_count;
    Ok(Comparison {
        server_version: by_name.metadata.resource_version.parse().ok(),
        matches_cache: has_newest && count_matches,
    })
}

/// The number of objects on all pages, or `None` if the server does not say how many remain.
fn total_count(list: &MetadataList) -> Option<usize> {
    let has_more = list.metadata.r#continue.as_ref().is_some_and(|token| !token.is_empty());
    let remaining = if has_more { list.metadata.remaining_item_count? } else { 0 };
    remaining.checked_add(list.items.as_ref().map_or(0, Vec::len))
}
