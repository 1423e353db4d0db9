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

/// The profiles of `kubectl debug`, the one with the most rights first.
#[derive(Clone, Copy, PartialEq)]
enum Profile {
    /// With `SYS_PTRACE`, root can read the files of a container that runs as another user.
    General,
    Baseline,
    Restricted,
}

pub fn checked_image(image: &str) -> Result<&str> {
    let image = image.trim();
    if image.is_empty() || image.contains(char::is_whitespace) {
        return Err(Error::invalid("an image is one word, such as busybox:1.37"));
    }
    Ok(image)
}

pub async fn plan(planner: &Planner, request: DebugRequest, name: &str) -> Result<Plan> {
    check_path_segment("uid", &request.uid)?;
    let image = checked_image(&request.image)?;
    let object_ref = ObjectRef { uid: Some(request.uid), ..ObjectRef::new(PODS, &request.namespace, &request.pod) };
    let pod = planner.fetch(&object_ref).await?;
    let debugger = Debugger { name, image, target: request.container.as_deref() };

    let needs_files = request.needs_file_access == Some(true);
    let mut root_profiles = Vec::new();
    if needs_files {
        root_profiles.push(Profile::General);
    }
    if !needs_files || debugger.target_id(&pod.object, "runAsUser", "uid").is_none() {
        root_profiles.push(Profile::Baseline);
    }
    // The kubelet would not start a root container in such a pod.
    if pod.object["spec"]["securityContext"]["runAsNonRoot"] == true {
        root_profiles.clear();
    }
    for profile in root_profiles {
        match debugger.plan(planner, &pod, profile).await {
            Err(error) if error.code == ErrorCode::Forbidden && error.message.contains("PodSecurity") => {}
            outcome => return outcome,
        }
    }
    debugger.plan(planner, &pod, Profile::Restricted).await
}

struct Debugger<'a> {
    name: &'a str,
    image: &'a str,
    /// The container whose processes it sees.
    target: Option<&'a str>,
}

impl Debugger<'_> {
    async fn plan(&self, planner: &Planner, pod: &LiveObject, profile: Profile) -> Result<Plan> {
        let (profile_name, security_context) = match profile {
            Profile::General => ("general", Some(json!({ "runAsUser": 0, "capabilities": { "add": ["SYS_PTRACE"] } }))),
            Profile::Baseline => ("baseline", None),
            Profile::Restricted => ("restricted", Some(self.restricted_profile(&pod.object))),
        };
        let mut container = json!({ "name": self.name, "image": self.image, "stdin": true, "tty": true });
        set(&mut container, &["targetContainerName"], self.target.map(Json::from));
        set(&mut container, &["securityContext"], security_context);
        let mut all = list(&pod.object["spec"]["ephemeralContainers"]).to_vec();
        all.push(container);

        let mut flags = vec!["-it".into(), format!("--container={}", self.name), format!("--image={}", self.image)];
        flags.extend(self.target.map(|target| format!("--target={target}")));
        flags.push(format!("--profile={profile_name}"));
        let summary = format!("add the debug container {} to {}", self.name, pod.address.title());
        let plan = Plan::of(&pod.address, summary, "debug", flags);

        let address = Address { subresource: Some(Subresource::EphemeralContainers), ..pod.address.clone() };
        let live = LiveObject { address, object: pod.object.clone() };
        planner.patch(plan, live, |pod| set(pod, &["spec", "ephemeralContainers"], Some(all.into()))).await
    }

    /// Returns a security context that the Pod Security Standard `restricted` admits. It uses the target container's
    /// user, so that the debugger can read that container's files.
    fn restricted_profile(&self, pod: &Json) -> Json {
        let mut context = json!({
            "runAsNonRoot": true,
            "runAsUser": self.target_id(pod, "runAsUser", "uid").unwrap_or(UNPRIVILEGED_USER),
            "allowPrivilegeEscalation": false,
            "capabilities": { "drop": ["ALL"] },
            "seccompProfile": { "type": "RuntimeDefault" },
        });
        set(&mut context, &["runAsGroup"], self.target_id(pod, "runAsGroup", "gid").map(Json::from));
        context
    }

    /// Returns the target container's user or group, unless that is root or not known. If only its image sets it,
    /// a newer container runtime reports it in the status.
    fn target_id(&self, pod: &Json, spec_field: &str, status_field: &str) -> Option<u64> {
        let is_target = |container: &&Json| container["name"].as_str() == self.target;
        let in_spec = |it: &Json| it["securityContext"][spec_field].as_u64();
        let status = list(&pod["status"]["containerStatuses"]).iter().find(is_target);
        let in_status = status.and_then(|status| status["user"]["linux"][status_field].as_u64());
        containers(pod).find(is_target).and_then(in_spec).or(in_spec(&pod["spec"])).or(in_status).filter(|id| *id != 0)
    }
}
