use super::*;

fn pair() -> ([Cluster; 2], Home, App) {
    let clusters = [Cluster::start(), Cluster::start()];
    let (home, app) = App::on(&[
        clusters[0].context("lab"),
        clusters[1].context("other"),
        ("limited", clusters[1].entry(), token(DEVELOPER_TOKEN)),
    ]);
    (clusters, home, app)
}

fn drift(resource: &str, contexts: &[&str]) -> Json {
    json!({ "about": "drift", "resource": resource, "sources": contexts.iter().map(|it| json!({ "context": it, "namespace": "shop" })).collect::<Json>() })
}

fn rows(answer: &Json) -> Vec<String> {
    let row = |it: &Json| {
        format!(
            "{} {} {}",
            text(&it["name"]),
            text(&it["sameness"]),
            items(&it["aspects"]).iter().map(text).collect::<Vec<_>>().join(",")
        )
    };
    items(&answer["rows"]).iter().map(|it| row(it).trim().to_owned()).collect()
}

fn compare(resource: &str, name: &str) -> Json {
    let side = |context| json!({ "context": context, "resource": resource, "namespace": "shop", "name": name });
    json!({ "about": "compare", "left": side("lab"), "right": side("other") })
}

fn differing(answer: &Json) -> Vec<String> {
    items(&answer["lines"])
        .iter()
        .filter(|it| it["differs"] == true)
        .map(|it| format!("{} | {}", text(&it["left"]).trim(), text(&it["right"]).trim()))
        .collect()
}

#[test]
fn drift_names_where_objects_differ_and_noise_is_no_difference() {
    let (clusters, home, app) = pair();
    for (at, cluster) in clusters.iter().enumerate() {
        let mut same = deployment("shop", "same", 2);
        same["metadata"]["annotations"] = json!({ "deployment.kubernetes.io/revision": at.to_string() });
        same["status"] = json!({ "replicas": at });
        let mut web = deployment("shop", "web", 1 + at);
        let container = &mut web["spec"]["template"]["spec"]["containers"][0];
        (container["image"], container["env"]) =
            (format!("web:{at}").into(), json!([{ "name": "A", "value": at.to_string() }]));
        for object in [
            same,
            web,
            service("shop", "web"),
            config_map("shop", "settings", json!({ "a": "1", "b": at.to_string() })),
        ] {
            cluster.api.create(object);
        }
    }
    clusters[0].api.create(deployment("shop", "only", 1));
    let insight = app.ask(drift("deployments.apps", &["lab", "other"]));
    let frame = app.answers(&insight, rows, ["web different image,replicas,env", "only missing", "same same"]);
    assert_eq!(frame["answer"]["rows"][0]["cells"][1]["text"], "web:1, 2 replicas");
    let sources = json!([{ "context": "lab" }, { "context": "other", "namespace": "default" }]);
    let narrower = app.ask(json!({ "about": "drift", "resource": "deployments.apps", "sources": sources }));
    app.answers(&narrower, rows, ["only unknown", "same unknown", "web unknown"]);
    home.kubectl("set resources deploy/same --namespace=shop --limits=cpu=1");
    app.answers(&insight, |it| rows(it)[0].clone(), "same different resources");
    app.answers(&app.ask(drift("configmaps", &["lab", "other"])), rows, ["settings different data: b"]);
    app.answers(&app.ask(drift("services", &["lab", "other"])), rows, ["web same"]);
    let expected = ["replicas: 1 | replicas: 2", "value: \"0\" | value: \"1\"", "image: web:0 | image: web:1"];
    app.answers(&app.ask(compare("deployments.apps", "web")), differing, expected);
    app.answers(&app.ask(compare("deployments.apps", "only")), |it| it["exists"].clone(), json!([true, false]));
}

#[test]
fn secrets_compare_with_neither_a_value_nor_a_digest_in_the_answer() {
    let (clusters, _home, app) = pair();
    for (at, cluster) in clusters.iter().enumerate() {
        let values = json!({ "stringData": { "same": "common-value", "token": format!("own-value-{at}") } });
        let mut secret = in_shop("v1", "Secret", "login", values.clone());
        secret["metadata"]["annotations"] = json!({ "copy": values.to_string() });
        cluster.api.create(secret);
    }
    let insight = app.ask(drift("secrets", &["lab", "other"]));
    let frames = [
        app.answers(&insight, rows, ["login different data: token"]),
        app.answers(
            &app.ask(compare("secrets", "login")),
            differing,
            ["token: \"<hidden: one value>\" | token: \"<hidden: another value>\""],
        ),
        app.answers(&app.ask(drift("secrets", &["lab", "limited"])), rows, ["login unknown"]),
    ];
    app.answers(&app.ask(drift("secret", &["lab", "other"])), rows, ["login different data: token"]);
    let said = json!(frames).to_string();
    assert!(!regex::Regex::new("-value|Y29tbW9u|b3duLXZh|[0-9a-f]{32}").unwrap().is_match(&said), "{said}");
    clusters[0].api.patch("/api/v1/namespaces/shop/secrets/login", json!({ "stringData": { "token": "own-value-1" } }));
    app.answers(&insight, rows, ["login same"]);
}
