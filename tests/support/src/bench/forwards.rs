//! Port-forwards on the real node, beside `kubectl port-forward`.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Stdio,
    thread,
    time::Instant,
};

use kubetend_testkit::*;

use crate::{far, measure::*, node::*};

const CONNECTIONS_A_SECOND: f64 = 20.0;
const TRANSFER: u64 = 100 << 20;
const SOURCE: u16 = 7000;
const SINK: u16 = 7001;

pub fn run(app: &str, node: &Node) {
    through_a_rollout(app, node);
    let script = format!(
        "echo hello >/tmp/index.html; httpd -p 80 -h /tmp
        nc -ll -p {SOURCE} -e dd if=/dev/zero bs=64k &
        nc -ll -p {SINK} -e sh -c 'dd of=/dev/null bs=64k iflag=fullblock count={}; echo' & wait",
        TRANSFER >> 16
    );
    node.run(SPACE, "pipes", Node::container("main", &script));
    speed("On loopback", app, &home_at(node, node.port));
    let relay = Relay::over(far::LINK, node.port);
    speed("On the far link", app, &home_at(node, relay.port()));
}

fn ours(window: &Window, target: &str, port: u16) -> u16 {
    let request = json!({ "context": "bench", "namespace": SPACE, "target": target, "port": port });
    serde_json::from_value(window.invoke("start_forward", request).unwrap()["localPort"].take()).unwrap()
}

/// Returns the process and its local port.
fn kubectls(home: &Home, target: &str, port: u16) -> (Process, u16) {
    let mut command = home.untuned_kubectl_command();
    command.args(["port-forward", "--address=127.0.0.1", target, &format!(":{port}")]);
    let mut process = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
    let port = lines.next().unwrap().unwrap().split([':', ' ']).nth(3).unwrap().parse().unwrap();
    thread::spawn(|| lines.count());
    (process, port)
}

fn through_a_rollout(app: &str, node: &Node) {
    node.deploy_web(SPACE, 2);
    let home = home_at(node, node.port);
    let window = Window::open_on_pods(app, &home, &[]);
    let (_kubectl, theirs) = kubectls(&home, "service/web", 80);
    let ports = [ours(&window, "service/web", 80), theirs];
    let outcomes: Vec<_> = thread::scope(|scope| {
        let rolling = scope.spawn(|| {
            rest(2.0);
            node.roll(SPACE, 2);
            rest(2.0);
        });
        let start = Instant::now();
        let mut tries = Vec::new();
        while !rolling.is_finished() {
            rest((tries.len() as f64 / CONNECTIONS_A_SECOND - start.elapsed().as_secs_f64()).max(0.0));
            tries.push(ports.map(|port| scope.spawn(move || fetch(port, "/").is_ok_and(|it| it.starts_with(b"web-")))));
        }
        tries.into_iter().map(|pair| pair.map(|one| one.join().unwrap())).collect()
    });
    let [failed, kubectl] = [0, 1].map(|whose| outcomes.iter().filter(|pair| !pair[whose]).count());
    println!(
        "\nOf {} connections through a rollout, these failed: Kubetend {failed}, kubectl {kubectl}",
        outcomes.len()
    );
    print_with_limit("failures", failed as f64, 0.0);
    node.api.delete(&format!("/apis/apps/v1/namespaces/{SPACE}/deployments/web"));
}

fn speed(link: &str, app: &str, home: &Home) {
    let window = Window::open_on_pods(app, home, &[]);
    let beside_kubectl = |port, rounds, measure: fn(u16) -> f64| {
        let own = ours(&window, "pod/pipes", port);
        Samples::in_turns(rounds, || {
            // kubectl ends when a client leaves a transfer early, so each round has its own.
            let (_kubectl, theirs) = kubectls(home, "pod/pipes", port);
            rest(0.5);
            [measure(own), measure(theirs)]
        })
    };
    for (what, port, measure) in [("down", SOURCE, download as fn(u16) -> f64), ("up", SINK, upload)] {
        let [ours, kubectl] = beside_kubectl(port, 7, measure);
        println!("{link}, MiB a second {what}: Kubetend {ours}, kubectl {kubectl}");
        print_with_limit("kubectl's to ours", kubectl.median() / ours.median(), 1.0);
    }
    let (own, (_kubectl, theirs)) = (ours(&window, "pod/pipes", 80), kubectls(home, "pod/pipes", 80));
    let [ours, kubectl] = Samples::in_turns(41, || [own, theirs].map(|port| time(|| first_byte(port))));
    println!("{link}, a new connection and its answer, ms: Kubetend {ours:.1}, kubectl {kubectl:.1}");
    print_with_limit("to kubectl", ours.median() / kubectl.median(), 1.0);
}

/// Not to the answer's end, since containerd takes a second to pass that on.
fn first_byte(port: u16) {
    let mut socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    socket.read_exact(&mut [0]).unwrap();
}

fn rate(transfer: impl FnOnce(TcpStream), port: u16) -> f64 {
    let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let took = time(|| transfer(socket));
    // What is still on its way would slow the next one.
    rest(1.0);
    TRANSFER as f64 / MIB / (took / 1000.0)
}

fn download(port: u16) -> f64 {
    let read = |socket: TcpStream| {
        let mut all = BufReader::with_capacity(1 << 20, socket.take(TRANSFER));
        assert_eq!(io::copy(&mut all, &mut io::sink()).unwrap(), TRANSFER);
    };
    rate(read, port)
}

fn upload(port: u16) -> f64 {
    let write = |mut socket: TcpStream| {
        let block = vec![0; 1 << 20];
        (0..TRANSFER >> 20).for_each(|_| socket.write_all(&block).unwrap());
        socket.read_exact(&mut [0]).unwrap();
    };
    rate(write, port)
}
