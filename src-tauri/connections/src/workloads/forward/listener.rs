//! Listens on a loopback port. It binds both IPv4 and IPv6, so that `localhost` cannot reach another program.

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener},
    time::Duration,
};

use futures_util::future::join_all;
use kubetend_common::{Error, ErrorCode, Result};
use tokio::{net::TcpStream, time::sleep};

const BIND_ATTEMPTS: usize = 20;
/// `accept` fails while the process is out of file descriptors. Without this delay, the loop would spin.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

pub struct Listener {
    pub port: u16,
    sockets: Vec<TcpListener>,
}

/// Returns the first free port among `preferred` and the few after it, or else any free port.
pub fn free_port(preferred: u16) -> Result<u16> {
    let nearby = (preferred..=u16::MAX).take(BIND_ATTEMPTS).find_map(|port| Listener::bind(port).ok());
    match nearby {
        Some(listener) => Ok(listener.port),
        None => Ok(Listener::bind(0)?.port),
    }
}

impl Listener {
    /// Port 0 means any free port.
    pub fn bind(port: u16) -> Result<Self> {
        // The IPv4 port that the system picks may be taken in IPv6, so port 0 gets several attempts.
        if port == 0
            && let Some(listener) = (1..BIND_ATTEMPTS).find_map(|_| Self::try_bind(0).ok())
        {
            return Ok(listener);
        }
        Self::try_bind(port).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => Error::new(ErrorCode::Conflict, format!("port {port} is taken by another program")),
            _ => Error::new(ErrorCode::Io, format!("cannot listen on port {port}: {error}")),
        })
    }

    fn try_bind(port: u16) -> io::Result<Self> {
        let ipv4 = bind_nonblocking(Ipv4Addr::LOCALHOST.into(), port)?;
        let port = ipv4.local_addr()?.port();
        match bind_nonblocking(Ipv6Addr::LOCALHOST.into(), port) {
            Ok(ipv6) => Ok(Self { port, sockets: vec![ipv4, ipv6] }),
            Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
            Err(_) => Ok(Self { port, sockets: vec![ipv4] }),
        }
    }

    pub async fn accept(self, serve: impl Fn(TcpStream)) {
        let sockets = self.sockets.into_iter().filter_map(|socket| tokio::net::TcpListener::from_std(socket).ok());
        join_all(sockets.map(|socket| accept_on(socket, &serve))).await;
    }
}

fn bind_nonblocking(address: IpAddr, port: u16) -> io::Result<TcpListener> {
    let socket = TcpListener::bind((address, port))?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

async fn accept_on(socket: tokio::net::TcpListener, serve: &impl Fn(TcpStream)) {
    loop {
        match socket.accept().await {
            Ok((connection, _)) => serve(connection),
            Err(_) => sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}
