//! The Settings dialog.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

/// WebDriver cannot click in the native menu of a `<select>`.
fn choose(window: &Window, select: &str, option: &str) {
    window.run(&format!(
        "const select = all('{select}')[0];
        select.selectedIndex = [...select.options].findIndex(({{ text }}) => text == '{option}');
        select.dispatchEvent(new Event('change', {{ bubbles: true }}))"
    ));
}

#[test]
fn the_settings_apply_at_once_and_after_a_restart() {
    let cluster = Cluster::start();
    let created = cluster.api.create(bare_pod("shop", "web"))["metadata"]["creationTimestamp"].take();
    let (home, window) = on_cluster(&cluster, &[]);
    window.click(ROWS, "web");
    window.click("footer button", "Settings");
    window.click("dialog button", "Dark");
    window.click("dialog button", "Compact");
    choose(&window, "#time-zone", "Asia/Tokyo");

    window.fill("[aria-label='Find an action']", "yaml");
    window.click("dialog button", "YAML: y");
    window.press(&["e"]);
    window.sees("dialog [role=status]", "e is taken by “Edit”");
    window.press(&["j"]);
    window.sees("dialog [role=status]", "j is reserved");
    window.check_screen("settings");
    window.press(&[SHIFT, "b"]);
    window.sees("dialog li", "YAML default y Shift B");

    let window = restart(window, &home, r#""to":"Shift+b""#);
    window.sees(ROWS, "web");
    let backgrounds = "return ['html', 'kubetend-table'].map((css) => getComputedStyle(all(css)[0]).backgroundColor)";
    assert_eq!(window.run(backgrounds), json!(["rgb(22, 25, 28)", "rgb(22, 25, 28)"]));
    assert_eq!(size(&window, ROWS).1, 22);
    let local =
        window.run(&format!("return new Date(Date.parse({created}) + 9 * 3_600_000).toISOString().slice(11, 19)"));
    window.sees("aside", &format!("{} UTC+09:00", local.as_str().unwrap()));
    window.press(&["y"]);
    window.press(&["h"]);
    window.sees("aside [aria-selected=true]", "History");
    window.press(&[SHIFT, "b"]);
    window.sees("aside [aria-selected=true]", "YAML");

    window.press(&[CONTROL, ","]);
    window.click("dialog button", "Light");
    wait_equal(|| window.run(backgrounds), json!(["rgb(255, 255, 255)", "rgb(255, 255, 255)"]));
    let width = window.run("return innerWidth").as_i64().unwrap();
    choose(&window, "#text-size", "200%");
    wait_equal(|| window.run("return innerWidth"), width / 2);
}
