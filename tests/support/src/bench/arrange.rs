//! Filtering and sorting 100,000 rows.

use kubetend_testkit::*;

use crate::{measure::*, scale::Scale};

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
pub fn on_screen(window: &Window, rows: &str) -> [Vec<f64>; 2] {
    window.sees("header", &format!("{rows} bench Live"));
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

/// In turns with a table of few rows, whose times are nearly all the page's.
pub fn run(scale: &Scale) {
    let mut times = [(); 4].map(|()| Vec::new());
    for _ in 0..3 {
        let all = on_screen(&scale.pod_window(), "100,000");
        let few = on_screen(&scale.namespaces_window(&["team-3", "team-4"]), "2,000");
        times.iter_mut().zip(all.into_iter().chain(few)).for_each(|(times, more)| times.extend(more));
    }
    let [typed, clicked, few_typed, few_clicked] = times.map(Samples::from_iter);

    // The same without drawing, in a view of its own.
    let window = &scale.pod_window();
    window.sees("header", "100,000 bench Live");
    window.run("await call('open_view', { id: 'bench', resource: 'pods', sources: [{ context: 'bench' }] }); await call('poll', { id: 'bench' })");
    let answered = |mut query: Json| {
        (query["wide"], query["limit"]) = (json!(true), json!(30));
        let ask = format!("call('query_view', {{ id: 'bench', query: {query} }})");
        timed(window, &format!("await Promise.all([{ask}, call('poll', {{ id: 'bench' }})])"))
    };
    let filtered: Samples = keystrokes().map(|text| answered(json!({ "filter": text }))).collect();
    let sort = |at: usize| json!({ "sort": { "column": COLUMNS[at / 2 % COLUMNS.len()], "descending": at % 2 == 1 } });
    let sorted: Samples = (0..24).map(|at| answered(sort(at))).collect();

    for (what, whole, few, answer) in
        [("Filter keystroke", typed, few_typed, filtered), ("Sort", clicked, few_clicked, sorted)]
    {
        println!("{what}, ms: {whole}; the answer alone {answer}, p95 {:.0}", answer.p95());
        println!("The same with 2,000 rows: {few}, p95 {:.0}", few.p95());
        print_with_limit("p95", whole.p95(), 50.0);
    }
}
