//! Reads a server's replies with limits on their size and duration.

use std::{
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use bytes::{Bytes, BytesMut};
use flate2::write::MultiGzDecoder;
use http::{HeaderValue, Response, Version, header};
use http_body_util::BodyExt;
use kubetend_common::{Error, ErrorCode, ErrorDetail, Result, json};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, timeout};

use super::net::{self, Body, LinkStats, STALL_TIMEOUT, ServerTime};

const MAX_REPLY_BYTES: usize = 128 << 20;
const MAX_ERROR_BODY_BYTES: usize = 1 << 20;
/// An error body in plain text is shown to the user if it is no longer than this.
const MAX_PLAIN_TEXT_BYTES: usize = 300;
/// After a grace period of [`STALL_TIMEOUT`], a body must arrive at this average rate or faster.
const MIN_BYTES_PER_SECOND: u32 = 1024;
const MAX_READ_TIME: Duration = Duration::from_secs(600);
const MAX_MESSAGE_BYTES: usize = 2000;
/// The longest `Retry-After` that is honoured.
const MAX_RETRY_AFTER_SECONDS: u64 = 600;

pub struct Reply {
    response: Response<Body>,
    link_stats: Arc<LinkStats>,
}

impl Reply {
    pub fn new(response: Response<Body>, link_stats: Arc<LinkStats>) -> Self {
        Self { response, link_stats }
    }

    /// Returns a successful reply unchanged, and turns any other into an error.
    pub async fn error_for_status(self) -> Result<Self> {
        let status = self.response.status();
        if status.is_success() {
            return Ok(self);
        }
        let retry_after = self.retry_after();
        let error = status_error(status.as_u16(), &self.error_body().await);
        let retry_after = retry_after.or(error.retry_after);
        Err(error.with_retry_after(retry_after))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        parse_retry_after(self.response.headers().get(header::RETRY_AFTER)?.to_str().ok()?)
    }

    /// Reads the `Status` of a failed request. If the body is short plain text, as from a proxy or a gateway, this
    /// makes a `Status` with that text as its message.
    pub async fn error_body(self) -> Json {
        let status = self.response.status();
        let body = self.read(MAX_ERROR_BODY_BYTES).await.unwrap_or_default();
        serde_json::from_slice(&body).unwrap_or_else(|_| {
            let text = str::from_utf8(&body).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
            let is_short = (1..=MAX_PLAIN_TEXT_BYTES).contains(&text.len());
            let is_plain = !text.starts_with(['<', '{']) && !text.contains(char::is_control);
            json!({ "message": (is_short && is_plain).then(|| format!("the server answered {status}: {text}")) })
        })
    }

    /// Whether our HTTP/2 pings reach the API server itself. The API server sends no `Server` or `Via` header,
    /// whereas a proxy that answers the pings does.
    pub fn pings_reach_api_server(&self) -> bool {
        let is_from_proxy = [header::SERVER, header::VIA].iter().any(|name| self.response.headers().contains_key(name));
        self.response.version() == Version::HTTP_2 && !is_from_proxy
    }

    pub fn etag(&self) -> Option<HeaderValue> {
        self.response.headers().get(header::ETAG).cloned()
    }

    pub fn server_time(&self) -> Duration {
        self.response.extensions().get::<ServerTime>().copied().unwrap_or_default().0
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        self.read(MAX_REPLY_BYTES).await
    }

    pub async fn json<T: DeserializeOwned>(self) -> Result<T> {
        self.json_with_limit(MAX_REPLY_BYTES).await
    }

    /// Fails if the body is larger than `limit` bytes.
    pub async fn json_with_limit<T: DeserializeOwned>(self, limit: usize) -> Result<T> {
        let bytes = self.read(limit).await?;
        json::check_tree_size(&bytes, "the server's reply")?;
        serde_json::from_slice(&bytes).map_err(|error| Error::malformed(&error))
    }

    /// With a `stall_timeout`, the stream fails if nothing arrives for that long.
    pub fn lines(self, stall_timeout: Option<Duration>) -> Lines {
        Lines { body: self.response.into_body(), buffer: BytesMut::new(), stall_timeout }
    }

