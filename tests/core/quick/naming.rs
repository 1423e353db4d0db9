//! Labels, families and aliases. No server named here is contacted.

use std::collections::{BTreeMap, HashSet};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, editing::*};

const SHOP: &str = "arn:aws:eks:eu-west-1:123456789012:cluster/shop-prod";

fn labels(app: &App) -> Vec<String> {
    let mut labels: Vec<_> = app.list_contexts().contexts.into_iter().map(|context| context.label).collect();
    labels.sort();
    labels
}

fn labels_of(names: &[&str]) -> Vec<String> {
    labels(&App::on(&names.iter().map(|name| offline(name)).collect::<Vec<_>>()).1)
}

fn set_alias(app: &App, context: &str, alias: &str) -> Result<()> {
    app.run(app.set_alias(context, Some(alias)))
}

#[test]
fn each_providers_names_get_a_short_form_and_chosen_ones_stay() {
    let eksctl = "shop.us-east-2.eksctl.io";
    let aks = "shop-dns-1a2b.hcp.westeurope.azmk8s.io:443";
    let private = "x.0f.privatelink.eastus2.azmk8s.io";
    let ocp = "api-ocp-east-example-com:6443";
    let api = "api.ocp-east.example.com:6443";
    let admin = format!("kube:admin/{ocp}");
    // The context, its cluster, its user and its server; then its label and its family.
    #[rustfmt::skip]
    let cases = [
        (SHOP, SHOP, SHOP, "a.invalid", "shop-prod · eu-west-1", Some("EKS")),
        ("arn:aws-us-gov:eks:us-gov-west-1:1:cluster/tax", "c", "u", "a.invalid", "tax · us-gov-west-1", Some("EKS")),
        ("ann@example.com@shop.us-east-2.eksctl.io", eksctl, "u", "a.invalid", "shop · us-east-2", Some("EKS")),
        ("mine", SHOP, "u", "a.invalid", "mine", Some("EKS")),
        ("by-host", "c", "u", "AB12.gr7.eu-west-1.eks.amazonaws.com", "by-host", Some("EKS")),
        ("gke_acme-1_europe-west1-b_shop", "c", "u", "a.invalid", "shop · europe-west1-b", Some("GKE")),
        ("connectgateway_acme-1_global_edge", "c", "u", "a.invalid", "edge · global", Some("GKE")),
        ("shop", "shop", "clusterUser_rg_shop", aks, "shop · westeurope", Some("AKS")),
        ("shop-admin", "shop", "clusterAdmin_rg_shop", private, "shop-admin · eastus2", Some("AKS")),
        ("mine", "shop", "clusterUser_rg_shop", aks, "mine", Some("AKS")),
        ("web/api-ocp-east-example-com:6443/kube:admin", ocp, &admin, api, "ocp-east · web", Some("OpenShift")),
        ("web/10-0-0-1:8443/developer", "c", "u", "10.0.0.1:8443", "10.0.0.1 · web", Some("OpenShift")),
        ("mine", ocp, &admin, api, "mine", Some("OpenShift")),
        ("tele.example.com-shop-eu", "tele.example.com", "tsh", "a.invalid", "shop-eu", Some("Teleport")),
        ("mine", "tele.example.com", "tsh", "a.invalid", "mine", Some("Teleport")),
        ("kind-dev", "kind", "u", "a.invalid", "kind-dev", None),
        ("gke_old_test_one", "c", "u", "a.invalid", "gke_old_test_one", None),
        ("team/app/dev", "c", "u", "a.invalid", "team/app/dev", None),
        ("arn:aws:eks:::cluster/", "c", "u", "a.invalid", "arn:aws:eks:::cluster/", None),
        ("@..eksctl.io", "c", "u", "a.invalid", "@..eksctl.io", None),
    ];
    let home = Home::default();
    for (name, cluster, user, server, label, family) in cases {
        let exec = json!({ "apiVersion": "client.authentication.k8s.io/v1beta1", "command": format!("/bin/{user}") });
        let config = json!({
            "contexts": [{ "name": name, "context": { "cluster": cluster, "user": user } }],
            "clusters": [{ "name": cluster, "cluster": { "server": format!("https://{server}") } }],
            "users": [{ "name": user, "user": { "exec": exec } }],
        });
        home.write("config", config.to_string());
        let context = options(&home).read_contexts().contexts.remove(0);
        assert_eq!((&*context.label, context.family.as_deref(), &*context.id), (label, family, name));
    }
}

#[test]
fn only_equal_short_forms_gain_what_tells_them_apart() {
    assert_eq!(
        labels_of(&[SHOP, &SHOP.replace("1234", "9999"), &SHOP.replace("eu-", "us-")]),
        ["shop-prod · eu-west-1 · 123456789012", "shop-prod · eu-west-1 · 999956789012", "shop-prod · us-west-1"]
    );
    assert_eq!(
        labels_of(&["gke_a_us-east1_web", "gke_b_us-east1_web", "ann@db.r-1.eksctl.io", "bob@db.r-1.eksctl.io"]),
        ["db · r-1 · ann", "db · r-1 · bob", "web · us-east1 · a", "web · us-east1 · b"]
    );
    assert_eq!(labels_of(&["web/api-x:6443/ann", "web/api-x:6443/bob"]), ["x · web · ann", "x · web · bob"]);
}

