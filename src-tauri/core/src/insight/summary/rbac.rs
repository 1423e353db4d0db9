//! Summarizes roles, role bindings and service accounts.

use kubetend_common::{WatchRequest, text::count};
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{list, meta, plain, template, text};
use serde_json::Value as Json;

use super::{
    Fact,
    builder::SummaryBuilder,
    format::{format_if_set, join_array, join_non_empty, join_with_commas},
};
use crate::insight::{Target, reader::all_objects};

/// A RoleBinding or a ClusterRoleBinding.
struct Binding {
    target: Target,
    object: Json,
}

struct BindingList {
    bindings: Vec<Binding>,
    is_complete: bool,
}

fn rbac_resource(kind: &str) -> String {
    format!("{}s.rbac.authorization.k8s.io", kind.to_lowercase())
}

fn add_rules(builder: &mut SummaryBuilder<'_>, role: &Json) {
    builder.start_chapter("May").is_list = true;
    for rule in list(&role["rules"]) {
        builder.add_fact(rule_row(rule));
    }
}

fn rule_row(rule: &Json) -> Fact {
    let resources = join_array(&rule["resources"]) + &join_array(&rule["nonResourceURLs"]);
    let groups: Vec<_> = list(&rule["apiGroups"]).iter().map(text).filter(|group| !group.is_empty()).collect();
    let groups = format_if_set("({})", &groups.join(", ").into());
    let names = format_if_set("named {}", &join_array(&rule["resourceNames"]).into());
    let title = join_non_empty([resources, groups, names], " ");
    let allows_every_verb = list(&rule["verbs"]).iter().any(|verb| verb == "*");
    if allows_every_verb {
        Fact::new(&title, "anything").with_tone(Tone::Warning)
    } else {
        Fact::new(&title, join_array(&rule["verbs"]))
    }
}

fn describe_subject(subject: &Json) -> String {
    format!("{} {}{}", text(&subject["kind"]), format_if_set("{}/", &subject["namespace"]), text(&subject["name"]))
}

fn describe_scope(binding: &Json) -> String {
    match meta(binding, "namespace") {
        "" => "in the whole cluster".into(),
        namespace => format!("in {namespace}"),
    }
}

/// Returns the bindings that have the object's name in any field. The caller checks which field that is.
fn candidate_bindings(builder: &mut SummaryBuilder<'_>, with_cluster_bindings: bool) -> BindingList {
    let target = builder.target;
    let mut requests = vec![all_objects(&target.source(), &rbac_resource("RoleBinding"))];
    if with_cluster_bindings {
        requests.push(WatchRequest::new(&target.context, rbac_resource("ClusterRoleBinding")));
    }
    let mut found = BindingList { bindings: Vec::new(), is_complete: true };
    for request in requests {
        let snapshot = builder.reader.watch(request.clone());
        for object in snapshot.objects_containing(&target.name) {
            let target = Target::of_object(&target.context, &request.resource, &object);
            found.bindings.push(Binding { target, object });
        }
        found.is_complete &= snapshot.is_complete;
    }
    found
}

pub fn summarize_role(builder: &mut SummaryBuilder<'_>) {
    let role = builder.object;
    add_rules(builder, role);
    let BindingList { bindings, is_complete } = candidate_bindings(builder, role["kind"] == "ClusterRole");
    let mut subject_rows = Vec::new();
    for Binding { target, object: binding } in &bindings {
        let role_ref = &binding["roleRef"];
        if role_ref["kind"] != role["kind"] || role_ref["name"] != *builder.target.name {
            continue;
        }
        for subject in list(&binding["subjects"]) {
            subject_rows.push(Fact::new(&describe_subject(subject), describe_scope(binding)).with_link(target.clone()));
        }
    }
    let rules = count(list(&role["rules"]).len(), "rule");
    let sentence = if is_complete {
        format!("It has {rules}, and is given to {}", count(subject_rows.len(), "subject"))
    } else {
        format!("It has {rules}")
    };
    builder.set_health(Tone::Plain, sentence);
    builder.add_list("Given to", subject_rows, None);
}

pub fn summarize_binding(builder: &mut SummaryBuilder<'_>) {
    let binding = builder.object;
    let context = &builder.target.context;
    let subjects = list(&binding["subjects"]);
    let kind = text(&binding["roleRef"]["kind"]);
    let name = text(&binding["roleRef"]["name"]);
    let role_namespace = if kind == "Role" { &builder.target.namespace } else { "" };
    let role_target = Target::new(context, &rbac_resource(kind), role_namespace, name);

    let subject_count = count(subjects.len(), "subject");
    builder
        .set_health(Tone::Plain, format!("It gives the {kind} {name} to {subject_count} {}", describe_scope(binding)));
    builder.add_fact(Fact::new(kind, name).with_link(role_target.clone()));
    builder.mark_last_fact_if_missing(&role_target, false);
    let rows = subjects.iter().map(|subject| subject_row(context, binding, subject)).collect();
    builder.add_list("Who", rows, None);
    let role = builder.reader.watch_object(&role_target).unwrap_or_default();
    add_rules(builder, &role);
}

fn subject_row(context: &str, binding: &Json, subject: &Json) -> Fact {
    let row = Fact::new(&describe_subject(subject), "");
    if subject["kind"] != "ServiceAccount" {
        return row;
    }
    let namespace = subject["namespace"].as_str().unwrap_or(meta(binding, "namespace"));
    row.with_link(Target::new(context, "serviceaccounts", namespace, text(&subject["name"])))
}

pub fn summarize_service_account(builder: &mut SummaryBuilder<'_>) {
    let account = builder.target;
    let pull_secrets = list(&builder.object["imagePullSecrets"]).iter().map(|secret| plain(&secret["name"]));
    builder.add_text("Pull secrets", join_with_commas(pull_secrets));
    let is_this_account = |subject: &Json| {
        subject["kind"] == "ServiceAccount"
            && subject["name"] == *account.name
            && subject["namespace"].as_str().is_none_or(|namespace| namespace == account.namespace)
    };
    let mut role_rows = Vec::new();
    for Binding { target, object: binding } in candidate_bindings(builder, true).bindings {
        if list(&binding["subjects"]).iter().any(is_this_account) {
            let role = format!("{} {}", text(&binding["roleRef"]["kind"]), text(&binding["roleRef"]["name"]));
            role_rows.push(Fact::new(&role, describe_scope(&binding)).with_link(target));
        }
    }
    builder.add_list("Roles", role_rows, None);
    builder.add_users_where(|object| {
        template(object).is_some_and(|pod| pod["spec"]["serviceAccountName"] == *account.name)
    });
}
