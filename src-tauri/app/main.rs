//! The Kubetend desktop app: it parses the command line, and hosts the plugin in a Tauri window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod cli;
mod commands;
mod completions;
mod crash_recovery;
mod doctor;
mod launch;
mod log;
mod login;
#[cfg(target_os = "macos")]
mod menu;
mod quit;
mod run;
mod signals;
#[cfg(unix)]
mod socket;
mod webkit;
mod window;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use tauri::{AppHandle, Manager, RunEvent};
use tauri_plugin_kubetend::{KubetendExt, Options};

use crate::cli::{Cli, Command};

const MIN_OPEN_FILES: u64 = 4096;

fn main() -> ExitCode {
    completions::handle_completion_request();
    let mut cli = Cli::read();
    if let Some(Command::Completions { shell }) = &cli.command {
        return completions::print(shell);
    }
    let Some(state_dir) = cli.state_dir.clone().or_else(default_state_dir) else {
        return fail("there is no home folder to keep settings in; give --state-dir");
    };
    let log_file = log::path_in(&state_dir);
    let options = || options(state_dir.clone(), cli.kubeconfig.clone());
    match cli.command.take() {
        Some(Command::Doctor { json, connect: Some(context) }) => return doctor::connect(options(), &context, json),
        Some(Command::Doctor { json, connect: None }) => return doctor::run(&options(), &log_file, json),
        Some(Command::Run(args)) => return run::run(&state_dir, options(), args),
        Some(Command::Completions { .. }) | None => {}
    }
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    if cfg!(target_os = "linux") && ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().all(is_unset) {
        return fail("there is no display to open a window on; `kubetend doctor` works without one");
    }
    webkit::tune();
    open_window(cli, state_dir, log_file)
}

/// The options for the subcommands that open no window.
fn options(state_dir: PathBuf, kubeconfigs: Vec<PathBuf>) -> Options {
    let options = Options::new(state_dir);
    if kubeconfigs.is_empty() { options } else { options.kubeconfigs(kubeconfigs) }
}

fn fail(cause: impl std::fmt::Display) -> ExitCode {
    cli::attach_console();
    eprintln!("kubetend: {cause}");
    ExitCode::FAILURE
}

fn open_window(cli: Cli, state_dir: PathBuf, log_file: PathBuf) -> ExitCode {
    log::report_panics();
    let log_file = match log::start(&log_file) {
        Ok(()) => Some(log_file),
        Err(error) => {
            eprintln!("kubetend: no log is kept in {}: {error}", log_file.display());
            None
        }
    };
    // Over HTTP/1.1 each watcher takes a socket, and macOS starts an app with 256 descriptors.
    if let Err(error) = rlimit::increase_nofile_limit(MIN_OPEN_FILES) {
        tracing::warn!(%error, "the limit on open files stays as it is");
    }
    let mut plugin = tauri_plugin_kubetend::Builder::new()
        .state_dir(&state_dir)
        .idle_period(Duration::from_secs(cli.idle_period))
        .read_only(cli.read_only)
        .shell_environment(true)
        .tune_allocator(true);
    if !cli.kubeconfig.is_empty() {
        plugin = plugin.kubeconfigs(&cli.kubeconfig);
    }
    let builder =
        tauri::Builder::default().manage(crash_recovery::CrashRecovery::default()).manage(quit::Quit::default());
    #[cfg(target_os = "macos")]
    let builder = builder
        .menu(menu::build)
        .on_menu_event(menu::handle)
        .on_web_content_process_terminate(crash_recovery::reload_page);
    let builder = builder.plugin(plugin.build());
    #[cfg(unix)]
    let builder = builder.plugin(socket::server::plugin(&state_dir));
    let app = builder
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![
            commands::launch_state,
            commands::read_preference,
            commands::write_preference,
            commands::set_title,
            commands::set_zoom,
            commands::open_forward,
            commands::read_manifests,
            commands::hide_secret_values,
            commands::save_handover,
            commands::list_drafts,
            commands::save_drafts,
            quit::postpone_quit,
            quit::exit
        ])
        .setup(move |app| {
            tauri::async_runtime::block_on(app.kubetend().wait_for_shell());
            app.manage(launch::Launch::begin(app.kubetend(), cli, log_file));
            tauri::async_runtime::spawn(exit_on_signal(app.handle().clone()));
            Ok(window::open(app)?)
        })
        .build(tauri::generate_context!());
    match app {
        Ok(app) => app.run(|app, event| {
            // Other systems start the program with the link as its argument.
            #[cfg(target_os = "macos")]
            if let RunEvent::Opened { urls } = &event
                && let Some(link) = urls.first()
            {
                tauri::Emitter::emit(app, "link-opened", link.as_str()).ok();
            }
            // Quitting from the macOS Dock does not emit `ExitRequested`.
            if let RunEvent::Exit = event {
                window::save_size(app);
            }
        }),
        Err(error) => return fail(format!("cannot start: {error}")),
    }
    ExitCode::SUCCESS
}

fn default_state_dir() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("kubetend"))
}

/// Turns a signal into an orderly exit, so that no login plugin outlives the app.
async fn exit_on_signal(app: AppHandle) -> std::io::Result<()> {
    signalled().await?;
    quit::without_asking(&app).await;
    Ok(())
}

async fn signalled() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut hangup = signal(SignalKind::hangup())?;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await?;
    Ok(())
}
