//! What an input costs at its usual size, and at ten times that.

use std::{fs, io::Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_testkit::{workloads::*, *};

use crate::measure::*;

/// Milliseconds of the backend's CPU, and the growth of its peak memory in MiB.
type Cost = [f64; 2];

pub fn run(app: &str, cluster: &Cluster) {
    let compare = |what: &str, size: usize, measure: &dyn Fn(usize) -> Cost| {
        let [time, memory, more_time, more_memory] = Samples::in_turns(3, || {
            let ([time, memory], [more_time, more_memory]) = (measure(size), measure(10 * size));
            [time, memory, more_time, more_memory]
        });
        println!("{what}, {size} and ten times that: {time} and {more_time} ms of CPU, {memory} and {more_memory} MiB");
        println!("  {:.1} times the CPU", more_time.median() / time.median());
    };
    let contexts = |count: usize| {
        let names: Vec<_> = (0..count).map(|number| format!("c{number}")).collect();
        let entry = |name: &String| format!("- name: {name}\n  KEY\n");
        let list = |body: &str| {
            names.iter().map(|name| entry(name).replace("KEY", &body.replace("NAME", name))).collect::<String>()
        };
        let text = format!(
            "clusters:\n{}users:\n{}contexts:\n{}",
            list("cluster:\n    server: https://NAME.invalid"),
            list("user:\n    token: NAME"),
            list("context:\n    cluster: NAME\n    user: NAME"),
        );
        (names, text)
    };
    let lab = Setup { app, cluster };
    compare("Import contexts", 1000, &|count| {
        lab.cost(&[], |home, _| {
            let source = json!({ "file": home.write("import", contexts(count).1) });
            format!(
                "const source = {source}; const {{ digest }} = await call('preview_import', {{ source }});
                await call('edit', {{ edit: {{ action: 'import', source, digest, choices: [] }} }});"
            )
        })
    });
    compare("Delete contexts", 1000, &|count| {
        lab.cost(&[], |home, window| {
            let (names, text) = contexts(count);
            home.write("config", text);
            wait_equal(|| window.run("return (await call('list_contexts')).contexts.length"), count);
            format!(
                "await call('edit', {{ edit: {} }})",
                json!({ "action": "delete", "contexts": names, "prune": true })
            )
        })
    });
    compare("A JSON kubeconfig with one list of numbers", 100_000, &|count| {
        lab.cost(&[], |home, _| {
            let path = home.write("list", format!("{{\"x\":[{}0]}}", "0,".repeat(count)));
            format!("await call('add_source', {})", json!({ "path": path }))
        })
    });
    compare("Discovery of kinds", 4000, &|count| {
        let resources = (0..20).map(|number| json!({ "resource": format!("kind{number}s"), "responseKind": { "kind": "Kind" }, "verbs": ["get", "list", "watch"] }));
        let resources: Json = resources.collect();
        let group = |number| json!({ "metadata": { "name": format!("g{number}.invalid") }, "versions": [{ "version": "v1", "resources": resources }] });
        let reply = json!({ "items": (0..count / 20).map(group).collect::<Json>() }).to_string();
        let server = ScriptedServer::start(move |exchange| {
            exchange.reply(200, "", if exchange.target == "/apis" { reply.as_bytes() } else { b"{\"items\":[]}" })
        });
        lab.cost(&[("script", server.entry(), json!({}))], |_, _| {
            "await call('list_kinds', { context: 'script' })".into()
        })
    });
    compare("A list of pods", 20_000, &|count| {
        let server = ScriptedServer::pods(move |exchange| {
            if exchange.is_watch() { exchange.quiet_watch() } else { table_page(exchange, count) }
        });
        lab.cost(&[("script", server.entry(), json!({}))], |_, _| {
            "await call('start_watcher', { context: 'script', resource: 'pods', shape: 'table' });
            while ((await call('list_watchers'))[0].state != 'live') await new Promise((done) => setTimeout(done, 200));"
                .into()
        })
    });
    compare("KiB of a Helm release", 3000, &|size| {
        let name = format!("r{size}");
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packer
            .write_all(json!({ "manifest": "kind: Service\n".repeat(size * 1024 / 15) }).to_string().as_bytes())
            .unwrap();
        let mut release = helm_release("shop", &name, 1, "deployed", "1");
        release["stringData"]["release"] = BASE64_STANDARD.encode(packer.finish().unwrap()).into();
        cluster.api.create(release);
        let cost = lab.cost(&[], |_, _| {
            "await call('open_insight', { id: 'bench', question: { about: 'releases', sources: [{ context: 'bench' }] } });
            while ((await call('poll', { id: 'bench' }))?.isLoading !== false);"
                .into()
        });
        cluster.api.delete(&format!("/api/v1/namespaces/shop/secrets/sh.helm.release.v1.{name}.v1"));
        cost
    });
}

struct Setup<'a> {
    app: &'a str,
    cluster: &'a Cluster,
}

impl Setup<'_> {
    /// Of the script that `prepare` gives, in a new window that watches nothing.
    fn cost(&self, contexts: &[(&str, Json, Json)], prepare: impl FnOnce(&Home, &Window) -> String) -> Cost {
        let home = Home::default();
        home.write_config(&[contexts, &[self.cluster.context("bench")]].concat());
        let window = Window::open(self.app, &home, &["--context", "none"]);
        window.sees(".banner", "none");
        let script = prepare(&home, &window);
        // Resets the peak.
        fs::write(format!("/proc/{}/clear_refs", window.pid), "5").unwrap();
        let time = cpu_seconds(window.pid);
        let memory = peak(window.pid);
        window.run(&script);
        [(cpu_seconds(window.pid) - time) * 1000.0, peak(window.pid) - memory]
    }
}
