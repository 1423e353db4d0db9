//! Quitting. The page saves its drafts and may ask the user first, but a page that hangs cannot keep the app open.

use std::time::Duration;

use tauri::{AppHandle, Emitter, Manager, command};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

/// How long the page has to call [`postpone_quit`].
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the page has to save its drafts after a signal.
const SAVE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Quit {
    postponed: Notify,
}

/// The user has closed the window, or chosen Quit.
pub fn request(app: &AppHandle) {
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        let quit = app.state::<Quit>();
        let postponed = quit.postponed.notified();
        if app.emit("quit-requested", ()).is_err() || timeout(ANSWER_TIMEOUT, postponed).await.is_err() {
            tracing::warn!("the page has not answered the request to quit");
            app.exit(0);
        }
    });
}

/// For a signal, at which nobody is there to be asked.
pub async fn without_asking(app: &AppHandle) {
    if app.emit("exit-signalled", ()).is_ok() {
        sleep(SAVE_TIMEOUT).await;
    }
    app.exit(0);
}

/// The page is alive. It calls [`exit`] itself, after it has saved, and asked the user if it must.
#[command]
pub fn postpone_quit(app: AppHandle) {
    app.state::<Quit>().postponed.notify_waiters();
}

#[command]
pub fn exit(app: AppHandle) {
    app.exit(0);
}
