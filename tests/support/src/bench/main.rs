//! Measures the app beside kubectl, k9s and stern. `scripts/bench` runs it; docs/performance.md gives the method.

mod arrange;
mod beside;
mod far;
mod fill;
mod fleet;
mod forwards;
mod growth;
mod lifecycle;
mod loans;
mod logs;
mod measure;
mod node;
mod rivals;
mod scale;
mod scroll;
mod storm;
mod terminal;
mod wander;

use kubetend_testkit::{Cluster, probe_often};

fn main() {
    probe_often();
    let mut args = std::env::args().skip(1);
    let app = args.next().expect("usage: kubetend-bench APP [PART]...");
    let parts: Vec<_> = args.collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);
    println!("Figures are medians, with the least and the greatest in brackets.");
    if let Ok(other) = std::env::var("BESIDE") {
        return beside::run([&other, &app], wanted);
    }
    if wanted("storm") {
        storm::run(&app);
    }
    if wanted("scroll") {
        scroll::run(&app);
    }
    node::run(&app, wanted);
    if wanted("lifecycle") {
        lifecycle::run(&app, &Cluster::dedicated());
    }
    if wanted("growth") {
        growth::run(&app, &Cluster::dedicated());
    }
    if wanted("wander") {
        wander::run(&app, &Cluster::dedicated());
    }
    if ["small", "caches", "problems", "loans", "far", "large", "arrange"].into_iter().any(wanted) {
        let cluster = Cluster::dedicated();
        let bench = scale::Scale::new(&app, &cluster);
        let json_bytes = fill::grow(&cluster, 0, 10_000);
        if wanted("small") {
            bench.small();
        }
        if wanted("caches") {
            bench.caches(10_000, json_bytes);
        }
        if wanted("problems") {
            bench.problems();
        }
        if wanted("loans") {
            loans::run(&app, &cluster);
        }
        if wanted("far") {
            far::run(&app, &cluster);
        }
        if !["large", "caches", "arrange"].into_iter().any(wanted) {
            return;
        }
        let json_bytes = fill::grow(&cluster, 10_000, 100_000);
        if wanted("large") {
            bench.large();
        }
        if wanted("caches") {
            bench.caches(100_000, json_bytes);
        }
        if wanted("arrange") {
            arrange::run(&bench);
        }
    }
}
