//! Checks of the crate as a whole.

#[cfg(feature = "test-util")]
pub mod fuzz;
#[cfg(test)]
mod layers;
