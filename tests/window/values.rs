//! Values that are hard to show in the pane.

use kubetend_testkit::{workloads::*, *};

use crate::*;

#[test]
fn numbers_and_odd_text_are_shown_and_copied_exactly() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("big", "0o14", "\tx\ny")]);
    cluster.api.patch(
        "/apis/demo.invalid/v1/namespaces/shop/backups/big",
        json!({ "spec": { "copies": 9007199254740993_i64 } }),
    );
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "backups", "Backups");
    window.click(ROWS, "big");
    window.sees("[aria-label=Fields]", "copies: 9007199254740993");
    window.click("[role=tab]", "YAML");
    window.sees("aside .line", "copies: 9007199254740993");
    let copied = window.copied_by("Copy");
    assert!(copied.contains("copies: 9007199254740993\n  phase: \"0o14\"\n  size: |2-\n    \tx\n    y\n"), "{copied}");
}

#[test]
fn the_summary_gives_the_size_of_what_is_too_large_to_draw() {
    let cluster = Cluster::start();
    let mut large = config_map("shop", "large", json!({ "blob": "x".repeat(1_000_000) }));
    large["binaryData"] = json!({ "logo.png": "AAECAwQ=" });
    cluster.api.create(large);
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "configmaps", "ConfigMaps");
    window.click(ROWS, "large");
    window.click("[role=tab]", "YAML");
    window.sees("aside .line", "blob: xxx");
    window.click("[role=tab]", "Summary");
    window.sees("aside", "blob 977 KiB");
    window.sees("aside", "logo.png 5 B");
    window.check_screen("large-values");
    assert!(window.texts("aside").concat().len() < 10_000);
}
