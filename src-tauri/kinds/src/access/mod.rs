//! Who may do what by RBAC, decided as the API server's RBAC authorizer decides it.

mod policy_rule;
mod subject;

use std::{collections::HashMap, sync::Arc};

pub use policy_rule::{AccessRequest, PolicyRule};
use serde::Serialize;
pub use subject::{Subject, SubjectKind};

use crate::{
    Object,
    builtin::rbac::{Binding, Role},
    summary::Target,
};

/// A subject that may make a request, and what allows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AllowedSubject {
    /// The subject, as the binding names it.
    #[serde(flatten)]
    pub subject: Subject,
    /// The RoleBinding or the ClusterRoleBinding.
    pub binding: Target,
    /// The Role or the ClusterRole.
    pub role: Target,
}

/// A role that a subject has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GrantedRole {
    /// The rules hold in the binding's namespace, or everywhere if it has none.
    pub binding: Target,
    /// The Role or the ClusterRole.
    pub role: Target,
    /// The group that the binding names, if it does not name the subject itself.
    pub group: Option<String>,
    /// Null if the role does not exist, or cannot be read.
    pub rules: Option<Vec<PolicyRule>>,
}

/// The roles and the bindings of one cluster.
pub struct Rbac<'a> {
    context: &'a str,
    roles: HashMap<Target, &'a Role>,
    bindings: Vec<(Target, &'a Binding)>,
}

impl<'a> Rbac<'a> {
    /// `objects` are Roles, ClusterRoles and their bindings, in any order.
    pub fn new(context: &'a str, objects: &'a [Arc<Object>]) -> Self {
        let target = |object: &Object| Target::of_object(context, object);
        let roles = objects.iter().filter_map(|object| Some((target(object), object.as_kind()?))).collect();
        let mut bindings: Vec<_> = objects.iter().filter_map(|it| Some((target(it), it.as_kind()?))).collect();
        bindings.sort_by(|(left, _), (right, _)| left.cmp(right));
        Self { context, roles, bindings }
    }

    /// Returns the subjects in order. A subject comes once for each binding that allows the request.
    pub fn who_can(&self, request: &AccessRequest) -> Vec<AllowedSubject> {
        let mut allowed = Vec::new();
        for (target, binding) in &self.bindings {
            let is_in_scope = target.namespace.is_empty() || target.namespace == request.namespace;
            let role = binding.role(self.context);
            let allows = |role: &&Role| role.rules.iter().any(|rule| rule.allows(request));
            if is_in_scope && self.roles.get(&role).is_some_and(allows) {
                let allow = |subject| AllowedSubject { subject, binding: target.clone(), role: role.clone() };
                allowed.extend(binding.subjects().map(allow));
            }
        }
        allowed.sort_by(|left, right| left.subject.cmp(&right.subject));
        allowed.dedup();
        allowed
    }

    /// Returns the roles that are bound to the subject itself first, and then those of its groups.
    pub fn roles_of(&self, subject: &Subject) -> Vec<GrantedRole> {
        let identities = subject.identities();
        let mut granted = Vec::new();
        for (target, binding) in &self.bindings {
            let Some(named) = identities.iter().find(|it| binding.subjects().any(|named| named == **it)) else {
                continue;
            };
            let role = binding.role(self.context);
            granted.push(GrantedRole {
                binding: target.clone(),
                group: (named.kind == SubjectKind::Group && named != subject).then(|| named.name.clone()),
                rules: self.roles.get(&role).map(|role| role.rules.clone()),
                role,
            });
        }
        granted.sort_by_key(|it| it.group.is_some());
        granted
    }
}
