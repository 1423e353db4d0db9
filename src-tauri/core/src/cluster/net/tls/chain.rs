//! Whether a server's certificate leads to one of the kubeconfig's authorities, as Go would judge it.
//!
//! webpki builds the path and checks the signatures and the name constraints. Go differs in two ways:
//! it holds an authority to its own dates and limits, and lets a server's certificate say `CA:TRUE`.

use std::cell::RefCell;

use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm, UnixTime,
};
use webpki::{EndEntityCert, ExtendedKeyUsageValidator, KeyPurposeIdIter, VerifiedPath};
use x509_parser::prelude::{FromDer, ParsedExtension, X509Certificate, X509Version};

use super::{provider::SIGNATURES, words};

const LEAF: &str = "its certificate";

/// Fails with a sentence.
pub fn verify(
    leaf: &CertificateDer<'_>,
    intermediates: &[CertificateDer<'_>],
    authorities: &[CertificateDer<'_>],
    now: UnixTime,
) -> Result<(), String> {
    check(leaf, LEAF, None, now)?;
    if authorities.contains(leaf) {
        return Ok(());
    }
    let (roots, anchors): (Vec<_>, Vec<_>) =
        authorities.iter().filter_map(|root| Some((root, webpki::anchor_from_trusted_cert(root).ok()?))).unzip();
    let refusal = RefCell::new(None);
    let check_issuers = |path: &VerifiedPath<'_>| {
        let mut below = 0;
        let between = path.intermediate_certificates().try_for_each(|issuer| {
            below += 1;
            check(&issuer.der(), "the intermediate authority", Some(below - 1), now)
        });
        // A renewed authority may stand beside its expired self.
        let same = roots.iter().zip(&anchors).filter(|(_, anchor)| *anchor == path.anchor());
        let root = same.map(|(root, _)| check(root, "the certificate authority", Some(below), now)).reduce(Result::or);
        between.and(root.unwrap_or(Ok(()))).map_err(|sentence| {
            refusal.replace(Some(sentence));
            webpki::Error::UnknownIssuer
        })
    };
    let shown = without_the_ca_flag(leaf)?;
    let (signed, unflagged) = (parse(leaf)?.tbs_certificate, parse(&shown)?.tbs_certificate);
    let algorithms = SIGNATURES.all.iter().map(|inner| AsSigned(*inner, unflagged.as_ref(), signed.as_ref()));
    let algorithms: Vec<_> = algorithms.collect();
    let algorithms: Vec<_> = algorithms.iter().map(|it| it as &dyn SignatureVerificationAlgorithm).collect();
    let outcome = EndEntityCert::try_from(&shown).and_then(|server| {
        server.verify_for_usage(&algorithms, &anchors, intermediates, now, AnyUse, None, Some(&check_issuers)).map(drop)
    });
    outcome.map_err(|error| refusal.take().unwrap_or_else(|| words::of_a_path(&error, leaf, authorities)))
}

pub fn parse<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, String> {
    X509Certificate::from_der(der).map(|(_, certificate)| certificate).map_err(|_| words::MALFORMED.to_owned())
}

/// For an issuer, `below` is how many intermediates stand between it and the server.
fn check(der: &CertificateDer<'_>, role: &str, below: Option<u32>, now: UnixTime) -> Result<(), String> {
    let certificate = parse(der)?;
    let fault = |fault: &str| Err(format!("{role} ({}) {fault}", words::name_of(certificate.subject())));
    let (validity, now) = (certificate.validity(), now.as_secs() as i64);
    if now > validity.not_after.timestamp() {
        return fault(&format!("expired on {}; it must be renewed", words::day(validity.not_after)));
    }
    if now < validity.not_before.timestamp() {
        return fault(&format!("is not valid before {}; check this computer's clock", words::day(validity.not_before)));
    }
    if certificate.raw_serial().first().is_some_and(|byte| *byte >= 0x80) {
        return fault("has a negative serial number; it must be issued anew");
    }
    let mut may_issue = certificate.version() != X509Version::V3 || certificate.is_ca();
    for extension in certificate.extensions() {
        match extension.parsed_extension() {
            ParsedExtension::ExtendedKeyUsage(uses) if !uses.server_auth && !uses.any => {
                return fault("is not meant for servers: its extended key usage lacks serverAuth");
            }
            ParsedExtension::UnsupportedExtension { oid } if extension.critical => {
                return fault(&format!("has a critical extension that nobody here knows ({oid})"));
            }
            ParsedExtension::KeyUsage(uses) => may_issue &= uses.key_cert_sign(),
            ParsedExtension::BasicConstraints(limits)
                if limits.path_len_constraint.is_some_and(|most| below > Some(most)) =>
            {
                return fault("has more authorities below it than its path length allows");
            }
            _ => {}
        }
    }
    if below.is_some() && !may_issue {
        fault("may not sign certificates: it lacks CA:TRUE or keyCertSign")
    } else {
        Ok(())
    }
}

/// webpki has no switch for this, so it is shown a copy that says `CA:FALSE`.
fn without_the_ca_flag(leaf: &CertificateDer<'_>) -> Result<CertificateDer<'static>, String> {
    let (certificate, mut copy) = (parse(leaf)?, leaf.to_vec());
    for extension in certificate.extensions() {
        if let (ParsedExtension::BasicConstraints(_), [0x30, _, 0x01, 0x01, flag, ..]) =
            (extension.parsed_extension(), extension.value)
            && let Some(at) = leaf.element_offset(flag)
        {
            copy[at] = 0;
        }
    }
    Ok(copy.into())
}

/// Checks the copy's signature against the bytes that were really signed: the algorithm, the copy's
/// bytes and the original's.
#[derive(Debug)]
struct AsSigned<'a>(&'a dyn SignatureVerificationAlgorithm, &'a [u8], &'a [u8]);

impl SignatureVerificationAlgorithm for AsSigned<'_> {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let Self(algorithm, copy, original) = *self;
        algorithm.verify_signature(key, if message == copy { original } else { message }, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.0.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.0.signature_alg_id()
    }
}

/// [`check`] judges the uses, because webpki would refuse `anyExtendedKeyUsage`.
struct AnyUse;

impl ExtendedKeyUsageValidator for AnyUse {
    fn validate(&self, _: KeyPurposeIdIter<'_, '_>) -> Result<(), webpki::Error> {
        Ok(())
    }
}
