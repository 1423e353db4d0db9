//! Each folder of `cases/` holds files, a `KUBECONFIG` value, and what kubectl 1.34 made of them.

use std::{fs, path::Path, process::Command};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

pub fn summary(list: &ContextList) -> Json {
    let fields = |it: &ContextInfo| json!({ "name": it.name, "cluster": it.cluster, "user": it.user, "namespace": it.namespace, "server": it.server });
    json!({ "currentContext": list.current_context, "contexts": list.contexts.iter().map(fields).collect::<Json>() })
}

fn read(content: impl AsRef<[u8]>) -> ContextList {
    let home = Home::default();
    home.write("config", content);
    options(&home).read_contexts()
}

#[test]
fn every_case_reads_as_in_kubectl() {
    let home = Home::default();
    let cases: Vec<_> = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases"))
        .unwrap()
        .map(|case| std::path::absolute(case.unwrap().path()).unwrap())
        .collect();
    assert_eq!(cases.len(), 51);
    for case in cases {
        let files = fs::read_to_string(case.join("KUBECONFIG")).unwrap();
        let files = files.trim_end().split(':').map(|file| if file.is_empty() { file.into() } else { case.join(file) });
        let list = options(&home).kubeconfigs(files).read_contexts();
        let expected: Json = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        if expected["error"] == true {
            assert!(
                list.problems.iter().any(|problem| Path::new(&problem.source).starts_with(&case)),
                "{case:?}: {list:?}"
            );
            assert!(!case.ends_with("list-one-broken") || !list.contexts.is_empty());
        } else {
            assert_eq!(summary(&list), expected, "{case:?}: {:?}", list.problems);
        }
    }
}

#[test]
fn loose_yaml_that_kubectl_takes_is_taken() {
    let home = Home::default();
    for text in [
        "{\n\t\"contexts\": [\n\t\t{\"name\":\t\"a/b\", \"context\": {\"namespace\": \"\\u00e9\"}}\n\t]\n}".to_owned(),
        "contexts: [\n{name: a, context: {\nnamespace: x}}\n]\n".into(),
        "contexts:\n- name: a\n  context: {\n    namespace: x\n  }\n".into(),
        "contexts:\n- name: \"a\nb\"\n  context: {}\n".into(),
        "contexts:\n- name:\ta\n  context:\n    namespace: x\t# why\n".into(),
        "%YAML 1.1\n---\ncontexts:\r\n- name: !!str 7\r\n  context:\r\n    namespace: >-\r\n      x\r\n...\n[broken"
            .into(),
        "contexts:\n- name: 2024-01-01\n  context: {namespace: '1e3'}\n- name: 1.2.3\n  context: {namespace: 1:20}\n"
            .into(),
    ] {
        home.write("config", &text);
        let list = options(&home).read_contexts();
        assert_eq!(
            summary(&list),
            crate::differential::kubectl_summary(&mut home.kubectl_command()).expect(&text),
            "{text}: {:?}",
            list.problems
        );
    }
}

#[test]
fn the_first_files_user_wins_whole_and_paths_resolve_beside_the_listed_file() {
    let server = ScriptedServer::pods(|exchange| {
        let name = exchange.header("authorization").unwrap_or("none").replace(' ', "-");
        if exchange.is_watch() { exchange.quiet_watch() } else { exchange.json(200, &pod_list(&[&name], json!({}))) }
    });
    let home = Home::default();
    let cluster = json!({ "server": server.url(), "certificate-authority": "../ca.crt" });
    let real = home.write(
        "elsewhere/real",
        Home::config_text(&[("a", cluster, json!({ "tokenFile": "token", "token": "inline" }))]),
    );
    home.write("elsewhere/token", "beside-the-target");
    home.write("listed/token", "beside-the-link\n");
    home.write("ca.crt", &server.authority.pem);
    symlink(real, home.path("listed/config")).unwrap();
    home.write_config(&[("a", json!({}), json!({ "username": "second", "password": "file" }))]);
    let app = App::with(options(&home).kubeconfigs([home.path("listed/config"), home.config()]));
    assert_eq!(app.keys(&app.live("a", "pods")), ["Bearer-beside-the-link"]);
    assert!(app.list_contexts().problems[0].message.contains("is hidden by one of the same name in"));
}

