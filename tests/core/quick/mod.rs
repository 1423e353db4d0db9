//! The topics whose tests all need only files, kubectl or a scripted server.

mod instances;
mod naming;
mod oidc;
pub mod reading;
mod replies;
mod scripts;
mod shell;
mod sources;
