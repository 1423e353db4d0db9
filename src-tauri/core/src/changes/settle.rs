//! Finishes what a commit had to leave open: unknown outcomes, and fields that are still to be given back.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde_json::Value as Json;
use tokio::time::timeout;

use super::{
    Outcome,
    address::{Address, Subresource},
    client::{Client, is_refusal},
    contexts::ContextFinder,
    dry_run::Rounds,
    managed_fields::{given_back, has_applier, is_scaled_by_others, replacement},
    outcome::{Verdict, verdict},
    record::{Copies, Entry, Key, Part},
    records::Records,
    secret,
};
use crate::{
    cluster::Occasion,
    model::{Error, ErrorCode, Result},
    object::list,
    policy::Policy,
    registry::Registry,
    util::now_ms,
};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

struct Unsettled {
    key: Key,
    part: Part,
    entry: Entry,
}

/// Runs for as long as the registry does. It starts no login, and leaves alone a context that was stopped by hand.
pub async fn keep_settling(registry: Arc<Registry>, records: Arc<Records>, policy: Policy) {
    records.open().await;
    let mut pause = FIRST_PAUSE;
    loop {
        let unsettled = unsettled(&records);
        if unsettled.is_empty() {
            records.has_unsettled.notified().await;
            pause = FIRST_PAUSE;
            continue;
        }
        let has_deadline_ahead = unsettled.iter().any(|it| it.entry.deadline.is_some_and(|at| at > now_ms()));
        let mut finder = ContextFinder::new(registry.snapshot());
        let mut by_context: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for it in unsettled {
            let Some(context) = finder.of_part(&it.part).filter(|context| !policy.is_stopped(context)) else {
                continue;
            };
            let may_write = || policy.locks.check_in(&context, it.entry.address.namespace.as_deref()).is_ok();
            if it.entry.deadline.is_some() || may_write() {
                by_context.entry(context).or_default().push(it);
            }
        }
        join_all(by_context.into_iter().map(|(context, all)| settle_in(&registry, &records, &policy, context, all)))
            .await;

        pause = if has_deadline_ahead { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
        timeout(pause, records.has_unsettled.notified()).await.ok();
    }
}

fn unsettled(records: &Records) -> Vec<Unsettled> {
    let of_records = records.map(|record| {
        let entries = record.entries.iter().enumerate().filter(|(_, entry)| entry.needs_settling());
        let unsettled = entries.map(|(position, entry)| Unsettled {
            key: record.key(position),
            part: record.parts[entry.part].clone(),
            entry: entry.clone(),
        });
        record.other_instance.is_none().then(|| unsettled.collect::<Vec<_>>())
    });
    of_records.into_iter().flatten().collect()
}

/// A failure leaves the entries for the next round.
async fn settle_in(registry: &Registry, records: &Arc<Records>, policy: &Policy, context: String, all: Vec<Unsettled>) {
    let Ok(cluster) = registry.cluster(&context) else { return };
    let records = records.clone();
    let policy = policy.clone();
    let work = |session| async move {
        let client = Client::new(&context, policy, session).await?;
        for Unsettled { key, entry, .. } in all.iter().filter(|it| it.part.cluster.is_same(&client.cluster)) {
            if entry.deadline.is_some() {
                look_at(&client, &records, key).await.ok();
            } else if let Ok(copies) = records.copies(key).await {
                give_fields_back(&client, &records, key, &entry.address, &copies.owners, None).await;
            }
        }
        Ok(())
    };
    cluster.request(&registry.runtime, Occasion::Background, work).await.ok();
}

/// Reads the object of an entry whose outcome is unknown, and records what that shows.
pub async fn look_at(client: &Client, records: &Arc<Records>, key: &Key) -> Result<Verdict> {
    let Some(entry) = records.entry(key) else { return Ok(Verdict::CannotTell) };
    let Some(deadline) = entry.deadline else {
        return Ok(if entry.outcome == Outcome::Made { Verdict::Made } else { Verdict::CannotTell });
    };
    let has_values = records.has_values(key);
    let copies = records.copies(key).await?;
    let is_past_deadline = now_ms() > deadline;
    let mut now = client.find(&entry.address).await?;
    if !has_values {
        now = now.as_ref().map(secret::without_values);
    }
    let verdict = match verdict(copies.before.as_ref(), copies.after.as_ref(), now.as_ref()) {
        Verdict::NotYet if is_past_deadline => Verdict::NotMade,
        Verdict::NotYet => return Ok(Verdict::NotYet),
        Verdict::Made if was_scaled_by_others(client, &entry.address, &copies).await? => Verdict::NotMade,
        verdict => verdict,
    };

    // A created object has its uid only now. For any other, an undo must not take back what others did since.
    let is_created = verdict == Verdict::Made && copies.before.is_none() && has_values;
    let updated = is_created.then(|| Copies { after: now, ..(*copies).clone() });
    let owns_fields = verdict == Verdict::Made && may_own_fields(&entry.address, &copies, false);
    let is_first = records.update_entry(key, updated, |entry| {
        let is_first = entry.deadline.is_some();
        if is_first {
            record_verdict(entry, verdict);
            entry.owns_fields = owns_fields;
        }
        is_first
    });
    if is_first == Some(true) {
        let words = match verdict {
            Verdict::Made => "was made",
            Verdict::NotMade => "was not made",
            _ => "cannot be told",
        };
        let message = format!("lost answer: the change of {} {words}", entry.address.title());
        records.event_log.record(Some(&client.context), message);
        if owns_fields {
            give_fields_back(client, records, key, &entry.address, &copies.owners, None).await;
        }
    }
    Ok(verdict)
}

/// A scale does not show who wrote it, but the scaled object does. A scale to zero leaves no owner.
async fn was_scaled_by_others(client: &Client, address: &Address, copies: &Copies) -> Result<bool> {
    let is_to_zero = copies.after.as_ref().is_some_and(|scale| scale["spec"]["replicas"] == 0);
    if !address.is_scale() || is_to_zero || list(&copies.owners).is_empty() {
        return Ok(false);
    }
    Ok(client.find(&address.parent()).await?.is_some_and(|object| is_scaled_by_others(&object)))
}

fn record_verdict(entry: &mut Entry, verdict: Verdict) {
    match verdict {
        Verdict::Made => entry.set_made(entry.effect),
        Verdict::NotMade => {
            let message = format!("{}. The change was not made", entry.cause());
            entry.set_not_made(Some(Error::new(ErrorCode::Unreachable, message)));
        }
        Verdict::NotYet | Verdict::CannotTell => {
            entry.deadline = None;
            if let Some(error) = &mut entry.error {
                error.message += ", and others have changed it since, so it cannot be found out";
            }
        }
    }
}

/// With `is_answer`, `copies.after` is what the server stored, and not what its dry run gave.
pub fn may_own_fields(address: &Address, copies: &Copies, is_answer: bool) -> bool {
    let Some(after) = copies.after.as_ref().filter(|_| !list(&copies.owners).is_empty()) else { return false };
    match address.subresource {
        // No other manager writes a pod's debug containers.
        Some(Subresource::EphemeralContainers) => false,
        // A scale does not show the managers.
        Some(Subresource::Scale) => true,
        None => !is_answer || given_back(after, &copies.owners).is_some(),
    }
}

/// If the server cannot be reached, or the context is locked, the entry is left for a later round.
pub async fn give_fields_back(
    client: &Client,
    records: &Records,
    key: &Key,
    address: &Address,
    owners: &Json,
    known: Option<Json>,
) {
    let warning = match patch_owners(client, &address.parent(), owners, known).await {
        Ok(()) => None,
        Err(error) if is_refusal(&error) => has_applier(owners).then(|| {
            let cause = if error.code == ErrorCode::Forbidden { "your role or a policy" } else { "the server" };
            format!(
                "The next server-side apply may conflict with kubetend, since {cause} refused to give the fields back."
            )
        }),
        Err(_) => return,
    };
    records.update_entry(key, None, |entry| {
        entry.owns_fields = false;
        entry.warning = warning;
    });
}

async fn patch_owners(client: &Client, address: &Address, owners: &Json, known: Option<Json>) -> Result<()> {
    let mut rounds = Rounds::default();
    let mut found = if known.is_some() { known } else { client.find(address).await? };
    loop {
        let Some(object) = &found else { return Ok(()) };
        let Some(managed_fields) = given_back(object, owners) else { return Ok(()) };
        match client.send(&replacement(address, object, managed_fields)).await {
            Ok(_) => return Ok(()),
            Err(error) => found = rounds.read_again(client, address, Some(object), error).await?,
        }
    }
}
