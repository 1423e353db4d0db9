//! Suggests a container's requests from what it has used.

use serde::Serialize;

use crate::{
    builtin::pod::Container,
    compute::{Amounts, ComputeResource},
};

const HEADROOM: f64 = 1.15;
const MEBIBYTE: f64 = 1_048_576.0;
const DAY_SECONDS: f64 = 86_400.0;

/// The figures behind a suggestion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ContainerUsage {
    /// The 95th percentile of the busiest pod, in cores.
    pub cpu_percentile: f64,
    /// The highest working set of any pod, in bytes.
    pub peak_memory: f64,
    /// For how much of the range Prometheus has data.
    pub seconds_with_data: f64,
}

/// The requests that would fit one container.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestSuggestion {
    /// The container's name.
    pub container: String,
    /// What it has used.
    pub usage: ContainerUsage,
    /// A quantity, such as `250m`.
    pub cpu: String,
    /// A quantity, such as `256Mi`.
    pub memory: String,
    /// Its CPU request now.
    pub current_cpu: Option<String>,
    /// Its memory request now.
    pub current_memory: Option<String>,
    /// Sentences that say why the suggestion may be wrong.
    pub warnings: Vec<&'static str>,
}

/// Adds 15% to the usage, and rounds up. A request never exceeds its limit, since the server would refuse that.
pub fn suggest_requests(container: &Container, usage: ContainerUsage) -> RequestSuggestion {
    let limits = Amounts::parse(&container.resources.limits);
    let in_units = |resource, used: f64, units_per_amount: f64, multiple: f64| {
        let wanted = (used * HEADROOM * units_per_amount / multiple).ceil().max(1.0) * multiple;
        limits.get(resource).map_or(wanted, |limit| wanted.min((limit * units_per_amount + 1e-6).floor()))
    };
    let is_capped = |resource, used: f64| limits.get(resource).is_some_and(|limit| used * HEADROOM > limit);
    let warnings = [
        (
            usage.seconds_with_data < DAY_SECONDS * 0.99,
            "The data covers less than a day, so it may lack the daily peak.",
        ),
        (
            is_capped(ComputeResource::Cpu, usage.cpu_percentile),
            "The CPU suggestion is capped at the limit. Raise the limit first.",
        ),
        (
            is_capped(ComputeResource::Memory, usage.peak_memory),
            "The memory suggestion is capped at the limit. Raise the limit first.",
        ),
    ];
    RequestSuggestion {
        container: container.name.clone(),
        usage,
        cpu: format!("{}m", in_units(ComputeResource::Cpu, usage.cpu_percentile, 1000.0, 10.0)),
        memory: format!("{}Mi", in_units(ComputeResource::Memory, usage.peak_memory, 1.0 / MEBIBYTE, 8.0)),
        current_cpu: container.resources.requests.get("cpu").cloned(),
        current_memory: container.resources.requests.get("memory").cloned(),
        warnings: warnings.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures::yaml, parse};

    #[test]
    fn a_suggestion_has_headroom_and_stays_within_the_limit() {
        let container = parse(&yaml("resources: {limits: {memory: 100Mi}}"));
        let suggest = |cpu_percentile, mebibytes: f64, seconds_with_data| {
            let usage = ContainerUsage { cpu_percentile, peak_memory: mebibytes * MEBIBYTE, seconds_with_data };
            let suggestion = suggest_requests(&container, usage);
            format!("{} {} {}", suggestion.cpu, suggestion.memory, suggestion.warnings.len())
        };
        assert_eq!(suggest(0.21, 50.0, DAY_SECONDS), "250m 64Mi 0");
        assert_eq!(suggest(0.0, 99.0, 900.0), "10m 100Mi 2");
    }
}
