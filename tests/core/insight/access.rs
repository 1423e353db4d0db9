//! Who can do what, compared with the server's own access reviews.

use std::collections::BTreeSet;

use super::*;

const RBAC: &str = "rbac.authorization.k8s.io";
const NAMESPACES: [&str; 2] = ["shop", "default"];
/// Each user's name, its groups, and the subjects by which a binding can name it.
const USERS: [(&str, &[&str], &[&str]); 4] = [
    ("ann", &[], &["User /ann"]),
    ("bob", &["ops"], &["User /bob", "Group /ops"]),
    ("system:serviceaccount:shop:bot", &[], &["ServiceAccount shop/bot", "User /system:serviceaccount:shop:bot"]),
    ("system:serviceaccount:default:bot", &[], &["ServiceAccount default/bot"]),
];

fn pick<T: Copy>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn random_rule(random: &mut fastrand::Rng, is_cluster_role: bool) -> Json {
    let verbs = [pick(random, &["get", "delete", "*"]), pick(random, &["get", "list"])];
    if is_cluster_role && random.u8(..6) == 0 {
        return json!({ "verbs": verbs, "nonResourceURLs": [pick(random, &["/own", "/own/*", "/o*", "*"])] });
    }
    let resources =
        ["pods", "pods/log", "pods/*", "*/scale", "deployments", "deployments/scale", "nodes", "namespaces", "*"];
    json!({
        "verbs": verbs,
        "apiGroups": [pick(random, &["", "", "apps", "*"])],
        "resources": [pick(random, &resources), pick(random, &resources[..8])],
        "resourceNames": pick(random, &[&[][..], &[], &["shop"], &["*"], &["shop", "web"]]),
    })
}

fn create_random_rbac(api: &Api, random: &mut fastrand::Rng) {
    let object = |kind: &str, namespace: Option<&str>, name: String| json!({ "apiVersion": format!("{RBAC}/v1"), "kind": kind, "metadata": { "name": name, "namespace": namespace } });
    for namespace in [None, Some("shop"), Some("default")] {
        let scope = if namespace.is_some() { "" } else { "Cluster" };
        for number in 0..6 {
            let mut role = object(&format!("{scope}Role"), namespace, format!("role-{number}"));
            role["rules"] = (0..2).map(|_| random_rule(random, namespace.is_none())).collect();
            api.create(role);
            let subjects = [
                json!({ "kind": "User", "name": pick(random, &USERS[..3]).0 }),
                json!({ "kind": "Group", "name": pick(random, &["ops", "ann"]) }),
                json!({ "kind": "ServiceAccount", "name": "bot", "namespace": pick(random, &NAMESPACES) }),
                json!({ "kind": "ServiceAccount", "name": "bot" }),
            ];
            let mut binding = object(&format!("{scope}RoleBinding"), namespace, format!("binding-{number}"));
            let kind = if namespace.is_some() && random.bool() { "Role" } else { "ClusterRole" };
            // There is no role-6.
            binding["roleRef"] = json!({ "apiGroup": RBAC, "kind": kind, "name": format!("role-{}", random.u8(..7)) });
            binding["subjects"] = json!([subjects[random.usize(..3 + usize::from(namespace.is_some()))]]);
            api.create(binding);
        }
    }
}

/// Returns the question, and the attributes that the same request would have.
fn random_request(random: &mut fastrand::Rng) -> (Json, (&'static str, Json)) {
    let verb = pick(random, &["get", "list", "delete"]);
    let name = pick(random, &["", "shop", "web"]);
    let namespace = pick(random, &["", "shop", "default"]);
    let (typed, group, resource, subresource, real_namespace) = pick(
        random,
        &[
            ("po", "", "pods", "", namespace),
            ("pods/log", "", "pods", "log", namespace),
            ("deploy", "apps", "deployments", "", namespace),
            ("deployments.apps/scale", "apps", "deployments", "scale", namespace),
            ("nodes", "", "nodes", "", ""),
            ("ns", "", "namespaces", "", name),
            ("/own", "", "", "", ""),
            ("/own/part", "", "", "", ""),
        ],
    );
    let question = json!({ "about": "whoCan", "context": "lab", "verb": verb, "resource": typed, "namespace": namespace, "name": name });
    let attributes = match resource {
        "" => ("nonResourceAttributes", json!({ "verb": verb, "path": typed })),
        _ => (
            "resourceAttributes",
            json!({ "verb": verb, "group": group, "resource": resource, "subresource": subresource, "namespace": real_namespace, "name": name }),
        ),
    };
    (question, attributes)
}

#[test]
fn who_can_agrees_with_subject_access_reviews_on_random_roles_and_bindings() {
    for seed in 1..=3 {
        let cluster = Cluster::start();
        let mut random = fastrand::Rng::with_seed(seed);
        create_random_rbac(&cluster.api, &mut random);
        let (_home, app) = open(&cluster);
        let mut outcomes = BTreeSet::new();
        for _ in 0..60 {
            let (question, (field, attributes)) = random_request(&mut random);
            let server_allows = |(user, groups, _): (&str, &[&str], _)| {
                let review = json!({ "spec": { "user": user, "groups": groups, field: attributes } });
                let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
                cluster.api.json("POST", path, Some(&review)).unwrap()["status"]["allowed"] == true
            };
            let agrees = |answer: &Json| {
                let name =
                    |it: &Json| format!("{} {}/{}", text(&it["kind"]), text(&it["namespace"]), text(&it["name"]));
                let subjects: Vec<_> = items(&answer["subjects"]).iter().map(name).collect();
                let listed = USERS.map(|(.., names)| subjects.iter().any(|subject| names.contains(&subject.as_str())));
                let allowed = USERS.map(server_allows);
                if listed == allowed {
                    Ok(())
                } else {
                    Err(format!("seed {seed}, {question}: {listed:?}, not {allowed:?}"))
                }
            };
            app.answers(&app.ask(question.clone()), agrees, Ok(()));
            outcomes.insert(server_allows(USERS[1]));
        }
        assert_eq!(outcomes.len(), 2, "seed {seed} allows everything or nothing");
    }
}

#[test]
fn a_service_account_has_its_own_roles_and_those_of_its_groups() {
    let cluster = Cluster::start();
    let rule = json!({ "apiGroups": [""], "resources": ["secrets"], "verbs": ["get"] });
    cluster.api.grant("system:serviceaccount:shop:bot", Some("shop"), rule);
    let (_home, app) = open(&cluster);
    let subject = json!({ "kind": "ServiceAccount", "namespace": "shop", "name": "bot" });
    let insight = app.ask(json!({ "about": "rolesOf", "context": "lab", "subject": subject }));
    let frame = app.answers(&insight, |answer| answer["roles"][0]["rules"][0]["resources"].clone(), json!(["secrets"]));
    let discovery = items(&frame["answer"]["roles"]).iter().find(|it| it["role"]["name"] == "system:discovery");
    assert_eq!(discovery.unwrap()["group"], "system:authenticated");
}
