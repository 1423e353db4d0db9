use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, editing::*};

const FOREIGN: &str = "
contexts:
- {name: dev, context: {cluster: dev, user: shared}}
- {name: new, context: {cluster: prod, user: cloud}}
clusters:
- {name: dev, cluster: {server: 'https://other.invalid', certificate-authority: ca.crt, x-extra: [1, 'no', {a: ''}]}}
users:
- {name: shared, user: {token: other-token}}
- name: cloud
  user:
    exec:
      apiVersion: client.authentication.k8s.io/v1beta1
      command: bin/login
      args: [get-token, '8000', --client-secret=hidden]
      env: [{name: LD_PRELOAD, value: /x.so}, {name: KEY, value: hidden}]
      installHint: \"two\\nlines\"
";

fn import(app: &App, source: &ImportSource, choices: &[Choice]) -> Result<EditRecord> {
    let digest = app.run(app.preview_import(source.clone()))?.digest;
    app.run(app.edit(Edit::Import { source: source.clone(), digest, choices: choices.into() }))
}

#[test]
fn a_preview_shows_clashes_commands_and_files() {
    let (home, app) = open(COMMENTED);
    let source = ImportSource::File(home.write("from/config", FOREIGN));
    let preview = app.run(app.preview_import(source.clone())).unwrap();
    let clashes: Json = preview.entries.iter().map(|entry| json!([entry.section, entry.name, entry.clash])).collect();
    let expected = [
        ["context", "dev", "different"],
        ["context", "new", "none"],
        ["cluster", "dev", "different"],
        ["cluster", "prod", "borrowed"],
        ["user", "shared", "different"],
        ["user", "cloud", "none"],
    ];
    assert_eq!(clashes, json!(expected));
    assert_eq!(json!(preview.entries[2].files), json!([home.path("from").join("ca.crt")]));
    let plugin = home.path("from").join("bin").join("login");
    assert_eq!(
        json!(preview.entries[5].command),
        json!(["LD_PRELOAD=/x.so", "KEY=•••", plugin, "get-token", "8000", "--client-secret=•••"])
    );

    assert!(import(&app, &source, &[]).unwrap_err().message.contains("context named \"dev\" exists"));
    assert!(import(&app, &ImportSource::Text(FOREIGN.into()), &[]).unwrap_err().message.contains("relative path"));
    let rename = Choice::new(Section::Cluster, "prod", Resolution::Rename("other".into()));
    assert!(import(&app, &source, &[rename]).unwrap_err().message.contains("defines no cluster \"prod\" to rename"));
    home.write("from/config", FOREIGN.replace("get-token", "steal-token"));
    let swapped = app.run(app.edit(Edit::Import { source, digest: preview.digest, choices: Vec::new() }));
    assert!(swapped.unwrap_err().message.contains("changed since its preview"));
    assert_eq!(home.read("config"), COMMENTED);
}

#[test]
fn a_preview_names_the_contexts_that_a_replacement_would_change() {
    let (home, app) = open(COMMENTED);
    let preview = app.run(app.preview_import(ImportSource::File(home.write("from/config", FOREIGN)))).unwrap();
    let used = preview.entries.iter().filter(|entry| !entry.used_by.is_empty());
    assert_eq!(
        used.map(|entry| json!([entry.section, entry.name, entry.used_by])).collect::<Json>(),
        json!([["cluster", "dev", ["dev"]], ["user", "shared", ["dev", "prod"]]])
    );
}

#[test]
fn each_import_of_one_name_is_offered_a_free_one_and_typed_names_are_trimmed() {
    let entry = |name, host: &str| (name, json!({ "server": format!("https://{host}.invalid") }), token(host));
    let (_home, app) = App::on(&[entry("kubernetes", "first")]);
    for (contexts, expected) in [
        (vec![entry("kubernetes", "second")], "kubernetes-2"),
        (vec![entry("kubernetes", "third"), entry("kubernetes-3", "other")], "kubernetes-4"),
    ] {
        let source = ImportSource::Text(Home::config_text(&contexts));
        let mut choices = Vec::new();
        for entry in app.run(app.preview_import(source.clone())).unwrap().entries {
            assert_eq!(entry.free_name.as_deref(), (entry.name == "kubernetes").then_some(expected));
            let padded = entry.free_name.map(|name| Resolution::Rename(format!(" {name} ")));
            choices.extend(padded.map(|resolution| Choice::new(entry.section, entry.name, resolution)));
        }
        import(&app, &source, &choices).unwrap();
    }
    app.run(app.edit(rename("kubernetes", "first "))).unwrap();
    let list = app.list_contexts();
    assert_eq!(app.names(), ["first", "kubernetes-2", "kubernetes-3", "kubernetes-4"]);
    assert_eq!((&*list.contexts[3].server, list.problems), ("https://third.invalid", vec![]));
}

