//! A TCP relay to one loopback port, which can act as a proxy, cut its connections or go silent.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::Instant,
};

use parking_lot::Mutex;

#[derive(Clone, Copy)]
pub enum Protocol {
    Plain,
    HttpProxy,
    Socks5,
}

/// Accepts connections on loopback until it is dropped, each on a thread of its own.
pub struct Listener {
    pub port: u16,
    closed: Arc<AtomicBool>,
}

impl Listener {
    pub fn start(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let this = Self { port: listener.local_addr().unwrap().port(), closed: Arc::default() };
        let (closed, serve) = (this.closed.clone(), Arc::new(serve));
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !closed.load(SeqCst)) {
                let _ = stream.set_nodelay(true);
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        this
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closed.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

struct Link {
    client: TcpStream,
    silent: AtomicBool,
}

#[derive(Default)]
struct State {
    links: Vec<Arc<Link>>,
    greetings: Vec<String>,
    last_close: Option<Instant>,
}

pub struct Relay {
    listener: Listener,
    state: Arc<Mutex<State>>,
}

impl Relay {
    /// Whatever a client asks a proxy for, it is connected to `target`.
    pub fn start(protocol: Protocol, target: u16) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let listener = Listener::start(move |client| {
            let link = Arc::new(Link { client, silent: AtomicBool::new(false) });
            shared.lock().links.push(link.clone());
            if let (Ok(greeting), Ok(server)) =
                (greet(protocol, &link.client), TcpStream::connect(("127.0.0.1", target)))
            {
                let _ = server.set_nodelay(true);
                shared.lock().greetings.push(greeting);
                thread::scope(|scope| {
                    scope.spawn(|| pump(&server, &link.client, &link));
                    pump(&link.client, &server, &link);
                    shared.lock().last_close = Some(Instant::now());
                    let _ = server.shutdown(Shutdown::Both);
                });
            }
            shared.lock().links.retain(|other| !Arc::ptr_eq(other, &link));
        });
        Self { listener, state }
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.listener.port)
    }

    pub fn open(&self) -> usize {
        self.state.lock().links.len()
    }

    /// For each connection so far, what the client said to the proxy.
    pub fn greetings(&self) -> Vec<String> {
        self.state.lock().greetings.clone()
    }

    /// When a client last closed its socket.
    pub fn last_close(&self) -> Option<Instant> {
        self.state.lock().last_close
    }

    pub fn cut(&self) {
        self.state.lock().links.iter().for_each(|link| drop(link.client.shutdown(Shutdown::Both)));
    }

    /// The open connections stay open, and carry nothing any more.
    pub fn silence(&self) {
        self.state.lock().links.iter().for_each(|link| link.silent.store(true, SeqCst));
    }
}

fn pump(mut from: &TcpStream, mut to: &TcpStream, link: &Link) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        if !link.silent.load(SeqCst) && to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    if !link.silent.load(SeqCst) {
        let _ = to.shutdown(Shutdown::Both);
    }
}

/// Reads an HTTP head, and not a byte more.
pub fn read_head(mut stream: impl Read) -> io::Result<String> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.extend(take(&mut stream, 1)?);
    }
    Ok(String::from_utf8_lossy(&head).into_owned())
}

pub fn take(mut stream: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

fn greet(protocol: Protocol, mut client: &TcpStream) -> io::Result<String> {
    let counted = |client: &TcpStream| take(client, take(client, 1)?[0].into());
    let text = |client: &TcpStream| counted(client).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match protocol {
        Protocol::Plain => Ok(String::new()),
        Protocol::HttpProxy => {
            let head = read_head(client)?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").map(|()| head)
        }
        Protocol::Socks5 => {
            take(client, 1)?;
            let mut greeting = String::new();
            if counted(client)?.contains(&2) {
                client.write_all(&[5, 2])?;
                take(client, 1)?;
                greeting = format!("{}:{}@", text(client)?, text(client)?);
                client.write_all(&[1, 0])?;
            } else {
                client.write_all(&[5, 0])?;
            }
            greeting += &if take(client, 4)?[3] == 3 { text(client)? } else { format!("{:?}", take(client, 4)?) };
            take(client, 2)?;
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).map(|()| greeting)
        }
    }
}
