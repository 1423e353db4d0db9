//! What the stand-in kubelet has in place of containers. Neither the shell nor the web server runs a program or reads a file.

use std::{collections::HashMap, io};

use serde_json::{Value as Json, json};

use crate::{
    Exchange,
    spdy::{Frame, Spdy},
};

/// The streams of an exec with a terminal, which every client opens in this order.
const STATUS: u32 = 1;
const STDIN: u32 = 3;
const STDOUT: u32 = 5;
const RESIZE: u32 = 7;
const HELP: &str = "This shell is a toy. It knows echo, printf, exit, hostname, ls and stty size.\r\n";

fn pod_of(exchange: &Exchange) -> String {
    exchange.target.split(['/', '?']).nth(3).unwrap_or_default().to_owned()
}

pub fn shell(exchange: &mut Exchange) -> io::Result<()> {
    let pod = pod_of(exchange);
    let has_terminal = exchange.query("tty").is_some();
    let streams =
        1 + ["input", "output", "error", "tty"].into_iter().filter(|name| exchange.query(name).is_some()).count();
    let mut spdy = Spdy::accept(exchange, "v4.channel.k8s.io")?;
    let mut opened = 0;
    while opened < streams {
        opened += usize::from(matches!(spdy.next()?, Frame::Open(..)));
    }
    let status = if has_terminal && streams == 4 {
        let causes = json!([{ "reason": "ExitCode", "message": converse(&mut spdy, &pod)?.to_string() }]);
        match causes[0]["message"].as_str() {
            Some("0") => json!({ "status": "Success" }),
            _ => json!({ "status": "Failure", "reason": "NonZeroExitCode", "details": { "causes": causes } }),
        }
    } else {
        json!({ "status": "Failure", "message": "exec: \"tar\": executable file not found in $PATH" })
    };
    spdy.send(STATUS, &status.to_string())?;
    (0..streams as u32).try_for_each(|stream| spdy.finish(2 * stream + 1))?;
    Err(io::ErrorKind::ConnectionAborted.into())
}

/// Returns the exit code.
fn converse(spdy: &mut Spdy, pod: &str) -> io::Result<u8> {
    let prompt = format!("\x1b[1;32m{pod}\x1b[0m:/app$ ");
    let mut line = String::new();
    let mut size = Json::Null;
    spdy.send(STDOUT, &prompt)?;
    loop {
        let keys = match spdy.next()? {
            Frame::Data(STDIN, keys) => String::from_utf8_lossy(&keys).into_owned(),
            Frame::Data(RESIZE, text) => {
                size = serde_json::from_slice(&text).unwrap_or(size);
                continue;
            }
            _ => continue,
        };
        for key in keys.chars() {
            let echo = match key {
                '\x04' if line.is_empty() => return Ok(0),
                '\x03' => {
                    line.clear();
                    format!("^C\r\n{prompt}")
                }
                '\x7f' => line.pop().map_or("", |_| "\x08 \x08").into(),
                '\r' | '\n' => {
                    let typed = std::mem::take(&mut line);
                    let answer = match typed.trim().split_once(' ').unwrap_or((typed.trim(), "")) {
                        ("", _) => String::new(),
                        ("exit", code) => return Ok(code.parse().unwrap_or(0)),
                        ("echo", text) => format!("{text}\r\n"),
                        ("printf", text) => {
                            text.trim_matches('\'').replace("\\e", "\x1b").replace("\\a", "\x07").replace("\\n", "\r\n")
                        }
                        ("hostname", _) => format!("{pod}\r\n"),
                        ("ls", _) => "app.toml  \x1b[1;32mserver\x1b[0m  \x1b[1;34mstatic\x1b[0m\r\n".into(),
                        ("stty", _) => format!("{} {}\r\n", size["Height"], size["Width"]),
                        _ => HELP.into(),
                    };
                    format!("\r\n{answer}{prompt}")
                }
                _ if key.is_control() => continue,
                _ => {
                    line.push(key);
                    key.into()
                }
            };
            spdy.send(STDOUT, &echo)?;
        }
    }
}

/// Every port answers a request with the pod's name, but for port 9, which is closed.
pub fn web(exchange: &mut Exchange) -> io::Result<()> {
    let body = format!("This is the pod {}.\n", pod_of(exchange));
    let answer = format!("HTTP/1.0 200 OK\r\ncontent-type: text/plain\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let mut spdy = Spdy::accept(exchange, "portforward.k8s.io")?;
    let mut requests = HashMap::<_, Vec<u8>>::new();
    loop {
        // A connection is two streams: one for complaints, and then one for data.
        let data = match spdy.next()? {
            Frame::Open(data, headers) if data % 4 == 3 && headers.windows(9).any(|it| it == b"port\0\0\0\x019") => {
                spdy.send(data - 2, "dial tcp4 127.0.0.1:9: connect: connection refused")?;
                data
            }
            Frame::Data(data, bytes) if !bytes.is_empty() => {
                let request = requests.entry(data).or_default();
                request.extend(bytes);
                if !request.ends_with(b"\r\n\r\n") {
                    continue;
                }
                requests.remove(&data);
                spdy.send(data, &answer)?;
                data
            }
            _ => continue,
        };
        spdy.finish(data)?;
        spdy.finish(data - 2)?;
    }
}
