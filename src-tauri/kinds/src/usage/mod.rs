//! Usage over time, without I/O: which Service is a Prometheus, the PromQL for an object, and suggested requests.

mod promql;
mod queries;
mod services;
mod subject;
mod suggestion;

pub use promql::{Matchers, is_label_name};
pub use queries::{ChartKind, ChartQueries, Queries, SeriesQuery, Window};
pub use services::{PrometheusService, find_prometheus_services};
pub use subject::{Threshold, UsageSubject, charted_containers, thresholds};
pub use suggestion::{ContainerUsage, RequestSuggestion, suggest_requests};
