//! Ingresses.

use serde::Deserialize;

use super::service::{self, LoadBalancedStatus};
use crate::{
    effects::{ChangeSubject, Loss},
    health::{Diagnosis, HealthIssue, Tone},
    meta::LocalObjectReference,
    reader::ObjectKey,
    references::References,
    resources::{INGRESS_CLASSES, SECRETS, SERVICES},
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
    traffic::{MatchedRule, PathMatch, host_specificity},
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
    #[serde(rename = "pathType")]
    r#type: String,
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

impl Path {
    fn text(&self) -> &str {
        self.path.as_deref().unwrap_or("/")
    }

    fn matcher(&self) -> PathMatch<'_> {
        match self.r#type.as_str() {
            "Exact" => PathMatch::Exact(self.text()),
            "Prefix" => PathMatch::Prefix(self.text()),
            _ => PathMatch::Pattern(self.text()),
        }
    }
}

impl ServiceBackend {
    fn to_backend(&self) -> Option<service::Backend> {
        let service = self.name.clone().filter(|_| !self.is_aws_action())?;
        Some(service::Backend { service, port: format!("{}{}", self.port.number, self.port.name) })
    }

    /// With this port, AWS's controller takes the name for one of its own actions instead of a Service.
    fn is_aws_action(&self) -> bool {
        self.port.name == "use-annotation"
    }
}

impl Rules for Ingress {
    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        let name = Some(&self.spec.ingress_class_name).filter(|_| self.always_needs_diagnosis())?;
        let is_missing =
            diagnosis.reader.is_known_missing(ObjectKey { resource: INGRESS_CLASSES, namespace: "", name });
        let cause = format!("has no address, and its IngressClass {name} does not exist");
        is_missing.then(|| HealthIssue::new(Tone::Warning, cause, "").often_transient())
    }

    /// Some controllers serve a class that has no IngressClass object. An address shows that one has.
    fn always_needs_diagnosis(&self) -> bool {
        !self.spec.ingress_class_name.is_empty() && self.status.addresses().is_empty()
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let spec = &self.spec;
        summary.add_cluster_scoped_link("IngressClass", INGRESS_CLASSES, &spec.ingress_class_name);
        summary.add_text("Address", &join_lines(self.status.addresses()));
        summary.add_text("TLS", &join_lines(spec.tls.iter().map(describe_tls)));
        summary.start_chapter("Rules");
        for rule in &spec.rules {
            let paths = join_lines(rule.http.paths.iter().map(describe_path));
            summary.add_text(rule.host.as_deref().unwrap_or("*"), &paths);
        }
        summary.add_text("Default backend", &describe_backend(&spec.default_backend));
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
        self.service_backends().filter_map(ServiceBackend::to_backend).collect()
    }

    fn matching_rules(&self, host: &str, request_path: &str) -> Vec<MatchedRule> {
        let mut matches = Vec::new();
        let tls = self.spec.tls.iter().find(|tls| tls.hosts.iter().any(|it| host_specificity(it, host).is_some()));
        let mut add = |specificity, description, backend: &Backend| {
            matches.push(MatchedRule {
                specificity,
                description,
                tls_secret: tls.and_then(|tls| tls.secret_name.clone()),
                backends: Vec::from_iter(backend.service.to_backend()),
            });
        };
        // The default backend takes what no path of the host does.
        let mut by_host = self.spec.rules.is_empty().then_some(0);
        for rule in &self.spec.rules {
            let pattern = rule.host.as_deref().unwrap_or_default();
            // Here a wildcard stands for one label only.
            let has_same_depth = !pattern.starts_with('*') || pattern.split('.').count() == host.split('.').count();
            let Some(of_host) = host_specificity(pattern, host).filter(|_| has_same_depth) else { continue };
            by_host = by_host.max(Some(of_host));
            for path in &rule.http.paths {
                if let Some(of_path) = path.matcher().specificity(request_path) {
                    add((of_host, of_path), format!("{pattern}{}", path.text()), &path.backend);
                }
            }
        }
        if let Some(of_host) = by_host.filter(|_| self.spec.default_backend.service.name.is_some()) {
            add((of_host, 0), "defaultBackend".into(), &self.spec.default_backend);
        }
        matches
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        let addresses = self.status.addresses().to_text();
        let message = format!("If {title} has a load balancer of its own, the address {addresses} is lost.");
        (!addresses.is_empty()).then(|| Loss::new(message))
    }
}

fn describe_tls(tls: &Tls) -> String {
    join_non_empty(&[&format_if_set("{} terminates", &tls.secret_name), &tls.hosts], " ")
}

fn describe_path(path: &Path) -> String {
    format!("{} → {}", path.text(), describe_backend(&path.backend))
}

fn describe_backend(Backend { service, resource }: &Backend) -> String {
    join_non_empty(&[&service.name, &service.port.number, &service.port.name, &resource.name], ":")
}
