//! The subset of SPDY/3.1 that a Kubernetes client needs. The existing SPDY crates are under the GPL.
//!
//! The server ignores flow control, and the headers of its replies carry no information, so this module handles
//! neither.
//! The server replies to `SYN_STREAM` before it reads that stream's data, so the client need not wait for the reply.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use flate2::{Compress, Compression, FlushCompress};
use kubetend_common::{Error, ErrorCode, Result};
use tokio_util::codec::{Decoder, LengthDelimitedCodec};

use super::transport::{Incoming, connection_lost};

/// The first two bytes of every control frame: the control bit and version 3.
const CONTROL: u32 = 0x8003_0000;
const SYN_STREAM: u32 = CONTROL | 1;
const RST_STREAM: u32 = CONTROL | 3;
const PING: u32 = CONTROL | 6;
const FLAG_FIN: u8 = 1;
const STATUS_CANCEL: u32 = 5;
const HEADER_BYTES: usize = 8;
const MAX_FRAME_BYTES: usize = 8 << 20;

pub type StreamId = u32;

/// `kind` is a control frame's type, or a data frame's stream id.
fn frame(kind: u32, flags: u8, content: &[u8]) -> Bytes {
    let mut frame = BytesMut::with_capacity(HEADER_BYTES + content.len());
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
    frame(stream, FLAG_FIN, &[])
}

pub fn reset(stream: StreamId) -> Bytes {
    frame(RST_STREAM, 0, &[stream.to_be_bytes(), STATUS_CANCEL.to_be_bytes()].concat())
}

/// The ping's id is 1, because a client must use odd ids.
pub fn ping() -> Bytes {
    frame(PING, 0, &1_u32.to_be_bytes())
}

/// Makes `SYN_STREAM` frames. Their headers share one zlib stream, so the caller must send every frame, in order.
pub struct StreamOpener {
    last_id: StreamId,
    compressor: Compress,
}

impl StreamOpener {
    pub fn new() -> Self {
        Self { last_id: 0, compressor: Compress::new(Compression::none(), true) }
    }

    pub fn opened_count(&self) -> u32 {
        self.last_id.div_ceil(2)
    }

    /// Returns a new stream's id, and the frame that opens the stream.
    pub fn open(&mut self, headers: &[(&str, &str)]) -> Result<(StreamId, Bytes)> {
        let mut header_block = (headers.len() as u32).to_be_bytes().to_vec();
        for text in headers.iter().flat_map(|(name, value)| [name, value]) {
            header_block.put_u32(text.len() as u32);
            header_block.put_slice(text.as_bytes());
        }
        // A client's streams have odd ids.
        self.last_id = (self.last_id + 1) | 1;
        let mut content = Vec::with_capacity(header_block.len() + 128);
        content.put_u32(self.last_id);
        // The associated stream, the priority and the slot are all zero.
        content.put_bytes(0, 6);
        self.compressor
            .compress_vec(&header_block, &mut content, FlushCompress::Sync)
            .map_err(|_| connection_lost())?;
        Ok((self.last_id, frame(SYN_STREAM, 0, &content)))
    }
}

pub struct DataFrame {
    pub stream: StreamId,
    pub content: Bytes,
    /// The stream was finished or reset.
    pub is_last: bool,
}

pub enum Frame {
    Data(DataFrame),
    /// The server sent a ping, and this is the encoded reply to send back.
    Pong(Bytes),
}

/// Decodes frames from the bytes that the caller appends to `buffer`.
pub struct FrameDecoder {
    codec: LengthDelimitedCodec,
    pub buffer: BytesMut,
}

impl FrameDecoder {
    pub fn new() -> Self {
        let mut codec = LengthDelimitedCodec::builder();
        codec.length_field_offset(5).length_field_length(3).length_adjustment(HEADER_BYTES as isize).num_skip(0);
        Self { codec: codec.max_frame_length(MAX_FRAME_BYTES).new_codec(), buffer: BytesMut::new() }
    }

    /// Returns `None` if the buffer has no complete frame. Control frames that the client does not need are skipped.
    pub fn next(&mut self) -> Result<Option<Frame>> {
        let malformed =
            || Error::new(ErrorCode::Server, "the server's stream is not SPDY, or has a frame of over 8 MiB");
        while let Some(mut content) = self.codec.decode(&mut self.buffer).map_err(|_| malformed())? {
            let kind = content.get_u32();
            let [flags, ..] = content.get_u32().to_be_bytes();
            let first_word = content.first_chunk().map(|bytes| u32::from_be_bytes(*bytes));
            let decoded = match (kind, first_word) {
                // Without the control bit, it is a data frame.
                (stream @ ..0x8000_0000, _) => {
                    Frame::Data(DataFrame { stream, content: content.freeze(), is_last: flags & FLAG_FIN != 0 })
                }
                (RST_STREAM, Some(stream)) => Frame::Data(DataFrame { stream, content: Bytes::new(), is_last: true }),
                // An even id marks a ping from the server. An odd id marks the reply to one of ours.
                (PING, Some(id)) if id % 2 == 0 => Frame::Pong(frame(PING, 0, &id.to_be_bytes())),
                _ if kind & 0xFFFF_0000 == CONTROL => continue,
                _ => return Err(malformed()),
            };
            return Ok(Some(decoded));
        }
        Ok(None)
    }
}

pub struct Reader {
    incoming: Incoming,
    decoder: FrameDecoder,
}

impl Reader {
    pub fn new(incoming: Incoming) -> Self {
        Self { incoming, decoder: FrameDecoder::new() }
    }

    /// Returns the next data frame, and answers the server's pings on the way. This method is cancel safe.
    pub async fn next(&mut self) -> Result<DataFrame> {
        loop {
            match self.decoder.next()? {
                Some(Frame::Data(data)) => return Ok(data),
                Some(Frame::Pong(pong)) => self.incoming.outgoing.send_or_discard(pong),
                None => self.decoder.buffer.extend_from_slice(&self.incoming.next().await?),
            }
        }
    }
}
