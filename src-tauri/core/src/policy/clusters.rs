//! Decides which stored locks apply to a cluster. It makes no request.
//!
//! Two records are of the same cluster if they have one key or share a uid, and of different clusters if
//! both have uids and share none. Otherwise their addresses and CAs may leave doubt. In doubt a lock
//! applies, unless the user has said otherwise of that very cluster.

use std::collections::{BTreeMap, HashMap};

use kubetend_client::ClusterId;
use kubetend_common::text::sha256;
use kubetend_kubeconfig::Access;
use serde_json::json;

use crate::settings::{ClusterRecord, ProductionScope};

/// By [`Fingerprint::key`].
pub type ClusterRecords = BTreeMap<String, ClusterRecord>;

/// What the kubeconfig tells of a context's cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    /// Equal for contexts with one endpoint and one login.
    pub key: String,
    pub server: Option<String>,
    pub ca: Option<String>,
}

/// The locks that apply to a cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Protection {
    pub production: ProductionScope,
    pub is_locked_by_hand: bool,
}

/// The uids that servers have given since the start, by [`Fingerprint::key`].
pub struct KnownUids(pub(super) HashMap<String, String>);

impl KnownUids {
    pub fn add_to(&self, cluster: ClusterId) -> ClusterId {
        ClusterId { uid: self.0.get(&key_of(&cluster)).cloned(), ..cluster }
    }
}

pub fn key_of(cluster: &ClusterId) -> String {
    sha256(format!("{}/{}", cluster.endpoint, cluster.login).as_bytes())
}

impl Fingerprint {
    pub fn of(access: &Access) -> Self {
        let endpoint = &access.endpoint;
        // Rancher and Teleport serve many clusters at one address, with one CA.
        let route = json!([endpoint.server.path().trim_end_matches('/'), teleport_cluster(access)]);
        let server = json!([endpoint.server.origin().ascii_serialization(), route]);
        let ca = endpoint.ca.as_deref().map(|ca| json!([sha256(ca.trim_ascii()), route]));
        Self {
            key: key_of(&ClusterId::from_config(access)),
            server: Some(sha256(server.to_string().as_bytes())),
            ca: ca.map(|ca| sha256(ca.to_string().as_bytes())),
        }
    }

    /// For a context that cannot be used, and so leads nowhere yet.
    pub fn unknown(context: &str) -> Self {
        Self { key: sha256(context.as_bytes()), server: None, ca: None }
    }

    pub fn record_in<'a>(&self, records: &'a mut ClusterRecords) -> &'a mut ClusterRecord {
        records.entry(self.key.clone()).or_insert_with(|| self.new_record())
    }

    fn new_record(&self) -> ClusterRecord {
        ClusterRecord { server: self.server.clone(), ca: self.ca.clone(), ..ClusterRecord::default() }
    }

    /// Whether a context that led to `earlier` has only got another login, or another address.
    pub fn is_likely_same_cluster(&self, earlier: &ClusterRecord) -> bool {
        let record = self.new_record();
        earlier.server.is_none() || has_same_endpoint(&record, earlier) || has_same_ca(&record, earlier)
    }
}

/// The values of the flags by which `tsh` chooses a cluster.
fn teleport_cluster(access: &Access) -> Vec<&str> {
    let Some(exec) = &access.credentials.exec else { return Vec::new() };
    let words: Vec<_> = exec.args.iter().flat_map(|argument| argument.splitn(2, '=')).collect();
    let value_of = |flag: &&str| words.windows(2).find(|pair| pair[0] == *flag).map(|pair| pair[1]);
    ["--teleport-cluster", "--kube-cluster"].iter().filter_map(value_of).collect()
}

fn has_same_server(a: &ClusterRecord, b: &ClusterRecord) -> bool {
    a.server.is_some() && a.server == b.server
}

fn has_same_ca(a: &ClusterRecord, b: &ClusterRecord) -> bool {
    a.ca.is_some() && a.ca == b.ca
}

/// An entry with no CA may skip the check, or trust the system's.
fn has_same_endpoint(a: &ClusterRecord, b: &ClusterRecord) -> bool {
    has_same_server(a, b) && (a.ca == b.ca || a.ca.is_none() || b.ca.is_none())
}

fn shares_a_uid(a: &ClusterRecord, b: &ClusterRecord) -> bool {
    !a.uids.is_disjoint(&b.uids)
}

fn may_be_same_cluster(ours: &ClusterRecord, theirs: &ClusterRecord) -> bool {
    if !ours.uids.is_empty() && !theirs.uids.is_empty() {
        return shares_a_uid(ours, theirs);
    }
    // An address or a CA alone says little, so it counts only once asking has not settled the matter.
    let has_one_in_common = has_same_server(ours, theirs) || has_same_ca(ours, theirs);
    has_same_endpoint(ours, theirs) || ours.was_asked && has_one_in_common
}

/// The records that have a setting, by their servers, CAs and uids.
pub struct Index<'a> {
    records: &'a ClusterRecords,
    by_value: HashMap<&'a String, Vec<&'a ClusterRecord>>,
}

fn values(record: &ClusterRecord) -> impl Iterator<Item = &String> {
    record.server.iter().chain(&record.ca).chain(&record.uids)
}

impl<'a> Index<'a> {
    pub fn new(records: &'a ClusterRecords) -> Self {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::new();
        for record in records.values().filter(|record| record.has_lock_settings()) {
            for value in values(record) {
                by_value.entry(value).or_default().push(record);
            }
        }
        Self { records, by_value }
    }

