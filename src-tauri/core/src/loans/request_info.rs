//! Reads from a request's method and path what it would do, as the API server does before it authorizes it.
//!
//! Only what is listed here counts as a read. An unknown subresource or an odd path may do anything.

use hyper::Method;
use kubetend_common::{Error, Result};
use percent_encoding::percent_decode_str;

const READ_SUBRESOURCES: [&str; 7] = ["", "approval", "ephemeralcontainers", "log", "resize", "scale", "status"];
/// These open a stream, and change no object.
const STREAM_SUBRESOURCES: [&str; 3] = ["attach", "exec", "portforward"];
/// They are sent with POST, but only ask the server about the caller.
const SELF_REVIEWS: [&str; 3] = [
    "selfsubjectaccessreviews.authorization.k8s.io",
    "selfsubjectrulesreviews.authorization.k8s.io",
    "selfsubjectreviews.authentication.k8s.io",
];
/// The first segments of the paths that name no resource and only give information.
const INFO_PATHS: [&str; 9] =
    [".well-known", "healthz", "livez", "logs", "metrics", "openapi", "openid", "readyz", "version"];
const MAX_DESCRIPTION_CHARS: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// An exec, an attach, a port forward, a GET through a proxy, or a GET of something unknown.
    Connect,
    Write,
}

#[derive(Debug, PartialEq)]
pub struct RequestInfo {
    pub access: Access,
    /// As in the server's audit log: `get`, `create`, `patch`.
    pub verb: &'static str,
    pub target: Target,
}

#[derive(Debug, Default, PartialEq)]
pub struct Target {
    /// With its group, as in `deployments.apps`. For a path that names no resource, this is the path.
    pub resource: String,
    /// `None` for all namespaces, for a cluster-scoped object, and for a path that names no resource.
    pub namespace: Option<String>,
    pub name: String,
    pub subresource: String,
}

impl RequestInfo {
    /// `path` is still percent-encoded.
    pub fn parse(method: &Method, path: &str, is_upgrade: bool) -> Result<Self> {
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        let segments: Vec<_> = decoded.strip_prefix('/').unwrap_or(&decoded).trim_end_matches('/').split('/').collect();
        // Behind a proxy such as Rancher's, `..` would lead to another cluster.
        if !path.starts_with('/') || decoded.split(['/', '\\', ';']).any(|part| part == "." || part == "..") {
            return Err(Error::invalid("a path must start with a slash, and have no segment \".\" or \"..\""));
        }
        // A reverse proxy may decode or clean such a path, and so change what it names.
        let is_ambiguous = decoded.contains("//") || decoded.contains(['%', '\\', '\0']);
        let target = if is_ambiguous { None } else { Target::parse(&segments) };
        let is_get = [Method::GET, Method::HEAD].contains(method);

        let access = match &target {
            Some(target) if STREAM_SUBRESOURCES.contains(&&*target.subresource) => Access::Connect,
            Some(target) if method == Method::POST && !is_upgrade && target.is_self_review() => Access::Read,
            _ if !is_get => Access::Write,
            _ if is_upgrade || is_ambiguous => Access::Connect,
            Some(target) if target.is_readable() => Access::Read,
            None if is_discovery_or_info(&segments) => Access::Read,
            _ => Access::Connect,
        };
        let target = target.unwrap_or_else(|| Target { resource: path.into(), ..Target::default() });
        let verb = match *method {
            Method::GET | Method::HEAD => "get",
            Method::POST => "create",
            Method::PUT => "update",
            Method::PATCH => "patch",
            Method::DELETE if target.name.is_empty() => "deletecollection",
            Method::DELETE => "delete",
            _ => "call",
        };
        Ok(Self { access, verb, target })
    }

    /// Returns a phrase such as `patch deployments.apps/scale shop/web` or `exec pods shop/web-1`.
    pub fn describe(&self) -> String {
        let Target { resource, namespace, name, subresource, .. } = &self.target;
        let action = match &**subresource {
            "" => format!("{} {resource}", self.verb),
            _ if self.access == Access::Connect => format!("{subresource} {resource}"),
            _ => format!("{} {resource}/{subresource}", self.verb),
        };
        let description = match (namespace, &**name) {
            (None, "") => action,
            (None, name) => format!("{action} {name}"),
            (Some(namespace), "") => format!("{action} in {namespace}"),
            (Some(namespace), name) => format!("{action} {namespace}/{name}"),
        };
        description.chars().filter(|c| !c.is_control()).take(MAX_DESCRIPTION_CHARS).collect()
    }
}

impl Target {
    /// Returns `None` if the path names no resource.
    fn parse(segments: &[&str]) -> Option<Self> {
        let (group, rest) = match segments {
            ["api", _version, rest @ ..] => (None, rest),
            ["apis", group, _version, rest @ ..] => (Some(group), rest),
            _ => return None,
        };
        // Old forms of a path have the verb before the resource.
        let rest = match rest {
            ["proxy", _, ..] => return Some(Self { subresource: "proxy".into(), ..Self::parse_rest(&rest[1..])? }),
            ["watch", rest @ ..] => rest,
            _ => rest,
        };
        let mut target = Self::parse_rest(rest)?;
        target.resource.extend(group.map(|group| format!(".{group}")));
        Some(target)
    }

    /// Reads `[namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]]`.
    fn parse_rest(segments: &[&str]) -> Option<Self> {
        let (namespace, rest) = match segments {
            ["namespaces", _, "status" | "finalize", ..] => (None, segments),
            ["namespaces", namespace, _, ..] => (Some(namespace.to_string()), &segments[2..]),
            _ => (None, segments),
        };
        let segment = |index: usize| rest.get(index).map(|text| text.to_string());
        Some(Self {
            resource: segment(0)?,
            namespace,
            name: segment(1).unwrap_or_default(),
            subresource: segment(2).unwrap_or_default(),
        })
    }