#[test]
fn no_name_can_look_like_another_contexts_label() {
    assert_eq!(
        labels_of(&[SHOP, "shop-prod · eu-west-1", "shop-prod · eu-west-1 · 123456789012"]),
        ["shop-prod · eu-west-1", "shop-prod · eu-west-1 · 123456789012", "shop-prod · eu-west-1 · 123456789012 · 2"]
    );
    assert_eq!(labels_of(&["a", "a ", "a\u{200B}", "a · 2"]), ["a", "a  · 3", "a · 2", "a\u{200B} · 4"]);
}

#[test]
fn files_that_each_define_default_are_told_apart_also_in_summaries() {
    let (home, app) = App::on(&[offline("default"), offline("other")]);
    let add = |file: &str| {
        let path = home.write(file, Home::config_text(&[offline("default")]));
        app.run(app.add_source(&path)).unwrap();
        format!("{}#default", path.display())
    };
    let lab = add("lab.yaml");
    assert_eq!(labels(&app), ["default · config", "default · lab.yaml", "other"]);
    assert_eq!(app.run(app.edit(delete(&[&lab], false))).unwrap().summary, "Deleted default · lab.yaml");
    app.run(app.edit(delete(&["default"], false))).unwrap();
    let ids = ["a/.kube/config", "b/.kube/config", "c/config"].map(add);
    assert_eq!(labels(&app), ["default · a/.kube/config", "default · b/.kube/config", "default · c/config", "other"]);
    assert_eq!(app.run(app.edit(delete(&[&ids[0], &ids[1]], false))).unwrap().summary, "Deleted 2 contexts");
}

#[test]
fn an_alias_is_kept_in_the_settings_and_follows_a_rename() {
    let (home, app) = App::on(&[offline(SHOP)]);
    let before = home.read("config");
    set_alias(&app, SHOP, "  Shop 🇪🇺 ").unwrap();
    assert!(matches!(app.drain()[..], [Event::ConfigChanged]));
    assert_eq!((labels(&app), home.read("config")), (vec!["Shop 🇪🇺".into()], before));

    home.kubectl(&format!("config rename-context {SHOP} shop"));
    app.next_change();
    let stored: Json = serde_json::from_str(&home.read("state/settings.json")).unwrap();
    assert_eq!((&stored["version"], &stored["aliases"]), (&json!(1), &json!({ "shop": "Shop 🇪🇺" })));
    assert_eq!(App::open(&home).list_contexts().contexts[0].alias.as_deref(), Some("Shop 🇪🇺"));
    for nothing in [None, Some(" ")] {
        set_alias(&app, "shop", "SHOP").unwrap();
        app.run(app.set_alias("shop", nothing)).unwrap();
        assert_eq!((labels(&app), &app.list_contexts().contexts[0].alias), (vec!["shop".into()], &None));
    }
}

#[test]
fn an_alias_that_is_malformed_or_could_be_taken_for_another_context_is_refused() {
    let (_home, app) = App::on(&[offline(SHOP), offline("dev"), offline("qa")]);
    set_alias(&app, SHOP, "Main shop").unwrap();
    let refusal = |alias: &str| set_alias(&app, "dev", alias).unwrap_err().code;
    for alias in ["a\nb", "a\u{1B}[2J", "\u{202E}dorp", "q\u{200B}a", &"é".repeat(61)] {
        assert_eq!(refusal(alias), ErrorCode::InvalidArgument, "{alias:?}");
    }
    for alias in ["qa", "QA", "q\u{200D}a", SHOP, "shop-prod · eu-west-1", "main \u{A0}shop"] {
        assert_eq!(refusal(alias), ErrorCode::Conflict, "{alias:?}");
    }
    assert_eq!(set_alias(&app, "gone", "x").unwrap_err().code, ErrorCode::UnknownContext);
    assert_eq!(labels(&app), ["Main shop", "dev", "qa"]);
}

#[test]
fn an_alias_gives_way_to_a_context_that_comes_later() {
    let (home, app) = App::on(&[offline("dev")]);
    set_alias(&app, "dev", "prod").unwrap();
    home.write_config(&[offline("dev"), offline("prod")]);
    app.next_change();
    let shown: Vec<_> = app.list_contexts().contexts.into_iter().map(|it| (it.name, it.label, it.alias)).collect();
    assert_eq!(json!(shown), json!([["dev", "dev", "prod"], ["prod", "prod", null]]));
}

#[test]
fn aliases_that_were_edited_by_hand_are_checked_too() {
    let home = Home::default();
    home.write_config(&["a", "b", "c", "d"].map(offline));
    let aliases = json!({ "a": "same", "b": "Same", "c": "two\nlines", "d": " fine " });
    home.write("state/settings.json", json!({ "version": 1, "aliases": aliases }).to_string());
    assert_eq!(labels(&App::open(&home)), ["a", "b", "c", "fine"]);
}

#[test]
fn labels_are_distinct_even_if_thousands_of_contexts_clash() {
    let arns = (0..2500).map(|account| format!("arn:aws:eks:eu-west-1:{account}:cluster/shop"));
    let unseen = |number: usize| format!("{number:b}").replace('0', "\u{200B}").replace('1', "\u{200C}");
    let names: Vec<_> = arns.chain((0..2500).map(|number| format!("same{}", unseen(number)))).collect();
    let home = Home::default();
    home.write_config(&names.iter().map(|name| offline(name)).collect::<Vec<_>>());
    let aliases: BTreeMap<_, _> = names.iter().step_by(2).map(|name| (name, "one for all")).collect();
    home.write("state/settings.json", json!({ "version": 1, "aliases": aliases }).to_string());
    assert_eq!(labels(&App::open(&home)).into_iter().collect::<HashSet<_>>().len(), names.len());
}
