//! A TCP relay to one loopback port, which can act as a proxy, be far or narrow, cut its connections or go silent.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// Lets the system choose.
const ANY_PORT: u16 = 0;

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
    open: Arc<AtomicUsize>,
}

impl Listener {
    pub fn start(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        Self::on_port(ANY_PORT, serve)
    }

    fn on_port(port: u16, serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        let this = Self { port: listener.local_addr().unwrap().port(), closed: Arc::default(), open: Arc::default() };
        let closed = this.closed.clone();
        let open = this.open.clone();
        let serve = Arc::new(serve);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !closed.load(SeqCst)) {
                let _ = stream.set_nodelay(true);
                let serve = serve.clone();
                let open = open.clone();
                open.fetch_add(1, SeqCst);
                thread::spawn(move || {
                    serve(stream);
                    open.fetch_sub(1, SeqCst);
                });
            }
        });
        this
    }

    /// How many connections it is serving.
    pub fn open(&self) -> usize {
        self.open.load(SeqCst)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closed.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

/// What a relay does to the bytes. The default does nothing.
#[derive(Clone, Copy, Default)]
pub struct NetworkLink {
    pub round_trip: Duration,
    /// In each direction.
    pub bytes_per_second: Option<u32>,
}

struct Connection {
    client: TcpStream,
    server: Mutex<Option<TcpStream>>,
    silent: AtomicBool,
}

#[derive(Default)]
struct State {
    connections: Vec<Arc<Connection>>,
    proxy_handshakes: Vec<String>,
    last_close: Option<Instant>,
    is_blocked: bool,
}

pub struct Relay {
    listener: Listener,
    state: Arc<Mutex<State>>,
    bytes_relayed: Arc<AtomicUsize>,
}

impl Relay {
    /// Whatever a client asks a proxy for, it is connected to `target`.
    pub fn start(protocol: Protocol, target: u16) -> Self {
        Self::new(ANY_PORT, protocol, target, NetworkLink::default())
    }

    /// A new connection costs one round trip more, as TCP's handshake would.
    pub fn over(link: NetworkLink, target: u16) -> Self {
        Self::new(ANY_PORT, Protocol::Plain, target, link)
    }

    pub(crate) fn on_port(port: u16, target: u16) -> Self {
        Self::new(port, Protocol::Plain, target, NetworkLink::default())
    }

    fn new(port: u16, protocol: Protocol, target: u16, link: NetworkLink) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let bytes_relayed = Arc::new(AtomicUsize::new(0));
        let shared = state.clone();
        let counter = bytes_relayed.clone();
        let listener = Listener::on_port(port, move |client| {
            let connection = Arc::new(Connection { client, server: Mutex::default(), silent: AtomicBool::new(false) });
            match &mut *shared.lock() {
                state if state.is_blocked => return,
                state => state.connections.push(connection.clone()),
            }
            thread::sleep(link.round_trip);
            if let (Ok(handshake), Ok(server)) =
                (greet(protocol, &connection.client), TcpStream::connect(("127.0.0.1", target)))
            {
                let _ = server.set_nodelay(true);
                *connection.server.lock() = server.try_clone().ok();
                shared.lock().proxy_handshakes.push(handshake);
                thread::scope(|scope| {
                    scope.spawn(|| copy_bytes(&server, &connection.client, &connection, link, &counter));
                    copy_bytes(&connection.client, &server, &connection, link, &counter);
                    shared.lock().last_close = Some(Instant::now());
                    let _ = server.shutdown(Shutdown::Both);
                });
            }
            shared.lock().connections.retain(|other| !Arc::ptr_eq(other, &connection));
        });
        Self { listener, state, bytes_relayed }
    }

    /// The bytes that it has passed on so far, in both directions.
    pub fn bytes_relayed(&self) -> usize {
        self.bytes_relayed.load(SeqCst)
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.listener.port)
    }

    pub fn open(&self) -> usize {
        self.state.lock().connections.len()
    }

    /// For each connection so far, what the client said to the proxy.
    pub fn proxy_handshakes(&self) -> Vec<String> {
        self.state.lock().proxy_handshakes.clone()
    }

    /// When a client last closed its socket.
    pub fn last_close(&self) -> Option<Instant> {
        self.state.lock().last_close
    }

    pub fn cut(&self) {
        self.state.lock().connections.iter().for_each(|connection| drop(connection.client.shutdown(Shutdown::Both)));
    }

    /// Cuts its connections and takes no new one, or takes them again.
    pub fn set_blocked(&self, is_blocked: bool) {
        self.state.lock().is_blocked = is_blocked;
        if is_blocked {
            self.cut();
        }
    }

    /// The open connections stay open, and carry nothing any more.
    pub fn silence(&self) {
        self.state.lock().connections.iter().for_each(|connection| connection.silent.store(true, SeqCst));
    }

    /// As after a sleep: the server has given the connections up, and the clients are not told.
    pub fn drop_server_side(&self) {
        for connection in &self.state.lock().connections {
            connection.silent.store(true, SeqCst);
            connection.server.lock().iter().for_each(|server| drop(server.shutdown(Shutdown::Both)));
        }
    }
}

/// It queues without bound, as a link with large buffers does.
fn copy_bytes(
    mut from: &TcpStream,
    mut to: &TcpStream,
    connection: &Connection,
    link: NetworkLink,
    bytes_relayed: &AtomicUsize,
) {
    let mut pass = |bytes: &[u8]| {
        connection.silent.load(SeqCst) || {
            bytes_relayed.fetch_add(bytes.len(), SeqCst);
            to.write_all(bytes).is_ok()
        }
    };
    let mut buffer = vec![0; 64 << 10];
    let mut read = || from.read(&mut buffer).ok().filter(|length| *length > 0).map(|length| buffer[..length].to_vec());
    if link.round_trip.is_zero() && link.bytes_per_second.is_none() {
        while read().is_some_and(|bytes| pass(&bytes)) {}
    } else {
        let (queue, due) = mpsc::channel::<(Instant, Vec<u8>)>();
        thread::scope(|scope| {
            scope.spawn(move || {
                due.iter().all(|(at, bytes)| {
                    thread::sleep(at.saturating_duration_since(Instant::now()));
                    pass(&bytes)
                })
            });
            let mut sent = Instant::now();
            while let Some(bytes) = read() {
                let length = link.bytes_per_second.map_or(0.0, |rate| bytes.len() as f64 / f64::from(rate));
                sent = sent.max(Instant::now()) + Duration::from_secs_f64(length);
                if queue.send((sent + link.round_trip / 2, bytes)).is_err() {
                    break;
                }
            }
            drop(queue);
        });
    }
    if !connection.silent.load(SeqCst) {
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
            let mut handshake = String::new();
            if counted(client)?.contains(&2) {
                client.write_all(&[5, 2])?;
                take(client, 1)?;
                handshake = format!("{}:{}@", text(client)?, text(client)?);
                client.write_all(&[1, 0])?;
            } else {
                client.write_all(&[5, 0])?;
            }
            handshake += &if take(client, 4)?[3] == 3 { text(client)? } else { format!("{:?}", take(client, 4)?) };
            take(client, 2)?;
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).map(|()| handshake)
        }
    }
}
