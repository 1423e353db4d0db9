//! Reads a rule file, which describes the kinds of one API group. `docs/health.md` has the format.

use kubetend_kubeconfig::yaml::{Document, documents};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value as Json;

use super::{
    action::ActionRule,
    expression::Expression,
    rule::{Check, Field, KindRule, ReferenceRule},
};
use crate::{
    health::Verdict,
    resources::{CLAIMS, CONFIG_MAPS, SECRETS, SERVICES},
};

const FORMAT_VERSION: u64 = 1;
const MAX_ACTION_NAME_CHARS: usize = 60;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with version, group and rules")]
struct FileSource {
    #[serde(rename = "version")]
    _version: u64,
    group: String,
    rules: Vec<Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with kinds")]
struct RuleSource {
    kinds: Vec<String>,
    #[serde(default)]
    health: Vec<Json>,
    pods: Option<Source>,
    #[serde(default)]
    references: Vec<Json>,
    #[serde(default)]
    fields: Vec<Json>,
    #[serde(default)]
    actions: Vec<Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with verdict and cause")]
struct CheckSource {
    when: Option<Source>,
    after: Option<Source>,
    verdict: Verdict,
    cause: String,
    message: Option<Source>,
    since: Option<Source>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with kind and name")]
struct ReferenceSource {
    kind: ReferencedKind,
    name: Source,
    #[serde(default)]
    optional: bool,
}

#[derive(Deserialize)]
enum ReferencedKind {
    ConfigMap,
    Secret,
    Service,
    PersistentVolumeClaim,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with name and value")]
struct FieldSource {
    name: String,
    value: Source,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with name and patch")]
struct ActionSource {
    name: String,
    #[serde(default)]
    description: String,
    when: Option<Source>,
    patch: Source,
}

/// The text of an expression. YAML reads a bare `true` as a boolean.
#[derive(Deserialize)]
#[serde(untagged, expecting = "an expression must be a string: put it in quotes")]
enum Source {
    Text(String),
    Boolean(bool),
}

impl Source {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Boolean(value) => value.to_string(),
        }
    }
}

/// The rules that could be read, and an error for each that could not.
#[derive(Default)]
pub struct RuleFile {
    pub rules: Vec<KindRule>,
    /// Each is `file:line: cause`.
    pub errors: Vec<String>,
}

impl RuleFile {
    pub fn parse(file_name: &str, text: &str) -> Self {
        let mut file = Self::default();
        match documents(text) {
            Ok(documents) => {
                for document in &documents {
                    file.add_rules(&DocumentReader { file_name, document });
                }
            }
            Err((line, cause)) => file.errors.push(format!("{file_name}:{line}: {cause}")),
        }
        file
    }

    fn add_rules(&mut self, reader: &DocumentReader<'_>) {
        let source = match reader.file() {
            Ok(source) => source,
            Err(error) => return self.errors.push(error),
        };
        for (index, json) in source.rules.iter().enumerate() {
            match reader.rule(&source.group, json, &format!("rules[{index}]")) {
                Ok(rule) => self.rules.push(rule),
                Err(error) => self.errors.push(error),
            }
        }
    }
}

/// Each `path` is the place of a value in the document, such as `rules[0].health[2]`. It gives an error its line.
struct DocumentReader<'a> {
    file_name: &'a str,
    document: &'a Document,
}

impl DocumentReader<'_> {
    fn location(&self, path: &str) -> String {
        format!("{}:{}", self.file_name, self.document.line_of(path))
    }

    fn deserialize<T: DeserializeOwned>(&self, json: &Json, path: &str) -> Result<T, String> {
        T::deserialize(json).map_err(|error| format!("{}: {error}", self.location(path)))
    }

    fn compile(&self, source: Source, path: &str, field: &str) -> Result<Expression, String> {
        Expression::compile(&source.into_text(), self.location(&format!("{path}.{field}")))
    }

    fn compile_if_set(&self, source: Option<Source>, path: &str, field: &str) -> Result<Option<Expression>, String> {
        source.map(|source| self.compile(source, path, field)).transpose()
    }

    fn read_each<T>(
        &self,
        items: &[Json],
        path: &str,
        read: impl Fn(&Self, &Json, &str) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        items.iter().enumerate().map(|(index, item)| read(self, item, &format!("{path}[{index}]"))).collect()
    }

    fn file(&self) -> Result<FileSource, String> {
        if self.document.json["version"] != FORMAT_VERSION {
            return Err(format!("{}: a rule file needs \"version: {FORMAT_VERSION}\"", self.location("version")));
        }
        self.deserialize(&self.document.json, "")
    }

    fn rule(&self, group: &str, json: &Json, path: &str) -> Result<KindRule, String> {
        let source: RuleSource = self.deserialize(json, path)?;
        Ok(KindRule {
            group: group.to_owned(),
            kinds: source.kinds,
            checks: self.read_each(&source.health, &format!("{path}.health"), Self::check)?,
            pods: self.compile_if_set(source.pods, path, "pods")?,
            references: self.read_each(&source.references, &format!("{path}.references"), Self::reference)?,
            fields: self.read_each(&source.fields, &format!("{path}.fields"), Self::field)?,
            actions: self.read_each(&source.actions, &format!("{path}.actions"), Self::action)?,
        })
    }

    fn check(&self, json: &Json, path: &str) -> Result<Check, String> {
        let source: CheckSource = self.deserialize(json, path)?;
        Ok(Check {
            when: self.compile_if_set(source.when, path, "when")?,
            after: self.compile_if_set(source.after, path, "after")?,
            verdict: source.verdict,
            cause: source.cause,
            message: self.compile_if_set(source.message, path, "message")?,
            since: self.compile_if_set(source.since, path, "since")?,
        })
    }

    fn reference(&self, json: &Json, path: &str) -> Result<ReferenceRule, String> {
        let source: ReferenceSource = self.deserialize(json, path)?;
        let resource = match source.kind {
            ReferencedKind::ConfigMap => CONFIG_MAPS,
            ReferencedKind::Secret => SECRETS,
            ReferencedKind::Service => SERVICES,
            ReferencedKind::PersistentVolumeClaim => CLAIMS,
        };
        Ok(ReferenceRule { resource, name: self.compile(source.name, path, "name")?, is_optional: source.optional })
    }

    fn action(&self, json: &Json, path: &str) -> Result<ActionRule, String> {
        let source: ActionSource = self.deserialize(json, path)?;
        if !(1..=MAX_ACTION_NAME_CHARS).contains(&source.name.trim().chars().count()) {
            return Err(format!(
                "{}: an action's name needs 1 to {MAX_ACTION_NAME_CHARS} characters",
                self.location(path)
            ));
        }
        Ok(ActionRule {
            name: source.name,
            description: source.description,
            when: self.compile_if_set(source.when, path, "when")?,
            patch: Expression::compile_patch(&source.patch.into_text(), self.location(&format!("{path}.patch")))?,
        })
    }

    fn field(&self, json: &Json, path: &str) -> Result<Field, String> {
        let source: FieldSource = self.deserialize(json, path)?;
        Ok(Field { name: source.name, value: self.compile(source.value, path, "value")? })
    }
}
