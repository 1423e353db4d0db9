//! kubectl through a loan, beside kubectl alone, with 10,000 pods.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use kubetend_testkit::*;

use crate::measure::*;

const SMALL_REQUEST: &str = "get namespace default";
const STALLED_BORROWERS: usize = 20;

/// The loan of a `kubetend run` whose program only waits.
struct Loan {
    process: Process,
    borrower: Borrower,
}

impl Loan {
    fn start(app: &str, home: &Home) -> Self {
        let mut command = Command::new(app);
        command.env_clear().env("HOME", home.path("")).env("PATH", "/usr/bin:/bin").env("KUBECONFIG", home.config());
        command.args(["run", "--context", "bench", "--", "sh", "-c", "echo $KUBECONFIG; exec cat"]);
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let kubeconfig = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, borrower: Borrower::new(&kubeconfig) }
    }

    fn kubectl(&self, home: &Home, line: &str) -> Command {
        let mut command = home.untuned_kubectl_command();
        command.env("KUBECONFIG", &self.borrower.kubeconfig).args(line.split(' '));
        command
    }

    fn time(&self, home: &Home, line: &str) -> f64 {
        time(|| assert!(self.kubectl(home, line).stdout(Stdio::null()).status().unwrap().success()))
    }

    /// Prints both times and their ratio. A first round fills kubectl's caches and logs in.
    fn compare(&self, home: &Home, line: &str, rounds: usize, limit: f64) {
        let round = || [self.time(home, line), crate::rivals::kubectl(home, line)];
        round();
        let [lent, direct] = Samples::in_turns(rounds, round);
        println!("  kubectl {line}: {lent} ms through a loan, {direct} ms without");
        print_with_limit("ratio", lent.median() / direct.median(), limit);
    }
}

pub fn run(app: &str, cluster: &Cluster) {
    println!("Loans");
    let home = Home::default();
    home.write_config(&[cluster.context("bench")]);
    let loan = Loan::start(app, &home);
    loan.compare(&home, "get pods -A", 9, 1.1);
    with_stalled_borrowers(&loan, &home);

    println!("With a login plugin that takes a second");
    let version = "client.authentication.k8s.io/v1";
    let answer = json!({ "apiVersion": version, "kind": "ExecCredential", "status": { "token": ADMIN_TOKEN } });
    let plugin = home.write_script("plugin", &format!("/bin/sleep 1; echo '{answer}'"));
    let user = json!({ "exec": { "apiVersion": version, "command": plugin, "interactiveMode": "Never" } });
    home.write_config(&[("bench", cluster.entry(), user)]);
    Loan::start(app, &home).compare(&home, SMALL_REQUEST, 9, 0.5);
}

/// Each asks for all pods whole, and nobody reads its output.
fn with_stalled_borrowers(loan: &Loan, home: &Home) {
    let small_requests = || Samples::in_turns(9, || [loan.time(home, SMALL_REQUEST)]);
    let memory = || heap(loan.process.0.id()) / MIB;
    let [time_before] = small_requests();
    let memory_before = memory();
    let stall =
        |_| Process::spawn(loan.kubectl(home, "get --raw /api/v1/pods?resourceVersion=0").stdout(Stdio::piped()));
    let _stalled: Vec<_> = (0..STALLED_BORROWERS).map(stall).collect();
    rest(10.0);
    let [time_after] = small_requests();
    let memory_after = memory();
    rest(10.0);
    println!("  a small request: {time_before} ms, and {time_after} ms beside {STALLED_BORROWERS} that read nothing");
    println!("  the heap: {memory_before:.1} MiB, then {memory_after:.1} MiB, and {:.1} MiB 10 s later", memory());
}
