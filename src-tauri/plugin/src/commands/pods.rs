//! The commands that add debug containers, read and copy files, and forward ports.

use kubetend_core::*;

use crate::{args::Flatten, caller::Caller};

/// Adds an ephemeral container to a pod, and resolves to its name.
///
/// Permission: `kubetend:debug`
pub async fn add_debug_container(caller: Caller, Flatten(request): Flatten<DebugRequest>) -> Result<String> {
    caller.core.add_debug_container(request).await
}

/// Copies a file or a folder of a container into a local folder. It replaces nothing.
///
/// Permission: `kubetend:copy`
pub async fn copy_from_pod(caller: Caller, Flatten(request): Flatten<CopyRequest>) -> Result<Copied> {
    caller.core.copy_from_pod(request).await
}

/// Copies a local file or folder into a container. Without `overwrite`, it rejects with `conflict` if the name exists.
///
/// Permission: `kubetend:copy`
pub async fn copy_to_pod(caller: Caller, Flatten(request): Flatten<CopyRequest>) -> Result<Copied> {
    caller.core.copy_to_pod(request).await
}

/// Says what a copy to a container would add and replace. Since it shows files, it also needs `kubetend:terminal`.
///
/// Permission: `kubetend:copy`
pub async fn preview_upload(caller: Caller, Flatten(request): Flatten<CopyRequest>) -> Result<UploadPreview> {
    if !caller.may_call("read_path") {
        return Err(Error::new(ErrorCode::NotPermitted, "this window may not read files"));
    }
    caller.core.preview_upload(request).await
}

/// Lists a folder of a container, or reads the start of a file.
///
/// Permission: `kubetend:terminal`
pub async fn read_path(caller: Caller, Flatten(request): Flatten<PathRequest>) -> Result<PathContent> {
    caller.core.read_path(request).await
}

/// Forwards a loopback port to the target's pods until it is stopped.
///
/// Permission: `kubetend:forward`
pub async fn start_forward(caller: Caller, Flatten(request): Flatten<ForwardRequest>) -> Result<Forwarding> {
    caller.core.start_forward(request).await
}

/// A local port that is free now: `preferred`, or one near it, or any.
///
/// Permission: `kubetend:forward`
pub async fn free_port(caller: Caller, preferred: Option<u16>) -> Result<u16> {
    caller.core.free_port(preferred.unwrap_or_default())
}
