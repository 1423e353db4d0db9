//! The demo, used as an engineer on call would. Its screenshots are the user guide's.

use std::{fs::File, path::Path, process::Command};

use kubetend_testkit::*;

const ROWS: &str = "[role=row]:not(.head)";

/// Returns the demo, the path of its kubeconfig, and a window on that.
fn start(home: &Home) -> (Process, String, Window) {
    let program = Path::new(env!("CARGO_BIN_EXE_kubetend-demo"));
    // WebDriver must start the real app itself, so the demo gets one that only tells its arguments.
    let stand_in = home.write_script(
        "app",
        "cp \"$4/prometheus.yaml\" \"$HOME/.config/kubetend\"; echo \"$2\" > \"$HOME/kubeconfig\"; exec sleep 600",
    );
    home.write("temporary/.keep", "");
    home.write(".config/kubetend/.keep", "");
    let mut command = Command::new(program);
    command
        .arg(stand_in)
        .env("KUBEBUILDER_ASSETS", tool(""))
        .env("XDG_CACHE_HOME", Prometheus::programs().ancestors().nth(2).unwrap())
        .env("HOME", home.path(""))
        .env("TMPDIR", home.path("temporary"));
    let demo = Process::spawn(command.stdout(File::create(home.path("out")).unwrap()));
    // On a busy machine, each of the two steps can take most of one wait.
    wait_until("the demo's clusters", || home.read("out").contains("Creating the sample workloads"));
    let kubeconfig = wait_for("the demo", || home.read("kubeconfig").strip_suffix('\n').map(str::to_owned));
    let window = Window::open(program.with_file_name("kubetend"), home, &["--kubeconfig", &kubeconfig]);
    (demo, kubeconfig, window)
}

fn run_command(window: &Window, name: &str) {
    window.press(&[keys::CONTROL, "k"]);
    window.fill("[role=combobox]", name);
    window.click("#choice-0", name);
}

/// Waits for each problem's last change, since that line moves the rows below it.
fn show_problems(window: &Window) {
    window.click("button", "Show problems");
    for workload in ["catalog", "checkout"] {
        window.sees("[aria-label=Problems] li", &format!("before: Deployment {workload}"));
    }
}

#[test]
fn the_demo_shows_what_is_failing_and_why_and_cleans_up() {
    let home = Home::default();
    let (mut demo, _, window) = start(&home);
    window.sees("header li", "prod-eu Live");
    assert_eq!(window.texts("nav .context-name"), ["prod-eu", "shop-developer", "staging"]);
    window.click("nav button", "Deployments");
    window.tick("staging");
    window.sees("header li", "staging Live");
    window.click("nav button", "Pods");
    window.sees(ROWS, "ContainerCreating");
    window.press(&["w"]);
    window.sees(".watcher", "idle, stops in");
    window.check_screen("watchers");
    window.press(&["w"]);
    window.click("header button", "Problems");
    wait_equal(
        || window.texts("[role=gridcell].bad"),
        ["ImagePullBackOff", "CrashLoopBackOff", "CrashLoopBackOff", "ImagePullBackOff"],
    );
    window.check_screen("browse");
    window.click(ROWS, "CrashLoopBackOff");
    window.sees("aside", "OOMKilled");
    window.click("[role=tab]", "Logs");
    window.sees(".line", "fatal error: out of memory");
    window.click("header button", "Problems");
    window.check_screen("logs");
    window.press(&[keys::ESCAPE]);
    window.fill("header input[type=search]", "storefront");
    window.click(ROWS, "storefront");
    window.press(&["s"]);
    window.click("button", "Unlock for 15 minutes");
    window.sees(".xterm-rows", "$");
    window.type_text("cat /etc/hostname; id");
    window.press(&[keys::ENTER]);
    window.sees(".xterm-rows", "This shell is a toy");
    window.check_screen("terminal");
    window.click(ROWS, "storefront");
    window.press(&[keys::SHIFT, "F"]);
    window.sees("dialog .primary:enabled", "Forward");
    window.click("dialog button", "Forward");
    window.sees("[aria-label=Port-forwards] li", "Live");
    let port = window.texts("[aria-label=Port-forwards] strong")[0].trim_start_matches("localhost:").parse().unwrap();
    assert!(String::from_utf8(fetch(port, "/").unwrap()).unwrap().contains("storefront"));
    window.fill("header input[type=search]", "");
    window.press(&[keys::CONTROL, "k"]);
    window.type_text("st");
    window.check_screen("palette");
    window.press(&[keys::ESCAPE]);

    let out = home.read("out");
    let suggested = out.lines().find(|line| line.contains("delete-context")).unwrap();
    assert!(Command::new("sh").args(["-c", suggested]).env("HOME", home.path("")).output().unwrap().status.success());
    window.sees(".notice", "prod-eu was removed from the kubeconfig");
    window.click("nav [role=option]", "shop-developer");
    window.sees(ROWS, "checkout");

    let family = children(demo.0.id());
    signal(demo.0.id(), "INT");
    assert!(demo.0.wait().unwrap().success());
    assert_eq!((family.len(), family.iter().filter(|(pid, _)| is_running(*pid)).count()), (6, 0));
    assert_eq!((home.path("temporary").read_dir().unwrap().count(), home.path(".kube").exists()), (1, false));
}

