//! Keys and certificates in any form, made by the openssl program.

use std::process::Command;

use kubetend_testkit::*;

pub const CA: &str = "basicConstraints=critical,CA:TRUE";
pub const NAMES: &str = "subjectAltName=IP:127.0.0.1,DNS:cluster.invalid";

#[derive(Default)]
pub struct Openssl {
    pub home: Home,
}

impl Openssl {
    pub fn run(&self, line: &str) -> String {
        let mut command = Command::new("openssl");
        let output = command.args(line.split_whitespace()).current_dir(self.home.path("")).output().unwrap();
        assert!(output.status.success(), "openssl {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// `key` is `P-256`, `RSA-2048`, `Ed25519` and so on. `extensions` are parted by spaces; with none, it is
    /// of version 1. Without an `issuer` it signs itself. Later calls know it by its `name`.
    pub fn issue(&self, name: &str, key: &str, issuer: Option<&str>, extensions: &str, flags: &str) -> Pair {
        let key = match key.split_once('-') {
            Some(("RSA", "8192")) => include_str!("rsa-8192.key").to_owned(),
            Some(("RSA", bits)) => self.run(&format!("genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:{bits}")),
            Some(_) => self.run(&format!("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:{key}")),
            None => self.run(&format!("genpkey -algorithm {key}")),
        };
        self.home.write(&format!("{name}.key"), &key);
        self.home.write("extensions", extensions.replace(' ', "\n"));
        self.run(&format!("req -new -key {name}.key -subj /CN={name}/O=system:masters -out request"));
        let signer =
            issuer.map_or(format!("-signkey {name}.key"), |it| format!("-CA {it}.crt -CAkey {it}.key -CAcreateserial"));
        let extensions = if extensions.is_empty() { "" } else { "-extfile extensions" };
        let certificate = self.run(&format!("x509 -req -in request {signer} {extensions} {flags}"));
        self.home.write(&format!("{name}.crt"), &certificate);
        Pair { certificate, key }
    }
}
