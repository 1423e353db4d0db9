//! Changes through a faulty proxy, by a process that is killed now and then. The audit log is the judge.
//!
//! `FAULTY_CHANGES` sets their number, and `FAULTY_SEED` the seed.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader},
    process::{ChildStdout, Stdio},
    sync::Arc,
    thread::{sleep, spawn},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;

use super::*;

/// Fewer than the journal keeps.
const BATCH: usize = 250;
const ANSWER: &str = "outcome: ";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    GatewayTimeout,
    Cut,
    Throttled,
    /// The proxy gives up while a real webhook still holds the write.
    SlowWebhook,
    NewToken,
    Kill,
    /// The write is lost, and someone else makes the same change.
    Overtaken,
}

/// What the proxy does with a write whose answer it withholds.
#[derive(Clone, Copy, Debug)]
enum Delivery {
    Never,
    AtOnce,
    After(Duration),
}

/// The state of the proxy, which the test shares.
struct Proxy {
    /// For the next write.
    fault: Mutex<Option<(Fault, Delivery)>>,
    token: Mutex<String>,
    entry: Mutex<Json>,
    process: Mutex<u32>,
    home: Home,
    /// As the user `second`.
    api: Api,
    admin: Api,
}

impl Proxy {
    fn issue_token(&self) {
        let token = format!("token-{}", fastrand::u64(..));
        self.token.lock().clone_from(&token);
        self.home.write_config(&[("lab", self.entry.lock().clone(), crate::app::token(&token))]);
    }

    fn serve(&self, exchange: &mut Exchange) -> io::Result<()> {
        if exchange.header("authorization") != Some(&format!("Bearer {}", self.token.lock())) {
            return exchange.reply(401, "", b"");
        }
        let fault = if exchange.is_change() { self.fault.lock().take() } else { None };
        let Some((fault, delivery)) = fault.filter(|(fault, _)| *fault != Fault::None) else {
            return exchange.forward(&self.api);
        };
        let forward = exchange.forwarder(&self.api);
        match (fault, delivery) {
            (Fault::Throttled, _) => return exchange.reply(429, "retry-after: 1\r\n", b""),
            (Fault::Overtaken, _) => {
                exchange.target = exchange.target.replace("fieldManager=kubetend", "fieldManager=colleague");
                exchange.forwarder(&self.admin)();
            }
            (Fault::SlowWebhook, _) => drop(spawn(forward)),
            (_, Delivery::Never) => {}
            (_, Delivery::AtOnce) => drop(forward()),
            (_, Delivery::After(delay)) => drop(spawn(move || {
                sleep(delay);
                forward()
            })),
        }
        match fault {
            Fault::Cut => return Err(io::ErrorKind::ConnectionReset.into()),
            Fault::NewToken => self.issue_token(),
            Fault::Kill => signal(*self.process.lock(), "KILL"),
            _ => return exchange.reply(504, "", b""),
        }
        exchange.hang()
    }
}

/// It takes three seconds to admit the change of an object whose name begins with `slow`.
fn install_slow_webhook(api: &Api) -> ScriptedServer {
    let webhook = ScriptedServer::start(|exchange| {
        let review: Json = serde_json::from_str(&exchange.body).unwrap();
        let request = &review["request"];
        let is_about_owners = request["options"]["fieldManager"] == "kubetend-managed-fields";
        if request["dryRun"] != true && !is_about_owners {
            sleep(Duration::from_secs(3));
        }
        let response = json!({ "uid": request["uid"], "allowed": true });
        exchange.json(200, &json!({ "apiVersion": review["apiVersion"], "kind": review["kind"], "response": response }))
    });
    let condition = "request.name.startsWith('slow') && request.userInfo.username == 'second'";
    api.create(json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": { "name": "slow" },
        "webhooks": [{
            "name": "slow.example.invalid", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": { "url": webhook.url(), "caBundle": BASE64_STANDARD.encode(&webhook.authority.pem) },
            "rules": [{ "apiGroups": ["", "apps"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["*/*"] }],
            "matchConditions": [{ "name": "slow", "expression": condition }],
        }],
    }));
    webhook
}

/// In the child: makes each change that it reads, and prints what the commit said.
fn make_changes(options: Options) {
    let app = App::with(options);
    for line in io::stdin().lines() {
        let change: Json = serde_json::from_str(&line.unwrap()).unwrap();
        // A new token voids a preview.
        let record = eventually(|| {
            let preview = app.preview("lab", change.clone()).map_err(|error| error.message)?;
            let request = CommitRequest::new(&preview.token, None);
            app.run(app.commit_changes(&[request])).map_err(|error| error.message)
        });
        println!("{ANSWER}{:?}", record.objects[0].outcome);
    }
}

struct Child {
    process: Process,
    output: BufReader<ChildStdout>,
}

impl Child {
    fn start(proxy: &Proxy) -> Self {
        let mut process = Process::spawn(child(&proxy.home, "").stdin(Stdio::piped()).stdout(Stdio::piped()));
        *proxy.process.lock() = process.0.id();
        Self { output: BufReader::new(process.0.stdout.take().unwrap()), process }
    }

