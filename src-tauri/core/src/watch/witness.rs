//! Whether a server still has the history that a cache came from.
//!
//! A cluster that was made anew or restored at the same address accepts the old version, and says
//! nothing of what it lacks. So the object that was written last serves as a witness: it is the
//! first that a restore loses. The number of objects tells of deletions that were undone.

use futures_util::future::OptionFuture;

use super::{Entry, source::Source, watcher::Cursor, writer::Writer};
use crate::{
    cluster::{Kind, MetadataList, MetadataQuery},
    model::{Error, ErrorCode, Result},
};

pub enum Finding {
    /// With the version that the server has reached.
    Same(u64),
    Other,
    Unsure,
}

pub async fn check(source: &impl Source, writer: &Writer, cursor: &Cursor) -> Result<Finding> {
    // An API may lack what is asked of it here, and still give a list.
    let is_unable = |error: &Error| match error.code {
        ErrorCode::Expired | ErrorCode::InvalidArgument | ErrorCode::LimitExceeded => true,
        ErrorCode::Server => ![429, 502, 503].into_iter().any(|status| error.has_status(status)),
        _ => false,
    };
    examine(source, writer, cursor)
        .await
        .or_else(|error| if is_unable(&error) { Ok(Finding::Unsure) } else { Err(error) })
}

async fn examine(source: &impl Source, writer: &Writer, cursor: &Cursor) -> Result<Finding> {
    let (witness, count) =
        writer.read(|data| (data.cache.iter().max_by_key(|entry| entry.version()).cloned(), data.cache.len()));
    let witness = witness.filter(|witness| witness.version() > 0 && witness.uid().is_some());
    let (Some(witness), Ok(version)) = (witness, cursor.version.parse::<u64>()) else { return Ok(Finding::Unsure) };
    let request = writer.request();
    // The server counts only where there is no selector.
    let count = (request.label_selector.is_none() && request.field_selector.is_none()).then_some(count);

    let (now, agrees) = compare(source, &cursor.kind, &witness, count, None).await?;
    let Some(now) = now else { return Ok(Finding::Unsure) };
    if now < version {
        return Ok(Finding::Other);
    }
    if agrees {
        return Ok(Finding::Same(now));
    }
    // Things may just have moved on. The server's own past tells, if it reaches back that far.
    Ok(match compare(source, &cursor.kind, &witness, count, Some(&cursor.version)).await? {
        (then, _) if then != Some(version) => Finding::Unsure,
        (_, true) => Finding::Same(now),
        (_, false) => Finding::Other,
    })
}

/// Returns the version of the server's answer, and whether that agrees with the cache.
async fn compare(
    source: &impl Source,
    kind: &Kind,
    witness: &Entry,
    count: Option<usize>,
    at: Option<&str>,
) -> Result<(Option<u64>, bool)> {
    let (named, counted) = tokio::join!(
        source.look(kind, MetadataQuery { object: Some(witness.namespace_and_name()), at }),
        OptionFuture::from(count.map(|_| source.look(kind, MetadataQuery { object: None, at }))),
    );
    let (named, counted) = (named?, counted.transpose()?);
    let is_witness = |seen: &MetadataList| {
        witness.uid().as_ref() == Some(&seen.metadata.uid)
            && seen.metadata.resource_version.parse() == Ok(witness.version())
    };
    let agrees = named.items.iter().flatten().any(is_witness)
        && counted.as_ref().and_then(total).is_none_or(|total| Some(total) == count);
    Ok((named.metadata.resource_version.parse().ok(), agrees))
}

fn total(list: &MetadataList) -> Option<usize> {
    let has_more = list.metadata.r#continue.as_ref().is_some_and(|token| !token.is_empty());
    let rest = if has_more { list.metadata.remaining_item_count? } else { 0 };
    rest.checked_add(list.items.as_ref().map_or(0, Vec::len))
}