#[test]
fn changes_have_their_effect_in_the_demo_and_saving_any_kind_untouched_has_none() {
    let home = Home::default();
    let ready = "dialog .primary:enabled";
    let newest = "[aria-label^=Changes] li:first-child";
    let (mut demo, kubeconfig, window) = start(&home);
    let kubectl = |line: &str| home.kubectl(&format!("--kubeconfig={kubeconfig} --context=staging {line}"));
    let choose = |kind: &str, row: &str, action: &str| {
        window.click("nav button", kind);
        window.right_click(ROWS, row);
        window.click("[role=menuitem]", action);
    };
    window.click("nav [role=option]", "staging");

    choose("Deployments", "fraud-check", "History and roll back…");
    window.sees("[aria-label=Revisions]", "images.invalid/fraud-check:1.41.3 Release 1.41.3");
    window.sees(ready, "Roll back");
    window.check_screen("rollback");
    window.click(ready, "Roll back");
    window.sees(newest, "Rolled out");
    window.sees(ROWS, "fraud-check 1/1");

    choose("Deployments", "storefront", "Set image…");
    wait_equal(|| window.run("return document.activeElement.selectionStart"), "images.invalid/storefront:".len());
    window.type_text("2.0");
    window.sees(".diff .added", "images.invalid/storefront:2.0");
    window.check_screen("set-image");
    window.click(ready, "Set image");
    window.sees(newest, "Set the image of Deployment shop/storefront to images.invalid/storefront:2.0 Done");

    choose("CronJobs", "cleanup", "Run now…");
    window.click(ready, "Run now");
    wait_until("the Job", || kubectl("get jobs --namespace=monitoring").contains("Complete"));

    let node = wait_for("its node", || {
        Some(kubectl("get pods -n shop -l app=cart -o jsonpath={.items[0].spec.nodeName}")).filter(|it| !it.is_empty())
    });
    choose("Nodes", &node, "Drain…");
    window.sees(ready, "Drain");
    window.check_screen("drain-preview");
    window.click(ready, "Drain");
    window.sees(newest, &format!("Drain Node {node}"));
    window.check_screen("drain");
    kubectl("scale deploy/cart --namespace=shop --replicas=2");
    window.sees(newest, "Drained");
    assert_eq!(kubectl(&format!("get pods --all-namespaces --field-selector=spec.nodeName={node} --output=name")), "");

    choose("Deployments", "ledger", "Delete…");
    window.click(ready, "Delete");
    wait_equal(|| kubectl("get pods --namespace=payments --selector=app=ledger --output=name"), "");
    window.click("button", "Undo: delete");
    window.click(ready, "Undo");
    window.sees(ROWS, "ledger 1/1");

    // Stopped, so that nothing else writes.
    signal(demo.0.id(), "STOP");
    let kinds = kubectl("api-resources --verbs=list,patch --output=name");
    let first_of = |resource: &str| {
        let list: Json =
            serde_json::from_str(&kubectl(&format!("get {resource} --all-namespaces --output=json"))).unwrap();
        Some(
            json!({ "resource": resource, "namespace": list["items"][0]["metadata"]["namespace"], "name": list["items"][0]["metadata"]["name"].as_str()? }),
        )
    };
    let objects: Vec<_> = kinds.lines().filter_map(first_of).collect();
    let effects = window.run(&format!(
        "const effects = [];
        for (const object of {}) {{
            const {{ text }} = await call('read_object', {{ context: 'staging', object, reveal: true }});
            const change = {{ action: 'edit', ...object, original: text, text: `# saved\\n${{text}}` }};
            const {{ token }} = await call('preview_change', {{ context: 'staging', change }});
            effects.push((await call('commit_change', {{ token }})).objects[0].effect);
        }}
        return effects;",
        json!(objects)
    ));
    assert!(objects.len() >= 20, "{objects:?}");
    assert_eq!(effects, json!(vec!["unchanged"; objects.len()]));
    signal(demo.0.id(), "CONT");
    signal(demo.0.id(), "INT");
    demo.0.wait().unwrap();
}

