//! Keeps a flood of Warnings and restarts from pushing the changes out of a timeline.

use std::collections::HashMap;

use kubetend_common::text::count;
use kubetend_kinds::resources::PODS;

use super::{MAX_MOMENTS, Moment, MomentKind};

/// Fewer similar Warnings than this stay apart.
const MIN_GROUP_SIZE: usize = 4;
/// However many changes there are, this many Warnings and restarts are shown.
const MIN_SYMPTOMS_SHOWN: usize = 100;

/// Returns what similar Warnings have in common: their reason, and their object or the workload of their pod.
fn group_key(moment: &Moment) -> Option<[String; 5]> {
    if moment.kind != MomentKind::Warning {
        return None;
    }
    let target = &moment.target;
    let workload = target.name.rsplit_once('-').filter(|_| target.resource == PODS).map(|(prefix, _)| prefix);
    let reason = moment.text.split(':').next().unwrap_or_default();
    Some(
        [&target.context, &target.resource, &target.namespace, workload.unwrap_or(&target.name), reason]
            .map(String::from),
    )
}

/// Lets the newest of many similar Warnings stand for them all. `moments` is sorted from new to old.
pub fn group_warnings(moments: &mut Vec<Moment>) {
    let mut sizes = HashMap::new();
    for key in moments.iter().filter_map(group_key) {
        *sizes.entry(key).or_insert(0) += 1;
    }
    // A group's size is set to zero once its newest Warning has been kept.
    moments.retain_mut(|moment| match group_key(moment).and_then(|key| sizes.get_mut(&key)) {
        Some(0) => false,
        Some(size) if *size >= MIN_GROUP_SIZE => {
            moment.text += &format!(" (and {})", count(std::mem::take(size) - 1, "similar Warning"));
            true
        }
        _ => true,
    });
}

/// Keeps [`MAX_MOMENTS`] at most, of which Warnings and restarts take [`MIN_SYMPTOMS_SHOWN`] or what the changes
/// leave, whichever is more.
pub fn truncate(moments: &mut Vec<Moment>) {
    let is_symptom = |moment: &Moment| matches!(moment.kind, MomentKind::Warning | MomentKind::Restart);
    let change_count = moments.iter().filter(|moment| !is_symptom(moment)).count();
    let max_symptoms = MAX_MOMENTS.saturating_sub(change_count).max(MIN_SYMPTOMS_SHOWN);
    let mut symptom_count = 0;
    moments.retain(|moment| {
        symptom_count += usize::from(is_symptom(moment));
        !is_symptom(moment) || symptom_count <= max_symptoms
    });
    moments.truncate(MAX_MOMENTS);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::insight::Target;

    fn moment(kind: MomentKind, pod: &str, text: &str) -> Moment {
        Moment::new(0, kind, Target::new("a", PODS, "shop", pod), "Pod", text)
    }

    #[test]
    fn many_warnings_of_one_workload_and_reason_become_one() {
        let warning = |pod: &str, text| moment(MomentKind::Warning, pod, text);
        let mut moments: Vec<_> = (0..5).map(|number| warning(&format!("web-{number}"), "BackOff: again")).collect();
        moments.extend([
            warning("web-0", "Unhealthy: probe"),
            warning("db-0", "BackOff: a"),
            warning("db-1", "BackOff: b"),
        ]);
        group_warnings(&mut moments);
        let texts: Vec<_> = moments.iter().map(|moment| moment.text.as_str()).collect();
        assert_eq!(texts, ["BackOff: again (and 4 similar Warnings)", "Unhealthy: probe", "BackOff: a", "BackOff: b"]);
    }

    #[test]
    fn a_change_stays_behind_any_number_of_newer_restarts() {
        let mut moments = vec![moment(MomentKind::Restart, "web-0", "exited"); 1000];
        moments.push(moment(MomentKind::Rollout, "web", "Revision 2"));
        truncate(&mut moments);
        assert_eq!((moments.len(), moments[MAX_MOMENTS - 1].kind), (MAX_MOMENTS, MomentKind::Rollout));
    }
}