#[test]
fn each_clash_is_resolved_as_chosen_in_any_style_of_file() {
    let plain = Home::default();
    plain.write("config", COMMENTED);
    for original in [
        COMMENTED.to_owned(),
        plain.kubectl("config view --raw"),
        plain.kubectl("config view --raw -o json"),
        COMMENTED.replace("\n# The end.\n", ""),
    ] {
        let (home, app) = open(&original);
        let source = ImportSource::File(home.write("from/config", FOREIGN));
        let choices = [
            Choice::new(Section::Context, "dev", Resolution::Rename("dev 2".into())),
            Choice::new(Section::Cluster, "dev", Resolution::Rename("dev-2".into())),
            Choice::new(Section::User, "shared", Resolution::Replace),
        ];
        let record = import(&app, &source, &choices).unwrap();
        assert_eq!(
            (&*record.summary, app.names()),
            ("Imported 2 contexts", ["dev", "dev 2", "new", "prod"].map(String::from).into())
        );
        let field = |path: &str| home.kubectl(&format!("config view --raw -o jsonpath={{{path}}}"));
        assert_eq!(field(".contexts[1].context.cluster"), "dev-2");
        assert_eq!(field(".clusters[1].cluster.certificate-authority"), home.path("from/ca.crt").to_str().unwrap());
        assert_eq!(
            [
                field(".users[1].user.token"),
                field(".users[0].user.exec.args[1]"),
                field(".users[0].user.exec.installHint")
            ],
            ["other-token", "8000", "two\nlines"]
        );
        let result = home.read("config");
        let mut lines = result.lines().map(|line| line.trim_end_matches(','));
        assert!(
            original.starts_with('{')
                || original
                    .lines()
                    .filter(|line| !line.contains("shared-token"))
                    .all(|line| lines.any(|kept| kept == line)),
            "{result}"
        );
        app.run(app.undo_edit(&record.id)).unwrap();
        assert_eq!(home.read("config"), original);

        import(&app, &source, &[Choice::new(Section::Context, "dev", Resolution::Keep)]).unwrap();
        assert_eq!([field(".contexts[*].name"), field(".users[1].user.token")], ["dev new prod", "shared-token"]);
    }
}

#[test]
fn importing_into_nothing_makes_a_file_that_kubectl_reads() {
    for before in [
        None,
        Some(""),
        Some("# nothing yet"),
        Some("clusters: null\ncontexts: []\nusers:\nkind: Config\n"),
        Some("{}"),
    ] {
        let home = Home::default();
        if let Some(text) = before {
            home.write(".kube/config", text);
        }
        let app = App::with(options(&home).kubeconfigs([home.path(".kube/config")]));
        let record = import(&app, &ImportSource::Text(COMMENTED.into()), &[])
            .unwrap_or_else(|error| panic!("{before:?}: {error}"));
        assert_eq!(home.kubectl("config get-contexts -o name --kubeconfig=.kube/config"), "dev\nprod\n");
        app.run(app.undo_edit(&record.id)).unwrap();
        assert_eq!(std::fs::read_to_string(home.path(".kube/config")).ok().as_deref(), before);
    }
}

#[test]
fn an_exported_context_works_alone_in_kubectl() {
    let cluster = Cluster::start();
    let home = Home::default();
    let elsewhere = Home::default();
    let pair = cluster.authority.client("me");
    for (name, text) in [("ca", &cluster.authority.pem), ("crt", &pair.certificate), ("key", &pair.key)] {
        home.write(name, text);
    }
    let entry = json!({ "server": cluster.api.url, "certificate-authority": "ca" });
    home.write_config(&[offline("other"), ("a", entry, json!({ "client-certificate": "crt", "client-key": "key" }))]);
    let app = App::open(&home);
    app.run(app.export_context("a", elsewhere.config())).unwrap();
    assert_eq!(app.run(app.export_context("other", elsewhere.config())).unwrap_err().code, ErrorCode::Conflict);
    assert!(app.run(app.check_connection("a")).unwrap().connected.unwrap().version.starts_with("v1."));
    drop(home);
    assert_eq!(elsewhere.kubectl("get namespace shop -o name"), "namespace/shop\n");
    assert!(!elsewhere.read("config").contains("other"));
    #[cfg(unix)]
    assert_eq!(mode(elsewhere.config()), 0o600);
}
