//! Keys, signatures and certificates, on both sides.

use super::{
    openssl::{CA, NAMES},
    *,
};

const UNSUPPORTED: &str = "of a kind that Kubetend does not support";
const EXPIRED: &str = "-days -1";
const ALL_CIPHERS: &str = "ssl_ciphers ALL:@SECLEVEL=0;";

pub fn client_authorities(openssl: &Openssl) -> String {
    openssl.issue("clients", "P-384", None, CA, "").certificate
}

pub fn user(certificate: &str, key: &str) -> Json {
    json!({ "client-certificate-data": data(certificate), "client-key-data": data(key) })
}

pub fn clients(table: &mut Table) {
    let openssl = &table.openssl;
    let issue = |key: &str, flags| openssl.issue("me", key, Some("clients"), "extendedKeyUsage=clientAuth", flags);
    let whole = |pair: Pair| user(&pair.certificate, &pair.key);
    let mut rows = Vec::new();
    for key in ["RSA-2048", "RSA-2500", "RSA-3072", "RSA-8192", "P-256", "P-384", "P-521", "Ed25519"] {
        let pair = issue(key, "");
        if key != "Ed25519" {
            let traditional = openssl.run("pkey -in me.key -traditional");
            rows.push((format!("{key}, in its traditional form"), user(&pair.certificate, &traditional), BothConnect));
        }
        rows.push((key.to_owned(), whole(pair), BothConnect));
    }
    let Pair { certificate, key } = issue("P-256", "");
    let traditional = openssl.run("pkey -in me.key -traditional");
    let locked = openssl.run("pkey -in me.key -aes256 -passout pass:word");
    let saved_on_windows = |pem: &str| format!("Bag Attributes\n{pem}\n").replace('\n', "\r\n");
    let both = format!("{key}{certificate}");
    let between = openssl.issue("between", "P-256", Some("clients"), CA, "").certificate;
    let below = openssl.issue("me", "P-256", Some("between"), "extendedKeyUsage=clientAuth", "");
    let others = [
        ("after its curve", user(&certificate, &(openssl.run("ecparam -name prime256v1") + &traditional)), BothConnect),
        ("under the wrong label", user(&certificate, &traditional.replace("EC PRIVATE", "PRIVATE")), BothConnect),
        ("with CRLF and remarks", user(&saved_on_windows(&certificate), &saved_on_windows(&key)), BothConnect),
        ("in one file with its certificate", user(&both, &both), BothConnect),
        ("below an intermediate", user(&(below.certificate + &between), &below.key), BothConnect),
        ("of version 1", whole(openssl.issue("me", "RSA-2048", Some("clients"), "", "")), BothConnect),
        ("signed with SHA-512", whole(issue("P-256", "-sha512")), BothConnect),
        ("RSA-1024", whole(issue("RSA-1024", "")), OnlyKubectlConnects(UNSUPPORTED)),
        ("P-224", whole(issue("P-224", "")), BothRefuse(UNSUPPORTED)),
        ("with a passphrase", user(&certificate, &locked), BothRefuse("has a passphrase")),
        ("of another certificate", user(&certificate, &below.key), BothRefuse("does not match")),
        ("P-521, of another certificate", user(&certificate, &issue("P-521", "").key), BothRefuse("does not match")),
        ("expired", whole(issue("P-256", EXPIRED)), BothRefuse("may have expired")),
    ];
    for (name, user, expected) in
        rows.into_iter().chain(others.map(|(name, user, expected)| (name.into(), user, expected)))
    {
        table.row(&format!("a client key: {name}"), table.cluster.entry(), user, expected);
    }
}

impl Table {
    /// Puts nginx in front, with this certificate. `trust` is the rest of the cluster's entry.
    fn serve(&mut self, name: &str, pair: &Pair, tls: &str, mut trust: Json, expected: Expected) {
        let nginx = Nginx::with(&self.cluster, pair, "http2", tls, "");
        trust["server"] = nginx.url().into();
        self.row(name, trust, admin(), expected);
        self.keep(nginx);
    }

    fn serve_both_versions(&mut self, name: &str, pair: &Pair, trust: &Json, expected: Expected) {
        for version in ["TLSv1.2", "TLSv1.3"] {
            let tls = format!("ssl_protocols {version}; {ALL_CIPHERS}");
            self.serve(&format!("{name}, over {version}"), pair, &tls, trust.clone(), expected);
        }
    }
}

fn trusting(pem: &str) -> Json {
    json!({ "certificate-authority-data": data(pem) })
}

