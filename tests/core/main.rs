//! The core against real files, real kubectl and a real API server.

mod app;
mod calls;
mod changing;
mod chaos;
mod cleanup;
mod connecting;
mod differential;
mod edit_safety;
mod editing;
mod following;
mod forwards;
mod hosts;
mod importing;
mod insight;
mod instances;
mod lifecycle;
mod limits;
mod login_terminal;
mod logins;
mod merged;
mod naming;
mod network;
mod oidc;
mod once;
mod production;
mod reading;
mod refusals;
mod replies;
mod resuming;
mod scripts;
mod secrets;
mod sharing;
mod shell;
mod sources;
mod stops;
#[cfg(unix)]
mod stored;
mod subscriptions;
mod terminals;
mod views;
#[cfg(windows)]
mod windows;
