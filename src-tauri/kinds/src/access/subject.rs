//! The users, groups and service accounts that bindings name.

use serde::{Deserialize, Serialize};

use crate::meta::ObjectReference;

const SERVICE_ACCOUNT_PREFIX: &str = "system:serviceaccount:";

/// The kind of a [`Subject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum SubjectKind {
    /// A user, by the name that the authenticator gives.
    User,
    /// A group of users.
    Group,
    /// A service account.
    ServiceAccount,
}

/// Whom a binding gives a role.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Subject {
    /// Its kind.
    pub kind: SubjectKind,
    /// `""` for a user and a group.
    #[serde(default)]
    pub namespace: String,
    /// Its name.
    pub name: String,
}

impl Subject {
    /// `namespace` counts only for a service account.
    pub fn new(kind: SubjectKind, namespace: &str, name: &str) -> Self {
        let namespace = if kind == SubjectKind::ServiceAccount { namespace } else { "" };
        Self { kind, namespace: namespace.into(), name: name.into() }
    }

    /// A service account without a namespace is in that of its binding.
    pub(crate) fn of_binding(reference: &ObjectReference, binding_namespace: &str) -> Option<Self> {
        let kind = match reference.kind.as_str() {
            "User" => SubjectKind::User,
            "Group" => SubjectKind::Group,
            "ServiceAccount" => SubjectKind::ServiceAccount,
            _ => return None,
        };
        let namespace = reference.namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or(binding_namespace);
        Some(Self::new(kind, namespace, &reference.name))
    }

    /// Returns the subjects by which a binding can name this one, as far as that is known without a login.
    pub(crate) fn identities(&self) -> Vec<Self> {
        let group = |name: &str| Self::new(SubjectKind::Group, "", name);
        if let Some((namespace, name)) = self.service_account() {
            return vec![
                Self::new(SubjectKind::ServiceAccount, namespace, name),
                Self::new(SubjectKind::User, "", &format!("{SERVICE_ACCOUNT_PREFIX}{namespace}:{name}")),
                group(&format!("system:serviceaccounts:{namespace}")),
                group("system:serviceaccounts"),
                group("system:authenticated"),
            ];
        }
        let itself = Self::new(self.kind, "", &self.name);
        match self.kind {
            SubjectKind::User if self.name == "system:anonymous" => vec![itself, group("system:unauthenticated")],
            SubjectKind::User => vec![itself, group("system:authenticated")],
            _ => vec![itself],
        }
    }

    /// Returns the namespace and the name of a service account, also if it is given by its user name.
    fn service_account(&self) -> Option<(&str, &str)> {
        match self.kind {
            SubjectKind::ServiceAccount => Some((&self.namespace, &self.name)),
            SubjectKind::User => self.name.strip_prefix(SERVICE_ACCOUNT_PREFIX)?.split_once(':'),
            SubjectKind::Group => None,
        }
    }
}
