//! Scrolling through 100,000 rows of a scripted server, by four rows a frame.

use kubetend_testkit::{workloads::table_page, *};

use crate::measure::Samples;

pub fn run(app: &str) {
    let server =
        ScriptedServer::pods(
            |exchange| if exchange.is_watch() { exchange.quiet_watch() } else { table_page(exchange, 100_000) },
        );
    let home = Home::default();
    home.write_config(&[("scroll", server.entry(), json!({}))]);
    let window = Window::open_on_pods(app, &home, &[]);
    window.sees("header", "100,000 scroll Live");
    let result = window.run(
        "const [grid, gaps] = [all('[role=grid]')[0], []];
        let [last, blank] = [performance.now(), 0];
        for (let frame = 0; frame < 600; frame++) {
            grid.scrollTop += 4 * 28;
            await new Promise(requestAnimationFrame);
            gaps.push(performance.now() - last);
            last = performance.now();
            blank += !!grid.querySelector('[role=row]:not(:has(div))');
        }
        return { gaps, blank };",
    );
    let gaps: Samples = result["gaps"].as_array().unwrap().iter().map(|gap| gap.as_f64().unwrap()).collect();
    println!(
        "\nScrolling 100,000 rows, ms a frame: {gaps}, p95 {:.0}; {} of 600 frames had a blank row",
        gaps.p95(),
        result["blank"]
    );
}
