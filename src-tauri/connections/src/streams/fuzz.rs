//! Fuzzes the SPDY decoder. It must decode the same frames however the input is split into chunks.

use bytes::Bytes;

use super::spdy::{Frame, FrameDecoder, StreamId};

#[derive(Debug, PartialEq)]
enum Decoded {
    Data { stream: StreamId, content: Bytes, is_last: bool },
    Pong(Bytes),
    Malformed,
}

pub fn fuzz(bytes: &[u8]) {
    assert_eq!(decode_in_chunks(bytes, 3), decode_in_chunks(bytes, 1 << 20));
}

fn decode_in_chunks(bytes: &[u8], chunk_size: usize) -> Vec<Decoded> {
    let mut decoder = FrameDecoder::new();
    let mut decoded = Vec::new();
    for chunk in bytes.chunks(chunk_size) {
        decoder.buffer.extend_from_slice(chunk);
        loop {
            match decoder.next() {
                Ok(Some(Frame::Data(data))) => {
                    decoded.push(Decoded::Data { stream: data.stream, content: data.content, is_last: data.is_last });
                }
                Ok(Some(Frame::Pong(pong))) => decoded.push(Decoded::Pong(pong)),
                Ok(None) => break,
                Err(_) => {
                    decoded.push(Decoded::Malformed);
                    return decoded;
                }
            }
        }
    }
    decoded
}