#[test]
fn an_unusable_context_is_listed_with_its_reason_and_hides_no_other() {
    let exec = |fields: Json| json!({ "exec": fields });
    let server = || offline("").1;
    let cases = [
        (
            "no-ca",
            json!({ "server": "https://cluster.invalid", "certificate-authority": "gone.crt" }),
            json!({}),
            "gone.crt does not exist",
        ),
        (
            "bad-data",
            json!({ "server": "https://cluster.invalid", "certificate-authority-data": "!" }),
            json!({}),
            "must be valid base64",
        ),
        ("bad-url", json!({ "server": "https://" }), json!({}), "is not a URL"),
        (
            "bad-proxy",
            json!({ "server": "https://cluster.invalid", "proxy-url": "ftp://x" }),
            json!({}),
            "proxy-url needs",
        ),
        ("newline", server(), token("a\nb"), "line break"),
        ("no-key", server(), json!({ "client-certificate-data": "AAAA" }), "no key"),
        ("gcp", server(), json!({ "auth-provider": { "name": "gcp" } }), "exec plugin"),
        (
            "old-exec",
            server(),
            exec(json!({ "command": "x", "apiVersion": "client.authentication.k8s.io/v1alpha1" })),
            "apiVersion",
        ),
    ];
    let contexts: Vec<_> = cases
        .iter()
        .map(|(name, cluster, user, _)| (*name, cluster.clone(), user.clone()))
        .chain([offline("sound")])
        .collect();
    let (_home, app) = App::on(&contexts);
    let list = app.list_contexts();
    let problem = |name: &str| list.contexts.iter().find(|context| context.name == name).unwrap().problem.clone();
    assert_eq!(problem("sound"), None);
    for (name, _, _, reason) in cases {
        assert!(problem(name).unwrap().contains(reason), "{name}: {:?}", problem(name));
        assert!(app.blocked(&app.start(name, "pods")).message.contains(reason));
    }
    assert_eq!(
        read("contexts: [{name: a, context: {cluster: gone}}]").problems[0].message,
        "context \"a\": cluster \"gone\" is not defined"
    );
}

#[test]
fn hostile_files_are_refused_with_the_cause() {
    let bomb: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let chain: String = (1..5000).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect();
    for (content, cause) in [
        (format!("a0: &a0 x\n{bomb}"), "too large"),
        (format!("a0: &a0 x\n{chain}"), "too deep"),
        ("[".repeat(100_000), "line 1"),
        ("- ".repeat(100_000), "too deep"),
        ("a: &a [*a]".into(), "line 1"),
        ("users:\n- name: a\n  user:\n    token: hunter2\n   oops: [\n".into(), "line 5"),
        ("kind: Config\n\0\0\0".into(), "line 2"),
    ] {
        let message = read(content).problems.remove(0).message;
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }
    let home = Home::default();
    fs::File::create(home.path("huge")).unwrap().set_len(65 << 20).unwrap();
    assert!(Command::new("mkfifo").arg(home.path("fifo")).status().unwrap().success());
    symlink("loop", home.path("loop")).unwrap();
    home.write_config(&[offline("sound")]);
    let list = App::with(options(&home).kubeconfigs(["huge", "fifo", "loop", "config"].map(|name| home.path(name))))
        .list_contexts();
    assert_eq!((list.contexts.len(), list.problems.len()), (1, 3));
    assert!(list.problems[0].message.contains("64 MiB") && list.problems[1].message.contains("pipe"));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let sound = include_bytes!("../cases/anchors-merge-keys/config");
    let mut random = fastrand::Rng::with_seed(7);
    let mut refused = 0;
    for _ in 0..1000 {
        let mut bytes = sound[..random.usize(sound.len() / 2..=sound.len())].to_vec();
        for _ in 0..random.usize(..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"&*<:-[]{}!|>'\"%@#?\t\n\xff\xc3").unwrap();
        }
        refused += usize::from(!read(bytes).problems.is_empty());
    }
    assert!((100..1000).contains(&refused), "{refused}");
}

#[test]
fn ten_thousand_contexts_are_ordinary() {
    let names: Vec<_> = (0..10_000).map(|number| format!("context-{number}")).collect();
    let list = read(Home::config_text(&names.iter().map(|name| offline(name)).collect::<Vec<_>>()));
    assert_eq!((list.contexts.len(), list.problems.len()), (10_000, 0));
}

#[test]
fn login_method_expiry_and_colour_are_read_locally() {
    let pair = Authority::default().client("someone");
    let certificate = json!({ "client-certificate-data": BASE64_STANDARD.encode(pair.certificate), "client-key-data": BASE64_STANDARD.encode(pair.key) });
    let jwt = token(&format!("x.{}.y", BASE64_URL_SAFE_NO_PAD.encode(r#"{"exp":1700000000}"#)));
    let list = read(Home::config_text(&[
        ("eu-prod1", json!({ "server": "https://prod.invalid" }), certificate),
        ("non-prod", offline("").1, jwt),
    ]));
    let facts: Vec<_> = list.contexts.iter().map(|it| (it.login, it.expires_at, it.mark.colour)).collect();
    assert_eq!(
        facts,
        [
            (LoginMethod::Certificate, Some(4_102_444_800_000), Some(Colour::Red)),
            (LoginMethod::Token, Some(1_700_000_000_000), None)
        ]
    );
}