pub fn servers(table: &mut Table) {
    let tls = format!("ssl_protocols TLSv1.3; {ALL_CIPHERS}");
    let unknown = "1.2.3.4=critical,ASN1:NULL";
    // The authority's key, extensions and flags; the extensions and flags of the server's certificate.
    let chains = [
        ("RSA-2048", CA, "", NAMES, "-sha384", BothConnect),
        ("RSA-2048", CA, "", NAMES, "-sha512 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest", BothConnect),
        ("RSA-8192", CA, "", NAMES, "", BothConnect),
        ("P-256", CA, "", NAMES, "-sha512", BothConnect),
        ("P-384", CA, "", NAMES, "-sha512", BothConnect),
        ("P-521", CA, "", NAMES, "-sha512", BothConnect),
        ("P-521", CA, "", NAMES, "-sha256", BothConnect),
        ("Ed25519", CA, "", NAMES, "", BothConnect),
        ("RSA-1024", CA, "", NAMES, "", OnlyKubectlConnects(UNSUPPORTED)),
        ("RSA-2048", CA, "", NAMES, "-sha1", BothRefuse("SHA-1")),
        ("P-256", "", "", NAMES, "", BothConnect),
        ("RSA-2048", CA, "-sha1", NAMES, "", BothConnect),
        ("P-256", CA, "", &format!("{NAMES} {CA}"), "", BothConnect),
        ("P-256", CA, "", &format!("{NAMES} {CA},pathlen:0"), "", BothConnect),
        ("P-256", CA, "", &format!("{NAMES} extendedKeyUsage=anyExtendedKeyUsage"), "", BothConnect),
        ("P-256", CA, "", &format!("{NAMES} extendedKeyUsage=clientAuth"), "", BothRefuse("not meant for servers")),
        ("P-256", CA, "", &format!("{NAMES} {unknown}"), "", BothRefuse("critical extension")),
        ("P-256", CA, "", NAMES, EXPIRED, BothRefuse("its certificate (server) expired on")),
        ("P-256", CA, "", NAMES, "-set_serial -5", BothRefuse("negative serial")),
        ("P-256", CA, "", "subjectAltName=DNS:other.invalid", "", BothRefuse("only for other.invalid")),
        ("P-256", CA, "", "keyUsage=digitalSignature", "", BothRefuse("no subject alternative name")),
        ("P-256", CA, "", "", "", BothRefuse("no subject alternative name")),
        ("P-256", CA, EXPIRED, NAMES, "", BothRefuse("the certificate authority (root) expired on")),
        ("P-256", "basicConstraints=CA:FALSE", "", NAMES, "", BothRefuse("may not sign")),
        ("P-256", &format!("{CA} keyUsage=digitalSignature"), "", NAMES, "", BothRefuse("may not sign")),
        ("P-256", &format!("{CA} extendedKeyUsage=clientAuth"), "", NAMES, "", BothRefuse("not meant for servers")),
        ("P-256", &format!("{CA} {unknown}"), "", NAMES, "", BothRefuse("critical extension")),
        ("P-256", &format!("{CA} nameConstraints=permitted;DNS:invalid"), "", NAMES, "", BothConnect),
        ("P-256", &format!("{CA} nameConstraints=permitted;DNS:test"), "", NAMES, "", BothRefuse("may not sign for")),
    ];
    for (key, limits, own_flags, extensions, flags, expected) in chains {
        let root = table.openssl.issue("root", key, None, limits, own_flags).certificate;
        let pair = table.openssl.issue("server", "P-256", Some("root"), extensions, flags);
        let name = format!("an authority [{key} {limits} {own_flags}] and a server [{extensions} {flags}]");
        table.serve(&name, &pair, &tls, trusting(&root), expected);
    }

    let issue = |name, issuer, extensions: &str, flags| table.openssl.issue(name, "P-256", issuer, extensions, flags);
    let chain = |root: &str, between: &str, flags| {
        let root = issue("root", None, root, "").certificate;
        let between = issue("between", Some("root"), between, flags).certificate;
        let server = issue("server", Some("between"), NAMES, "");
        (Pair { certificate: server.certificate + &between, key: server.key }, trusting(&root))
    };
    let pinned = |extensions: &str, flags| {
        let pair = issue("server", None, extensions, flags);
        let trust = trusting(&pair.certificate);
        (pair, trust)
    };
    let namesake = issue("root", None, CA, "").certificate;
    let root = issue("root", None, CA, "").certificate;
    let lapsed = table.openssl.run(&format!("x509 -in root.crt -signkey root.key {EXPIRED}"));
    let server = |extensions: &str| issue("server", Some("root"), extensions, "");
    std::fs::write(std::env::var("SSL_CERT_FILE").unwrap(), issue("public", None, CA, "").certificate).unwrap();
    let public = |extensions: &str| issue("server", Some("public"), extensions, "");
    let with_ca_flag = format!("{NAMES} {CA}");
    let rows = [
        ("a bundle", (server(NAMES), trusting(&format!("{namesake}# Ours\n{lapsed}{root}"))), BothConnect),
        ("a cluster recreated", (server(NAMES), trusting(&namesake)), BothRefuse("recreated")),
        ("CA:TRUE, from a stranger", (server(&with_ca_flag), trusting(&namesake)), BothRefuse("recreated")),
        ("no authority", (server(NAMES), json!({})), BothRefuse("this computer does not trust")),
        ("the system's authority", (public(NAMES), json!({})), BothConnect),
        (
            "the system's, and the kubeconfig names another",
            (public(NAMES), trusting(&root)),
            BothRefuse("not signed by"),
        ),
        (
            "the system's, with CA:TRUE",
            (public(&with_ca_flag), json!({})),
            OnlyKubectlConnects("certificate-authority"),
        ),
        ("an intermediate", chain(CA, CA, ""), BothConnect),
        ("an intermediate too many", chain(&format!("{CA},pathlen:0"), CA, ""), BothRefuse("path length")),
        ("an expired intermediate", chain(CA, CA, EXPIRED), BothRefuse("intermediate")),
        ("an intermediate that is none", chain(CA, "basicConstraints=CA:FALSE", ""), BothRefuse("may not sign")),
        ("an intermediate of version 1", chain(CA, "", ""), BothRefuse("must be reissued")),
        ("one without keyCertSign", chain(CA, &format!("{CA} keyUsage=cRLSign"), ""), BothRefuse("may not sign")),
        ("its own authority", pinned(NAMES, ""), BothConnect),
        ("its own authority, with CA:TRUE", pinned(&with_ca_flag, ""), BothConnect),
        ("its own authority, expired", pinned(NAMES, EXPIRED), BothRefuse("expired on")),
        ("its own, for clients", pinned(&format!("{NAMES} extendedKeyUsage=clientAuth"), ""), BothRefuse("not meant")),
    ];
    for (name, (pair, trust), expected) in rows {
        table.serve(&format!("a server: {name}"), &pair, &tls, trust, expected);
    }
}

