//! Roles, ClusterRoles, their bindings, and ServiceAccounts.

use kubetend_common::text::count;
use serde::Deserialize;

use crate::{
    Object,
    access::{PolicyRule, Subject, SubjectKind},
    effects::{ChangeSubject, Loss},
    health::Tone,
    meta::{LocalObjectReference, ObjectMeta, ObjectReference},
    reader::{ObjectList, Query},
    resources::{CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES, SERVICE_ACCOUNTS},
    rules::Rules,
    summary::{
        Fact, SummaryBuilder, Target,
        text::{FieldText, format_if_set, join_non_empty, join_with_commas},
    },
};

/// A Role or a ClusterRole.
#[derive(Default, Deserialize)]
pub struct Role {
    pub(crate) rules: Vec<PolicyRule>,
}

/// A RoleBinding or a ClusterRoleBinding.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    metadata: ObjectMeta,
    role_ref: ObjectReference,
    subjects: Vec<ObjectReference>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceAccount {
    image_pull_secrets: Vec<LocalObjectReference>,
    secrets: Vec<LocalObjectReference>,
}

impl Role {
    fn add_rules(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_list("Rules", self.rules.iter().map(rule_row).collect(), None);
    }
}

impl Rules for Role {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        self.add_rules(summary);
        let role = summary.object;
        let candidates = candidate_bindings(summary, &role.metadata.name, role.resource == CLUSTER_ROLES);
        let mut subject_rows = Vec::new();
        for (target, binding) in with_targets(summary, &candidates) {
            if binding.role_ref.kind != role.kind || binding.role_ref.name != role.metadata.name {
                continue;
            }
            for subject in &binding.subjects {
                subject_rows.push(Fact::new(&describe_subject(subject), binding.scope()).with_link(target.clone()));
            }
        }
        let mut sentence = count(self.rules.len(), "rule");
        if candidates.is_complete {
            sentence += &format!(", bound to {}", count(subject_rows.len(), "subject"));
        }
        summary.set_description(Tone::Plain, sentence);
        summary.add_list("Bound to", subject_rows, None);
    }
}

impl Binding {
    pub(crate) fn role(&self, context: &str) -> Target {
        match self.role_ref.kind.as_str() {
            "Role" => Target::new(context, ROLES, &self.metadata.namespace, &self.role_ref.name),
            _ => Target::new(context, CLUSTER_ROLES, "", &self.role_ref.name),
        }
    }

    pub(crate) fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.subjects.iter().filter_map(|reference| Subject::of_binding(reference, &self.metadata.namespace))
    }

    fn scope(&self) -> String {
        match self.metadata.namespace.as_str() {
            "" => "cluster-wide".into(),
            namespace => format!("in {namespace}"),
        }
    }

    fn subject_row(&self, context: &str, subject: &ObjectReference) -> Fact {
        let row = Fact::new(&describe_subject(subject), "");
        if subject.kind != "ServiceAccount" {
            return row;
        }
        let namespace = subject.namespace.as_ref().unwrap_or(&self.metadata.namespace);
        row.with_link(Target::new(context, SERVICE_ACCOUNTS, namespace, &subject.name))
    }
}

impl Rules for Binding {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let context = &summary.target.context;
        let ObjectReference { kind, name, .. } = &self.role_ref;
        let role_target = self.role(context);
        let subjects = count(self.subjects.len(), "subject");
        summary.set_description(Tone::Plain, format!("Grants the {kind} {name} to {subjects} {}", self.scope()));
        summary.add_fact(Fact::new(kind, name).with_link(role_target.clone()));
        summary.mark_last_fact_if_missing(&role_target, false);
        let rows = self.subjects.iter().map(|subject| self.subject_row(context, subject)).collect();
        summary.add_list("Subjects", rows, None);
        if let Some(role) = summary.reader.get(role_target.object_key()).as_deref().and_then(Object::as_kind::<Role>) {
            role.add_rules(summary);
        }
    }
}

impl Rules for ServiceAccount {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let account = summary.target;
        let pull_secrets = self.image_pull_secrets.iter().map(|secret| secret.name.to_text());
        summary.add_text("Image pull secrets", &join_with_commas(pull_secrets));
        summary.add_text("Mountable secrets", &join_with_commas(self.secrets.iter().map(|it| it.name.to_text())));

        let identities = Subject::new(SubjectKind::ServiceAccount, &account.namespace, &account.name).identities();
        let mut role_rows = Vec::new();
        // What every user may do says nothing about this account.
        for identity in identities.iter().filter(|it| it.name != "system:authenticated") {
            let name = &identity.name;
            let mut candidates = candidate_bindings(summary, name, true);
            // A binding of any namespace can name the account. The user may be unable to list those of all namespaces.
            let everywhere =
                summary.reader.list(Query { resource: ROLE_BINDINGS, mentioning: Some(name), ..Query::default() });
            candidates
                .objects
                .extend(everywhere.objects.into_iter().filter(|it| it.metadata.namespace != account.namespace));
            for (target, binding) in with_targets(summary, &candidates) {
                if binding.subjects().any(|subject| subject == *identity) {
                    let role = format!("{} {}", binding.role_ref.kind, binding.role_ref.name);
                    let is_group = identity.kind == SubjectKind::Group;
                    let through = if is_group { format!(", through the group {name}") } else { String::new() };
                    role_rows.push(Fact::new(&role, binding.scope() + &through).with_link(target));
                }
            }
        }
        summary.add_list("Roles", role_rows, None);
        summary.add_users_where(|object| {
            object.pod_spec().is_some_and(|spec| spec.service_account_name.as_ref() == Some(&account.name))
        });
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        Some(Loss::new(format!("The tokens that were issued for {title} stay invalid, even after an undo.")))
    }
}

fn rule_row(rule: &PolicyRule) -> Fact {
    let resources = rule.resources.to_text() + &rule.non_resource_urls.to_text();
    let groups = join_with_commas(rule.api_groups.iter().filter(|group| !group.is_empty()).cloned());
    let names = format_if_set("named {}", &rule.resource_names);
    let title = join_non_empty(&[&resources, &format_if_set("({})", &groups), &names], " ");
    if rule.verbs.iter().any(|verb| verb == "*") {
        Fact::new(&title, "* (all verbs)").with_tone(Tone::Warning)
    } else {
        Fact::new(&title, rule.verbs.to_text())
    }
}

fn describe_subject(subject: &ObjectReference) -> String {
    format!("{} {}{}", subject.kind, format_if_set("{}/", &subject.namespace), subject.name)
}

/// Lists the bindings that have `name` in any field. The caller checks which field that is.
fn candidate_bindings(summary: &mut SummaryBuilder<'_>, name: &str, with_cluster_bindings: bool) -> ObjectList {
    let mut listing = summary.list_mentioning(ROLE_BINDINGS, name);
    if with_cluster_bindings {
        let query = Query { resource: CLUSTER_ROLE_BINDINGS, mentioning: Some(name), ..Query::default() };
        let cluster_bindings = summary.reader.list(query);
        listing.objects.extend(cluster_bindings.objects);
        listing.is_complete &= cluster_bindings.is_complete;
    }
    listing
}

fn with_targets<'a>(summary: &SummaryBuilder<'_>, bindings: &'a ObjectList) -> Vec<(Target, &'a Binding)> {
    let context = &summary.target.context;
    bindings.objects.iter().filter_map(|object| Some((Target::of_object(context, object), object.as_kind()?))).collect()
}
