//! Loans, with real kubectl as the borrower and a real API server as the judge.

mod guards;
mod journal;
mod lifecycle;
#[cfg(target_os = "linux")]
mod quick;
