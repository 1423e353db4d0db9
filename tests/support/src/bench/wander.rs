//! The page's memory over a long day of browsing.

use kubetend_testkit::{workloads::*, *};

use crate::measure::*;

const ROUNDS: usize = 4;
/// The page takes these by itself, since WebDriver keeps something of each command.
const STEPS: usize = 1000;

pub fn run(app: &str, cluster: &Cluster) {
    for number in 0..10 {
        let name = format!("wander-{number}");
        for object in
            [deployment("shop", &name, 1), service("shop", &name), pod("shop", &name, number, Health::Running)]
        {
            cluster.api.create(object);
        }
    }
    let home = Home::default();
    home.write_config(&[cluster.context("one"), cluster.context("two")]);
    let window = Window::open_on_pods(app, &home, &[]);
    window.sees("[role=row]", "wander-0");
    window.click("nav button", "Network");
    window.sees("nav button", "Services");
    let (page, _) = children(window.pid).into_iter().find(|(_, name)| name.starts_with("WebKitWeb")).unwrap();
    let script = format!(
        "{UNTIL} const has = (css) => () => document.querySelector(css);
        const button = (text) => [...document.querySelectorAll('nav button')].find((it) => it.textContent.includes(text));
        const press = (key, ctrlKey) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{ key, ctrlKey, bubbles: true }}));
        for (let step = 0; step < {STEPS} / 10; step += 5) {{
            const turn = (window.turn = (window.turn ?? 0) + 1);
            button(['Deployments', 'Services', 'Pods'][turn % 3]).click(); await pause(0); await until(hasRows);
            every('nav [role=option]')[turn % 2].click(); await pause(0); await until(hasRows);
            every('[role=row][id]')[turn % 10].click(); await until(has('[data-region=pane] dd'));
            press('k', true); await until(has('dialog [role=combobox]'));
            document.querySelector('dialog').close(); await until(() => !has('dialog')());
        }}"
    );
    let round = |_| {
        (0..10).for_each(|_| drop(window.run(&script)));
        print!(" {:.0}", heap(page) / MIB);
        std::io::Write::flush(&mut std::io::stdout()).unwrap();
    };
    print!("The page's heap after each {STEPS} steps through kinds, contexts, panes and the palette, MiB:");
    (0..ROUNDS).for_each(round);
    println!();
}
