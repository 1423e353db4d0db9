//! Verifies that a server's certificate chains to one of the kubeconfig's CAs, by the rules that Go applies.
//!
//! webpki builds the path and checks the signatures and the name constraints. Go differs in two ways: it also checks
//! a root CA's own validity period and constraints, and it accepts a server certificate that says `CA:TRUE`.

use std::cell::RefCell;

use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm, TrustAnchor, UnixTime,
};
use webpki::{EndEntityCert, ExtendedKeyUsageValidator, KeyPurposeIdIter, VerifiedPath};
use x509_parser::prelude::{FromDer, ParsedExtension, X509Certificate, X509Version};

use super::{messages, provider::SIGNATURES};

/// Where a certificate stands in the chain.
#[derive(Clone, Copy)]
enum Position {
    Leaf,
    Intermediate { intermediates_below: u32 },
    Root { intermediates_below: u32 },
}

impl Position {
    /// What an error message calls the certificate.
    fn label(self) -> &'static str {
        match self {
            Self::Leaf => "its certificate",
            Self::Intermediate { .. } => "the intermediate authority",
            Self::Root { .. } => "the certificate authority",
        }
    }

    /// For an issuer, returns how many intermediates stand between it and the leaf.
    fn intermediates_below(self) -> Option<u32> {
        match self {
            Self::Leaf => None,
            Self::Intermediate { intermediates_below } | Self::Root { intermediates_below } => {
                Some(intermediates_below)
            }
        }
    }
}

