//! Checks a write whose outcome is unknown: reads its object, and records what `outcome` makes of that.

use std::{sync::Arc, time::Duration};

use kubetend_common::{Error, ErrorCode, Result, clock::now_ms};

use super::{
    Outcome,
    address::Address,
    client::Client,
    outcome::{self, Verdict},
    records::{Copies, ObjectKey, ObjectRecord, RecordStore, WRITE_LIFETIME},
    restore_managers,
    scale::find_scaled_object,
    secret,
};

pub async fn check(client: &Client, records: &Arc<RecordStore>, key: &ObjectKey) -> Result<Verdict> {
    let Some(object) = records.object(key) else { return Ok(Verdict::CannotTell) };
    let Some(deadline) = object.deadline else {
        return Ok(if object.outcome == Outcome::Made { Verdict::Made } else { Verdict::CannotTell });
    };
    let address = &object.address;
    let has_values = records.has_values(key);
    let copies = records.copies(key).await?;
    let overdue = u64::try_from(now_ms().saturating_sub(deadline)).ok().map(Duration::from_millis);
    let mut now = client.find(address).await?;
    if !has_values {
        now = now.as_ref().map(secret::without_values);
    }
    let verdict = match (outcome::verdict(copies.before.as_ref(), copies.after.as_ref(), now.as_ref()), overdue) {
        (Verdict::NotYet, None) => return Ok(Verdict::NotYet),
        (Verdict::NotYet, Some(overdue)) => outcome::after_deadline(&copies, WRITE_LIFETIME + overdue),
        (verdict, _) => match find_scaled_object(client, address).await? {
            Some(scaled) => outcome::of_scale(verdict, &copies, &scaled),
            None => verdict,
        },
    };
    // What was read may be the work of a later write, whose answer will tell.
    if !writes_to(client, records, address, |other| other.outcome == Outcome::Sending).is_empty() {
        return Ok(Verdict::NotYet);
    }

    let stored = now.filter(|_| verdict == Verdict::Made && has_values);
    let updated = stored.map(|now| Copies { after: outcome::as_stored(address, &copies, now), ..(*copies).clone() });
    let must_restore = verdict == Verdict::Made && restore_managers::may_be_needed(address, &copies);
    let why_unknown = match copies.before {
        Some(_) => "others have changed or deleted it since",
        None => "it does not exist, but may have been created and deleted again",
    };
    let was_unknown = records.update_object(key, updated, |object| {
        let was_unknown = object.deadline.is_some();
        if was_unknown {
            record_verdict(object, verdict, why_unknown);
            object.must_restore_managers = must_restore;
        }
        was_unknown
    });
    if was_unknown == Some(true) {
        records.event_log.record(Some(&client.context), history_line(address, verdict));
        if must_restore {
            restore_managers::restore(client, records, key, &copies.managers, None).await;
        }
    }
    Ok(verdict)
}

/// Before a new write to an object, checks the earlier ones whose outcomes are unknown.
/// Returns those that can still be applied. They name the same version as the new one, so one of them at most will be.
pub async fn check_writes_to(client: &Client, records: &Arc<RecordStore>, address: &Address) -> Result<Vec<ObjectKey>> {
    let mut competing = Vec::new();
    for key in writes_to(client, records, address, |object| object.deadline.is_some()) {
        if check(client, records, &key).await? == Verdict::NotYet {
            competing.push(key);
        }
    }
    Ok(competing)
}

/// Ends the checks of writes for which a later one was sent.
pub fn record_superseded(records: &RecordStore, writes: &[ObjectKey], verdict: Verdict) {
    for key in writes {
        records.update_object(key, None, |object| {
            if object.deadline.is_some() {
                record_verdict(object, verdict, "a later change of it got no answer either");
            }
        });
    }
}

/// This process's writes to the same object, in the client's cluster, that are `wanted`.
fn writes_to(
    client: &Client,
    records: &RecordStore,
    address: &Address,
    wanted: impl Fn(&ObjectRecord) -> bool,
) -> Vec<ObjectKey> {
    let by_record = records.map(|record| {
        let is_match = |(_, object): &(usize, &ObjectRecord)| {
            wanted(object)
                && object.address.is_same_object(address)
                && record.previews[object.preview].cluster.is_same(&client.cluster)
        };
        let keys = record.objects.iter().enumerate().filter(is_match).map(|(position, _)| record.key(position));
        record.other_instance.is_none().then(|| keys.collect::<Vec<_>>())
    });
    by_record.concat()
}

fn record_verdict(object: &mut ObjectRecord, verdict: Verdict, why_unknown: &str) {
    match verdict {
        Verdict::Made => object.set_made(object.effect),
        Verdict::NotMade => {
            let message = format!("{}. The change was not made", object.cause());
            object.set_not_made(Some(Error::new(ErrorCode::Unreachable, message)));
        }
        Verdict::NotYet | Verdict::CannotTell => object.set_unknown_for_good(why_unknown),
    }
}

fn history_line(address: &Address, verdict: Verdict) -> String {
    let title = address.title();
    match verdict {
        Verdict::Made => format!("lost answer: the change of {title} was made"),
        Verdict::NotMade => format!("lost answer: the change of {title} was not made"),
        Verdict::NotYet | Verdict::CannotTell => format!("lost answer: could not find out whether {title} was changed"),
    }
}
