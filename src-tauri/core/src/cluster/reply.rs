//! Reads a server's replies within bounds of size and time.

use std::{io::Read, time::Duration};

use bytes::{Bytes, BytesMut};
use http::{Response, Version, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::time::timeout;

use super::{SILENCE, net};
use crate::{Error, ErrorCode, Result};

const MAX_REPLY: usize = 128 << 20;
const MAX_MESSAGE: usize = 2000;
/// The longest `Retry-After` that is honoured.
const MAX_RETRY_AFTER: u64 = 600;

pub struct Reply(Response<Incoming>);

impl Reply {
    /// Passes a successful response on, and turns any other into an error.
    pub async fn checked(response: Response<Incoming>) -> Result<Self> {
        let status = response.status();
        if status.is_success() {
            return Ok(Self(response));
        }
        let retry_after =
            response.headers().get(header::RETRY_AFTER).and_then(|value| retry_after(value.to_str().ok()?));
        let body = Self(response).read(64 << 10).await.unwrap_or_default();
        let error = status_error(status.as_u16(), &serde_json::from_slice(&body).unwrap_or_default());
        Err(Error { retry_after: retry_after.or(error.retry_after), ..error })
    }

    pub fn unchecked(response: Response<Incoming>) -> Self {
        Self(response)
    }

    /// Whether pings would notice the connection going silent.
    pub fn is_pinged(&self) -> bool {
        self.0.version() == Version::HTTP_2
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        self.read(MAX_REPLY).await
    }

    pub async fn json<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_slice(&self.bytes().await?).map_err(|error| Error::malformed(&error))
    }

    pub fn lines(self, silence: Option<Duration>) -> Lines {
        Lines { body: self.0.into_body(), buffer: BytesMut::new(), silence }
    }

    async fn read(self, limit: usize) -> Result<Vec<u8>> {
        let too_large =
            || Error::new(ErrorCode::LimitExceeded, format!("the server's reply is larger than {} MiB", limit >> 20));
        let gzip = self.0.headers().get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
        let mut body = self.0.into_body();
        let mut bytes = Vec::new();
        while let Some(chunk) = chunk(&mut body, Some(SILENCE)).await? {
            if bytes.len() + chunk.len() > limit {
                return Err(too_large());
            }
            bytes.extend_from_slice(&chunk);
        }
        if !gzip {
            return Ok(bytes);
        }
        let mut plain = Vec::new();
        let unpacked = flate2::read::MultiGzDecoder::new(&bytes[..]).take(limit as u64 + 1).read_to_end(&mut plain);
        match unpacked {
            Ok(length) if length > limit => Err(too_large()),
            Ok(_) => Ok(plain),
            Err(_) => Err(Error::new(ErrorCode::Server, "the server's compressed reply is damaged")),
        }
    }
}

/// A stream of lines: a watch's events, or a log.
pub struct Lines {
    body: Incoming,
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

async fn chunk(body: &mut Incoming, silence: Option<Duration>) -> Result<Option<Bytes>> {
    loop {
        let frame = match silence {
            Some(limit) => timeout(limit, body.frame()).await.map_err(|_| net::silent(limit))?,
            None => body.frame().await,
        };
        let Some(frame) = frame else { return Ok(None) };
        if let Ok(data) = frame.map_err(|error| net::failure("the connection was lost", &error))?.into_data() {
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
    Error { code, message, retry_after }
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
        let message = format!(
            "the server's reply is not what the Kubernetes API sends (line {}, column {})",
            error.line(),
            error.column()
        );
        Self::new(ErrorCode::Server, message)
    }
}