#[test]
fn the_bad_rollout_is_found_explained_compared_and_rolled_back_in_twenty_inputs() {
    let home = Home::default();
    let (mut demo, _, window) = start(&home);
    window.sees("header li", "prod-eu Live");
    window.run("window.inputs = 0; for (const kind of ['keydown', 'pointerdown']) addEventListener(kind, (it) => (inputs += it.key != 'Shift' && it.key != 'Control'), true)");

    window.press(&["1"]);
    window.sees("[aria-label=Problems] li", "was OOMKilled at its 128Mi limit");
    window.check_screen("problems");
    window.click("[aria-label=Problems] .name", "checkout");
    window.sees("aside .health", "was OOMKilled at its 128Mi limit");
    window.sees("aside [aria-label=Traffic]", "Ingress or route shop Service checkout Workload checkout");
    window.check_screen("summary-deployment");
    window.press(&["h"]);
    window
        .sees("aside li", "Revision 3, with images.invalid/checkout:1.43.0: Release 1.43.0, and trim the memory limit");
    window.sees("aside li", "release-pipeline last wrote to it, and owns containers[app].image");
    window.sees("aside .diff .removed", "memory: 512Mi");
    window.check_screen("history");
    window.press(&["="]);
    window.click("[role=menuitem]", "staging");
    window.sees("dialog .added", "memory: 512Mi");
    window.check_screen("compare");
    window.press(&[keys::ESCAPE]);
    window.press(&[keys::SHIFT, "R"]);
    window.sees("dialog", "Release 1.42.0");
    window.click("dialog button", "Unlock for 15 minutes");
    window.sees("dialog .primary:enabled", "Roll back");
    window.press(&[keys::CONTROL, keys::ENTER]);
    window.sees("[aria-label^=Changes] li", "Rolled out");
    window.sees("aside li", "Change Deployment checkout");
    window.sees("aside li", "trim the memory limit. Later rolled back, by revision 4");
    window.press(&["1"]);
    wait_equal(|| window.texts("[aria-label=Problems] .name"), ["fraud-check", "catalog"]);
    assert!(window.run("return inputs").as_u64().is_some_and(|inputs| (9..=20).contains(&inputs)));

    window.press(&["j"]);
    window.press(&["h"]);
    window.sees("aside li", "Revision 2, with images.invalid/fraud-check:1.42.0");
    window.click("button", "Close Changes");
    window.click("nav button", "What changed");
    window.sees("[aria-label='What changed'] li", "Helm release catalog");
    window.check_screen("what-changed");
    window.click("[data-stop]", "Helm release catalog");
    window.click("aside button", "Reveal");
    window.click("[role=tab]", "Diff");
    window.sees("aside .added", "tag: 1.43.0");
    window.check_screen("helm");
    window.tick("staging");
    window.click("nav button", "Deployments");
    window.press(&["4"]);
    window.sees("tbody tr", "checkout Differs replicas");
    window.check_screen("drift");
    window.click("nav button", "Pods");
    window.sees("[role=columnheader]", "Mem/Limit");
    window.click(ROWS, "cart");
    window.click("[role=tab]", "Summary");
    window.sees("aside [aria-label=Usage]", "in use · 256Mi requested · 512Mi limit");
    window.check_screen("usage");
    for (kind, row, health) in [
        ("Nodes", "worker-1", "Ready, with"),
        ("Services", "cart", "endpoints ready"),
        ("Ingresses", "shop", "has a ready pod"),
    ] {
        window.press(&[keys::CONTROL, "k"]);
        window.fill("[role=combobox]", kind);
        window.click("#choice-0", kind);
        window.click(ROWS, row);
        window.sees("aside .health", health);
        window.check_screen(&format!("summary-{}", kind.to_lowercase()));
    }
    signal(demo.0.id(), "INT");
    demo.0.wait().unwrap();
}

