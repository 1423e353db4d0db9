//! Finds the commands in the source. `src/commands/mod.rs` says how one is declared.

use std::{fs, path::Path};

use heck::ToLowerCamelCase;
use syn::{Attribute, Expr, ExprLit, FnArg, GenericArgument, Item, ItemFn, Lit, Pat, PathArguments, Type, Visibility};

use crate::sets;

pub struct Command {
    pub module: String,
    pub name: String,
    /// The lines of the doc comment.
    pub docs: Vec<String>,
    pub sets: Vec<String>,
    pub is_async: bool,
    /// Those after the `Caller`.
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// In camelCase.
    pub name: String,
    pub is_flattened: bool,
    pub is_optional: bool,
    pub is_stream_id: bool,
}

/// Returns the commands in order of their names.
pub fn read_folder(folder: &Path) -> Vec<Command> {
    let mut commands = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let file_name = path.file_name().unwrap().to_string_lossy();
        let Some(module) = file_name.strip_suffix(".rs") else { continue };
        // An editor's lock file starts with a dot.
        if module == "mod" || module.starts_with('.') {
            continue;
        }
        let file = syn::parse_file(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}; `cargo fmt` says where", path.display()));
        for item in file.items {
            if let Item::Fn(function) = item
                && matches!(function.vis, Visibility::Public(_))
            {
                commands.push(read_command(module, &function));
            }
        }
    }
    commands.sort_by(|a, b| a.name.cmp(&b.name));
    commands
}

fn read_command(module: &str, function: &ItemFn) -> Command {
    let name = function.sig.ident.to_string();
    let docs: Vec<_> = function.attrs.iter().filter_map(doc_line).collect();
    let parameters =
        function.sig.inputs.iter().skip(1).map(|input| {
            read_parameter(input).unwrap_or_else(|| panic!("a parameter of the command {name} has no name"))
        });
    Command {
        module: module.to_owned(),
        sets: read_sets(&name, &docs),
        is_async: function.sig.asyncness.is_some(),
        parameters: parameters.collect(),
        docs,
        name,
    }
}

fn doc_line(attribute: &Attribute) -> Option<String> {
    let doc = attribute.meta.require_name_value().ok().filter(|meta| meta.path.is_ident("doc"))?;
    let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &doc.value else { return None };
    Some(text.value().trim().to_owned())
}

fn read_sets(command: &str, docs: &[String]) -> Vec<String> {
    let Some(list) = docs.last().and_then(|line| line.strip_prefix("Permission: ")) else {
        panic!("the doc comment of the command {command} must end with a line such as \"Permission: `kubetend:edit`\"");
    };
    let read_set = |text: &str| match text.trim_matches('`').strip_prefix("kubetend:") {
        Some(set) if sets::exists(set) => set.to_owned(),
        _ => panic!("the command {command} names the permission set {text}, which is not in build/sets.rs"),
    };
    list.split(", ").map(read_set).collect()
}

fn read_parameter(input: &FnArg) -> Option<Parameter> {
    let FnArg::Typed(parameter) = input else { return None };
    let flattened = type_argument(&parameter.ty, "Flatten");
    let value_type = flattened.unwrap_or(&parameter.ty);
    Some(Parameter {
        name: variable_name(&parameter.pat)?.to_lower_camel_case(),
        is_flattened: flattened.is_some(),
        is_optional: type_argument(value_type, "Option").is_some(),
        is_stream_id: matches!(value_type, Type::Path(ty) if ty.path.is_ident("StreamId")),
    })
}

/// The `name` in the pattern `name` or `Wrapper(name)`.
fn variable_name(pattern: &Pat) -> Option<String> {
    match pattern {
        Pat::Ident(variable) => Some(variable.ident.to_string()),
        Pat::TupleStruct(wrapper) => variable_name(wrapper.elems.first()?),
        _ => None,
    }
}

/// The `T` in `ty`, if that is `wrapper<T>`.
fn type_argument<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(ty) = ty else { return None };
    let segment = ty.path.segments.last().filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    let GenericArgument::Type(argument) = arguments.args.first()? else { return None };
    Some(argument)
}
