//! The core against real files, real kubectl and a real API server.
//!
//! `scripts/test --quick` runs the tests in modules named `quick`. They need no API server, and take a few seconds at most.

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
mod isolation;
mod lifecycle;
mod limits;
mod loans;
mod login_terminal;
mod logins;
mod merged;
mod network;
mod once;
mod production;
#[cfg(unix)]
mod prometheus;
mod quick;
mod refusals;
mod resuming;
mod secrets;
mod sharing;
mod stops;
#[cfg(unix)]
mod stored;
mod subscriptions;
mod terminals;
mod views;
#[cfg(windows)]
mod windows;
