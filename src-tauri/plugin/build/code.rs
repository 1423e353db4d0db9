//! Writes the Rust code that `src/commands/mod.rs` and `src/commands/typescript.rs` include.

use heck::ToLowerCamelCase;

use crate::commands::{Command, Parameter};

pub fn dispatch(commands: &[Command]) -> String {
    let names: Vec<_> = commands.iter().map(|command| &command.name).collect();
    let arms: String = commands.iter().map(dispatch_arm).collect();
    format!(
        r#"const COMMANDS: &[&str] = &{names:?};

fn call(command: &str, caller: Caller, arguments: &Arguments<'_>) -> Result<Reply> {{
    Ok(match command {{
{arms}        _ => return Err(Error::invalid(format!("there is no command {{command}}"))),
    }})
}}
"#
    )
}

fn dispatch_arm(command: &Command) -> String {
    let argument = |parameter: &Parameter| match parameter.is_flattened {
        true => "Flatten(arguments.all()?)".to_owned(),
        false => format!("arguments.named({:?})?", parameter.name),
    };
    let arguments: Vec<_> = command.parameters.iter().map(argument).collect();
    format!("        {:?} => reply({}),\n", command.name, future(command, &arguments))
}

/// An array with the `Signature` of each command.
pub fn signatures(commands: &[Command]) -> String {
    let signatures: String = commands.iter().map(signature).collect();
    format!("[\n{signatures}]\n")
}

/// The compiler infers the types from a call that never runs. So the code names none, and needs no imports.
fn signature(command: &Command) -> String {
    let mut variables = String::new();
    let mut arguments = Vec::new();
    let mut parameters = String::new();
    for (index, Parameter { name, is_flattened, is_optional, .. }) in command.parameters.iter().enumerate() {
        variables += &format!("let type{index} = Inferred::new(); ");
        let mut argument = format!("type{index}.value()");
        if *is_optional {
            argument = format!("Some({argument})");
        }
        if *is_flattened {
            argument = format!("Flatten({argument})");
        }
        arguments.push(argument);
        parameters += &format!(
            "Parameter {{ name: {name:?}, ty: types.add(&type{index}), is_flattened: {is_flattened}, \
             is_optional: {is_optional} }},"
        );
    }

    let Command { name, docs, .. } = command;
    let function = name.to_lower_camel_case();
    let is_for_streams = command.parameters.iter().any(|parameter| parameter.is_stream_id);
    let future = future(command, &arguments);
    format!(
        "{{ {variables}let result = result_of(|caller| {future});
  Signature {{ command: {name:?}, function: {function:?}, docs: &{docs:?}, is_for_streams: {is_for_streams},
    parameters: vec![{parameters}], result: types.add(&result) }} }},
"
    )
}

/// An expression that calls the command, and gives a future of its result.
fn future(command: &Command, arguments: &[String]) -> String {
    let call = format!("{}::{}(caller, {})", command.module, command.name, arguments.join(", "));
    if command.is_async { call } else { format!("std::future::ready({call})") }
}
