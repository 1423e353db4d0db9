//! The API server's own record of the lists, watches and writes of its users.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom},
    path::Path,
};

use jiff::Timestamp;
use serde_json::Value as Json;

pub const POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, users: ['system:apiserver']}
- {level: Metadata, verbs: [list, watch, create, update, patch, delete, deletecollection]}
- level: Metadata
  resources: [{resources: [pods/exec, pods/attach, pods/portforward, pods/proxy, services/proxy, nodes/proxy]}]
";

/// A list or a watch that the server has granted, or any write.
#[derive(Clone, Debug)]
pub struct Request {
    pub user: String,
    pub resource: String,
    /// `""` for all.
    pub namespace: String,
    /// That of the object, or `""`.
    pub name: String,
    pub uri: String,
    pub is_success: bool,
    pub at: Timestamp,
}

impl Request {
    /// Whether a write is neither a dry run, nor one of Kubetend's that change only who owns a field.
    pub fn is_change(&self) -> bool {
        !self.uri.contains("dryRun=All") && !self.uri.contains("fieldManager=kubetend-managed-fields")
    }

    /// The `limit` of a list.
    pub fn limit(&self) -> Option<usize> {
        self.uri.split(['?', '&']).find_map(|pair| pair.strip_prefix("limit=")?.parse().ok())
    }
}

/// Since the test got the server, or last started it.
#[derive(Default)]
pub struct Audit {
    /// Pages of lists, oldest first. A read of one object's metadata is not among them.
    pub pages: Vec<Request>,
    /// By the id that the server gave them.
    pub open_watches: HashMap<String, Request>,
    /// Every request that could change something, dry runs and refused ones too.
    pub writes: Vec<Request>,
    /// Every request for an exec, an attach, a port forward or a proxy, refused ones too. One may be here twice.
    pub connects: Vec<Request>,
    /// How many bytes of the log have been read.
    offset: u64,
}

impl Audit {
    /// Leaves out all that the log holds now.
    pub(crate) fn from_end_of(log: &Path) -> Self {
        let text = std::fs::read(log).unwrap_or_default();
        let offset = memchr::memrchr(b'\n', &text).map_or(0, |index| index + 1);
        Self { offset: offset as u64, ..Self::default() }
    }

    pub(crate) fn catch_up(&mut self, log: &Path) {
        let Ok(mut file) = File::open(log).map(BufReader::new) else { return };
        file.seek(SeekFrom::Start(self.offset)).unwrap();
        let mut line = String::new();
        while file.read_line(&mut line).unwrap() > 0 && line.ends_with('\n') {
            self.offset += line.len() as u64;
            self.note(&serde_json::from_str(&std::mem::take(&mut line)).unwrap());
        }
    }

    fn note(&mut self, event: &Json) {
        let text = |pointer| event.pointer(pointer).and_then(Json::as_str).unwrap_or_default().to_owned();
        let request = Request {
            user: text("/user/username"),
            resource: text("/objectRef/resource"),
            namespace: text("/objectRef/namespace"),
            name: text("/objectRef/name"),
            is_success: event["responseStatus"]["code"].as_u64().is_some_and(|code| code < 300),
            uri: text("/requestURI"),
            at: text("/stageTimestamp").parse().unwrap(),
        };
        let is_granted = event["responseStatus"]["code"] == 200;
        if ["exec", "attach", "portforward", "proxy"].contains(&&*text("/objectRef/subresource")) {
            self.connects.push(request.clone());
        }
        match (&*text("/verb"), &*text("/stage")) {
            ("watch", "ResponseStarted") if is_granted => drop(self.open_watches.insert(text("/auditID"), request)),
            ("watch", _) => drop(self.open_watches.remove(&text("/auditID"))),
            ("create" | "update" | "patch" | "delete" | "deletecollection", _) => self.writes.push(request),
            _ if is_granted && request.limit() > Some(1) => self.pages.push(request),
            _ => {}
        }
    }
}
