//! Runs axe-core in a window.

use std::{fs, path::Path};

use serde_json::json;

use crate::{Window, wait_equal};

const AXE: &str = "../../node_modules/axe-core/axe.min.js";

/// The rules of WCAG 2.1 at level AA. Each finding is the rule, the element, and axe's advice.
const FIND_VIOLATIONS: &str = r"
    const runOnly = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'];
    const { violations } = await axe.run(document, { runOnly, resultTypes: ['violations'], selectors: false, preload: false });
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ impact }) => impact == 'serious' || impact == 'critical')
        .slice(0, 3)
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)}: ${failureSummary}`));";

impl Window {
    /// Checks that axe-core finds nothing serious on the screen, and takes a [`screenshot`](Self::screenshot).
    #[track_caller]
    pub fn check_screen(&self, name: &str) {
        self.screenshot(name);
        if self.run("return !window.axe") == true {
            let source = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(AXE)).unwrap();
            self.post("/execute/sync", json!({ "script": source, "args": [] })).unwrap();
        }
        // axe takes many frames, so it can see a page that is half-way through a change.
        wait_equal(|| self.run(FIND_VIOLATIONS), json!([]));
    }
}
