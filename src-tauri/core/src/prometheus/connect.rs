//! Finds a cluster's Prometheus, and a way to reach it: the API server's proxy, a forward, or a URL.

use std::{collections::HashMap, sync::Arc};

use kubetend_client::{HttpClient, Scope, Session, escape};
use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_connections::{registry::JobStatus, workloads::ServiceTunnel};
use kubetend_kinds::{
    untyped::list,
    usage::{PrometheusService, Queries, find_prometheus_services},
};
use kubetend_kubeconfig::ContextInfo;
use parking_lot::Mutex;
use serde_json::Value as Json;

use super::{
    Prometheus,
    client::{PrometheusClient, Route},
    config::{self, ClusterConfig, Location},
    credential::{Authorization, CredentialCache},
};

/// These are searched if the role may not list the Services of all namespaces.
const USUAL_NAMESPACES: [&str; 6] = ["monitoring", "observability", "prometheus", "thanos", "victoria-metrics", "vm"];
const MAX_SERVICES_TRIED: usize = 5;

/// The Service that last answered with container metrics, by the URL of its API server.
pub type KnownServices = Mutex<HashMap<String, PrometheusService>>;

pub struct Connector<'a> {
    pub session: Session,
    pub context: ContextInfo,
    pub prometheus: &'a Prometheus,
    pub credentials: &'a CredentialCache,
    pub scope: &'a Scope,
    pub job_status: &'a Arc<JobStatus>,
}

/// A Prometheus that has answered.
struct Connected {
    client: PrometheusClient,
    has_container_metrics: bool,
}

impl Connector<'_> {
    /// `namespace` is that of the charted object.
    pub async fn connect(&self, namespace: &str) -> Result<PrometheusClient> {
        let path = self.prometheus.config_file.clone();
        let server = self.context.server.clone();
        let config = blocking(move || config::read(&path, &server)).await?;
        let authorization = match &config.credential {
            Some(credential) => Some(self.credentials.authorization(credential).await?),
            None => None,
        };
        match &config.location {
            None => self.search(namespace, &config).await,
            Some(Location::Service(service)) => Ok(self.reach(service, &config, authorization).await?.client),
            Some(Location::Url { url, ca_file }) => {
                let ca = match ca_file {
                    Some(path) => Some(tokio::fs::read(path).await.map_err(|it| Error::io("read", path, &it))?.into()),
                    None => None,
                };
                Ok(self.client(Route::Url(url.clone(), HttpClient::new(url, ca)), &config, authorization))
            }
        }
    }

    /// Prefers a Prometheus that has container metrics, since a cluster may run others for its applications.
    async fn search(&self, namespace: &str, config: &ClusterConfig) -> Result<PrometheusClient> {
        let known_services = &self.prometheus.known_services;
        let known = known_services.lock().get(&self.context.server).cloned();
        if let Some(service) = known
            && let Ok(Connected { client, has_container_metrics: true }) = self.reach(&service, config, None).await
        {
            return Ok(client);
        }
        let mut fallback = None;
        let mut first_error = None;
        for service in self.list_services(namespace).await?.into_iter().take(MAX_SERVICES_TRIED) {
            match self.reach(&service, config, None).await {
                Ok(Connected { client, has_container_metrics: true }) => {
                    known_services.lock().insert(self.context.server.clone(), service);
                    return Ok(client);
                }
                Ok(Connected { client, .. }) => fallback = fallback.or(Some(client)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let message = "no Prometheus, VictoriaMetrics or Thanos is among the Services that you may list";
        fallback.ok_or_else(|| first_error.unwrap_or_else(|| Error::new(ErrorCode::NotFound, message)))
    }

    async fn list_services(&self, own_namespace: &str) -> Result<Vec<PrometheusService>> {
        let list_at = async |path: String| match self.session.get_json::<Json>(&path).await {
            Ok(services) => Ok(Some(find_prometheus_services(list(&services["items"])))),
            Err(error) if error.code == ErrorCode::Forbidden => Ok(None),
            Err(error) => Err(error),
        };
        if let Some(found) = list_at("/api/v1/services".into()).await? {
            return Ok(found);
        }
        let mut found = Vec::new();
        let is_extra = !own_namespace.is_empty() && !USUAL_NAMESPACES.contains(&own_namespace);
        let namespaces = [&USUAL_NAMESPACES[..], is_extra.then_some(own_namespace).as_slice()].concat();
        for namespace in namespaces {
            found.extend(
                list_at(format!("/api/v1/namespaces/{}/services", escape(namespace))).await?.unwrap_or_default(),
            );
        }
        Ok(found)
    }

    /// Tries the proxy, and then a forward. A credential needs a forward, since the API server consumes `Authorization`.
    async fn reach(
        &self,
        service: &PrometheusService,
        config: &ClusterConfig,
        authorization: Option<Authorization>,
    ) -> Result<Connected> {
        let mut proxy_failure = String::new();
        if authorization.is_none() {
            match probe(self.client(Route::Proxy(service.clone(), self.session.clone()), config, None)).await {
                Ok(connected) => return Ok(connected),
                Err(error) => proxy_failure = format!("{error}; and "),
            }
        }
        let forwarded = async {
            let PrometheusService { namespace, name, port, .. } = service;
            let tunnel = ServiceTunnel::open(&self.session, namespace, name, *port, self.scope).await;
            let tunnel =
                tunnel.map_err(|error| error.map_message(|it| format!("a forward to {service} failed: {it}")))?;
            probe(self.client(Route::Forward(service.clone(), tunnel), config, authorization)).await
        };
        forwarded.await.map_err(|error| error.map_message(|message| proxy_failure + &message))
    }

    fn client(&self, route: Route, config: &ClusterConfig, authorization: Option<Authorization>) -> PrometheusClient {
        PrometheusClient::new(route, config, authorization, self.job_status.clone())
    }
}

async fn probe(client: PrometheusClient) -> Result<Connected> {
    let found = client.query_now(&Queries::has_container_metrics(&client.cluster_matchers)).await?;
    Ok(Connected { has_container_metrics: !found.is_empty(), client })
}
