//! How a command's parameters are read from a page's call.
//!
//! A parameter is the argument with its name in camelCase. An `Option` may be left out, also in the JS function.

use kubetend_core::{Error, ErrorCode, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value as Json;
use tauri::ipc::InvokeBody;

/// A parameter whose fields are arguments of the call themselves. The JS function takes it as one object.
pub struct Flatten<T>(pub T);

/// A parameter whose fields all have defaults, so that the JS function takes any part of it.
#[derive(Default, Deserialize)]
pub struct Partial<T>(pub T);

/// A parameter that may be null, but that the JS function requires.
pub type Nullable<T> = Option<T>;

/// The id that a page chose for a stream. The package does not export the JS function of a command that takes one. It
/// offers a handle with methods instead.
pub type StreamId = String;

/// The arguments of one call. A bad one reaches JavaScript as `{code, message}`, like every other error.
pub struct Arguments<'a> {
    command: &'a str,
    values: &'a Json,
}

impl<'a> Arguments<'a> {
    pub fn new(command: &'a str, body: &'a InvokeBody) -> Self {
        let values = match body {
            InvokeBody::Json(values) => values,
            InvokeBody::Raw(_) => &Json::Null,
        };
        Self { command, values }
    }

    pub fn named<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(&self.values[name]).map_err(|cause| self.error(&format!("argument `{name}`"), &cause))
    }

    pub fn all<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(self.values).map_err(|cause| self.error("argument", &cause))
    }

    fn error(&self, what: &str, cause: &serde_json::Error) -> Error {
        Error::new(ErrorCode::InvalidArgument, format!("bad {what} for {}: {cause}", self.command))
    }
}
