//! A tunnel to one pod of a Service, for Kubetend's own requests. It opens no local port.

use std::sync::Arc;

use bytes::BytesMut;
use kubetend_client::{Pod, Scope, Session, escape};
use kubetend_common::{Error, ErrorCode, Result, Status, WatcherState};
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex, split};

use super::backend;
use crate::{
    model::Port,
    streams::{Tunnel, TunnelConnection, TunnelEvent},
    workloads::{pods::KnownPods, target::Target},
};

const BUFFER_BYTES: usize = 64 << 10;

pub struct ServiceTunnel {
    tunnel: Arc<Tunnel>,
    pod_port: u16,
    scope: Scope,
}

#[derive(Deserialize)]
struct PodList {
    items: Vec<Pod>,
}

impl ServiceTunnel {
    pub async fn open(session: &Session, namespace: &str, service: &str, port: u16, scope: &Scope) -> Result<Self> {
        let target = Target::parse(&format!("service/{service}"))?;
        let resolved = target.resolve(session, namespace).await?;
        let query = format!("labelSelector={}", escape(&resolved.selector));
        let list: PodList = session.get_json(&format!("/api/v1/namespaces/{}/pods?{query}", escape(namespace))).await?;
        let pods = list.items.into_iter().map(|pod| (pod.metadata.name.clone(), Arc::new(pod))).collect();
        let known = KnownPods { status: Status::new(WatcherState::Live), pods, service_ports: resolved.ports };
        let backend = backend::choose(&known, &target, &Port::Number(port), None)?;
        let backend = backend.ok_or_else(|| Error::internal("choosing a pod"))?;
        let tunnel = Tunnel::open(session, namespace, &backend.pod, scope).await?;
        Ok(Self { tunnel, pod_port: backend.port, scope: scope.clone() })
    }

    /// Runs `exchange` on a new connection to the pod, and closes that connection afterwards.
    pub async fn with_connection<T, F: Future<Output = Result<T>>>(
        &self,
        exchange: impl FnOnce(DuplexStream) -> F,
    ) -> Result<T> {
        let connection = self.tunnel.connect(self.pod_port, &self.scope).await?;
        let (near_end, far_end) = duplex(BUFFER_BYTES);
        tokio::select! {
            biased;
            result = exchange(near_end) => result,
            Err(error) = relay(&connection, far_end) => Err(error),
        }
    }
}

/// Copies both ways until the pod has closed the connection.
async fn relay(connection: &TunnelConnection, local: DuplexStream) -> Result<()> {
    let (mut reader, mut writer) = split(local);
    let upload = async {
        let mut buffer = BytesMut::new();
        while reader.read_buf(&mut buffer).await.is_ok_and(|length| length > 0) {
            connection.write(&buffer.split()).await?;
        }
        Ok(())
    };
    let download = async {
        let mut has_data = false;
        loop {
            match connection.next().await? {
                TunnelEvent::Data(bytes) if writer.write_all(&bytes).await.is_ok() => has_data = true,
                TunnelEvent::NodeError(text) if !has_data => return Err(Error::new(ErrorCode::Unreachable, text)),
                _ => return Ok(()),
            }
        }
    };
    tokio::select! {
        Err(error) = upload => Err(error),
        result = download => result,
    }
}
