//! Two builds in turns, on one server and the same pods. That tells a change of the code from one of the machine.

use kubetend_testkit::Cluster;

use crate::{arrange, fill, lifecycle, measure::*, scale::*, scroll, storm};

pub fn run(apps: [&str; 2], wanted: impl Fn(&str) -> bool) {
    println!("First {}, then {}.", apps[0], apps[1]);
    for app in apps.repeat(2) {
        if wanted("storm") {
            storm::run(app);
        }
        if wanted("scroll") {
            scroll::run(app);
        }
    }
    if wanted("lifecycle") {
        apps.into_iter().for_each(|app| lifecycle::run(app, &Cluster::dedicated()));
    }
    if !["caches", "small", "large"].into_iter().any(&wanted) {
        return;
    }
    let cluster = Cluster::dedicated();
    let both = apps.map(|app| Scale::new(app, &cluster));
    fill::grow(&cluster, 0, 10_000);
    if wanted("caches") {
        caches(&both, 10_000);
    }
    if wanted("small") {
        lists(&both, 9);
        compare(["Back to a cached view, ms"], 3, &both, |it| [it.back_to_cached()]);
    }
    if !wanted("caches") && !wanted("large") {
        return;
    }
    fill::grow(&cluster, 10_000, 100_000);
    if wanted("caches") {
        caches(&both, 100_000);
    }
    if wanted("large") {
        lists(&both, 3);
        compare(["Filter keystroke, ms", "Sort, ms"], 2, &both, |it| arrange::on_screen(&it.pod_window(), "100,000"));
    }
}

fn lists(both: &[Scale<'_>; 2], rounds: usize) {
    compare(["Launch to first rows, ms"], 2 * rounds + 1, both, |it| [vec![it.launch()]]);
    compare(["Whole app, MiB"], 3, both, |it| [vec![it.memory()]]);
    let windows = both.each_ref().map(Scale::idle_window);
    compare(["Request to complete table, ms"], rounds, &windows, |window| [vec![fill_and_stop(window)]]);
}

fn caches(both: &[Scale<'_>; 2], pods: usize) {
    for shape in ["table", "objects"] {
        let names = [format!("Backend, shape {shape}, bytes each"), "Kept after the stop, KiB".into()];
        compare(names.each_ref().map(String::as_str), CACHE_READINGS, both, |it| {
            let [added, _, kept] = it.cache(shape);
            [vec![added / pods as f64], vec![kept / 1024.0]]
        });
    }
}

/// Each round gives some samples of every measure that is named.
fn compare<Build, const N: usize>(
    names: [&str; N],
    rounds: usize,
    both: &[Build; 2],
    measure: impl Fn(&Build) -> [Vec<f64>; N],
) {
    let rounds: Vec<_> = (0..rounds).map(|_| both.each_ref().map(&measure)).collect();
    for (at, name) in names.into_iter().enumerate() {
        let [first, second]: [Samples; 2] =
            [0, 1].map(|build| rounds.iter().flat_map(|round| round[build][at].iter().copied()).collect());
        println!("{name}: {first}, p95 {:.0}; then {second}, p95 {:.0}", first.p95(), second.p95());
    }
}
