//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
pub struct Cli {
    /// Follow this file, not KUBECONFIG or ~/.kube/config (repeat to merge several)
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Vec<PathBuf>,

    /// Open the pods of this context, not the last view
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,

    /// Lock every context against changes and shells
    #[arg(long)]
    pub read_only: bool,

    /// How long a watcher outlives the last view that used it
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    pub idle_period: u64,

    /// Keep settings, backups and the log here, not in the user's config folder
    #[arg(long, global = true, value_name = "FOLDER")]
    pub state_dir: Option<PathBuf>,

    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the contexts and their problems, or try a connection, without a window (exits 1 on problems)
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,

        /// Connect to this context, and say step by step where that fails (exits 1 if it does)
        #[arg(long, value_name = "CONTEXT")]
        connect: Option<String>,
    },
}

/// A windowed program on Windows prints nothing unless it joins the console that started it.
pub fn attach_console() {
    #[cfg(windows)]
    #[allow(unsafe_code)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn AttachConsole(process: u32) -> i32;
        }
        const PARENT_PROCESS: u32 = u32::MAX;
        AttachConsole(PARENT_PROCESS);
    }
}
