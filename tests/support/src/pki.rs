//! A certificate authority of our own.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use rcgen::{BasicConstraints, CertificateParams, DistinguishedName, DnType, IsCa, Issuer, KeyPair};
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

pub struct Authority {
    pub pem: String,
    issuer: Issuer<'static, KeyPair>,
}

/// A certificate and its key, as PEM.
pub struct Pair {
    pub certificate: String,
    pub key: String,
}

#[allow(deprecated)]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

impl Default for Authority {
    fn default() -> Self {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self { pem: params.self_signed(&key).unwrap().pem(), issuer: Issuer::new(params, key) }
    }
}

impl Authority {
    /// For a server on loopback, which also answers to `cluster.invalid`.
    pub fn server(&self) -> Pair {
        self.issue("server", "servers", &["127.0.0.1", "cluster.invalid"], 2100)
    }

    pub fn expired_server(&self) -> Pair {
        self.issue("server", "servers", &["cluster.invalid"], 2020)
    }

    /// It was issued long ago, and ends in three days.
    pub fn expiring_server(&self) -> Pair {
        let end = SystemTime::now() + Duration::from_hours(3 * 24 + 1);
        self.issue_until("server", "servers", &["cluster.invalid"], end)
    }

    /// For an administrator. It expires at the start of 2100.
    pub fn client(&self, user: &str) -> Pair {
        self.issue(user, "system:masters", &[], 2100)
    }

    pub fn server_config(&self) -> Arc<ServerConfig> {
        let pair = self.server();
        let chain = vec![CertificateDer::from_pem_slice(pair.certificate.as_bytes()).unwrap()];
        let builder = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions().unwrap();
        Arc::new(
            builder
                .with_no_client_auth()
                .with_single_cert(chain, PrivateKeyDer::from_pem_slice(pair.key.as_bytes()).unwrap())
                .unwrap(),
        )
    }

    fn issue(&self, name: &str, group: &str, hosts: &[&str], end_year: i32) -> Pair {
        self.issue_until(name, group, hosts, rcgen::date_time_ymd(end_year, 1, 1).into())
    }

    fn issue_until(&self, name: &str, group: &str, hosts: &[&str], end: SystemTime) -> Pair {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new(hosts.iter().map(|host| host.to_string()).collect::<Vec<_>>()).unwrap();
        params.distinguished_name = DistinguishedName::new();
        params.distinguished_name.push(DnType::CommonName, name);
        params.distinguished_name.push(DnType::OrganizationName, group);
        params.not_after = end.into();
        Pair { certificate: params.signed_by(&key, &self.issuer).unwrap().pem(), key: key.serialize_pem() }
    }
}
