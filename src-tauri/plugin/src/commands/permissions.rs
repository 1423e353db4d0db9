//! The command that tells a page what it may call.

use kubetend_core::Result;

use super::COMMANDS;
use crate::caller::Caller;

// It is not async, because each look-up of a permission needs the main thread.
/// The names of the commands that this window may call, such as `edit`.
///
/// Permission: `kubetend:default`
pub fn permitted_commands(caller: Caller) -> Result<Vec<&'static str>> {
    Ok(COMMANDS.iter().copied().filter(|command| caller.may_call(command)).collect())
}
