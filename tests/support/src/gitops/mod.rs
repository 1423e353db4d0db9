//! Stand-ins for Argo CD and Flux, written from their documentation. They act only in [`GitOps::step`].

mod argo;
mod flux;

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

pub use self::{
    argo::{application, application_set},
    flux::{git_repository, helm_release, kustomization},
};
use crate::{Api, workloads::namespace};

pub const REPOSITORY: &str = "https://git.invalid/shop/deploy.git";

/// The manifests in each folder.
type Commit = BTreeMap<String, Vec<Json>>;
type Outcome = Result<(), String>;

/// The controllers of one cluster, and the one Git repository that they read.
pub struct GitOps {
    api: Api,
    commits: Vec<Commit>,
}

impl GitOps {
    pub fn install(api: &Api) -> Self {
        api.create(namespace("argocd"));
        api.create(namespace("flux-system"));
        // An Application has no status subresource.
        api.define_kind(argo::API_VERSION, "Application", false);
        api.define_kind(argo::API_VERSION, "ApplicationSet", true);
        for (api_version, kind) in flux::KINDS {
            api.define_kind(api_version, kind, true);
        }
        Self { api: api.clone(), commits: vec![Commit::new()] }
    }

    /// Replaces the manifests of a folder. A controller sees that once it is asked to refresh.
    pub fn commit(&mut self, path: &str, manifests: impl IntoIterator<Item = Json>) {
        let mut commit = self.commits.last().unwrap().clone();
        commit.insert(path.into(), manifests.into_iter().collect());
        self.commits.push(commit);
    }

    /// Reconciles each object once. With `corrects_drift`, that includes the objects that nobody has asked about.
    pub fn step(&self, corrects_drift: bool) -> Outcome {
        argo::reconcile(self, corrects_drift)?;
        flux::reconcile(self, corrects_drift)
    }

    /// Takes enough steps for a change to pass through a parent and its child.
    pub fn settle(&self) {
        (0..4).for_each(|_| self.step(true).unwrap());
    }

    pub fn head(&self) -> String {
        hash(self.commits.len() - 1)
    }

    fn manifests(&self, revision: &str, path: &Json) -> Option<&Vec<Json>> {
        let index = (0..self.commits.len()).find(|index| revision.ends_with(&hash(*index)))?;
        self.commits[index].get(text(path).trim_start_matches("./"))
    }

    fn list(&self, api_version: &str, plural: &str) -> Result<Vec<Json>, String> {
        let mut list = self.api.json("GET", &format!("/apis/{api_version}/{plural}"), None)?;
        Ok(serde_json::from_value(list["items"].take()).unwrap())
    }

    /// Returns the path of an entry of an inventory. Any kind but Argo CD's is taken to be in `v1`.
    fn path_of(group: &str, kind: &str, namespace: &str, name: &str) -> String {
        let api_version = match group {
            "" => "v1".into(),
            "argoproj.io" => argo::API_VERSION.into(),
            group => format!("{group}/v1"),
        };
        crate::object_path(
            &json!({ "apiVersion": api_version, "kind": kind, "metadata": { "namespace": namespace, "name": name } }),
        )
    }
}

fn hash(index: usize) -> String {
    format!("{:08x}", (index as u32).wrapping_mul(0x9e37_79b9)).repeat(5)
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Returns an object's group, kind, namespace and name.
fn identity(object: &Json) -> [&str; 4] {
    let group = text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
    [group, text(&object["kind"]), text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"])]
}
