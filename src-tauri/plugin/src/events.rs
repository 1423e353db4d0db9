//! Passes the registry's events on to the webviews.

use kubetend_core::Event;
use tauri::{AppHandle, Emitter, Runtime};
use tokio::sync::broadcast::{Receiver, error::RecvError};

pub async fn forward<R: Runtime>(mut events: Receiver<Event>, app: AppHandle<R>) {
    loop {
        // A webview that has just closed is no reason to stop.
        let _ = match events.recv().await {
            Ok(Event::ContextsChanged(change)) => app.emit("kubetend://contexts-changed", change),
            Ok(Event::WatcherChanged(watcher)) => app.emit("kubetend://watcher-changed", watcher),
            Ok(Event::WatcherStopped(watcher)) => app.emit("kubetend://watcher-stopped", watcher),
            // After lost events, listing again is the way to catch up.
            Ok(Event::ConfigChanged) | Err(RecvError::Lagged(_)) => app.emit("kubetend://config-changed", ()),
            Ok(_) => Ok(()),
            Err(RecvError::Closed) => return,
        };
    }
}
