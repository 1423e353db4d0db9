use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::TcpStream,
    thread,
};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{calls::*, *};

#[test]
fn no_connection_fails_through_a_rolling_restart() {
    let cluster = NodeLease::open();
    cluster.deploy_web(&cluster.space, 2);
    let requests = [("admin", "deploy/web", "http"), ("creator", "svc/web", "80")];
    let ports = requests.map(|(context, target, port)| {
        cluster.app.forward(ForwardRequest::new(context, &cluster.space, target, port)).local_port
    });
    let node: &Node = &cluster;
    let space = &cluster.space;
    let new = thread::scope(|scope| {
        let rolling = scope.spawn(|| node.roll(space, 2));
        let mut answers = BTreeSet::new();
        wait_until("the rollout", || {
            answers.extend(ports.map(page));
            rolling.is_finished()
        });
        assert!(answers.len() >= 2);
        rolling.join().unwrap()
    });
    let answers = ports.map(page);
    assert!(answers.iter().all(|answer| new.contains(&answer.trim().to_owned())), "{answers:?}");
    wait_equal(|| cluster.api.open_streams(), 2);
    cluster.home.kubectl("config delete-context creator");
    wait_equal(|| (cluster.api.open_streams(), is_free(ports[1])), (1, true));
    cluster.app.run(cluster.app.shutdown());
    wait_equal(|| (cluster.api.open_streams(), is_free(ports[0])), (0, true));
}

#[test]
fn bytes_pass_unchanged_beside_a_client_that_reads_nothing_and_a_closed_port_ends_one_connection() {
    let cluster = NodeLease::open();
    let script = format!(
        "head -c 40000000 /dev/urandom >/tmp/big; echo hello >/tmp/index.html; nc -ll -p 7000 -e cat & httpd -p 80 -h /tmp; {IDLE}"
    );
    cluster.run(&cluster.space, "p", Node::container("main", &script));
    cluster.exec("until netstat -ltn | grep -q ':80 '; do sleep 0.1; done");
    for context in ["admin", "creator"] {
        let [web, echo, closed] =
            [80, 7000, 81].map(|port| cluster.app.forward(ForwardRequest::new(context, &cluster.space, "p", port)));
        let mut stalled = TcpStream::connect(("127.0.0.1", web.local_port)).unwrap();
        stalled.write_all(b"GET /big HTTP/1.0\r\n\r\n").unwrap();
        wait_equal(|| cluster.api.open_streams(), 4);
        let big = fetch(web.local_port, "/big").unwrap();
        assert_eq!((big.len(), page(web.local_port).as_str()), (40_000_000, "hello\n"));
        drop(stalled);

        let socket = TcpStream::connect(("127.0.0.1", echo.local_port)).unwrap();
        let mut back = vec![0; 5_000_000];
        thread::scope(|scope| {
            scope.spawn(|| (&socket).write_all(&big[..5_000_000]).unwrap());
            (&socket).read_exact(&mut back).unwrap();
        });
        assert!(back == big[..5_000_000]);

        fetch(closed.local_port, "/").unwrap_err();
        wait_equal(
            || cluster.app.connection(&closed.id).forward.unwrap().last_failure,
            Some("nothing listens on port 81 of p".to_owned()),
        );
        cluster.exec("httpd -p 81 -h /tmp");
        assert_eq!(page(closed.local_port), "hello\n");
        cluster.exec("kill $(ps | awk '/httpd -p 8[1]/ { print $1 }')");
        wait_equal(|| cluster.api.open_streams(), 3);
        assert_eq!(cluster.app.run(cluster.app.stop_all()), 3);
        wait_equal(|| cluster.api.open_streams(), 0);
    }
}
