//! Starts two throwaway clusters, keeps them busy, and runs the app that is named on the command line.

mod catalog;
mod controllers;
mod pods;
mod shop;
mod usage;

use std::{
    process::{Command, ExitCode},
    sync::mpsc,
    time::Duration,
};

use kubetend_testkit::{Cluster, DEVELOPER_TOKEN, Home, Process, Prometheus, json, signal, tool};

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    let Some(app) = args.next().filter(|app| !app.to_string_lossy().starts_with('-')) else {
        eprintln!("usage: kubetend-demo APP [ARGUMENT...]");
        return ExitCode::FAILURE;
    };
    let (interrupt, interrupted) = mpsc::channel();
    ctrlc::set_handler(move || _ = interrupt.send(())).unwrap();

    println!("Starting two clusters (etcd and kube-apiserver) on loopback...");
    let production = Cluster::dedicated();
    let staging = Cluster::dedicated();
    println!("Creating the sample workloads...");
    let mut shops = [shop::Shop::open(&production.api, true), shop::Shop::open(&staging.api, false)];
    let home = Home::default();
    let developer = ("shop-developer", staging.entry(), json!({ "token": DEVELOPER_TOKEN }));
    home.write_config(&[production.context("prod-eu"), staging.context("staging"), developer]);
    let prometheus = Prometheus::start(&usage::history(&production.api));
    home.write("state/prometheus.yaml", prometheus.config_for(&production.entry()));
    home.kubectl("config set-context shop-developer --namespace=shop");
    println!(
        "The demo is ready. Remove a context, and see its watchers stop:\n\n  '{}' --kubeconfig '{}' config delete-context prod-eu\n\n\
         Close the window or press Ctrl-C to remove everything.",
        tool("kubectl").display(),
        home.config().display()
    );

    let mut app = Process::spawn(
        Command::new(app).arg("--kubeconfig").arg(home.config()).arg("--state-dir").arg(home.path("state")).args(args),
    );
    loop {
        if let Some(status) = app.0.try_wait().unwrap() {
            return if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        }
        if interrupted.recv_timeout(Duration::from_millis(500)).is_ok() {
            signal(app.0.id(), "TERM");
            app.0.wait().unwrap();
            return ExitCode::SUCCESS;
        }
        shops.iter_mut().for_each(shop::Shop::step);
    }
}
