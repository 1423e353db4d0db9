//! Sends queries to one Prometheus.

use std::{collections::BTreeSet, fmt, sync::Arc, time::Duration};

use hyper::{HeaderMap, Request, header};
use kubetend_client::{HttpClient, Session, WholeResponse, escape, get_over};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_connections::{registry::JobStatus, workloads::ServiceTunnel};
use kubetend_kinds::usage::{Matchers, PrometheusService, Window};
use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::timeout};
use url::Url;

use super::{
    config::ClusterConfig,
    credential::Authorization,
    reply::{self, Series},
};

const QUERY_TIMEOUT: Duration = Duration::from_secs(30);
/// The queries are written so that their answers stay far below this.
const MAX_REPLY_BYTES: usize = 4 << 20;
const MAX_CONCURRENT_QUERIES: usize = 4;
const MAX_MESSAGE_BYTES: usize = 1000;
const MAX_WARNINGS: usize = 5;

pub enum Route {
    Proxy(PrometheusService, Session),
    Forward(PrometheusService, ServiceTunnel),
    Url(Url, HttpClient),
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proxy(service, _) => write!(f, "{service} (through the API server)"),
            Self::Forward(service, _) => write!(f, "{service} (through a forward)"),
            Self::Url(url, _) => f.write_str(url.as_str().trim_end_matches('/')),
        }
    }
}

pub struct PrometheusClient {
    pub route: Route,
    pub cluster_matchers: Matchers,
    /// The warnings of all replies so far.
    pub warnings: Mutex<BTreeSet<String>>,
    headers: HeaderMap,
    authorization: Option<Authorization>,
    permits: Semaphore,
    job_status: Arc<JobStatus>,
}

impl PrometheusClient {
    pub fn new(
        route: Route,
        config: &ClusterConfig,
        authorization: Option<Authorization>,
        job_status: Arc<JobStatus>,
    ) -> Self {
        let mut headers = config.headers.clone();
        headers.extend(authorization.as_ref().map(|it| (header::AUTHORIZATION, it.header.clone())));
        Self {
            route,
            cluster_matchers: config.cluster_matchers.clone(),
            warnings: Mutex::default(),
            headers,
            authorization,
            permits: Semaphore::new(MAX_CONCURRENT_QUERIES),
            job_status,
        }
    }

    pub async fn query_now(&self, promql: &str) -> Result<Vec<Series>> {
        self.query(format!("query?query={}", escape(promql))).await
    }

    /// `time` is in seconds since the epoch.
    pub async fn query_at(&self, promql: &str, time: i64) -> Result<Vec<Series>> {
        self.query(format!("query?query={}&time={time}", escape(promql))).await
    }

    pub async fn query_range(&self, promql: &str, Window { start, end, step }: Window) -> Result<Vec<Series>> {
        self.query(format!("query_range?query={}&start={start}&end={end}&step={step}", escape(promql))).await
    }

    async fn query(&self, call: String) -> Result<Vec<Series>> {
        let _permit = self.permits.acquire().await;
        let answer = with_timeout(self.get(&call)).await.and_then(|response| reply::parse(&response));
        let answer =
            answer.map_err(|error| error.map_message(|it| format!("{}: {}", self.route, self.quotable(it))))?;
        let mut warnings = self.warnings.lock();
        let room = MAX_WARNINGS.saturating_sub(warnings.len());
        warnings.extend(answer.warnings.into_iter().take(room).map(|warning| self.quotable(warning)));
        Ok(answer.series)
    }

    async fn get(&self, call: &str) -> Result<WholeResponse> {
        let request = |base: &str| {
            let mut request = Request::get(format!("{base}/api/v1/{call}"));
            request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
            request.body(()).map_err(|error| Error::invalid(format!("cannot form the request: {error}")))
        };
        self.job_status.add_sent(call.len());
        let response = match &self.route {
            Route::Url(url, client) => {
                client.get(request(url.as_str().trim_end_matches('/'))?, MAX_REPLY_BYTES).await?
            }
            Route::Proxy(PrometheusService { namespace, name, port, path }, session) => {
                let base =
                    format!("/api/v1/namespaces/{}/services/{}:{port}/proxy{path}", escape(namespace), escape(name));
                session.get_through_proxy(request(&base)?, MAX_REPLY_BYTES).await.map_err(|it| session.scrub(it))?
            }
            Route::Forward(service, tunnel) => {
                let mut request = request(&service.path)?;
                request.headers_mut().insert(header::HOST, header::HeaderValue::from_static("localhost"));
                tunnel.with_connection(|connection| get_over(connection, request, MAX_REPLY_BYTES)).await?
            }
        };
        self.job_status.add_received(response.body.len());
        Ok(response)
    }

    /// Removes the credential from what the server has said, and only then shortens it.
    fn quotable(&self, text: String) -> String {
        let mut text = match &self.authorization {
            Some(authorization) => authorization.scrub(text),
            None => text,
        };
        text.truncate(text.floor_char_boundary(MAX_MESSAGE_BYTES));
        text
    }
}

async fn with_timeout<T>(request: impl Future<Output = Result<T>>) -> Result<T> {
    let message = format!("no answer came in {} s; a shorter range is quicker", QUERY_TIMEOUT.as_secs());
    timeout(QUERY_TIMEOUT, request).await.unwrap_or_else(|_| Err(Error::new(ErrorCode::Timeout, message)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_query_that_gets_no_answer_ends_with_advice() {
        let error = with_timeout(std::future::pending::<Result<()>>()).await.unwrap_err();
        assert_eq!(error.message, "no answer came in 30 s; a shorter range is quicker");
    }
}
