//! The chain of owners, and the list of GitOps objects.

use kubetend_testkit::gitops::{self, GitOps, application, application_set, git_repository, kustomization};

use super::*;

fn chain(answer: &Json) -> Vec<String> {
    let describe = |owner: &Json| {
        let origin = &owner["origins"][0];
        let parts = [
            &owner["target"]["context"],
            &owner["kind"],
            &owner["name"],
            &origin["path"],
            &origin["chart"],
            &owner["note"],
        ];
        parts.map(text).into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    };
    items(&answer["owners"]).iter().map(describe).collect()
}

fn owners_of(app: &App, resource: &str, name: &str, contexts: &[&str]) -> Insight {
    let mut question = about("owners", resource, "shop", name);
    question["contexts"] = json!(contexts);
    app.ask(question)
}

#[test]
fn a_pods_chain_leads_through_a_helm_release_to_the_commit() {
    let cluster = Cluster::start();
    let mut flux = GitOps::install(&cluster.api);
    let root = kustomization("root", "clusters/lab");
    flux.commit("clusters/lab", [root.clone(), kustomization("apps", "apps")]);
    flux.commit("apps", [gitops::helm_release("store", "charts/store")]);
    cluster.api.create(git_repository());
    cluster.api.create(root);
    flux.settle();
    let mut web = deployment("shop", "web", 1);
    web["metadata"]["labels"] =
        json!({ "helm.toolkit.fluxcd.io/name": "store", "helm.toolkit.fluxcd.io/namespace": "flux-system" });
    cluster.api.create(web.clone());
    let set = json!({ "metadata": { "ownerReferences": owner("apps/v1", "Deployment", "web") }, "spec": web["spec"] });
    cluster.api.create(in_shop("apps/v1", "ReplicaSet", &format!("web-{TEMPLATE_HASH}"), set));
    cluster.api.create(pod("shop", "web", 0, Health::Running));

    let (_home, app) = open(&cluster);
    let expected = [
        "lab ReplicaSet web-7d9c6b5f48",
        "lab Deployment web",
        "lab HelmRelease store charts/store",
        "lab Kustomization apps ./apps",
        "lab Kustomization root ./clusters/lab",
    ];
    let frame = app.answers(&owners_of(&app, "pods", &pod_name("web", 0), &[]), chain, expected);
    let origin = &frame["answer"]["owners"][3]["origins"][0];
    assert_eq!(
        (text(&origin["repository"]), text(&origin["revision"])),
        (gitops::REPOSITORY, &*format!("main@sha1:{}", flux.head()))
    );
    let pause = json!({ "action": "pauseOwners", "resource": "pods", "namespace": "shop", "name": pod_name("web", 0) });
    assert_eq!(app.make("lab", pause).objects.last().unwrap().title, "HelmRelease flux-system/store");
}

#[test]
fn an_application_is_found_in_another_context_only_if_it_deploys_to_another_cluster() {
    let lab = Cluster::start();
    let hub = Cluster::start();
    let mut argo = GitOps::install(&hub.api);
    argo.commit("shop", [deployment("shop", "web", 1)]);
    let set = object_path(&hub.api.create(application_set("shops", &application("shop", "shop"))));
    argo.settle();
    let mut web = deployment("shop", "web", 1);
    web["metadata"]["annotations"] = json!({ "argocd.argoproj.io/tracking-id": "shop:apps/Deployment:shop/web" });
    lab.api.create(web);

    let (_home, app) = App::on(&[lab.context("lab"), hub.context("hub")]);
    let insight = owners_of(&app, "deployments.apps", "web", &["lab", "hub"]);
    app.answers(&insight, chain, ["Application shop not found in any ticked context"]);
    for (server, expected) in [
        (
            json!("https://10.0.0.1"),
            "hub Application shop shop this may be the wrong Application: it deploys to https://10.0.0.1",
        ),
        (lab.entry()["server"].take(), "hub Application shop shop"),
    ] {
        hub.api.patch(&set, json!({ "spec": { "template": { "spec": { "destination": { "server": server } } } } }));
        argo.settle();
        app.answers(&insight, chain, [expected, "hub ApplicationSet shops"]);
    }
}

#[test]
fn the_list_says_what_each_object_waits_for_and_since_when_it_is_suspended() {
    let cluster = Cluster::start();
    let without_gitops = Cluster::start();
    let mut gitops = GitOps::install(&cluster.api);
    gitops.commit("shop", [deployment("shop", "web", 1), service("shop", "web")]);
    gitops.commit("till", [deployment("shop", "till", 1)]);
    let mut waiting = kustomization("late", "shop");
    waiting["spec"]["dependsOn"] = json!([{ "name": "shop" }, { "name": "typo" }]);
    for object in [
        git_repository(),
        kustomization("shop", "shop"),
        kustomization("typo", "shpo"),
        waiting,
        application("till", "till"),
    ] {
        cluster.api.create(object);
    }
    gitops.settle();

    let (_home, app) = App::on(&[cluster.context("lab"), without_gitops.context("plain")]);
    let insight = app.ask(
        json!({ "about": "gitops", "sources": [{ "context": "lab", "namespace": "shop" }, { "context": "plain" }] }),
    );
    let describe = |row: &Json| {
        let waits_for: Vec<_> = items(&row["waitsFor"]).iter().map(|it| text(&it["name"])).collect();
        let [name, verdict, state] = [&row["target"]["name"], &row["verdict"], &row["status"]["state"]].map(text);
        format!("{name}: {verdict}, {state}, manages {}, waits for {waits_for:?}", row["manages"])
    };
    let frame = app.answers(
        &insight,
        |answer| items(&answer["rows"]).iter().map(describe).collect::<Vec<_>>(),
        [
            "typo: Degraded, Not ready, manages null, waits for []",
            "late: Progressing, Not ready, manages null, waits for [\"typo\"]",
            "till: Healthy, Synced, manages 1, waits for []",
            "shop: Healthy, Ready, manages 2, waits for []",
            "deploy: Healthy, Ready, manages null, waits for []",
        ],
    );
    assert_eq!(frame["answer"]["rows"][0]["status"]["error"], "kustomization path not found: ./shpo");

    let before = jiff::Timestamp::now().as_second() * 1000;
    cluster.api.patch(
        &format!("{}?fieldManager=flux", object_path(&kustomization("shop", ""))),
        json!({ "spec": { "suspend": true } }),
    );
    let suspended = |answer: &Json| {
        let rows = items(&answer["rows"]).iter().filter(|row| row["suspendedSince"].as_i64() >= Some(before));
        rows.map(|row| format!("{} {}", text(&row["target"]["name"]), text(&row["verdict"]))).collect::<Vec<_>>()
    };
    app.answers(&insight, suspended, ["shop Suspended"]);
}
