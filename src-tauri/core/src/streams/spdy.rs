//! The part of SPDY/3.1 that a client of Kubernetes needs. The crates that have it are under the GPL.
//!
//! The server ignores flow control, and its replies' headers say nothing, so neither is here. It
//! answers a stream's opening before it looks at that stream's data, so nobody waits for the answer.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use flate2::{Compress, Compression, FlushCompress};
use tokio_util::codec::{Decoder, LengthDelimitedCodec};

use super::wire::{Incoming, lost};
use crate::model::{Error, ErrorCode, Result};

const CONTROL: u32 = 0x8003_0000;
const SYN_STREAM: u32 = CONTROL | 1;
const RST_STREAM: u32 = CONTROL | 3;
const PING: u32 = CONTROL | 6;
const FIN: u8 = 1;
const CANCEL: u32 = 5;
const HEAD: usize = 8;
const MAX_FRAME: usize = 8 << 20;

pub type StreamId = u32;

fn frame(kind: u32, flags: u8, content: &[u8]) -> Bytes {
    let mut frame = BytesMut::with_capacity(HEAD + content.len());
    frame.put_u32(kind);
    frame.put_u8(flags);
    frame.put_uint(content.len() as u64, 3);
    frame.put_slice(content);
    frame.freeze()
}

pub fn data(stream: StreamId, content: &[u8]) -> Bytes {
    frame(stream, 0, content)
}

pub fn end(stream: StreamId) -> Bytes {
    frame(stream, FIN, &[])
}

pub fn reset(stream: StreamId) -> Bytes {
    frame(RST_STREAM, 0, &[stream.to_be_bytes(), CANCEL.to_be_bytes()].concat())
}

/// A client's pings have odd numbers.
pub fn ping() -> Bytes {
    frame(PING, 0, &1_u32.to_be_bytes())
}

/// Its frames must be sent in the order in which it makes them, and all of them.
pub struct Opener {
    last: StreamId,
    headers: Compress,
}

impl Opener {
    pub fn new() -> Self {
        Self { last: 0, headers: Compress::new(Compression::none(), true) }
    }

    pub fn opened(&self) -> u32 {
        self.last.div_ceil(2)
    }

    pub fn open(&mut self, headers: &[(&str, &str)]) -> Result<(StreamId, Bytes)> {
        let mut block = (headers.len() as u32).to_be_bytes().to_vec();
        for text in headers.iter().flat_map(|(name, value)| [name, value]) {
            block.put_u32(text.len() as u32);
            block.put_slice(text.as_bytes());
        }
        self.last = (self.last + 1) | 1;
        let mut content = Vec::with_capacity(block.len() + 128);
        content.put_u32(self.last);
        // No parent, no priority, no slot.
        content.put_bytes(0, 6);
        self.headers.compress_vec(&block, &mut content, FlushCompress::Sync).map_err(|_| lost())?;
        Ok((self.last, frame(SYN_STREAM, 0, &content)))
    }
}

pub struct Data {
    pub stream: StreamId,
    pub content: Bytes,
    /// The stream was finished or reset.
    pub is_last: bool,
}

pub enum Frame {
    Data(Data),
    /// The answer that a ping needs.
    Pong(Bytes),
}

/// Cuts frames out of what has come.
pub struct Frames {
    codec: LengthDelimitedCodec,
    pub buffer: BytesMut,
}

impl Frames {
    pub fn new() -> Self {
        let mut codec = LengthDelimitedCodec::builder();
        codec.length_field_offset(5).length_field_length(3).length_adjustment(HEAD as isize).num_skip(0);
        Self { codec: codec.max_frame_length(MAX_FRAME).new_codec(), buffer: BytesMut::new() }
    }

    /// `None` until more has come.
    pub fn next(&mut self) -> Result<Option<Frame>> {
        let malformed =
            || Error::new(ErrorCode::Server, "the server's stream is not SPDY, or has a frame of over 8 MiB");
        while let Some(mut content) = self.codec.decode(&mut self.buffer).map_err(|_| malformed())? {
            let (kind, flags) = (content.get_u32(), content.get_u32().to_be_bytes()[0]);
            return Ok(Some(match (kind, content.first_chunk().map(|bytes| u32::from_be_bytes(*bytes))) {
                (..0x8000_0000, _) => {
                    Frame::Data(Data { stream: kind, content: content.freeze(), is_last: flags & FIN != 0 })
                }
                (RST_STREAM, Some(stream)) => Frame::Data(Data { stream, content: Bytes::new(), is_last: true }),
                (PING, Some(number)) if number % 2 == 0 => Frame::Pong(frame(PING, 0, &number.to_be_bytes())),
                _ if kind & 0xFFFF_0000 == CONTROL => continue,
                _ => return Err(malformed()),
            }));
        }
        Ok(None)
    }
}

pub struct Reader {
    incoming: Incoming,
    frames: Frames,
}

impl Reader {
    pub fn new(incoming: Incoming) -> Self {
        Self { incoming, frames: Frames::new() }
    }

    /// Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Data> {
        loop {
            match self.frames.next()? {
                Some(Frame::Data(data)) => return Ok(data),
                Some(Frame::Pong(pong)) => self.incoming.outgoing.offer(pong),
                None => self.frames.buffer.extend_from_slice(&self.incoming.next().await?),
            }
        }
    }
}
