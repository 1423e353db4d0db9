//! Reads a server's replies within bounds of size and time.

use std::{
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use bytes::{Bytes, BytesMut};
use flate2::write::MultiGzDecoder;
use http::{HeaderValue, Response, Version, header};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, timeout};

use super::net::{self, Body, Gauge, SILENCE, ServerTime};
use crate::{
    json,
    model::{Detail, Error, ErrorCode, Result},
};

const MAX_REPLY: usize = 128 << 20;
const MAX_REFUSAL: usize = 1 << 20;
/// A refusal in plain text is shown if it is no longer than this.
const MAX_PLAIN: usize = 300;
/// After its first [`SILENCE`], a reply must have come at this many bytes a second.
const SLOWEST: u32 = 1024;
const LONGEST: Duration = Duration::from_secs(600);
const MAX_MESSAGE: usize = 2000;
/// The longest `Retry-After` that is honoured.
const MAX_RETRY_AFTER: u64 = 600;

pub struct Reply {
    response: Response<Body>,
    gauge: Arc<Gauge>,
}

impl Reply {
    pub fn new(response: Response<Body>, gauge: Arc<Gauge>) -> Self {
        Self { response, gauge }
    }

    /// Passes a successful response on, and turns any other into an error.
    pub async fn checked(self) -> Result<Self> {
        let status = self.response.status();
        if status.is_success() {
            return Ok(self);
        }
        let retry_after = self.retry_after();
        let error = status_error(status.as_u16(), &self.refusal().await);
        Err(Error { retry_after: retry_after.or(error.retry_after), ..error })
    }

    pub fn retry_after(&self) -> Option<Duration> {
        retry_after(self.response.headers().get(header::RETRY_AFTER)?.to_str().ok()?)
    }

    /// The `Status` of a failure. One is made of a short text, as a proxy or a gateway gives it.
    pub async fn refusal(self) -> Json {
        let status = self.response.status();
        let body = self.read(MAX_REFUSAL).await.unwrap_or_default();
        serde_json::from_slice(&body).unwrap_or_else(|_| {
            let words = str::from_utf8(&body).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
            let is_plain = (1..=MAX_PLAIN).contains(&words.len())
                && !words.starts_with(['<', '{'])
                && !words.contains(char::is_control);
            json!({ "message": is_plain.then(|| format!("the server answered {status}: {words}")) })
        })
    }

    /// Whether our pings reach the API server. It does not name itself, and a proxy that answers them does.
    pub fn is_pinged(&self) -> bool {
        let names_a_proxy = [header::SERVER, header::VIA].iter().any(|name| self.response.headers().contains_key(name));
        self.response.version() == Version::HTTP_2 && !names_a_proxy
    }

    pub fn etag(&self) -> Option<HeaderValue> {
        self.response.headers().get(header::ETAG).cloned()
    }

    pub fn server_time(&self) -> Duration {
        self.response.extensions().get::<ServerTime>().copied().unwrap_or_default().0
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        self.read(MAX_REPLY).await
    }

    pub async fn json<T: DeserializeOwned>(self) -> Result<T> {
        self.json_within(MAX_REPLY).await
    }

    /// For a reply that is never that large.
    pub async fn json_within<T: DeserializeOwned>(self, limit: usize) -> Result<T> {
        let bytes = self.read(limit).await?;
        json::check_tree_size(&bytes, "the server's reply")?;
        serde_json::from_slice(&bytes).map_err(|error| Error::malformed(&error))
    }

    pub fn lines(self, silence: Option<Duration>) -> Lines {
        Lines { body: self.response.into_body(), buffer: BytesMut::new(), silence }
    }