/// The error is a message for the user.
pub fn verify(
    leaf: &CertificateDer<'_>,
    intermediates: &[CertificateDer<'_>],
    authorities: &[CertificateDer<'_>],
    now: UnixTime,
) -> Result<(), String> {
    check_certificate(leaf, Position::Leaf, now)?;
    if authorities.contains(leaf) {
        return Ok(());
    }
    let (roots, anchors): (Vec<_>, Vec<_>) =
        authorities.iter().filter_map(|root| Some((root, webpki::anchor_from_trusted_cert(root).ok()?))).unzip();
    // webpki's callback can return only a `webpki::Error`, so the message is passed out through this cell.
    let issuer_error = RefCell::new(None);
    let check_path = |path: &VerifiedPath<'_>| {
        check_issuers(path, &roots, &anchors, now).map_err(|message| {
            issuer_error.replace(Some(message));
            webpki::Error::UnknownIssuer
        })
    };

    let patched_leaf = without_ca_flag(leaf)?;
    let original = parse(leaf)?.tbs_certificate;
    let patched = parse(&patched_leaf)?.tbs_certificate;
    let wrappers: Vec<_> = SIGNATURES
        .all
        .iter()
        .map(|&algorithm| VerifyOriginal { algorithm, patched: patched.as_ref(), original: original.as_ref() })
        .collect();
    let algorithms: Vec<_> = wrappers.iter().map(|wrapper| wrapper as &dyn SignatureVerificationAlgorithm).collect();

    let outcome = EndEntityCert::try_from(&patched_leaf).and_then(|server| {
        server.verify_for_usage(&algorithms, &anchors, intermediates, now, AnyUsage, None, Some(&check_path)).map(drop)
    });
    outcome.map_err(|error| issuer_error.take().unwrap_or_else(|| messages::chain_error(&error, leaf, authorities)))
}

/// Checks the intermediates and the root of a path that webpki has built. `anchors[i]` was made from `roots[i]`.
fn check_issuers(
    path: &VerifiedPath<'_>,
    roots: &[&CertificateDer<'_>],
    anchors: &[TrustAnchor<'_>],
    now: UnixTime,
) -> Result<(), String> {
    let mut intermediates_below = 0;
    for issuer in path.intermediate_certificates() {
        check_certificate(&issuer.der(), Position::Intermediate { intermediates_below }, now)?;
        intermediates_below += 1;
    }
    // The kubeconfig may hold both a renewed CA and its expired predecessor, so one valid match is enough.
    let matching_roots = roots.iter().zip(anchors).filter(|(_, anchor)| *anchor == path.anchor());
    let outcomes = matching_roots.map(|(root, _)| check_certificate(root, Position::Root { intermediates_below }, now));
    outcomes.reduce(Result::or).unwrap_or(Ok(()))
}

pub fn parse<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, String> {
    X509Certificate::from_der(der).map(|(_, certificate)| certificate).map_err(|_| messages::MALFORMED.to_owned())
}

fn check_certificate(der: &CertificateDer<'_>, position: Position, now: UnixTime) -> Result<(), String> {
    let certificate = parse(der)?;
    let role = position.label();
    let intermediates_below = position.intermediates_below();
    let reject = |reason: &str| Err(format!("{role} ({}) {reason}", messages::display_name(certificate.subject())));
    let validity = certificate.validity();
    let now = now.as_secs() as i64;
    if now > validity.not_after.timestamp() {
        return reject(&format!("expired on {}; it must be renewed", messages::format_date(validity.not_after)));
    }
    if now < validity.not_before.timestamp() {
        return reject(&format!(
            "is not valid before {}; check this computer's clock",
            messages::format_date(validity.not_before)
        ));
    }
    if certificate.raw_serial().first().is_some_and(|byte| *byte >= 0x80) {
        return reject("has a negative serial number; it must be reissued");
    }
    let mut may_issue = certificate.version() != X509Version::V3 || certificate.is_ca();
    for extension in certificate.extensions() {
        match extension.parsed_extension() {
            ParsedExtension::ExtendedKeyUsage(usage) if !usage.server_auth && !usage.any => {
                return reject("is not meant for servers: its extended key usage lacks serverAuth");
            }
            ParsedExtension::UnsupportedExtension { oid } if extension.critical => {
                return reject(&format!("has an unsupported critical extension ({oid})"));
            }
            ParsedExtension::KeyUsage(usage) => may_issue &= usage.key_cert_sign(),
            ParsedExtension::BasicConstraints(constraints)
                if constraints.path_len_constraint.is_some_and(|max| intermediates_below > Some(max)) =>
            {
                return reject("has more authorities below it than its path length allows");
            }
            _ => {}
        }
    }
    let is_issuer = intermediates_below.is_some();
    if is_issuer && !may_issue {
        return reject("may not sign certificates: it lacks CA:TRUE or keyCertSign");
    }
    Ok(())
}

/// Returns a copy of `leaf` that says `CA:FALSE`, because webpki has no option to accept `CA:TRUE` on a leaf.
fn without_ca_flag(leaf: &CertificateDer<'_>) -> Result<CertificateDer<'static>, String> {
    let certificate = parse(leaf)?;
    let mut copy = leaf.to_vec();
    for extension in certificate.extensions() {
        // The pattern is a DER SEQUENCE that begins with a BOOLEAN, which is the CA flag.
        if let (ParsedExtension::BasicConstraints(_), [0x30, _, 0x01, 0x01, flag, ..]) =
            (extension.parsed_extension(), extension.value)
            && let Some(offset) = leaf.element_offset(flag)
        {
            copy[offset] = 0;
        }
    }
    Ok(copy.into())
}

/// Wraps an algorithm so that the signature of the patched leaf is checked against the bytes that were really signed.
#[derive(Debug)]
struct VerifyOriginal<'a> {
    algorithm: &'a dyn SignatureVerificationAlgorithm,
    /// The signed part of the copy that [`without_ca_flag`] made.
    patched: &'a [u8],
    /// The signed part of the certificate that the server sent.
    original: &'a [u8],
}

impl SignatureVerificationAlgorithm for VerifyOriginal<'_> {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let signed = if message == self.patched { self.original } else { message };
        self.algorithm.verify_signature(key, signed, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}

/// Accepts every extended key usage. [`check_certificate`] checks it instead, because webpki would reject
/// `anyExtendedKeyUsage`.
struct AnyUsage;

impl ExtendedKeyUsageValidator for AnyUsage {
    fn validate(&self, _: KeyPurposeIdIter<'_, '_>) -> Result<(), webpki::Error> {
        Ok(())
    }
}
