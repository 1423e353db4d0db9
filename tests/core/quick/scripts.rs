//! The ways in which `scripts/control-plane` gets its programs without a conda client.

use std::process::Command;

use kubetend_testkit::*;

#[test]
fn the_archive_is_installed_only_if_its_sum_is_right() {
    let home = Home::default();
    for name in ["etcd", "kube-apiserver", "kubectl"] {
        home.write_script(&format!("controller-tools/envtest/{name}"), "");
    }
    let shell = |line: &str| {
        String::from_utf8(Command::new("sh").args(["-c", line]).current_dir(home.path("")).output().unwrap().stdout)
            .unwrap()
    };
    let sum = shell("tar -czf envtest.tar.gz controller-tools && sha512sum envtest.tar.gz | cut -d' ' -f1");
    let run = |name: &str, value: &str| {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/control-plane"));
        script.env_remove("KUBEBUILDER_ASSETS").env("XDG_CACHE_HOME", home.path("cache"));
        let output = script
            .env("KUBETEND_ARCHIVE", format!("file://{}", home.path("envtest.tar.gz").display()))
            .env(name, value)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().trim().to_owned();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    assert!(run("KUBETEND_ARCHIVE_SHA512", "").unwrap_err().contains("does not have the expected SHA-512 sum"));
    assert!(!home.path("cache").exists());
    let folder = run("KUBETEND_ARCHIVE_SHA512", sum.trim()).unwrap();
    assert_eq!(shell(&format!("ls '{folder}'")), "etcd\nkube-apiserver\nkubectl\n");
    assert_eq!(run("KUBEBUILDER_ASSETS", &folder), Ok(folder));
    assert!(run("KUBEBUILDER_ASSETS", "/nonexistent").unwrap_err().contains("lacks etcd"));
}