#[test]
fn the_bad_rollout_is_found_and_rolled_back_with_the_mouse_alone() {
    let home = Home::default();
    let (_demo, _, window) = start(&home);
    window.sees("[aria-label=Workloads]", "3 Degraded");
    window.sees("section[aria-label=Memory]", "GiB Requested");
    window.check_screen("overview");
    show_problems(&window);
    window.sees("[aria-label=Problems] li", "OOMKilled at its 128Mi limit");
    window.click("[data-stop]", "checkout");
    window.sees("aside .health", "OOMKilled");
    window.click("aside button", "Roll back");
    window.click("dialog button", "Unlock for 15 minutes");
    window.sees("dialog .diff .removed", "128Mi");
    window.click("dialog .primary:enabled", "Roll back");
    window.sees("[aria-label^=Changes] li:first-child", "Rolled out");
    window.sees("aside .verdict", "Healthy");
}

#[test]
fn the_helm_release_and_the_gitops_workload_are_fixed_for_good() {
    let home = Home::default();
    let ready = "dialog .primary:enabled";
    let problems = "[aria-label=Problems] .name";
    // Only the login shell knows where Helm is.
    home.write(".bash_profile", format!("export PATH=$(dirname {}):$PATH", conda_tool("helm", "kubernetes-helm=4")));
    let (_demo, kubeconfig, window) = start(&home);
    let kubectl = |line: &str| home.kubectl(&format!("--kubeconfig={kubeconfig} --context=prod-eu {line}"));
    show_problems(&window);

    window.click(problems, "catalog");
    window.sees("[aria-label='Managed by']", "Helm release catalog");
    window.sees("aside .health", "OOMKilled");
    window.click("aside button", "Roll back");
    window.click("dialog button", "Unlock for 15 minutes");
    window.sees("dialog", "This belongs to the Helm release catalog");
    window.check_screen("release-offer");
    window.click("dialog button", "Roll back the release…");
    window.sees("dialog .diff .removed", "CACHE_SIZE: 8Gi");
    window.check_screen("helm-rollback");
    window.click(ready, "Roll back");
    window.sees("[aria-label^=Changes] li:first-child", "Rolled out");
    assert_eq!(kubectl("get configmap/catalog --namespace=shop --output=jsonpath={.data.CACHE_SIZE}"), "256Mi");
    window.click("button", "Close Changes");

    window.click("[aria-label='Managed by'] button", "catalog");
    kubectl("scale deploy/catalog --namespace=shop --replicas=2");
    window.sees("[aria-label=Objects] li", "Deployment catalog Healthy Differs from the manifest in spec.replicas");
    window.check_screen("release");
    window.click("aside button", "Upgrade");
    window.click("dialog button", "Reveal and edit values");
    window.click("dialog .cm-line", "cacheSize: 256Mi");
    window.press(&[keys::END]);
    (0..5).for_each(|_| window.press(&[keys::BACKSPACE]));
    window.type_text("300Mi");
    window.click("dialog button", "Preview");
    window.sees("dialog .diff .added", "CACHE_SIZE: 300Mi");
    window.check_screen("helm-upgrade");
    window.click("dialog footer .primary:enabled", "Upgrade");
    window.sees("[aria-label=Revisions] li", "5 deployed");

    window.click("nav button", "Problems");
    window.click(problems, "fraud-check");
    window.sees(
        "[aria-label='Managed by']",
        "Kustomization payments Ready Repository https://git.invalid/shop/deploy.git Path ./apps/payments",
    );
    window.check_screen("owners");
    window.click("aside button", "Roll back");
    window.sees(
        "[aria-label='Make it last']",
        "commit this patch to https://git.invalid/shop/deploy.git, ./apps/payments",
    );
    window.click("[aria-label='Make it last'] label", "Pause the Kustomization payments first");
    window.sees("[aria-label='Make it last']", "Kustomization flux-system/flux-system is paused too");
    window.check_screen("lasting-fix");
    window.click(ready, "Pause, and roll back");
    window.sees("[aria-label='Make it last']", "The pause stays under Problems");
    window.sees("[aria-label='Make it last'] pre", "image: images.invalid/fraud-check:1.41.3");
    window.sees("dialog li", "back to revision 1 Done");
    window.check_screen("lasting-fix-done");
    window.click("dialog footer button", "Close");
    window.sees("aside .verdict", "Healthy");
    window.click("button", "Close Changes");

    window.click("nav button", "GitOps");
    window.sees("[aria-label=GitOps] li", "Paused with Kubetend for");
    window.check_screen("gitops");
    window.click("[aria-label=GitOps] button", "Refresh Application storefront");
    window.click(ready, "Refresh");
    window.sees("[aria-label^=Changes] li:first-child", "Synced at");
    window.click("button", "Close Changes");
    window.click("nav button", "Problems");
    window.sees("[aria-label=Problems] li", "Suspended flux-system");
    wait_until("the fix to hold", || {
        !window.texts("[aria-label=Problems] li").concat().contains("Degraded fraud-check")
    });
    window.check_screen("problems-paused");
    window.click("[aria-label=Problems] button", "Resume Kustomization payments");
    window.sees("dialog .consequence", "Deployment payments/fraud-check reverts \"roll Deployment");
    window.check_screen("resume");
    window.click(ready, "Resume");
    window.sees("[aria-label=Problems] li", "Recovered payments");
    window.sees("[aria-label=Problems] li", "Degraded fraud-check");
}

