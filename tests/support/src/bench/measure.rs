//! Samples, and readings of processes.

use std::{
    fmt, fs,
    thread::sleep,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use kubetend_testkit::{Window, children};

pub const MIB: f64 = (1 << 20) as f64;

pub struct Samples(Vec<f64>);

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        Self(values)
    }
}

impl Samples {
    /// Takes turns between the measures, so that a slow minute falls on all alike.
    pub fn in_turns<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [Self; N] {
        let rounds: Vec<_> = (0..rounds).map(|_| round()).collect();
        std::array::from_fn(|index| rounds.iter().map(|round| round[index]).collect())
    }

    /// A page's garbage comes and goes in waves of 15 s or so, and rarer readings could meet every crest.
    pub fn each_second<const N: usize>(seconds: usize, mut read: impl FnMut() -> [f64; N]) -> [Self; N] {
        Self::in_turns(seconds, || {
            rest(1.0);
            read()
        })
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    pub fn p95(&self) -> f64 {
        self.0[(self.0.len() * 95).div_ceil(100) - 1]
    }

    pub fn greatest(&self) -> f64 {
        self.0[self.0.len() - 1]
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(0);
        write!(f, "{:.digits$} [{:.digits$}, {:.digits$}]", self.median(), self.0[0], self.greatest())
    }
}

/// Prints a figure beside the most that it may be.
pub fn print_with_limit(what: &str, value: f64, limit: f64) {
    println!("  {} {what}: {value:.3} (at most {limit:.3})", if value <= limit { "ok  " } else { "MISS" });
}

/// In milliseconds.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

/// On the clock of the page's `Date.now()`.
pub fn epoch_ms(at: SystemTime) -> f64 {
    at.duration_since(UNIX_EPOCH).unwrap().as_secs_f64() * 1000.0
}

pub fn rest(seconds: f64) {
    sleep(Duration::from_secs_f64(seconds));
}

fn bytes(pid: u32, file: &str, key: &str) -> f64 {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    text.lines().find_map(|line| line.strip_prefix(key)).unwrap().trim_end_matches("kB").trim().parse::<f64>().unwrap()
        * 1024.0
}

/// The proportional set size of a process and its descendants, in MiB.
pub fn pss(pid: u32) -> f64 {
    bytes(pid, "smaps_rollup", "Pss:") / MIB + children(pid).iter().map(|(child, _)| pss(*child)).sum::<f64>()
}

/// One process's resident memory that no file backs, in bytes.
pub fn heap(pid: u32) -> f64 {
    bytes(pid, "status", "RssAnon:")
}

/// The most resident memory that a process has had, in MiB.
pub fn peak(pid: u32) -> f64 {
    bytes(pid, "status", "VmHWM:") / MIB
}

pub fn cpu_seconds(pid: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    stat.rsplit_once(") ")
        .unwrap()
        .1
        .split(' ')
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

/// For scripts in the page: `until(test)` resolves once `test` holds and that has been painted.
pub const UNTIL: &str = "
    const until = async (test) => {
        if (!test()) await new Promise((done) => {
            const look = () => {
                for (const root of [document.body, ...hosts(document).map((it) => it.shadowRoot)])
                    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
                if (test()) observer.disconnect(), done();
            };
            const observer = new MutationObserver(look);
            look();
        });
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    };
    const hasRows = () => every('[role=gridcell]')[0];
    const pause = (ms) => new Promise((done) => setTimeout(done, ms));";

/// Milliseconds from a window's launch until it has painted rows.
pub fn first_rows(window: &Window) -> f64 {
    let shown = window.run(&format!("{UNTIL} await until(hasRows); return Date.now()"));
    shown.as_f64().unwrap() - epoch_ms(window.launched)
}

/// Times the frames of a page.
pub struct FrameGaps<'a>(&'a Window);

impl<'a> FrameGaps<'a> {
    pub fn watch(window: &'a Window) -> Self {
        window.run(
            "window.gap = 0; let last;
            const frame = () => { const now = performance.now(); gap = Math.max(gap, now - (last ?? now)); last = now; requestAnimationFrame(frame); };
            requestAnimationFrame(frame);",
        );
        Self(window)
    }

    /// In milliseconds.
    pub fn longest(&self) -> f64 {
        self.0.run("return gap").as_f64().unwrap()
    }
}
