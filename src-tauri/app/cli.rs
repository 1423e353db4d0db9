//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};
use clap_complete::ArgValueCandidates;

use crate::{completions, run::RunArgs};

#[derive(Parser)]
#[command(version, about)]
pub struct Cli {
    /// Follow this file, not KUBECONFIG or ~/.kube/config (repeat to merge several)
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Vec<PathBuf>,

    /// Open the pods of this context, not the last view
    #[arg(long, value_name = "NAME", add = ArgValueCandidates::new(completions::contexts))]
    pub context: Option<String>,

    /// Open this namespace
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,

    /// Open all namespaces
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    pub all_namespaces: bool,

    /// Open this kind, or this object, as kubectl names it: `svc`, `deploy/checkout`; or a kubetend:// link
    #[arg(value_name = "KIND[/NAME]", value_parser = subject, add = ArgValueCandidates::new(completions::kinds))]
    pub subject: Option<Subject>,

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
        #[arg(long, value_name = "CONTEXT", add = ArgValueCandidates::new(completions::contexts))]
        connect: Option<String>,
    },
    /// Run a program with a loan of one context, as in: kubetend run --context prod -- kubectl get pods
    ///
    /// The program's kubeconfig has only that context, and none of its credentials. While the context is locked, the
    /// program can only read. The exit code is the program's, or 125 to 127 if that could not be started.
    Run(RunArgs),
    /// Print a shell completion script, as in: source <(kubetend completions bash)
    Completions {
        #[arg(value_parser = completions::SHELLS)]
        shell: String,
    },
}

#[derive(Clone)]
pub enum Subject {
    Resource {
        kind: String,
        name: Option<String>,
    },
    /// The page reads it, and asks before it opens it.
    Link(String),
}

fn subject(text: &str) -> Result<Subject, &'static str> {
    if text.starts_with("kubetend:") {
        return Ok(Subject::Link(text.into()));
    }
    let (kind, name) = text.split_once('/').map_or((text, None), |(kind, name)| (kind, Some(name)));
    let is_a_kind = !kind.is_empty() && kind.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
    if !is_a_kind || name.is_some_and(|name| name.is_empty() || name.contains('/')) {
        return Err("write it like pods, or deploy/checkout");
    }
    Ok(Subject::Resource { kind: kind.to_lowercase(), name: name.map(str::to_owned) })
}

impl Cli {
    /// Exits after an error, the help or the version.
    pub fn read() -> Self {
        let parsed = Self::try_parse().and_then(Self::checked);
        if !parsed.as_ref().is_ok_and(|cli| cli.command.is_none()) {
            attach_console();
        }
        parsed.unwrap_or_else(|error| error.exit())
    }

    fn checked(self) -> Result<Self, clap::Error> {
        if self.all_namespaces && matches!(self.subject, Some(Subject::Resource { name: Some(_), .. })) {
            let why = "an object cannot be opened by name across all namespaces; give -n, or only its kind";
            return Err(Self::command().error(ErrorKind::ArgumentConflict, why));
        }
        // Such a flag would be ignored, and the program would have more rights or another namespace than was meant.
        let has_window_flag = self.read_only || self.namespace.is_some() || self.context.is_some();
        if has_window_flag && matches!(self.command, Some(Command::Run(_))) {
            let why = "put --context, --namespace and --read-only after `run`";
            return Err(Self::command().error(ErrorKind::ArgumentConflict, why));
        }
        Ok(self)
    }
}

/// A windowed program on Windows prints nothing unless it joins the console that started it. It then
/// also dies with that console, so only a run that opens no window may do so.
pub fn attach_console() {
    #[cfg(windows)]
    #[allow(unsafe_code)]
    // SAFETY: it takes no pointer.
    unsafe {
        use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
        AttachConsole(ATTACH_PARENT_PROCESS);
    }
}
