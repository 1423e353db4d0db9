//! A byte stream to the server through an HTTP or SOCKS5 proxy.

use base64::{Engine, prelude::BASE64_STANDARD};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_socks::tcp::Socks5Stream;
use tower::BoxError;
use url::Url;

use super::{Io, address_of, host_of, port_of, tcp, tls::Tls};
use crate::kubeconfig::Endpoint;

const MAX_HEAD: usize = 16 << 10;

pub(super) async fn open(proxy: &Url, endpoint: &Endpoint) -> Result<Box<dyn Io>, BoxError> {
    let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
    let login = (!proxy.username().is_empty())
        .then(|| (decode(proxy.username()), decode(proxy.password().unwrap_or_default())));
    let mut stream = tcp(proxy).await?;
    if proxy.scheme().starts_with("socks5") {
        let target = (host_of(&endpoint.server), port_of(&endpoint.server));
        return Ok(Box::new(match &login {
            Some((user, password)) => {
                Socks5Stream::connect_with_password_and_socket(stream, target, user, password).await?
            }
            None => Socks5Stream::connect_with_socket(stream, target).await?,
        }));
    }
    if proxy.scheme() == "https" {
        (stream, _) = Tls::for_proxy(proxy, endpoint)?.connect(stream).await?;
    }
    let address = address_of(&endpoint.server);
    let basic = login.map(|(user, password)| BASE64_STANDARD.encode(format!("{user}:{password}")));
    let authorization = basic.map(|basic| format!("Proxy-Authorization: Basic {basic}\r\n")).unwrap_or_default();
    stream
        .write_all(format!("CONNECT {address} HTTP/1.1\r\nHost: {address}\r\n{authorization}\r\n").as_bytes())
        .await?;
    stream.flush().await?;
    // Byte by byte: whatever follows the head belongs to the server.
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && head.len() < MAX_HEAD {
        head.push(stream.read_u8().await?);
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut response = httparse::Response::new(&mut headers);
    response.parse(&head)?;
    match response.code.unwrap_or_default() {
        200..300 => Ok(stream),
        407 => Err("it refused the proxy credentials, or wants some (407)".into()),
        status => Err(format!("it refused the tunnel with status {status}").into()),
    }
}