pub fn protocols(table: &mut Table) {
    let trust = trusting(&table.openssl.issue("root", "P-256", None, CA, "").certificate);
    let insecure = json!({ "insecure-skip-tls-verify": true });
    for key in ["RSA-2048", "RSA-8192", "P-256", "P-384", "P-521", "Ed25519"] {
        let pair = table.openssl.issue("server", key, Some("root"), NAMES, "");
        table.serve_both_versions(&format!("a server's key {key}"), &pair, &trust, BothConnect);
    }
    let weak = table.openssl.issue("server", "RSA-1024", Some("root"), NAMES, "");
    table.serve_both_versions("a server's key RSA-1024", &weak, &trust, OnlyKubectlConnects(UNSUPPORTED));
    for key in ["RSA-2048", "P-256"] {
        let first = table.openssl.issue("server", key, None, "", EXPIRED);
        table.serve_both_versions(&format!("version 1 with {key}, unchecked"), &first, &insecure, BothConnect);
    }

    let pair = table.openssl.issue("server", "RSA-2048", Some("root"), NAMES, "");
    let clients =
        format!("ssl_client_certificate {}; ssl_verify_client on;", table.openssl.home.path("clients.crt").display());
    for (tls, expected) in [
        ("ssl_protocols TLSv1.2; ssl_ciphers ECDHE-RSA-CHACHA20-POLY1305;", BothConnect),
        ("ssl_protocols TLSv1.3; ssl_ecdh_curve secp384r1;", BothConnect),
        ("ssl_protocols TLSv1.3; ssl_ecdh_curve secp521r1;", BothConnect),
        ("ssl_protocols TLSv1.1; ssl_ciphers ALL:@SECLEVEL=0;", BothRefuse("shares no TLS version")),
        ("ssl_protocols TLSv1.2; ssl_ciphers AES128-GCM-SHA256;", BothRefuse("shares no TLS version")),
        (&clients, BothRefuse("400")),
    ] {
        table.serve(tls, &pair, tls, trust.clone(), expected);
    }
    // nginx asks for these over TLS 1.2, where the API server would choose 1.3.
    for key in ["P-256", "RSA-8192", "P-521"] {
        let own = table.openssl.issue("me", key, Some("clients"), "extendedKeyUsage=clientAuth", "");
        let nginx = Nginx::with(&table.cluster, &pair, "", &format!("ssl_protocols TLSv1.2; {clients}"), "");
        let mut entry = trust.clone();
        let mut user = user(&own.certificate, &own.key);
        (entry["server"], user["token"]) = (nginx.url().into(), ADMIN_TOKEN.into());
        table.row(&format!("a client key {key}, over TLS 1.2"), entry, user, BothConnect);
        table.keep(nginx);
    }
    let nginx = Nginx::with(&table.cluster, &pair, "", "ssl_protocols TLSv1.2; ssl_ciphers ECDHE-RSA-AES128-SHA;", "");
    let mut entry = trust;
    entry["server"] = nginx.url().into();
    table.row("CBC alone", entry, admin(), OnlyKubectlConnects("shares no TLS version"));
    table.keep(nginx);
}
