//! The core against real files, real kubectl and a real API server.

mod app;
mod chaos;
mod differential;
mod edit_safety;
mod editing;
mod following;
mod importing;
mod lifecycle;
mod logins;
mod logs;
mod network;
mod oidc;
mod reading;
mod replies;
mod scripts;
mod secrets;
mod sources;
mod subscriptions;
mod views;