#[test]
fn usage_access_keys_promotion_creation_and_a_handover_work_in_the_demo() {
    let home = Home::default();
    let ready = "dialog .primary:enabled";
    let (_demo, kubeconfig, window) = start(&home);
    let kubectl =
        |line: &str| home.kubectl(&format!("--kubeconfig={kubeconfig} --context=prod-eu --namespace=shop {line}"));
    let wait_for_dialog_to_close = || wait_until("the dialog to close", || window.texts("dialog").is_empty());
    window.click("nav button", "Deployments");
    window.press(&["0"]);
    window.click(ROWS, "cart");
    window.click("aside [role=tab]", "Usage");
    window.sees("[aria-label=CPU] li", "cart-5b8f7c64d9-");
    window.sees("[aria-label=Memory] li", "limit 512 MiB");
    window.check_screen("charts-pane");
    window.press(&["f"]);
    window.check_screen("charts");
    window.drag("[aria-label=CPU] .u-over", "", 80, 0);
    window.sees("footer button", "Range:");
    window.click("aside [role=tab]", "Events");
    window.click("aside button", "Clear the range");
    window.click("aside [role=tab]", "Usage");
    window.sees("[aria-label=Marks]", "Rollout");
    window.click("aside button", "Set the requests of app…");
    window.click("dialog button", "Unlock for 15 minutes");
    window.sees("dialog .diff .removed", "cpu: 100m");
    window.click(ready, "Set requests");
    wait_for_dialog_to_close();
    window.click("button", "Close Changes");

    window.click("nav button", "Configuration");
    window.click("nav button", "ConfigMaps");
    window.click(ROWS, "cart");
    window.click("aside [role=tab]", "Summary");
    window.press(&["7"]);
    window.sees(
        "[aria-label=Subjects] li",
        "Group system:masters ClusterRoleBinding cluster-admin ClusterRole cluster-admin",
    );
    window.check_screen("who-can");
    window.click("[aria-label=Subjects] button", "developer");
    window.sees("[aria-label=Roles] li", "In shop");
    window.check_screen("roles-of");
    window.click("dialog button", "Close");

    window.click("aside button", "Edit keys");
    window.fill("[aria-label='Value of LOG_LEVEL']", "warn demo-only");
    window.check_screen("keys");
    window.click(ready, "Preview…");
    window.sees("dialog .consequence", "Deployment shop/cart");
    window.click("dialog label", "Restart the workloads that use it");
    window.sees("dialog li", "and restart 1 workload");
    window.check_screen("keys-restart");
    window.click(ready, "Save and restart");
    wait_for_dialog_to_close();
    window.click("button", "Close Changes");

    window.click(ROWS, "cart");
    window.press(&["="]);
    window.click("[role=menuitem]", "staging");
    window.click("dialog button", "Promote…");
    window.click("dialog label", "data.LOG_LEVEL");
    window.check_screen("promote");
    window.click("dialog button", "Preview in staging…");
    window.sees(ready, "Promote");
    window.click("dialog button", "Cancel");
    window.click("dialog button:enabled", "Preview in prod-eu…");
    window.click(ready, "Promote");
    wait_for_dialog_to_close();
    assert_eq!(kubectl("get configmap/cart --output=jsonpath={.data.LOG_LEVEL}"), "debug");

    home.write("manifests/flags.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, namespace: shop}}");
    let apply = |name: &str| {
        window.sees(".cm-content", name);
        window.click("[role=tabpanel]:not([inert]) button", "Preview…");
        window.click(ready, "Apply");
        window.sees(ROWS, name);
    };
    run_command(&window, "Create a copy");
    apply("cart-copy");
    run_command(&window, "Apply a folder");
    window.fill("dialog input", "~/manifests");
    window.click(ready, "Open");
    apply("flags");
    run_command(&window, "Create an object");
    window.click(".cm-line", "name: ''");
    window.press(&[keys::END]);
    window.press(&[keys::LEFT]);
    window.type_text("fresh");
    window.click("[role=tabpanel]:not([inert]) button", "Preview…");
    window.click(ready, "Apply");
    wait_for_dialog_to_close();

    window.click("nav button", "Deployments");
    window.click(ROWS, "gateway");
    window.press(&["l"]);
    window.click("[data-region=dock] label", "Columns");
    window.click("[aria-label=Columns] label", "path");
    window.sees("[data-region=dock] .cell", "/api/");
    run_command(&window, "Export a handover");
    window.click("dialog .lines label:first-child", "");
    window.sees(ready, "Review…");
    window.check_screen("handover-choices");
    // The button moves down while log lines arrive.
    window.run(&format!("all({ready:?})[0].click()"));
    window.sees("dialog pre", "## Log lines");
    window.check_screen("handover");
    window.click(ready, "Save");
    window.sees("dialog", "Saved to");
    let mut files = std::fs::read_dir(home.path("")).unwrap().map(|entry| entry.unwrap().path());
    let handover =
        std::fs::read_to_string(files.find(|path| path.extension().is_some_and(|it| it == "md")).unwrap()).unwrap();
    for part in [
        "Apply ConfigMap default/fresh",
        "### [Deployment checkout in prod-eu/shop](<kubetend://open?",
        "Promote 1 field",
        "LOG_LEVEL: warn <hidden>",
    ] {
        assert!(handover.contains(part), "{part} is not in {handover}");
    }
    assert!(!handover.contains("demo-only"), "{handover}");
}
