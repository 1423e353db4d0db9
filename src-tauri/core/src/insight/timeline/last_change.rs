//! Finds the last change before a problem began, with a few reads and no watcher.

use kubetend_client::Session;
use kubetend_common::Result;
use kubetend_connections::watch::once;
use kubetend_kinds::{Object, builtin::workload::revision_resource, resources::NODES};

use super::{Moment, MomentKind, configuration_of, reconstructed};
use crate::insight::{
    Target,
    reader::{ClusterReader, FetchKey, all_objects, parse_entry, single_object, source_of},
};

/// An older change is too far back to be the likely cause.
const MAX_AGE_MS: i64 = 86_400_000;
/// The server's times have whole seconds, and a revision is created a moment after the write that causes it.
const TOLERANCE_MS: i64 = 2000;

/// Looks at the object's revisions, and at the writes to it and to the ConfigMaps and Secrets that it uses.
pub fn before(reader: &mut ClusterReader, target: &Target, since: i64) -> Option<Moment> {
    // The last writes to a failed node are the taints that follow the failure.
    if target.resource == NODES {
        return None;
    }
    let key = FetchKey::new(&target.context, &target.resource, &format!("last change of {}", target.key())).optional();
    let target = target.clone();
    let read = move |session| async move { Ok(nearest(read_changes(&session, &target).await?, since)) };
    Option::clone(&*reader.fetch(key, since as u64, read)?)
}

/// Leaves out what the role may not read, except for the object itself.
async fn read_changes(session: &Session, target: &Target) -> Result<Vec<Moment>> {
    let mut moments = reconstructed::read_last_writes(session, single_object(target)).await?;
    let entries = once::list_entries(session.clone(), single_object(target)).await?;
    let Some(object) = entries.first().map(|entry| Object::parse(&target.resource, &parse_entry(entry))) else {
        return Ok(moments);
    };
    for used in configuration_of(target, &object) {
        moments.extend(reconstructed::read_last_writes(session, single_object(&used)).await.unwrap_or_default());
    }
    if let Some((resource, selector)) = revision_resource(&target.resource).zip(object.pod_selector()) {
        let request = all_objects(&source_of(target), resource).label_selector(selector);
        let entries = once::list_entries(session.clone(), request).await.unwrap_or_default();
        let revisions = entries.iter().filter_map(|entry| reconstructed::parse_revision(entry)).collect();
        let rollouts = reconstructed::rollouts(&target.context, revisions, usize::MAX);
        moments.extend(rollouts.into_iter().filter(|rollout| rollout.target == *target));
    }
    Ok(moments)
}

fn nearest(moments: Vec<Moment>, since: i64) -> Option<Moment> {
    let latest = since + TOLERANCE_MS;
    let candidates = moments.iter().filter(|it| (since - MAX_AGE_MS..=latest).contains(&it.at));
    // A revision says more than the write that caused it, so it wins if the two are close.
    let mut nearest =
        candidates.max_by_key(|it| if it.kind == MomentKind::Rollout { it.at + TOLERANCE_MS } else { it.at })?.clone();
    // The server keeps only each manager's last write.
    let is_later_write = |it: &&Moment| it.kind == MomentKind::Write && it.at > latest && it.target != nearest.target;
    if let Some(later) = moments.iter().find(is_later_write) {
        nearest.text =
            format!("Uncertain: {} was written since, which hides any earlier write. {}", later.subject, nearest.text);
    }
    Some(nearest)
}

#[cfg(test)]
mod tests {
    use super::{MomentKind::*, *};

    #[test]
    fn the_nearest_change_is_the_last_one_of_the_day_before() {
        const SINCE: i64 = 100_000_000;
        let nearest_of = |changes: &[(i64, MomentKind)]| {
            let moment =
                |(offset, kind): &(i64, _)| Moment::new(SINCE + offset, *kind, Target::new("", "", "", ""), "", "");
            nearest(changes.iter().map(moment).collect(), SINCE).map(|it| (it.at - SINCE, it.kind))
        };
        assert_eq!(nearest_of(&[(-60_000, Rollout), (-9000, Write), (5000, Write)]), Some((-9000, Write)));
        assert_eq!(nearest_of(&[(-10_000, Rollout), (-9000, Write)]), Some((-10_000, Rollout)));
        assert_eq!(nearest_of(&[(-MAX_AGE_MS - 1, Rollout)]), None);
    }

    #[test]
    fn a_later_write_to_the_configuration_makes_it_uncertain() {
        let moment = |at, kind, name| Moment::new(at, kind, Target::new("", "", "", name), "Kind", "What");
        let found = nearest(vec![moment(0, Rollout, "web"), moment(90_000, Write, "settings")], 30_000).unwrap();
        assert_eq!(found.text, "Uncertain: Kind settings was written since, which hides any earlier write. What");
    }
}
