//! Compiles and evaluates the CEL expressions of rule files.

use std::{
    collections::HashMap,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
};

use cel::{Context, Env, ExecutionError, IdedExpr, RuntimeOptions, Value};
use serde_json::Value as Json;

use crate::untyped::{entries, list, text};

const MAX_SOURCE_BYTES: usize = 2000;
const MAX_NESTING: u16 = 24;
const PARSER_STACK_BYTES: usize = 64 << 20;
/// How often the loops of one expression may run on one object.
const MAX_ITERATIONS: u64 = 100_000;
const MAX_ERROR_CHARS: usize = 200;
const NOW: &str = "now";
const OBJECT_FIELDS: [&str; 3] = ["metadata", "spec", "status"];
/// The other names that an expression may use: two variables, and CEL's types and namespaces.
const OTHER_NAMES: [&str; 11] =
    ["conditions", "kind", "bool", "double", "int", "list", "map", "optional", "string", "strings", "uint"];

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    let added = env.add_extension(cel::extensions::strings);
    debug_assert!(added.is_ok());
    env.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
    Arc::new(env)
});

/// One object, as expressions see it.
pub struct Variables(Context<'static, 'static>);

impl Variables {
    pub fn of(object: &Json) -> Self {
        let mut context = Context::with_env(ENV.clone());
        for field in OBJECT_FIELDS {
            context.add_variable_from_value(field, to_map(entries(&object[field])));
        }
        context.add_variable_from_value("kind", text(&object["kind"]));
        let conditions = list(&object["status"]["conditions"]).iter();
        context.add_variable_from_value("conditions", to_map(conditions.map(|it| (text(&it["type"]), it))));
        Self(context)
    }

    pub fn with_now(mut self, now: &str) -> Self {
        self.0.add_variable_from_value(NOW, now);
        self
    }
}

/// A field that is null is left out, so that `has` is false for it.
fn to_map<'a>(fields: impl Iterator<Item = (&'a str, &'a Json)>) -> Value {
    let present = fields.filter(|(_, value)| !value.is_null());
    present.map(|(key, value)| (key, to_value(value))).collect::<HashMap<_, _>>().into()
}

/// A whole number becomes an `int`, as in Kubernetes. The library's own conversion makes it a `uint`.
fn to_value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or_default()), Value::Int),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(to_value).collect::<Vec<_>>().into(),
        Json::Object(_) => to_map(entries(json)),
    }
}

pub struct Expression {
    tree: IdedExpr,
    /// The file and the line. Every error begins with it.
    location: String,
    /// Set once the expression has passed [`MAX_ITERATIONS`], so that it does not cost as much for every object.
    is_cut_off: AtomicBool,
}

impl Expression {
    pub fn compile(source: &str, location: String) -> Result<Self, String> {
        Self::compile_with(source, location, &[])
    }

    /// Compiles an expression that may also use `now`.
    pub fn compile_patch(source: &str, location: String) -> Result<Self, String> {
        Self::compile_with(source, location, &[NOW])
    }

    fn compile_with(source: &str, location: String, more_names: &[&str]) -> Result<Self, String> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(format!("{location}: an expression may have {MAX_SOURCE_BYTES} bytes at most"));
        }
        let tree = parse(source).map_err(|cause| format!("{location}: {}", shorten(&cause)))?;
        let is_unknown = |name: &&str| ![&OBJECT_FIELDS[..], &OTHER_NAMES, more_names].concat().contains(name);
        if let Some(name) = tree.references().variables().into_iter().filter(is_unknown).min() {
            return Err(format!(
                "{location}: \"{name}\" is not a variable: use kind, metadata, spec, status or conditions"
            ));
        }
        Ok(Self { tree, location, is_cut_off: AtomicBool::new(false) })
    }

    /// Returns null if the expression reads a field or a list item that the object does not have.
    pub fn evaluate(&self, variables: &Variables) -> Result<Json, String> {
        let cut_off = || self.error(&format!("it was cut off after {MAX_ITERATIONS} iterations"));
        if self.is_cut_off.load(Relaxed) {
            return Err(cut_off());
        }
        match variables.0.resolve(&self.tree) {
            Ok(value) => value.json().map_err(|_| self.error("its result is not a JSON value")),
            Err(ExecutionError::NoSuchKey(_) | ExecutionError::IndexOutOfBounds(_)) => Ok(Json::Null),
            Err(ExecutionError::IterationBudgetExceeded { .. }) => {
                self.is_cut_off.store(true, Relaxed);
                Err(cut_off())
            }
            Err(error) => Err(self.error(&error.to_string())),
        }
    }

    /// Evaluates a condition. One that reads a missing field is false.
    pub fn is_true(&self, variables: &Variables) -> Result<bool, String> {
        match self.evaluate(variables)? {
            Json::Bool(value) => Ok(value),
            Json::Null => Ok(false),
            _ => Err(self.error("its result is not true or false")),
        }
    }

    pub fn error(&self, cause: &str) -> String {
        format!("{}: {}", self.location, shorten(cause))
    }
}

/// The parser recurses for each operator before it checks the nesting, so it gets a thread with a large stack.
fn parse(source: &str) -> Result<IdedExpr, String> {
    let parse = || {
        let parsed = ENV.parser().max_recursion_depth(MAX_NESTING).parse(source);
        parsed.map_err(|failure| failure.errors.first().map(|error| error.msg.clone()).unwrap_or_default())
    };
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn_scoped(scope, parse);
        parser.map_err(|error| error.to_string())?.join().map_err(|_| "it cannot be parsed")?
    })
}

fn shorten(cause: &str) -> String {
    cause.chars().take(MAX_ERROR_CHARS).collect()
}
