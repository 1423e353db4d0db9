//! Reads, adds and formats amounts of CPU and memory.

use kubetend_kinds::object::{list, plain, quantity};
use serde_json::Value as Json;

#[derive(Clone, Copy)]
pub enum ComputeResource {
    Cpu,
    Memory,
}

impl ComputeResource {
    pub const ALL: [Self; 2] = [Self::Cpu, Self::Memory];

    pub fn title(self) -> &'static str {
        match self {
            Self::Cpu => "CPU",
            Self::Memory => "Memory",
        }
    }

    /// Formats an amount as `kubectl top` does.
    pub fn format(self, amount: f64) -> String {
        match self {
            Self::Cpu => format!("{}m", (amount * 1000.0 - 1e-6).ceil().abs()),
            Self::Memory => format!("{}Mi", (amount / 1048576.0).floor()),
        }
    }
}

/// An amount is `None` if it is not set or not known.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Amounts {
    cpu_cores: Option<f64>,
    memory_bytes: Option<f64>,
}

impl Amounts {
    pub const ZERO: Self = Self { cpu_cores: Some(0.0), memory_bytes: Some(0.0) };

    fn from_fn(amount: impl Fn(ComputeResource) -> Option<f64>) -> Self {
        Self { cpu_cores: amount(ComputeResource::Cpu), memory_bytes: amount(ComputeResource::Memory) }
    }

    /// Reads a map such as `{"cpu": "500m", "memory": "1Gi"}`.
    fn parse(map: &Json) -> Self {
        Self { cpu_cores: quantity(&plain(&map["cpu"])), memory_bytes: quantity(&plain(&map["memory"])) }
    }

    pub fn get(self, resource: ComputeResource) -> Option<f64> {
        match resource {
            ComputeResource::Cpu => self.cpu_cores,
            ComputeResource::Memory => self.memory_bytes,
        }
    }

    /// A sum is `None` only if both of its terms are.
    pub fn plus(self, other: Self) -> Self {
        Self::from_fn(|resource| match (self.get(resource), other.get(resource)) {
            (Some(left), Some(right)) => Some(left + right),
            (left, right) => left.or(right),
        })
    }
}

pub fn pod_requests(pod: &Json) -> Amounts {
    pod_amounts(pod, "requests")
}

pub fn pod_limits(pod: &Json) -> Amounts {
    pod_amounts(pod, "limits")
}

/// Counts a pod's `requests` or `limits` as the scheduler does: the pod's own if it has them, or else the larger of
/// the long-running containers' sum and the largest init container.
fn pod_amounts(pod: &Json, field: &str) -> Amounts {
    let spec = &pod["spec"];
    let of_container = |container: &Json| Amounts::parse(&container["resources"][field]);
    let (sidecars, init_containers): (Vec<_>, Vec<_>) =
        list(&spec["initContainers"]).iter().partition(|container| container["restartPolicy"] == "Always");
    let long_running: Vec<_> = list(&spec["containers"]).iter().chain(sidecars).map(of_container).collect();
    let long_running_sum = long_running.iter().copied().fold(Amounts::default(), Amounts::plus);
    let pod_level = Amounts::parse(&spec["resources"][field]);
    Amounts::from_fn(|resource| {
        if let Some(amount) = pod_level.get(resource) {
            return Some(amount);
        }
        // If one container has no limit, the pod has none.
        if field == "limits" && long_running.iter().any(|amounts| amounts.get(resource).is_none()) {
            return None;
        }
        let of_init_containers = init_containers.iter().filter_map(|container| of_container(container).get(resource));
        of_init_containers.chain(long_running_sum.get(resource)).reduce(f64::max)
    })
}

pub fn total_requests(pods: &[Json]) -> Amounts {
    pods.iter().map(pod_requests).fold(Amounts::ZERO, Amounts::plus)
}

pub fn node_allocatable(node: &Json) -> Amounts {
    Amounts::parse(&node["status"]["allocatable"])
}

/// Reads a NodeMetrics, which has its own usage, or a PodMetrics, which has one for each container.
pub fn measured_usage(metrics: &Json) -> Amounts {
    let of_containers = list(&metrics["containers"]).iter().map(|container| Amounts::parse(&container["usage"]));
    of_containers.fold(Amounts::parse(&metrics["usage"]), Amounts::plus)
}
