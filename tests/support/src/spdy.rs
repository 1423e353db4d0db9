//! The node's end of SPDY, for the stand-in kubelet.

use std::io;

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress};

use crate::{Exchange, relay::take};

const CONTROL: u32 = 0x8003_0000;

pub enum Frame {
    /// With its headers as they are packed. Those of kubectl and the API server need a dictionary, and are empty.
    Open(u32, Vec<u8>),
    Data(u32, Vec<u8>),
}

pub struct Spdy<'a, 'b> {
    exchange: &'a mut Exchange<'b>,
    ours: Compress,
    theirs: Decompress,
}

impl<'a, 'b> Spdy<'a, 'b> {
    pub fn accept(exchange: &'a mut Exchange<'b>, protocol: &str) -> io::Result<Self> {
        let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1";
        exchange.write(format!("{head}\r\nX-Stream-Protocol-Version: {protocol}\r\n\r\n").as_bytes())?;
        Ok(Self { exchange, ours: Compress::new(Compression::fast(), true), theirs: Decompress::new(true) })
    }

    pub fn next(&mut self) -> io::Result<Frame> {
        loop {
            let number = |bytes: &[u8]| u32::from_be_bytes(bytes[..4].try_into().unwrap());
            let head = take(&mut *self.exchange, 8)?;
            let content = take(&mut *self.exchange, number(&head[4..]) as usize & 0xFF_FFFF)?;
            match number(&head).checked_sub(CONTROL) {
                None => return Ok(Frame::Data(number(&head), content)),
                Some(1) => {
                    let mut reply = Vec::with_capacity(64);
                    let mut headers = Vec::with_capacity(1000);
                    reply.extend(&content[..4]);
                    self.ours.compress_vec(&[0; 4], &mut reply, FlushCompress::Sync)?;
                    self.frame(CONTROL + 2, 0, &reply)?;
                    self.theirs.decompress_vec(&content[10..], &mut headers, FlushDecompress::Sync).ok();
                    return Ok(Frame::Open(number(&content), headers));
                }
                Some(6) => self.frame(CONTROL + 6, 0, &content)?,
                Some(_) => {}
            }
        }
    }

    pub fn send(&mut self, stream: u32, text: &str) -> io::Result<()> {
        self.frame(stream, 0, text.as_bytes())
    }

    pub fn finish(&mut self, stream: u32) -> io::Result<()> {
        self.frame(stream, 1, &[])
    }

    fn frame(&mut self, kind: u32, flags: u8, content: &[u8]) -> io::Result<()> {
        let length = u32::from(flags) << 24 | content.len() as u32;
        self.exchange.write(&[&kind.to_be_bytes()[..], &length.to_be_bytes(), content].concat())
    }
}
