//! Ingresses.

use serde::Deserialize;

use super::service::{self, LoadBalancedStatus};
use crate::{
    effects::{ChangeSubject, Loss},
    meta::LocalObjectReference,
    references::References,
    resources::{INGRESS_CLASSES, SECRETS, SERVICES},
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
};

#[derive(Default, Deserialize)]
pub struct Ingress {
    spec: IngressSpec,
    status: LoadBalancedStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct IngressSpec {
    ingress_class_name: String,
    default_backend: Backend,
    rules: Vec<Rule>,
    tls: Vec<Tls>,
}

#[derive(Default, Deserialize)]
struct Rule {
    host: Option<String>,
    http: HttpRule,
}

#[derive(Default, Deserialize)]
struct HttpRule {
    paths: Vec<Path>,
}

#[derive(Default, Deserialize)]
struct Path {
    path: Option<String>,
    backend: Backend,
}

/// One of its fields is set.
#[derive(Default, Deserialize)]
struct Backend {
    service: ServiceBackend,
    resource: LocalObjectReference,
}

#[derive(Default, Deserialize)]
struct ServiceBackend {
    name: Option<String>,
    port: BackendPort,
}

#[derive(Default, Deserialize)]
struct BackendPort {
    name: String,
    number: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tls {
    hosts: Vec<String>,
    secret_name: Option<String>,
}

impl Ingress {
    fn service_backends(&self) -> impl Iterator<Item = &ServiceBackend> {
        let paths = self.spec.rules.iter().flat_map(|rule| &rule.http.paths);
        paths.map(|path| &path.backend).chain([&self.spec.default_backend]).map(|backend| &backend.service)
    }
}

impl ServiceBackend {
    /// With this port, AWS's controller takes the name for one of its own actions instead of a Service.
    fn is_aws_action(&self) -> bool {
        self.port.name == "use-annotation"
    }
}

impl Rules for Ingress {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let spec = &self.spec;
        summary.add_cluster_scoped_link("Class", INGRESS_CLASSES, &spec.ingress_class_name);
        summary.add_text("Address", &join_lines(self.status.addresses()));
        summary.add_text("TLS", &join_lines(spec.tls.iter().map(describe_tls)));
        summary.start_chapter("Rules");
        for rule in &spec.rules {
            let paths = join_lines(rule.http.paths.iter().map(describe_path));
            summary.add_text(rule.host.as_deref().unwrap_or("Any host"), &paths);
        }
        summary.add_text("All else", &describe_backend(&spec.default_backend));
        summary.add_backends();
    }

    fn add_references(&self, references: &mut References) {
        for backend in self.service_backends() {
            references.add(SERVICES, &backend.name, backend.is_aws_action());
        }
        for tls in &self.spec.tls {
            references.add(SECRETS, &tls.secret_name, false);
        }
    }

    fn backends(&self) -> Vec<service::Backend> {
        let to_backend = |ServiceBackend { name, port }: &ServiceBackend| {
            Some(service::Backend { service: name.clone()?, port: format!("{}{}", port.number, port.name) })
        };
        self.service_backends().filter(|backend| !backend.is_aws_action()).filter_map(to_backend).collect()
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        let addresses = self.status.addresses().to_text();
        let message = format!("If {title} has a load balancer of its own, the address {addresses} is lost.");
        (!addresses.is_empty()).then(|| Loss::new(message))
    }
}

fn describe_tls(tls: &Tls) -> String {
    join_non_empty(&[&tls.hosts, &format_if_set("by the Secret {}", &tls.secret_name)], " ")
}

fn describe_path(path: &Path) -> String {
    format!("{} → {}", path.path.as_deref().unwrap_or("/"), describe_backend(&path.backend))
}

fn describe_backend(Backend { service, resource }: &Backend) -> String {
    join_non_empty(&[&service.name, &service.port.number, &service.port.name, &resource.name], ":")
}
