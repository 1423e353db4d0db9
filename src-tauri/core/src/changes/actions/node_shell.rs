//! Plans the privileged pod through which a shell reaches a node, as `kubectl debug node --profile=sysadmin` does.

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::resources::{NODES, PODS};
use serde_json::json;

use super::debug::checked_image;
use crate::changes::{
    NodeShellRequest, ObjectRef,
    plan::Plan,
    planner::Planner,
    step::{Operation, PlannedStep},
};

/// The kubelet ends the pod after this long, even if Kubetend cannot delete it.
const DEADLINE_HOURS: u64 = 8;
/// The node's name is cut to this length, so that the pod's name has 63 characters at most.
const MAX_NODE_NAME_LEN: usize = 43;
/// Some nodes, such as those of Talos and Bottlerocket, have no shell of their own.
const ENTER_NODE: &str = r#"export TERM=xterm-256color
for shell in /bin/bash /bin/sh; do
  chroot /host $shell -c : 2>/dev/null && exec chroot /host $shell -l
done
echo "The node has no shell, so this is the image's. The node's files are in /host."
exec sh"#;

pub fn pod_name(node: &str) -> String {
    let stem = node[..node.floor_char_boundary(MAX_NODE_NAME_LEN)].trim_end_matches(['-', '.']);
    format!("node-debugger-{stem}-{}", super::random_suffix())
}

/// Returns the command that the terminal runs in the pod.
pub fn shell_command() -> [&'static str; 3] {
    ["sh", "-c", ENTER_NODE]
}

pub async fn plan(planner: &Planner, request: NodeShellRequest, name: &str) -> Result<Plan> {
    let image = checked_image(&request.image)?;
    let node = planner.fetch(&ObjectRef::new(NODES, "", &request.node)).await?;
    if node.object["metadata"]["labels"]["kubernetes.io/os"] == "windows" {
        return Err(Error::invalid(format!("{} runs Windows, and a node shell needs Linux", node.address.title())));
    }
    let address = planner.locate(&ObjectRef::new(PODS, &request.namespace, name)).await?;
    let deadline_seconds = DEADLINE_HOURS * 3600;
    let container = json!({
        "name": "debugger",
        "image": image,
        "command": ["sleep", deadline_seconds.to_string()],
        "securityContext": { "privileged": true, "runAsUser": 0 },
        "volumeMounts": [{ "name": "host-root", "mountPath": "/host" }],
    });
    let pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": { "name": name, "labels": { "app.kubernetes.io/managed-by": "kubetend" } },
        "spec": {
            "nodeName": request.node,
            "containers": [container],
            "volumes": [{ "name": "host-root", "hostPath": { "path": "/" } }],
            "hostPID": true,
            "hostIPC": true,
            "hostNetwork": true,
            "tolerations": [{ "operator": "Exists" }],
            "automountServiceAccountToken": false,
            "restartPolicy": "Never",
            "activeDeadlineSeconds": deadline_seconds,
            "terminationGracePeriodSeconds": 1,
        },
    });

    let namespace = address.namespace.clone().unwrap_or_default();
    let arguments = [
        format!("--namespace={namespace}"),
        "debug".into(),
        format!("node/{}", request.node),
        "-it".into(),
        format!("--image={image}"),
        "--profile=sysadmin".into(),
    ];
    let mut plan = Plan::new(format!("create a debug pod on {}", node.address.title()), arguments.into());
    plan.warn(format!(
        "This gives a root shell on the node. The pod is deleted when the shell ends, and stops after \
         {DEADLINE_HOURS} hours at the latest."
    ));
    let previewed = planner.preview(PlannedStep::new(address, None, Operation::Create(pod)), None).await;
    let mut previewed = previewed.map_err(|error| explain_refusal(error, &namespace))?;
    previewed.debugged_node = Some(request.node);
    plan.add(previewed);
    Ok(plan)
}

/// Pod Security lists every field that it objects to, which does not say what to do.
fn explain_refusal(error: Error, namespace: &str) -> Error {
    if error.code != ErrorCode::Forbidden || !error.message.contains("PodSecurity") {
        return error;
    }
    error.map_message(|_| format!("Pod Security admits no privileged pod in {namespace}; choose another namespace"))
}
