//! Checks of the crate as a whole.

pub mod fuzz;
#[cfg(test)]
mod layers;
#[cfg(test)]
mod typescript;
