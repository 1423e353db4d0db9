//! What a page can lease and poll.

use kubetend_core::{
    Batch, Error, ErrorCode, Frame, Insight, InsightFrame, LogFrame, Logs, Result, Subscription, Terminal,
    TerminalUpdate, Usage, UsageFrame, View,
};
use serde::Serialize;

use crate::leases::unknown_subscription;

pub enum Stream {
    /// A waiting poll holds the lock on `items`, so `resume` must work without that lock.
    Items {
        items: Box<tokio::sync::Mutex<Subscription>>,
        resume: Option<Box<dyn Fn() + Send + Sync>>,
    },
    View(Box<View>),
    Logs(Box<Logs>),
    Terminal(Box<Terminal>),
    Insight(Box<Insight>),
    Usage(Box<Usage>),
}

/// What a poll gives. The command that opened the stream decides which of these it is.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum StreamUpdate {
    Batch(Batch),
    Frame(Frame),
    Logs(LogFrame),
    Terminal(TerminalUpdate),
    Insight(Box<InsightFrame>),
    Usage(Box<UsageFrame>),
}

impl Stream {
    pub fn from_subscription(subscription: Subscription) -> Self {
        Self::Items { resume: subscription.resumer(), items: Box::new(subscription.into()) }
    }

    pub async fn next(&self) -> Result<StreamUpdate> {
        match self {
            Self::Items { items, .. } => {
                items.lock().await.next().await.map(StreamUpdate::Batch).ok_or_else(unknown_subscription)
            }
            Self::View(view) => Ok(StreamUpdate::Frame(view.next().await)),
            Self::Logs(logs) => Ok(StreamUpdate::Logs(logs.next().await)),
            Self::Insight(insight) => Ok(StreamUpdate::Insight(insight.next().await.into())),
            Self::Usage(usage) => Ok(StreamUpdate::Usage(usage.next().await.into())),
            Self::Terminal(terminal) => {
                terminal.next().await.map(StreamUpdate::Terminal).ok_or_else(unknown_subscription)
            }
        }
    }

    pub fn resume(&self, context: Option<&str>) -> Result<()> {
        match self {
            Self::Logs(logs) => logs.resume(context),
            Self::Insight(insight) => insight.resume(context),
            Self::Usage(usage) => usage.resume(),
            Self::Items { resume: Some(resume), .. } => resume(),
            _ => self.view()?.resume(context),
        }
        Ok(())
    }

    pub fn view(&self) -> Result<&View> {
        if let Self::View(view) = self { Ok(view) } else { Err(wrong_type("view")) }
    }

    pub fn logs(&self) -> Result<&Logs> {
        if let Self::Logs(logs) = self { Ok(logs) } else { Err(wrong_type("merged log")) }
    }

    pub fn terminal(&self) -> Result<&Terminal> {
        if let Self::Terminal(terminal) = self { Ok(terminal) } else { Err(wrong_type("terminal")) }
    }
}

fn wrong_type(what: &str) -> Error {
    Error::new(ErrorCode::InvalidArgument, format!("this subscription is not a {what}"))
}
