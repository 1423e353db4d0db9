//! 5,000 events a second for a minute, into a sorted table of 10,000 rows.

use std::{
    sync::{Arc, Barrier},
    time::Instant,
};

use kubetend_testkit::{workloads::*, *};

use crate::measure::*;

const PODS: usize = 10_000;
const EVENTS: usize = 300_000;
const BURST: usize = 50;

/// The pod that an event is about, and its new count of restarts.
fn event(number: usize) -> (usize, usize) {
    (number * 7919 % PODS, 100 + number)
}

pub fn run(app: &str) {
    let gate = Arc::new(Barrier::new(2));
    let servers_gate = gate.clone();
    let server = ScriptedServer::pods(move |exchange| {
        if !exchange.is_watch() {
            return table_page(exchange, PODS);
        }
        exchange.begin_stream()?;
        servers_gate.wait();
        let start = Instant::now();
        for first in (0..EVENTS).step_by(BURST) {
            rest((first as f64 / 5000.0 - start.elapsed().as_secs_f64()).max(0.0));
            let line =
                |number| format!("{{\"type\":\"MODIFIED\",\"object\":{}}}\n", table([event(number)], json!({}), false));
            exchange.chunk(&(first..first + BURST).map(line).collect::<String>())?;
        }
        servers_gate.wait();
        exchange.hang()
    });
    let home = Home::default();
    home.write_config(&[("storm", server.entry(), json!({}))]);
    let window = Window::open_on_pods(app, &home, &[]);
    window.sees("header", "10,000 storm Live");
    // The most restarts first, so that every row in sight changes with every frame.
    (0..2).for_each(|_| window.click("[role=columnheader] button", "Restarts"));
    rest(1.0);
    let gaps = FrameGaps::watch(&window);
    gate.wait();
    let start = Instant::now();
    let memory = [(); 2].map(|()| {
        let [whole, backend] = Samples::each_second(29, || [pss(window.pid), heap(window.pid) / MIB]);
        format!("{whole} ({:.1})", backend.median())
    });
    gate.wait();
    let took = start.elapsed().as_secs_f64();
    let gap = gaps.longest();

    let expected: Vec<_> = (EVENTS - PODS..EVENTS)
        .rev()
        .map(event)
        .map(|(pod, restarts)| format!("shop pod-{pod:06} 1/1 Running {restarts}"))
        .collect();
    wait_until("the last rows", || {
        let rows = window.texts("[role=row]:not(.head)");
        rows.len() > 20 && rows.iter().zip(&expected).all(|(row, expected)| row.starts_with(expected))
    });
    let items = window.invoke("list_cached", json!({ "id": window.watchers()[0]["id"] })).unwrap();
    assert!(
        (EVENTS - PODS..EVENTS)
            .map(event)
            .all(|(pod, restarts)| items[pod]["cells"][3].as_str() == Some(&restarts.to_string()))
    );
    println!("\n{EVENTS} events in {took:.1} s, and the right rows at the end");
    println!("Whole app (backend heap) in each half, MiB: {}", memory.join(", "));
    print_with_limit("longest gap between frames, ms", gap, 100.0);
}
