//! Filtering and sorting 100,000 rows.

use kubetend_testkit::*;

use crate::measure::*;

const WORDS: [&str; 5] = ["checkout-api", "crashloop", "team-3", "!running", "status:pending"];
const COLUMNS: [&str; 6] = ["@namespace", "Name", "Ready", "Status", "Restarts", "Age"];

fn keystrokes() -> impl Iterator<Item = &'static str> {
    WORDS.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end]))
}

fn timed(window: &Window, script: &str) -> f64 {
    let script = format!(
        "{UNTIL} await pause(200); const start = performance.now(); {script}; return performance.now() - start;"
    );
    window.run(&script).as_f64().unwrap()
}

/// Milliseconds to the screen, for each keystroke and for each sort.
pub fn on_screen(window: &Window) -> [Vec<f64>; 2] {
    window.sees("header", "100,000 bench Live");
    let painted = |action: String| {
        let wait = "await Promise.resolve(); await until(() => every('[role=grid][aria-busy=false]')[0])";
        timed(window, &format!("{action}; {wait}"))
    };
    let typing = |text: &str| {
        painted(format!(
            "const field = document.querySelector('[name=filter]'); field.value = '{text}'; field.dispatchEvent(new Event('input', {{ bubbles: true }}))"
        ))
    };
    let typed = keystrokes().map(typing).collect();
    typing("");
    let click = |at: usize| painted(format!("every('[role=columnheader] button')[{}].click()", at / 3 % COLUMNS.len()));
    [typed, (0..36).map(click).collect()]
}

pub fn run(window: &Window) {
    let [typed, clicked] = on_screen(window).map(Samples::from_iter);

    // The same without drawing, in a view of its own.
    window.run("await call('open_view', { id: 'bench', resource: 'pods', sources: [{ context: 'bench' }] }); await call('poll', { id: 'bench' })");
    let answered = |mut query: Json| {
        (query["wide"], query["limit"]) = (json!(true), json!(30));
        let ask = format!("call('query_view', {{ id: 'bench', query: {query} }})");
        timed(window, &format!("await Promise.all([{ask}, call('poll', {{ id: 'bench' }})])"))
    };
    let filtered: Samples = keystrokes().map(|text| answered(json!({ "filter": text }))).collect();
    let sort = |at: usize| json!({ "sort": { "column": COLUMNS[at / 2 % COLUMNS.len()], "descending": at % 2 == 1 } });
    let sorted: Samples = (0..24).map(|at| answered(sort(at))).collect();

    for (what, whole, answer) in [("Filter keystroke", typed, filtered), ("Sort", clicked, sorted)] {
        println!("{what}, ms: {whole}; the answer alone {answer}, p95 {:.0}", answer.p95());
        verdict("p95", whole.p95(), 50.0);
    }
}
