//! Plans the addition of an ephemeral debug container to a pod, as `kubectl debug` does.

use kubetend_common::{Error, ErrorCode, Result, check_path_segment};
use kubetend_kinds::{
    resources::PODS,
    untyped::{containers, list, set},
};
use serde_json::{Value as Json, json};

use crate::changes::{
    DebugRequest, ObjectRef,
    address::{Address, Subresource},
    plan::Plan,
    planner::{LiveObject, Planner},
};

/// The user `nobody`. Most images with tools would run as root.
const UNPRIVILEGED_USER: u64 = 65534;

pub fn container_name() -> String {
    format!("debugger-{}", super::random_suffix())
}

pub async fn plan(planner: &Planner, request: DebugRequest, name: &str) -> Result<Plan> {
    check_path_segment("uid", &request.uid)?;
    let image = request.image.trim();
    if image.is_empty() || image.contains(char::is_whitespace) {
        return Err(Error::invalid("an image is one word, such as busybox:1.37"));
    }
    let object_ref = ObjectRef { uid: Some(request.uid), ..ObjectRef::new(PODS, &request.namespace, &request.pod) };
    let pod = planner.fetch(&object_ref).await?;
    let debugger = Debugger { name, image, target: request.container.as_deref() };

    // The kubelet would not start a root container in such a pod.
    if pod.object["spec"]["securityContext"]["runAsNonRoot"] != true {
        match debugger.plan(planner, &pod, false).await {
            Err(error) if error.code == ErrorCode::Forbidden && error.message.contains("PodSecurity") => {}
            outcome => return outcome,
        }
    }
    debugger.plan(planner, &pod, true).await
}

struct Debugger<'a> {
    name: &'a str,
    image: &'a str,
    /// The container whose processes it sees.
    target: Option<&'a str>,
}

impl Debugger<'_> {
    async fn plan(&self, planner: &Planner, pod: &LiveObject, is_restricted: bool) -> Result<Plan> {
        let mut container = json!({ "name": self.name, "image": self.image, "stdin": true, "tty": true });
        set(&mut container, &["targetContainerName"], self.target.map(Json::from));
        set(&mut container, &["securityContext"], is_restricted.then(|| self.restricted_profile(&pod.object)));
        let mut all = list(&pod.object["spec"]["ephemeralContainers"]).to_vec();
        all.push(container);

        let mut flags = vec!["-it".into(), format!("--container={}", self.name), format!("--image={}", self.image)];
        flags.extend(self.target.map(|target| format!("--target={target}")));
        flags.push(format!("--profile={}", if is_restricted { "restricted" } else { "baseline" }));
        let summary = format!("add the debug container {} to {}", self.name, pod.address.title());
        let plan = Plan::of(&pod.address, summary, "debug", flags);

        let address = Address { subresource: Some(Subresource::EphemeralContainers), ..pod.address.clone() };
        let live = LiveObject { address, object: pod.object.clone() };
        planner.patch(plan, live, |pod| set(pod, &["spec", "ephemeralContainers"], Some(all.into()))).await
    }

    /// Returns a security context that the Pod Security Standard `restricted` admits. It uses the target container's
    /// user, so that the debugger can read that container's files.
    fn restricted_profile(&self, pod: &Json) -> Json {
        let target = containers(pod).find(|container| container["name"].as_str() == self.target);
        let user_of = |it: &Json| it["securityContext"]["runAsUser"].as_u64().filter(|user| *user != 0);
        json!({
            "runAsNonRoot": true,
            "runAsUser": target.and_then(user_of).or(user_of(&pod["spec"])).unwrap_or(UNPRIVILEGED_USER),
            "allowPrivilegeEscalation": false,
            "capabilities": { "drop": ["ALL"] },
            "seccompProfile": { "type": "RuntimeDefault" },
        })
    }
}
