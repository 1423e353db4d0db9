//! Takes any bytes for SPDY. How they are cut into chunks must make no difference.

use super::spdy::{Frame, Frames};

pub fn exercise(bytes: &[u8]) {
    let read = |size: usize| {
        let (mut frames, mut heard) = (Frames::new(), Vec::new());
        for chunk in bytes.chunks(size) {
            frames.buffer.extend_from_slice(chunk);
            loop {
                match frames.next() {
                    Ok(Some(Frame::Data(data))) => heard.push((Some((data.stream, data.is_last)), data.content)),
                    Ok(Some(Frame::Pong(pong))) => heard.push((None, pong)),
                    Ok(None) => break,
                    Err(_) => return (heard, false),
                }
            }
        }
        (heard, true)
    };
    assert_eq!(read(3), read(1 << 20));
}
