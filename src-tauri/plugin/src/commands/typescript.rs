//! Generates the JS package's types and functions from the commands, and fails if the committed files differ.

use std::{
    any::type_name,
    collections::{BTreeMap, BTreeSet},
    env, fs,
    marker::PhantomData,
    path::Path,
};

use kubetend_core::{ContextsChanged, WatcherInfo, WatcherStopped};
use ts_rs::{Config, TS, TypeVisitor};

use super::*;
use crate::args::Partial;

const HEADER: &str =
    "// Generated from the plugin's commands by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.\n";

#[test]
fn generated_types_and_functions_are_current() {
    let mut types = Types::new();
    #[allow(clippy::redundant_closure, reason = "the generated calls all have one form")]
    let signatures = include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
    // What a command rejects with, and the payloads of the events.
    types.visit::<Error>();
    types.visit::<ContextsChanged>();
    types.visit::<WatcherInfo>();
    types.visit::<WatcherStopped>();

    let (for_streams, public): (Vec<_>, Vec<_>) = signatures.into_iter().partition(|it| it.is_for_streams);
    check_file("types.ts", &types.to_module());
    check_file("commands.ts", &functions_module(&public, &types));
    check_file("stream-commands.ts", &functions_module(&for_streams, &types));
}

fn check_file(name: &str, code: &str) {
    let lines: String = code.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let generated = format!("{HEADER}\n{lines}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/plugin/src/api").join(name);
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap();
    assert!(committed == generated, "{} is stale; its first line says how to update it", path.display());
}

/// A command as JavaScript sees it.
struct Signature {
    command: &'static str,
    function: &'static str,
    docs: &'static [&'static str],
    is_for_streams: bool,
    parameters: Vec<Parameter>,
    result: String,
}

struct Parameter {
    name: &'static str,
    ty: String,
    is_flattened: bool,
    is_optional: bool,
}

impl Signature {
    fn to_function(&self) -> String {
        let Self { command, function, .. } = self;
        let docs: String = self.docs.iter().map(|line| format!(" * {line}\n")).collect();
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::declaration).collect();
        let parameters = parameters.join(", ");
        // The methods of a stream's handle resolve to nothing.
        let result = if self.is_for_streams && self.result == "null" { "void" } else { &self.result };
        let arguments = self.arguments();
        format!(
            "/**\n{docs} */\n\
             export const {function} = ({parameters}): Promise<{result}> =>\n  call('{command}'{arguments});\n"
        )
    }

    fn arguments(&self) -> String {
        if self.parameters.is_empty() {
            return String::new();
        }
        // The flattened ones come first, so that a stray field of theirs cannot replace a named argument.
        let flattened = self.parameters.iter().filter(|it| it.is_flattened).map(|it| format!("...{}", it.name));
        let named = self.parameters.iter().filter(|it| !it.is_flattened).map(|it| it.name.to_owned());
        format!(", {{ {} }}", flattened.chain(named).collect::<Vec<_>>().join(", "))
    }
}

impl Parameter {
    fn declaration(&self) -> String {
        let mark = if self.is_optional { "?" } else { "" };
        format!("{}{mark}: {}", self.name, self.ty)
    }
}

fn functions_module(signatures: &[Signature], types: &Types) -> String {
    let mut imports = BTreeSet::new();
    for signature in signatures {
        for ty in signature.parameters.iter().map(|parameter| &parameter.ty).chain([&signature.result]) {
            let words = ty.split(|c: char| !c.is_alphanumeric());
            imports.extend(words.filter(|word| types.declarations.contains_key(*word)));
        }
    }
    let imports: String = imports.iter().map(|name| format!("  {name},\n")).collect();
    let functions: Vec<_> = signatures.iter().map(Signature::to_function).collect();
    format!(
        "import {{ call }} from './call.js';\nimport type {{\n{imports}}} from './types.js';\n\n{}",
        functions.join("\n")
    )
}

/// Collects the declaration of each type that it visits, and of all that the type refers to.
struct Types {
    config: Config,
    /// By the name in TypeScript.
    declarations: BTreeMap<String, Declaration>,
}

struct Declaration {
    rust_name: &'static str,
    code: String,
}

impl Types {
    fn new() -> Self {
        Self { config: Config::new().with_large_int("number"), declarations: BTreeMap::new() }
    }

    /// Returns how TypeScript writes the type.
    fn add<T: TS + 'static>(&mut self, _: &Inferred<T>) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    fn to_module(&self) -> String {
        let declarations: Vec<_> = self.declarations.values().map(|it| it.code.as_str()).collect();
        format!("import type {{ KubeObject }} from './object.js';\n\n{}", declarations.join("\n"))
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // A list, a map or a primitive has no declaration.
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let rust_name = type_name::<T>();
        if let Some(known) = self.declarations.get(&name) {
            assert_eq!(known.rust_name, rust_name, "two types are called {name} in TypeScript");
            return;
        }
        let code = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.declarations.insert(name, Declaration { rust_name, code });
        T::visit_dependencies(self);
    }
}

/// Stands for the type of a parameter or a result, which the compiler infers from a call of the command.
struct Inferred<T>(PhantomData<T>);

impl<T> Inferred<T> {
    fn new() -> Self {
        Self(PhantomData)
    }

    fn value(&self) -> T {
        unreachable!("the call is only compiled")
    }
}

fn result_of<T, F: Future<Output = Result<T>>>(_call: impl FnOnce(Caller) -> F) -> Inferred<T> {
    Inferred::new()
}

impl<T: TS + 'static> TS for Partial<T> {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &Config) -> String {
        format!("Partial<{}>", T::name(config))
    }

    fn inline(config: &Config) -> String {
        Self::name(config)
    }

    fn visit_generics(visitor: &mut impl TypeVisitor) {
        visitor.visit::<T>();
    }
}
