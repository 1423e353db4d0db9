//! Checks of the crate as a whole.

pub mod fuzz;
#[cfg(test)]
mod rooms;
#[cfg(test)]
mod typescript;
