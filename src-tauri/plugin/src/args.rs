//! Command arguments whose errors reach JavaScript as `{code, message}`, like every other.

use kubetend_core::{Error, ErrorCode};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tauri::{
    Runtime,
    ipc::{CommandArg, CommandItem, InvokeBody, InvokeError},
};

/// The argument that has the parameter's name.
pub struct Arg<T>(pub T);

/// All the arguments, as the fields of one value.
pub struct Args<T>(pub T);

fn read<T: DeserializeOwned, R: Runtime>(command: &CommandItem<'_, R>, key: Option<&str>) -> Result<T, InvokeError> {
    let value = match command.message.payload() {
        InvokeBody::Json(all) => key.map_or(all, |key| &all[key]),
        InvokeBody::Raw(_) => &Json::Null,
    };
    T::deserialize(value).map_err(|cause| {
        let argument = key.map(|key| format!(" `{key}`")).unwrap_or_default();
        Error::new(ErrorCode::InvalidArgument, format!("bad argument{argument} for {}: {cause}", command.name)).into()
    })
}

impl<'a, T: DeserializeOwned, R: Runtime> CommandArg<'a, R> for Arg<T> {
    fn from_command(command: CommandItem<'a, R>) -> Result<Self, InvokeError> {
        read(&command, Some(command.key)).map(Self)
    }
}

impl<'a, T: DeserializeOwned, R: Runtime> CommandArg<'a, R> for Args<T> {
    fn from_command(command: CommandItem<'a, R>) -> Result<Self, InvokeError> {
        read(&command, None).map(Self)
    }
}
