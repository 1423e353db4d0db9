//! The app in its real window, on a real API server.

mod access;
mod appearance;
mod browsing;
mod changes;
mod command_line;
mod connecting;
mod contexts;
mod creating;
mod details;
mod dock;
mod drafts;
mod editor;
mod feel;
mod gitops;
mod health;
mod inspector;
mod local_terminal;
mod logs;
mod main_job;
mod managing;
mod outcomes;
mod overview;
mod palette;
mod pane;
mod quitting;
mod restarts;
mod rows;
#[cfg(unix)]
mod run;
mod screens;
mod sidebar;
mod stops;
mod stored;
mod streams;
mod tables;
mod tabs;
mod truth;
mod values;

use kubetend_testkit::*;

pub const ROWS: &str = "[role=row]:not(.head)";
/// The lines of the log that the dock shows.
pub const LINES: &str = "[data-region=dock] [role=tabpanel]:not([inert]) .line";
/// The text of the terminal that the dock shows.
pub const SCREEN: &str = "[role=tabpanel]:not([inert]) .xterm-rows";
/// The app's log, in a home folder.
pub const LOG: &str = ".config/kubetend/logs/kubetend.log";

pub const SETTINGS: &str = ".config/kubetend/settings.json";

/// `scripts/check-shipping` points this at an installed copy.
pub fn program() -> String {
    std::env::var("KUBETEND_APP").unwrap_or(env!("CARGO_BIN_EXE_kubetend").into())
}

pub fn open(home: &Home, args: &[&str]) -> Window {
    let window = Window::open_on_pods(program(), home, args);
    window.sees("footer", "open connection");
    window
}

/// A cluster with the contexts `prod` and `staging`, and a window on the pods of `prod`.
pub fn on_cluster(cluster: &Cluster, args: &[&str]) -> (Home, Window) {
    let home = Home::default();
    home.write_config(&[cluster.context("prod"), cluster.context("staging")]);
    let window = open(&home, args);
    window.sees("header li", "prod Live");
    window.sees("nav", "Deployments");
    (home, window)
}

/// Shows a panel of the dock by its button in the status bar. After a restart, it may be showing already.
#[track_caller]
pub fn show_panel(window: &Window, button: &str) {
    window.sees("footer button", button);
    if !window.texts("footer [aria-expanded=true]").iter().any(|text| text.contains(button)) {
        window.click("footer button", button);
    }
}

/// Chooses the palette's best match, once that is `expected`.
#[track_caller]
pub fn command(window: &Window, search: &str, expected: &str) {
    window.press(&[keys::CONTROL, "k"]);
    window.fill("[role=combobox]", search);
    // Until the kinds have loaded, the best match is the offer to look for objects, whose hint names some kinds.
    window.sees("#choice-0", expected);
    wait_until("a match", || !window.texts("#choice-0").concat().starts_with("Look for"));
    window.press(&[keys::ENTER]);
    wait_until("the palette to close", || window.texts("[aria-label=Commands]").is_empty());
}

/// The texts in one column of the table.
pub fn column(window: &Window, number: usize) -> Vec<String> {
    window.texts(&format!("{ROWS} > :nth-child({number})"))
}

/// Waits until the toolbar shows these contexts and states.
#[track_caller]
pub fn chips(window: &Window, expected: &[&str]) {
    wait_equal(|| window.texts("header li"), expected);
}

#[track_caller]
pub fn headings(window: &Window, expected: &str) {
    wait_equal(|| window.texts("[role=columnheader]").join(" "), expected);
}

/// The size of the first match, in the page's pixels.
pub fn size(window: &Window, css: &str) -> (i64, i64) {
    serde_json::from_value(window.run(&format!("const it = all({css:?})[0]; return [it.offsetWidth, it.offsetHeight]")))
        .unwrap()
}

/// Waits until the focus is in something that matches.
#[track_caller]
pub fn focus_is_in(window: &Window, css: &str) {
    wait_equal(
        || window.run(&format!("const it = active(); return !!within(it, {css:?}) || it.outerHTML.slice(0, 200)")),
        true,
    );
}

/// Quits once the settings hold `saved`, and opens the app again.
#[track_caller]
pub fn restart(window: Window, home: &Home, saved: &str) -> Window {
    eventually(|| match home.read(SETTINGS).split_whitespace().collect::<String>() {
        settings if settings.contains(saved) => Ok(()),
        settings => Err(format!("{saved} is not in {settings}")),
    });
    window.quit();
    open(home, &[])
}

/// A window on the context `lab`, which is not locked.
pub fn on_lab(cluster: &Cluster, args: &[&str]) -> (Home, Window) {
    let home = Home::default();
    home.write_config(&[cluster.context("lab")]);
    let window = open(&home, args);
    window.sees("header li", "lab Live");
    (home, window)
}