    /// `None` if it was killed.
    fn make(&mut self, change: &Json) -> Option<String> {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{change}").unwrap();
        (&mut self.output).lines().find_map(|line| Some(line.unwrap().split_once(ANSWER)?.1.to_owned()))
    }
}

/// Creates what the change needs. A delete leaves no sign of who made it, so none is overtaken.
fn random_change(random: &mut fastrand::Rng, api: &Api, name: &str, fault: Fault) -> Json {
    let with_value = |value: &str| config_map("shop", name, json!({ "value": value }));
    let kind = random.u8(..if fault == Fault::Overtaken { 6 } else { 7 });
    match kind {
        0 => {}
        1 | 6 => drop(api.create(with_value("old"))),
        2 => drop(api.create(secret("shop", name, json!({ "value": "old" })))),
        _ => drop(api.create(deployment("shop", name, 1))),
    }
    match kind {
        0 | 1 => force(apply(with_value("new"))),
        2 => force(apply(secret("shop", name, json!({ "value": "new" })))),
        3 => on("setImage", "deploy", name, json!({ "images": { "app": "new:1" } })),
        6 => on("delete", "cm", name, json!({})),
        5 => on("scale", "deploy", name, json!({ "replicas": 2 })),
        _ => on("restart", "deploy", name, json!({})),
    }
}

fn random_fault(random: &mut fastrand::Rng, number: usize) -> (Fault, Delivery) {
    use Fault::*;
    let faults = [None, GatewayTimeout, Cut, Throttled, SlowWebhook, NewToken, Kill, Overtaken, GatewayTimeout];
    let late = Delivery::After(Duration::from_millis(random.u64(100..6500)));
    (faults[number % faults.len()], *random.choice(&[Delivery::Never, Delivery::AtOnce, late]).unwrap())
}

#[test]
fn every_reported_outcome_equals_the_audit_log() {
    if let Some(options) = in_child() {
        return make_changes(options);
    }
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let total = setting("FAULTY_CHANGES", 54);
    let mut random = fastrand::Rng::with_seed(setting("FAULTY_SEED", 1) as u64);

    let cluster = Cluster::audited();
    let webhook = install_slow_webhook(&cluster.api);
    let proxy = Arc::new(Proxy {
        fault: Mutex::default(),
        token: Mutex::default(),
        entry: Mutex::default(),
        process: Mutex::default(),
        home: Home::default(),
        api: Api::new(&cluster.api.url, Some(&cluster.authority.pem), SECOND_TOKEN),
        admin: cluster.api.clone(),
    });
    let served = proxy.clone();
    let script = ScriptedServer::start(move |exchange| served.serve(exchange));
    *proxy.entry.lock() = script.entry();
    proxy.issue_token();

    let mut child = Child::start(&proxy);
    let mut counts = BTreeMap::new();
    for batch in Vec::from_iter(0..total).chunks(BATCH) {
        let mut cases = Vec::new();
        for &number in batch {
            let (fault, delivery) = random_fault(&mut random, number);
            let name = format!("{}-{number}", if fault == Fault::SlowWebhook { "slow" } else { "object" });
            let change = random_change(&mut random, &cluster.api, &name, fault);
            *proxy.fault.lock() = Some((fault, delivery));
            let first_answer = child.make(&change);
            assert_eq!(first_answer.is_none(), fault == Fault::Kill, "{fault:?} of {change}");
            if first_answer.is_none() {
                child = Child::start(&proxy);
            }
            cases.push((name, first_answer, format!("{fault:?}, {delivery:?}, {change}")));
        }

        let reader = App::open(&proxy.home);
        let objects = eventually(|| {
            let objects: Vec<_> = reader.list_changes().into_iter().flat_map(|record| record.objects).collect();
            match objects.iter().find(|it| !matches!(it.outcome, Outcome::Made | Outcome::NotMade)) {
                Some(open) => Err(format!("{open:?}")),
                None => Ok(objects),
            }
        });
        let audit = complete_audit(&cluster);
        for (name, first_answer, case) in cases {
            let is_ours =
                |it: &&AuditedRequest| it.name == name && it.user == "second" && it.is_change() && it.is_success;
            let truth = match audit.writes.iter().filter(is_ours).count() {
                0 => Outcome::NotMade,
                1 => Outcome::Made,
                times => panic!("made {times} times: {case}"),
            };
            let reported = objects.iter().find(|it| it.title.ends_with(&format!("/{name}"))).unwrap();
            assert_eq!(reported.outcome, truth, "{case}: {reported:?}");
            let first_answer = first_answer.unwrap_or("Killed".into());
            assert!(["Unknown", "Killed", &format!("{truth:?}")].contains(&&*first_answer), "{first_answer}: {case}");
            *counts.entry(format!("{first_answer}, then {truth:?}")).or_insert(0) += 1;
        }
    }
    println!("{counts:#?}");
    assert!(!webhook.requests("").is_empty(), "the webhook was never called");
    for expected in ["Made, then Made", "Unknown, then Made", "Unknown, then NotMade", "Killed, then Made"] {
        assert!(counts.contains_key(expected), "{counts:?}");
    }
}