    fn is_self_review(&self) -> bool {
        SELF_REVIEWS.contains(&&*self.resource) && self.name.is_empty()
    }

    /// The custom metrics API has a metric's name in the place of the subresource.
    fn is_readable(&self) -> bool {
        READ_SUBRESOURCES.contains(&&*self.subresource) || self.resource.ends_with(".custom.metrics.k8s.io")
    }
}

fn is_discovery_or_info(segments: &[&str]) -> bool {
    match segments {
        [""] | ["api"] | ["api", _] | ["apis"] | ["apis", _] | ["apis", _, _] => true,
        [first, ..] => INFO_PATHS.contains(first),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::{Access::*, *};

    fn parse(line: &str) -> Result<RequestInfo> {
        let (method, path) = line.split_once(' ').unwrap();
        RequestInfo::parse(&method.parse().unwrap(), path, false)
    }

    #[test]
    fn lists_logs_discovery_and_self_reviews_are_reads() {
        for line in [
            "GET /",
            "GET /api",
            "GET /apis/apps/v1",
            "GET /openapi/v3/apis/apps/v1",
            "HEAD /version",
            "GET /api/v1/pods",
            "GET /api/v1/namespaces/exec",
            "GET /api/v1/namespaces/proxy/pods/exec",
            "GET /api/v1/namespaces/shop/pods/web/log",
            "GET /api/v1/watch/namespaces/shop/pods/web",
            "GET /apis/apps/v1/namespaces/shop/deployments/web/scale/",
            "GET /apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode",
            "GET /apis/custom.metrics.k8s.io/v1beta2/namespaces/shop/pods/*/requests",
            "POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
            "POST /apis/authentication.k8s.io/v1/selfsubjectreviews",
        ] {
            assert_eq!(parse(line).unwrap().access, Read, "{line}");
        }
    }

    #[test]
    fn everything_else_is_named_with_its_verb_its_object_and_its_namespace() {
        let shop = Some("shop");
        for (line, access, description, namespace) in [
            ("POST /api/v1/namespaces/shop/pods", Write, "create pods in shop", shop),
            ("DELETE /api/v1/namespaces/shop/pods", Write, "deletecollection pods in shop", shop),
            ("DELETE /api/v1/namespaces/shop", Write, "delete namespaces shop", None),
            ("PUT /api/v1/namespaces/shop/finalize", Write, "update namespaces/finalize shop", None),
            (
                "PATCH /apis/apps/v1/namespaces/shop/deployments/web/scale",
                Write,
                "patch deployments.apps/scale shop/web",
                shop,
            ),
            (
                "POST /api/v1/namespaces/shop/serviceaccounts/ci/token",
                Write,
                "create serviceaccounts/token shop/ci",
                shop,
            ),
            (
                "POST /apis/authorization.k8s.io/v1/subjectaccessreviews",
                Write,
                "create subjectaccessreviews.authorization.k8s.io",
                None,
            ),
            ("POST /apis/a.example/v1/selfsubjectreviews", Write, "create selfsubjectreviews.a.example", None),
            ("OPTIONS /api/v1/nodes/one/proxy/pods", Write, "call nodes/proxy one", None),
            ("get /api/v1/pods", Write, "call pods", None),
            ("GET /api/v1/namespaces/shop/pods/web/exec", Connect, "exec pods shop/web", shop),
            ("POST /api/v1/namespaces/shop/pods/web/attach/", Connect, "attach pods shop/web", shop),
            ("GET /api/v1/namespaces/shop/pods/web/%65xec", Connect, "exec pods shop/web", shop),
            ("GET /api/v1/namespaces/sho%70/pods/web%2Fexec", Connect, "exec pods shop/web", shop),
            ("GET /api/v1/watch/namespaces/shop/pods/web/portforward", Connect, "portforward pods shop/web", shop),
            ("HEAD /api/v1/namespaces/shop/services/web:80/proxy/a/b", Connect, "proxy services shop/web:80", shop),
            ("GET /api/v1/proxy/nodes/one", Connect, "proxy nodes one", None),
            (
                "GET /apis/vm.example/v1/namespaces/shop/machines/db/console",
                Connect,
                "console machines.vm.example shop/db",
                shop,
            ),
            ("GET /api/v1/namespaces/shop/pods//web/exec", Connect, "get /api/v1/namespaces/shop/pods//web/exec", None),
            ("GET /api/v1/nodes/one%252Fproxy", Connect, "get /api/v1/nodes/one%252Fproxy", None),
            ("GET /API/v1/nodes/one/proxy", Connect, "get /API/v1/nodes/one/proxy", None),
            ("GET /clusters/other/api/v1/pods", Connect, "get /clusters/other/api/v1/pods", None),
        ] {
            let info = parse(line).unwrap();
            let found = (info.access, &*info.describe(), info.target.namespace.as_deref());
            assert_eq!(found, (access, description, namespace), "{line}");
        }
    }

    #[test]
    fn an_upgrade_is_never_a_read() {
        for (method, path) in [
            (Method::GET, "/api/v1/pods"),
            (Method::GET, "/version"),
            (Method::POST, "/apis/authentication.k8s.io/v1/selfsubjectreviews"),
        ] {
            assert_ne!(RequestInfo::parse(&method, path, true).unwrap().access, Read, "{path}");
        }
    }

    #[test]
    fn path_traversal_is_refused() {
        for path in [
            "/version/../api",
            "/api/v1/./pods",
            "/version/%2e%2E/api",
            "/version/..;/api",
            "/version/..%5Capi",
            "*",
            "",
        ] {
            assert!(parse(&format!("GET {path}")).is_err(), "{path}");
        }
    }
}
