//! Random operations, with invariants that are checked in their midst and whenever things settle.
//! `CHAOS_OPERATIONS` and `CHAOS_SEED` choose the run. It has a process to itself, to count its
//! files and to be put to sleep.

mod invariants;
mod world;

use std::{fs, time::Instant};

use kubetend_testkit::*;

use self::world::World;
use crate::app::*;

const ROUND: u64 = 100;
const CHECKS_A_ROUND: u64 = 4;

fn resident() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap().trim().to_owned()
}

#[test]
fn live_means_live_and_nothing_leaks() {
    if in_child().is_none() {
        return assert!(child(&Home::default(), "").status().unwrap().success());
    }
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let operations = setting("CHAOS_OPERATIONS", 600);
    let seed = setting("CHAOS_SEED", 1);
    let mut world = World::new(seed);
    let start = Instant::now();
    world.stop_everything();
    let baseline = world.usage();
    println!("\nchaos: seed {seed}; (tasks, files) = {baseline:?}; heap at the start: {}", resident());
    // So that the shortest run meets each of the rare ones too.
    let mut rare =
        [World::restart_server, World::sleep, World::recreate, World::let_a_login_wait, World::refuse_for_a_moment]
            .into_iter();
    for round in 1..=operations / ROUND {
        for _ in 0..CHECKS_A_ROUND {
            (0..ROUND / CHECKS_A_ROUND).for_each(|_| world.step());
            world.check_what_is_shown();
        }
        if let Some(operation) = rare.next() {
            operation(&mut world);
        }
        world.settle();
        if round % 2 == 0 {
            world.stop_everything();
            wait_equal(|| world.usage(), baseline);
        }
        world.app.drain();
        if round % 10 == 0 || round == operations / ROUND {
            println!("chaos: {} operations in {} s; heap: {}", round * ROUND, start.elapsed().as_secs(), resident());
        }
    }
    println!("chaos: {:?}", world.tally);
}
