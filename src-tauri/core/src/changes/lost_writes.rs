//! Checks a write whose answer was lost: reads its object, and records what `infer_outcome` concludes from that.

use std::{sync::Arc, time::Duration};

use kubetend_common::{Error, ErrorCode, Result, clock::now_ms};

use super::{
    Outcome,
    address::Address,
    client::ChangeClient,
    infer_outcome::{self, InferredOutcome},
    records::{ObjectKey, ObjectRecord, RecordStore, UndoCopies, WRITE_LIFETIME},
    restore_managers,
    scale::find_scaled_object,
    secret,
};

pub async fn check(client: &ChangeClient, records: &Arc<RecordStore>, key: &ObjectKey) -> Result<InferredOutcome> {
    let Some(object) = records.object(key) else { return Ok(InferredOutcome::CannotTell) };
    let Some(deadline) = object.deadline else {
        return Ok(if object.outcome == Outcome::Made { InferredOutcome::Made } else { InferredOutcome::CannotTell });
    };
    let address = &object.address;
    let has_values = records.has_values(key);
    let copies = records.copies(key).await?;
    let overdue = u64::try_from(now_ms().saturating_sub(deadline)).ok().map(Duration::from_millis);
    let mut now = client.find(address).await?;
    if !has_values {
        now = now.as_ref().map(secret::without_values);
    }
    let inferred = match (infer_outcome::infer(copies.before.as_ref(), copies.after.as_ref(), now.as_ref()), overdue) {
        (InferredOutcome::NotYet, None) => return Ok(InferredOutcome::NotYet),
        (InferredOutcome::NotYet, Some(overdue)) => infer_outcome::after_deadline(&copies, WRITE_LIFETIME + overdue),
        (inferred, _) => match find_scaled_object(client, address).await? {
            Some(scaled) => infer_outcome::of_scale(inferred, &copies, &scaled),
            None => inferred,
        },
    };
    // What was read may be the work of a later write, whose answer will tell.
    if !writes_to(client, records, address, |other| other.outcome == Outcome::Sending).is_empty() {
        return Ok(InferredOutcome::NotYet);
    }

    let stored = now.filter(|_| inferred == InferredOutcome::Made && has_values);
    let updated =
        stored.map(|now| UndoCopies { after: infer_outcome::as_stored(address, &copies, now), ..(*copies).clone() });
    let must_restore = inferred == InferredOutcome::Made && restore_managers::may_be_needed(address, &copies);
    let why_unknown = match copies.before {
        Some(_) => "others have changed or deleted it since",
        None => "it does not exist, but may have been created and deleted again",
    };
    let was_unknown = records.update_object(key, updated, |object| {
        let was_unknown = object.deadline.is_some();
        if was_unknown {
            record_outcome(object, inferred, why_unknown);
            object.must_restore_managers = must_restore;
        }
        was_unknown
    });
    if was_unknown == Some(true) {
        records.event_log.record(Some(&client.context), history_line(address, inferred));
        if must_restore {
            restore_managers::restore(client, records, key, &copies, None).await;
        }
    }
    Ok(inferred)
}

/// Before a new write to an object, checks the earlier ones whose outcomes are unknown.
/// Returns those that can still be applied. They name the same version as the new one, so one of them at most will be.
pub async fn check_writes_to(
    client: &ChangeClient,
    records: &Arc<RecordStore>,
    address: &Address,
) -> Result<Vec<ObjectKey>> {
    let mut competing = Vec::new();
    for key in writes_to(client, records, address, |object| object.deadline.is_some()) {
        if check(client, records, &key).await? == InferredOutcome::NotYet {
            competing.push(key);
        }
    }
    Ok(competing)
}

/// Ends the checks of writes for which a later one was sent.
pub fn record_superseded(records: &RecordStore, writes: &[ObjectKey], inferred: InferredOutcome) {
    for key in writes {
        records.update_object(key, None, |object| {
            if object.deadline.is_some() {
                record_outcome(object, inferred, "a later change of it got no answer either");
            }
        });
    }
}

/// Returns this process's writes to the same object of the same cluster for which `wanted` holds.
fn writes_to(
    client: &ChangeClient,
    records: &RecordStore,
    address: &Address,
    wanted: impl Fn(&ObjectRecord) -> bool,
) -> Vec<ObjectKey> {
    let by_record = records.filter_map(|record| {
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

fn record_outcome(object: &mut ObjectRecord, inferred: InferredOutcome, why_unknown: &str) {
    match inferred {
        InferredOutcome::Made => object.set_made(object.effect),
        InferredOutcome::NotMade => {
            let message = format!("{}. The change was not made", object.cause());
            object.set_not_made(Some(Error::new(ErrorCode::Unreachable, message)));
        }
        InferredOutcome::NotYet | InferredOutcome::CannotTell => object.set_unknown_for_good(why_unknown),
    }
}

fn history_line(address: &Address, inferred: InferredOutcome) -> String {
    let title = address.title();
    match inferred {
        InferredOutcome::Made => format!("lost answer: the change of {title} was made"),
        InferredOutcome::NotMade => format!("lost answer: the change of {title} was not made"),
        InferredOutcome::NotYet | InferredOutcome::CannotTell => {
            format!("lost answer: could not find out whether {title} was changed")
        }
    }
}