    async fn read(self, limit: usize) -> Result<Vec<u8>> {
        let refusal = |error: io::Error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                Error::new(ErrorCode::LimitExceeded, format!("the server's reply is larger than {} MiB", limit >> 20))
            }
            _ => Error::new(ErrorCode::Server, "the server's compressed reply is damaged"),
        };
        let gzip = self.response.headers().get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
        let (mut body, mut plain, began) =
            (self.response.into_body(), Bounded { bytes: Vec::new(), limit }, Instant::now());
        let mut received = 0;
        let mut next = async || {
            let earned = (SILENCE + Duration::from_secs(received) / SLOWEST).min(LONGEST);
            let chunk = chunk(&mut body, Some(SILENCE)).await?;
            if began.elapsed() > earned {
                let message =
                    format!("the server's reply comes too slowly: it was not over after {} s", earned.as_secs());
                return Err(Error::new(ErrorCode::Timeout, message).with(Detail::Stalled));
            }
            received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
            Ok(chunk)
        };
        if gzip {
            let mut decoder = MultiGzDecoder::new(&mut plain);
            while let Some(chunk) = next().await? {
                decoder.write_all(&chunk).map_err(refusal)?;
                // A chunk may grow a hundredfold, and other replies share this thread.
                tokio::task::yield_now().await;
            }
            decoder.finish().map_err(refusal)?;
        } else {
            while let Some(chunk) = next().await? {
                plain.write_all(&chunk).map_err(refusal)?;
            }
            self.gauge.carried(plain.bytes.len(), began.elapsed());
        }
        Ok(plain.bytes)
    }
}

struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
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
    silence: Option<Duration>,
}

impl Lines {
    /// The next whole lines, as one block. A block that does not end in a line break is the end of
    /// the stream, or the beginning of a line longer than `limit`.
    pub async fn next(&mut self, limit: usize) -> Result<Option<Bytes>> {
        while let Some(chunk) = chunk(&mut self.body, self.silence).await? {
            let start = self.buffer.len();
            self.buffer.extend_from_slice(&chunk);
            let end = memchr::memrchr(b'\n', &chunk).map(|at| start + at + 1);
            if let Some(end) = end.or((self.buffer.len() > limit).then_some(self.buffer.len())) {
                return Ok(Some(self.buffer.split_to(end).freeze()));
            }
        }
        Ok((!self.buffer.is_empty()).then(|| self.buffer.split().freeze()))
    }
}

async fn chunk(body: &mut Body, silence: Option<Duration>) -> Result<Option<Bytes>> {
    loop {
        let frame = match silence {
            Some(limit) => timeout(limit, body.frame()).await.map_err(|_| net::stalled(limit))?,
            None => body.frame().await,
        };
        let Some(frame) = frame else { return Ok(None) };
        if let Ok(data) = frame?.into_data() {
            return Ok(Some(data));
        }
    }
}

/// The error for an HTTP status, with the message of the Kubernetes `Status` that came with it.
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
        // A cut at a space cannot leave half a credential, which scrubbing would miss.
        Some(long) if long.len() > MAX_MESSAGE => {
            let start = &long[..long.floor_char_boundary(MAX_MESSAGE)];
            format!("{} …", start.rsplit_once(' ').map_or("", |(words, _)| words))
        }
        Some(message) => message.to_owned(),
        None => {
            let reason = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
            format!("the server answered {status} {}", reason.unwrap_or_default())
        }
    };
    let retry_after =
        body["details"]["retryAfterSeconds"].as_u64().map(|seconds| Duration::from_secs(seconds.min(MAX_RETRY_AFTER)));
    Error { retry_after, ..Error::new(code, message).with(Detail::Status(status)) }
}

fn retry_after(value: &str) -> Option<Duration> {
    let until = |date| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok();
    let seconds = value
        .trim()
        .parse()
        .ok()
        .or_else(|| u64::try_from(until(value)?.as_second() - jiff::Timestamp::now().as_second()).ok())?;
    Some(Duration::from_secs(seconds.min(MAX_RETRY_AFTER)))
}

impl Error {
    /// serde's own message is left out: it quotes the reply, which may be a Secret.
    pub(crate) fn malformed(error: &serde_json::Error) -> Self {
        if let Some((limit, _)) =
            error.to_string().strip_prefix(json::TOO_MANY).and_then(|rest| rest.split_once(" at line"))
        {
            return Self::new(
                ErrorCode::LimitExceeded,
                format!("a list in the server's reply has too many items{limit}"),
            );
        }
        let message = format!(
            "the server's reply is not what the Kubernetes API sends (line {}, column {})",
            error.line(),
            error.column()
        );
        Self::new(ErrorCode::Server, message)
    }
}