    async fn read(self, limit: usize) -> Result<Vec<u8>> {
        let write_error = |error: io::Error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                Error::new(ErrorCode::LimitExceeded, format!("the server's reply is larger than {} MiB", limit >> 20))
            }
            _ => Error::new(ErrorCode::Server, "the server's compressed reply is damaged"),
        };
        let is_gzip = self.response.headers().get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
        let mut body = TimedBody { body: self.response.into_body(), started_at: Instant::now(), received: 0 };
        let mut buffer = LimitedBuffer { bytes: Vec::new(), limit };
        if is_gzip {
            let mut decoder = MultiGzDecoder::new(&mut buffer);
            while let Some(chunk) = body.next_chunk().await? {
                decoder.write_all(&chunk).map_err(write_error)?;
                // A chunk may expand a hundredfold, and other replies share this thread.
                tokio::task::yield_now().await;
            }
            decoder.finish().map_err(write_error)?;
        } else {
            while let Some(chunk) = body.next_chunk().await? {
                buffer.write_all(&chunk).map_err(write_error)?;
            }
            self.link_stats.record_transfer(buffer.bytes.len(), body.started_at.elapsed());
        }
        Ok(buffer.bytes)
    }
}

/// A body that fails if it stalls, or arrives too slowly.
struct TimedBody {
    body: Body,
    started_at: Instant,
    received: u64,
}

impl TimedBody {
    async fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        let allowed = (STALL_TIMEOUT + Duration::from_secs(self.received) / MIN_BYTES_PER_SECOND).min(MAX_READ_TIME);
        let chunk = next_chunk(&mut self.body, Some(STALL_TIMEOUT)).await?;
        if self.started_at.elapsed() > allowed {
            let message = format!("the server's reply is too slow: it had not finished after {} s", allowed.as_secs());
            return Err(Error::new(ErrorCode::Timeout, message).with_detail(ErrorDetail::Stalled));
        }
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        Ok(chunk)
    }
}

/// A buffer that fails with `FileTooLarge` rather than grow past `limit`.
struct LimitedBuffer {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for LimitedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A stream of lines: a watch's events, or a log.
pub struct Lines {
    body: Body,
    buffer: BytesMut,
    stall_timeout: Option<Duration>,
}

impl Lines {
    /// Returns the next complete lines as one block. A block that does not end in a line break is the end of
    /// the stream, or the beginning of a line longer than `limit`.
    pub async fn next(&mut self, limit: usize) -> Result<Option<Bytes>> {
        while let Some(chunk) = next_chunk(&mut self.body, self.stall_timeout).await? {
            let start = self.buffer.len();
            self.buffer.extend_from_slice(&chunk);
            if let Some(newline) = memchr::memrchr(b'\n', &chunk) {
                return Ok(Some(self.buffer.split_to(start + newline + 1).freeze()));
            }
            if self.buffer.len() > limit {
                return Ok(Some(self.buffer.split_to(self.buffer.len()).freeze()));
            }
        }
        Ok((!self.buffer.is_empty()).then(|| self.buffer.split().freeze()))
    }
}

async fn next_chunk(body: &mut Body, stall_timeout: Option<Duration>) -> Result<Option<Bytes>> {
    loop {
        let frame = match stall_timeout {
            Some(limit) => timeout(limit, body.frame()).await.map_err(|_| net::stalled_error(limit))?,
            None => body.frame().await,
        };
        let Some(frame) = frame else { return Ok(None) };
        if let Ok(data) = frame?.into_data() {
            return Ok(Some(data));
        }
    }
}

/// Builds the error for an HTTP status, with the message of the Kubernetes `Status` that came with it.
pub fn status_error(status: u16, body: &Json) -> Error {
    let code = match status {
        400 | 422 => ErrorCode::InvalidArgument,
        401 => ErrorCode::Unauthorized,
        403 => ErrorCode::Forbidden,
        404 => ErrorCode::NotFound,
        410 => ErrorCode::Expired,
        _ => ErrorCode::Server,
    };
    let message = match body["message"].as_str().filter(|message| !message.is_empty()) {
        // The message is cut at a space, because scrubbing would miss half a credential.
        Some(long) if long.len() > MAX_MESSAGE_BYTES => {
            let start = &long[..long.floor_char_boundary(MAX_MESSAGE_BYTES)];
            format!("{} …", start.rsplit_once(' ').map_or("", |(words, _)| words))
        }
        Some(message) => message.to_owned(),
        None => {
            let reason = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
            format!("the server answered {status} {}", reason.unwrap_or_default())
        }
    };
    let retry_after = body["details"]["retryAfterSeconds"]
        .as_u64()
        .map(|seconds| Duration::from_secs(seconds.min(MAX_RETRY_AFTER_SECONDS)));
    Error::new(code, message).with_detail(ErrorDetail::HttpStatus(status)).with_retry_after(retry_after)
}

/// Parses a `Retry-After` header, which is a number of seconds or a date.
fn parse_retry_after(value: &str) -> Option<Duration> {
    let seconds: u64 = match value.trim().parse() {
        Ok(seconds) => seconds,
        Err(_) => {
            let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
            u64::try_from(date.as_second() - jiff::Timestamp::now().as_second()).ok()?
        }
    };
    Some(Duration::from_secs(seconds.min(MAX_RETRY_AFTER_SECONDS)))
}
