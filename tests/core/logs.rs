use kubetend_core::*;
use kubetend_testkit::{workloads::bare_pod, *};

use crate::app::*;

fn lines(seen: &Seen) -> Vec<&str> {
    seen.values().map(|item| item.line.as_ref().unwrap().split_once(' ').unwrap().1).collect()
}

#[test]
fn a_log_is_a_watcher_with_a_bounded_buffer() {
    let cluster = Cluster::start();
    let (kubelet, relay) = (Kubelet::start(&cluster.api), Relay::start(Protocol::Plain, cluster.port));
    cluster.api.create(bare_pod("shop", "web"));
    let (home, app) = App::on(&[through("a", &cluster, &relay)]);
    let open = |previous| {
        let mut target = LogTarget::new("web");
        target.previous = previous;
        (app.subscribe(WatchRequest::logs("a", "shop", target), "test").unwrap(), Seen::new())
    };
    let print = |line: &str| kubelet.print("shop/web/app", line);

    print("one");
    let (mut log, mut seen) = open(false);
    app.follow(&mut log, &mut seen, |seen, _| lines(seen) == ["one"]);
    relay.cut();
    print("two");
    app.follow(&mut log, &mut seen, |seen, _| seen.len() > 1);
    assert_eq!(lines(&seen), ["one", "two"]);
    print(&"x".repeat(100_000));
    print("three");
    app.follow(&mut log, &mut seen, |seen, _| lines(seen).contains(&"three"));
    assert!(seen.len() == 4 && lines(&seen)[2].len() < 17_000 && lines(&seen)[2].ends_with("(line cut)"));
    for number in 0..12_000 {
        print(&format!("line {number}"));
    }
    app.follow(&mut log, &mut seen, |seen, batch| !batch.more && lines(seen).last() == Some(&"line 11999"));
    assert_eq!((seen.len(), lines(&seen)[0], app.list_watchers()[0].objects), (10_000, "line 2000", 10_000));

    kubelet.print("shop/web/app/previous", "last words");
    let (mut previous, mut earlier) = open(true);
    wait_equal(|| app.list_watchers().len(), 1);
    let end = app.follow(&mut previous, &mut earlier, |_, _| true);
    assert_eq!((lines(&earlier), end.status.stop_reason), (vec!["last words"], Some(StopReason::Finished)));

    wait_equal(|| kubelet.streams(), 1);
    home.kubectl("config delete-context a");
    wait_equal(|| (kubelet.streams(), app.list_watchers().len()), (0, 0));
}
