//! A response body, which holds its lease on the connection until it ends or is dropped.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use hyper::body::{Body as _, Frame, Incoming};
use kubetend_common::{Error, ErrorDetail, Result};

use super::pool::Lease;

const CONNECTION_LOST: &str = "the connection was lost";

pub enum BodyStream {
    Http1(Incoming),
    Http2(h2::RecvStream),
}

pub struct Body {
    // This field is dropped first, so that the stream is reset before another request can take its slot.
    stream: BodyStream,
    /// `None` once the body has ended.
    lease: Option<Lease>,
}

impl Body {
    pub(super) fn new(stream: BodyStream, lease: Option<Lease>) -> Self {
        let is_empty = matches!(&stream, BodyStream::Http1(body) if body.is_end_stream());
        let mut body = Self { stream, lease };
        if is_empty {
            body.finish();
        }
        body
    }

    fn finish(&mut self) {
        if let Some(lease) = self.lease.take() {
            lease.finish();
        }
    }
}

impl hyper::body::Body for Body {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>>>> {
        let Self { stream, lease: Some(lease) } = &mut *self else { return Poll::Ready(None) };
        let connection = &lease.connection;
        let frame = match stream {
            BodyStream::Http1(body) => match ready!(Pin::new(body).poll_frame(cx)) {
                Some(frame) => Some(frame.map_err(|error| connection.explain(CONNECTION_LOST, &error))),
                // A body without a length ends when the socket closes, and hyper cannot tell that we closed it.
                None => connection.socket.close_cause().map(Err),
            },
            BodyStream::Http2(body) => ready!(body.poll_data(cx)).map(|data| {
                let data = data.and_then(|data| body.flow_control().release_capacity(data.len()).map(|()| data));
                data.map(Frame::data).map_err(|error| {
                    if error.is_reset() && error.is_remote() {
                        connection
                            .explain("the server closed the connection during its reply", &error)
                            .with_detail(ErrorDetail::StreamReset)
                    } else {
                        connection.explain(CONNECTION_LOST, &error)
                    }
                })
            }),
        };
        if frame.is_none() {
            self.finish();
        }
        Poll::Ready(frame)
    }
}
