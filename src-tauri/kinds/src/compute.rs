//! Reads, adds and formats amounts of CPU and memory.

use serde::Deserialize;

use crate::meta::{StringMap, Time};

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

/// An amount of CPU and one of memory. Each is `None` if it is not set or not known.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Amounts {
    cpu_cores: Option<f64>,
    memory_bytes: Option<f64>,
}

impl Amounts {
    pub const ZERO: Self = Self { cpu_cores: Some(0.0), memory_bytes: Some(0.0) };

    pub(crate) fn from_fn(amount: impl Fn(ComputeResource) -> Option<f64>) -> Self {
        Self { cpu_cores: amount(ComputeResource::Cpu), memory_bytes: amount(ComputeResource::Memory) }
    }

    /// Reads a map such as `{"cpu": "500m", "memory": "1Gi"}`.
    pub(crate) fn parse(map: &StringMap) -> Self {
        let amount = |name| map.get(name).and_then(|text| quantity(text));
        Self { cpu_cores: amount("cpu"), memory_bytes: amount("memory") }
    }

    pub fn get(self, resource: ComputeResource) -> Option<f64> {
        match resource {
            ComputeResource::Cpu => self.cpu_cores,
            ComputeResource::Memory => self.memory_bytes,
        }
    }

    /// Adds the amounts. A sum is `None` only if both of its terms are.
    pub fn plus(self, other: Self) -> Self {
        Self::from_fn(|resource| match (self.get(resource), other.get(resource)) {
            (Some(left), Some(right)) => Some(left + right),
            (left, right) => left.or(right),
        })
    }
}

/// A NodeMetrics, which has its own usage, or a PodMetrics, which has one for each container.
#[derive(Default, Deserialize)]
pub struct Metrics {
    pub timestamp: Time,
    usage: StringMap,
    containers: Vec<ContainerMetrics>,
}

#[derive(Default, Deserialize)]
struct ContainerMetrics {
    usage: StringMap,
}

impl Metrics {
    pub fn used(&self) -> Amounts {
        let of_containers = self.containers.iter().map(|container| Amounts::parse(&container.usage));
        of_containers.fold(Amounts::parse(&self.usage), Amounts::plus)
    }
}

/// Formats a size on disk, such as `512 B` or `1.5 GiB`.
pub(crate) fn format_bytes(bytes: u64) -> String {
    const UNITS: [&str; 4] = ["KiB", "MiB", "GiB", "TiB"];
    match (bytes.max(1).ilog2() as usize / 10).min(UNITS.len()) {
        0 => format!("{bytes} B"),
        power => format!("{:.1} {}", bytes as f64 / 1024_f64.powi(power as i32), UNITS[power - 1]),
    }
}

/// Parses a Kubernetes quantity, such as `500m`, `2Gi` or `129e6`.
pub fn quantity(text: &str) -> Option<f64> {
    let unit_start = text.find(|c: char| !(c.is_ascii_digit() || ".-".contains(c))).unwrap_or(text.len());
    let (digits, unit) = text.split_at(unit_start);
    let power = |prefix: &str| {
        let index = ["k", "M", "G", "T", "P", "E"].iter().position(|known| *known == prefix)?;
        Some(index as i32 + 1)
    };
    let factor = match unit {
        "" => 1.0,
        "n" => 1e-9,
        "u" => 1e-6,
        "m" => 1e-3,
        "Ki" => 1024.0,
        _ if unit.starts_with(['e', 'E']) && unit.ends_with(|c: char| c.is_ascii_digit()) => return text.parse().ok(),
        _ => match unit.strip_suffix('i') {
            Some(prefix) => 1024_f64.powi(power(prefix)?),
            None => 1000_f64.powi(power(unit)?),
        },
    };
    Some(digits.parse::<f64>().ok()? * factor)
}