    pub fn protection(&self, cluster: &Fingerprint) -> Protection {
        let new = cluster.new_record();
        let own = self.records.get(&cluster.key).unwrap_or(&new);
        let candidates = values(own).filter_map(|value| self.by_value.get(value)).flatten().copied();
        let (mut same, doubtful): (Vec<_>, Vec<_>) =
            candidates.filter(|other| may_be_same_cluster(own, other)).partition(|other| shares_a_uid(own, other));
        same.push(own);

        let production = |records: &[&ClusterRecord]| {
            let mut settings = records.iter().filter_map(|record| record.production.as_ref());
            settings.next().cloned().map(|first| settings.fold(first, ProductionScope::union))
        };
        let locked = |records: &[&ClusterRecord]| records.iter().filter_map(|record| record.locked).max();
        Protection {
            production: production(&same).or_else(|| production(&doubtful)).unwrap_or_default(),
            is_locked_by_hand: locked(&same).or_else(|| locked(&doubtful)).unwrap_or_default(),
        }
    }
}

pub fn protection(records: &ClusterRecords, cluster: &Fingerprint) -> Protection {
    Index::new(records).protection(cluster)
}

/// Takes in the server's answer. `None` if the role may not read the uid.
pub fn note_uid(records: &mut ClusterRecords, cluster: &Fingerprint, uid: Option<&str>) {
    let record = cluster.record_in(records);
    record.was_asked = true;
    let Some(uid) = uid else { return };
    // A locked record keeps its earlier uids: the user may have locked either of two clusters behind one login.
    if !record.is_protected() {
        record.uids.clear();
    }
    record.uids.insert(uid.to_owned());
}

pub fn set_production(records: &mut ClusterRecords, cluster: &Fingerprint, coverage: ProductionScope) {
    for record in same_cluster(records, cluster) {
        record.production = None;
    }
    if coverage != ProductionScope::Nothing || protection(records, cluster).production != ProductionScope::Nothing {
        same_cluster(records, cluster).for_each(|record| record.production = Some(coverage.clone()));
    }
}

pub fn set_locked(records: &mut ClusterRecords, cluster: &Fingerprint, locked: bool) {
    for record in same_cluster(records, cluster) {
        record.locked = None;
    }
    if locked || protection(records, cluster).is_locked_by_hand {
        same_cluster(records, cluster).for_each(|record| record.locked = Some(locked));
    }
}

/// The cluster's own record, and those that share a uid with it.
fn same_cluster<'a>(
    records: &'a mut ClusterRecords,
    cluster: &'a Fingerprint,
) -> impl Iterator<Item = &'a mut ClusterRecord> {
    let own = cluster.record_in(records).clone();
    let same = records.iter_mut().filter(move |(key, record)| **key == cluster.key || shares_a_uid(&own, record));
    same.map(|(_, record)| record)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(server: &str, ca: &str, login: &str) -> Fingerprint {
        let ca = Some(ca.to_owned()).filter(|ca| !ca.is_empty());
        Fingerprint { key: format!("{server} {ca:?} {login}"), server: Some(server.into()), ca }
    }

    fn is_production(records: &ClusterRecords, cluster: &Fingerprint) -> bool {
        protection(records, cluster).production == ProductionScope::Cluster
    }

    #[test]
    fn a_uid_decides_and_without_one_doubt_locks() {
        let production = cluster("main", "ca", "ann");
        // Whether it is production: before it is asked, without a uid, with the same uid, with another.
        for (other, expected) in [
            (cluster("main", "ca", "bob"), [true, true, true, false]),
            (cluster("main", "", "ann"), [true, true, true, false]),
            (cluster("main", "new-ca", "ann"), [false, true, true, false]),
            (cluster("tunnel", "ca", "ann"), [false, true, true, false]),
            (cluster("proxy", "proxy-ca", "ann"), [false, false, true, false]),
            (production.clone(), [true; 4]),
        ] {
            let mut records = ClusterRecords::new();
            set_production(&mut records, &production, ProductionScope::Cluster);
            note_uid(&mut records, &production, Some("one"));
            let mut found = vec![is_production(&records, &other)];
            for uid in [None, Some("one"), Some("two")] {
                note_uid(&mut records, &other, uid);
                found.push(is_production(&records, &other));
            }
            assert_eq!(found, expected, "{other:?}");
        }
    }

    #[test]
    fn the_user_settles_a_doubt_for_one_side_until_the_uids_say_otherwise() {
        let ann = cluster("main", "ca", "ann");
        let bob = cluster("main", "ca", "bob");
        let mut records = ClusterRecords::new();
        let both = |records: &ClusterRecords| [is_production(records, &ann), is_production(records, &bob)];
        set_production(&mut records, &ann, ProductionScope::Cluster);
        set_production(&mut records, &bob, ProductionScope::Nothing);
        assert_eq!(both(&records), [true, false]);

        note_uid(&mut records, &ann, Some("one"));
        note_uid(&mut records, &bob, Some("one"));
        assert_eq!(both(&records), [true, true]);
        set_production(&mut records, &bob, ProductionScope::Nothing);
        assert_eq!(both(&records), [false, false]);
    }

    #[test]
    fn an_unlock_does_not_exempt_a_login_from_the_next_lock() {
        let ann = cluster("main", "ca", "ann");
        let bob = cluster("main", "ca", "bob");
        let mut records = ClusterRecords::new();
        set_locked(&mut records, &ann, true);
        set_locked(&mut records, &ann, false);
        set_locked(&mut records, &bob, true);
        assert!(protection(&records, &ann).is_locked_by_hand);
    }
}
