//! Passes the registry's events on to the webviews that may call the matching `list_…` command.
//!
//! Tauri's `emit_to` and `emit_filter` also reach every listener whose target is `Any`, in any webview.
//! So `emit` is used only when every webview may receive the event. Otherwise each permitted webview gets it through
//! `Webview::eval`.

use std::collections::HashMap;

use kubetend_core::{ContextsChanged, Event};
use parking_lot::Mutex;
use serde::Serialize;
use tauri::{AppHandle, Emitter, Manager, Runtime, Webview};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use crate::caller::AnyWebview;

/// An event, and the command that lists what it is about.
#[derive(Clone, Copy)]
struct Topic {
    event: &'static str,
    command: &'static str,
}

const CONTEXTS: Topic = Topic { event: "kubetend://contexts-changed", command: "list_contexts" };
const CONFIG: Topic = Topic { event: "kubetend://config-changed", command: "list_contexts" };
const WATCHER_CHANGED: Topic = Topic { event: "kubetend://watcher-changed", command: "list_watchers" };
const WATCHER_STOPPED: Topic = Topic { event: "kubetend://watcher-stopped", command: "list_watchers" };
const CONNECTIONS: Topic = Topic { event: "kubetend://connections-changed", command: "list_connections" };
const LOGINS: Topic = Topic { event: "kubetend://logins-changed", command: "list_logins" };
const CHANGES: Topic = Topic { event: "kubetend://changes-changed", command: "list_changes" };
const TOPICS: [Topic; 7] = [CONTEXTS, CONFIG, WATCHER_CHANGED, WATCHER_STOPPED, CONNECTIONS, LOGINS, CHANGES];

/// Every webview that has loaded a page, by its label.
pub struct Recipients<R: Runtime>(Mutex<HashMap<String, Recipient<R>>>);

struct Recipient<R: Runtime> {
    webview: Webview<R>,
    /// The list commands that its page may call. They are cached, because each look-up needs the main thread.
    commands: Vec<&'static str>,
}

impl<R: Runtime> Recipients<R> {
    /// A host may add the plugin when it has windows already.
    pub fn new(app: &AppHandle<R>) -> Self {
        let recipient = |webview: &Webview<R>| Recipient { webview: webview.clone(), commands: Vec::new() };
        let windows = app.webview_windows().into_iter();
        Self(Mutex::new(windows.map(|(label, window)| (label, recipient(window.as_ref()))).collect()))
    }

    /// Reads the webview's permissions again. Call it on every page load, because they depend on the origin.
    pub fn update(&self, webview: &Webview<R>) {
        let commands = TOPICS.iter().map(|topic| topic.command).filter(|command| webview.may_call(command));
        let recipient = Recipient { webview: webview.clone(), commands: commands.collect() };
        self.0.lock().insert(webview.label().to_owned(), recipient);
    }

    /// A host may grant a permission after the page has loaded. So the cache is refreshed when the page calls a
    /// list command that is not in it.
    pub fn on_command(&self, webview: &Webview<R>, command: &str) {
        let is_known = || self.0.lock().get(webview.label()).is_some_and(|it| it.commands.contains(&command));
        if TOPICS.iter().any(|topic| topic.command == command) && !is_known() {
            self.update(webview);
        }
    }

    pub fn remove_window(&self, label: &str) {
        self.0.lock().retain(|_, recipient| recipient.webview.window().label() != label);
    }

    /// Sends to the webviews whose commands satisfy `may_have`.
    fn send_to(&self, app: &AppHandle<R>, event: &str, payload: &impl Serialize, may_have: impl Fn(&[&str]) -> bool) {
        let recipients = self.0.lock();
        let permitted = recipients.values().filter(|recipient| may_have(&recipient.commands));
        let webviews: Vec<_> = permitted.map(|recipient| recipient.webview.clone()).collect();
        let is_for_all = !webviews.is_empty() && webviews.len() == recipients.len();
        drop(recipients);
        if is_for_all {
            return log_failure(app.emit(event, payload));
        }
        for webview in webviews {
            log_failure(emit_in(&webview, event, payload));
        }
    }

    fn send(&self, app: &AppHandle<R>, topic: Topic, payload: &impl Serialize) {
        self.send_to(app, topic.event, payload, |commands| commands.contains(&topic.command));
    }

    /// The field `ended` lists connections, so it is emptied for a webview that may not call `list_connections`.
    fn send_contexts_changed(&self, app: &AppHandle<R>, mut change: ContextsChanged) {
        if change.ended.is_empty() {
            return self.send(app, CONTEXTS, &change);
        }
        let may_list = |commands: &[&str], topic: Topic| commands.contains(&topic.command);
        self.send_to(app, CONTEXTS.event, &change, |commands| {
            may_list(commands, CONTEXTS) && may_list(commands, CONNECTIONS)
        });
        change.ended.clear();
        self.send_to(app, CONTEXTS.event, &change, |commands| {
            may_list(commands, CONTEXTS) && !may_list(commands, CONNECTIONS)
        });
    }
}

/// Calls one webview's listeners as Tauri's own script does. Tauri has no public way to do that.
fn emit_in<R: Runtime>(webview: &Webview<R>, event: &str, payload: &impl Serialize) -> tauri::Result<()> {
    let payload = serde_json::to_string(payload)?;
    webview.eval(format!(
        "(function () {{
            const listeners = window.__internal_unstable_listeners_object_id__?.['{event}'];
            if (!listeners) return;
            const isListening = (id) => window.__TAURI_INTERNALS__.callbacks?.has(listeners[id].handlerId) ?? true;
            const ids = Object.getOwnPropertyNames(listeners).map(Number).filter(isListening);
            window.__internal_unstable_listeners_function_id__({{ event: '{event}', payload: {payload} }}, ids);
        }})()"
    ))
}

/// Delivery fails if the webview has just closed, so the error is only logged.
fn log_failure(outcome: tauri::Result<()>) {
    if let Err(error) = outcome {
        tracing::debug!(%error, "an event was not delivered");
    }
}

pub async fn forward<R: Runtime>(mut events: Receiver<Event>, app: AppHandle<R>) {
    let recipients = app.state::<Recipients<R>>();
    loop {
        match events.recv().await {
            Ok(Event::ContextsChanged(change)) => recipients.send_contexts_changed(&app, change),
            Ok(Event::WatcherChanged(watcher)) => recipients.send(&app, WATCHER_CHANGED, &watcher),
            Ok(Event::WatcherStopped(watcher)) => recipients.send(&app, WATCHER_STOPPED, &watcher),
            Ok(Event::ConfigChanged) => recipients.send(&app, CONFIG, &()),
            Ok(Event::ConnectionsChanged) => recipients.send(&app, CONNECTIONS, &()),
            Ok(Event::LoginsChanged) => recipients.send(&app, LOGINS, &()),
            Ok(Event::ChangesChanged) => recipients.send(&app, CHANGES, &()),
            Ok(_) => {}
            // After lost events, listing again is the way to catch up.
            Err(RecvError::Lagged(_)) => {
                for topic in [CONFIG, CONNECTIONS, LOGINS, CHANGES] {
                    recipients.send(&app, topic, &());
                }
            }
            Err(RecvError::Closed) => return,
        }
    }
}
