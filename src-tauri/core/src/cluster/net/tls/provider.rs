//! The cryptography: ring's, with AWS-LC's for what that lacks: P-521, SHA-512 with ECDSA, and RSA keys
//! over 4,096 bits.
//!
//! rustls's own provider on AWS-LC is not used. Its Cargo feature would reach a host app, whose own
//! clients panic once two providers are compiled in.

use std::sync::{Arc, LazyLock};

use aws_lc_rs::{
    agreement::{self, ECDH_P521, UnparsedPublicKey},
    encoding::AsDer,
    rand::SystemRandom,
    signature::{self, EcdsaKeyPair, KeyPair, RsaEncoding, RsaKeyPair},
};
use rustls::{
    NamedGroup, PeerMisbehaved, SignatureAlgorithm, SignatureScheme,
    crypto::{ActiveKeyExchange, CryptoProvider, SharedSecret, SupportedKxGroup, WebPkiSupportedAlgorithms},
    pki_types::{PrivateKeyDer, SubjectPublicKeyInfoDer},
    sign::{Signer, SigningKey},
};
use webpki::aws_lc_rs as lc;

pub static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    #[allow(deprecated, reason = "see the top of this file")]
    let mut ring = rustls::crypto::ring::default_provider();
    ring.kx_groups.push(&P521);
    Arc::new(CryptoProvider { signature_verification_algorithms: SIGNATURES, ..ring })
});

/// TLS 1.3 takes the first algorithm of a scheme. TLS 1.2 leaves the curve open.
pub static SIGNATURES: WebPkiSupportedAlgorithms = WebPkiSupportedAlgorithms {
    all: webpki::ALL_VERIFICATION_ALGS,
    mapping: &[
        (
            SignatureScheme::ECDSA_NISTP256_SHA256,
            &[lc::ECDSA_P256_SHA256, lc::ECDSA_P384_SHA256, lc::ECDSA_P521_SHA256],
        ),
        (
            SignatureScheme::ECDSA_NISTP384_SHA384,
            &[lc::ECDSA_P384_SHA384, lc::ECDSA_P256_SHA384, lc::ECDSA_P521_SHA384],
        ),
        (
            SignatureScheme::ECDSA_NISTP521_SHA512,
            &[lc::ECDSA_P521_SHA512, lc::ECDSA_P256_SHA512, lc::ECDSA_P384_SHA512],
        ),
        (SignatureScheme::ED25519, &[lc::ED25519]),
        (SignatureScheme::RSA_PSS_SHA256, &[lc::RSA_PSS_2048_8192_SHA256_LEGACY_KEY]),
        (SignatureScheme::RSA_PSS_SHA384, &[lc::RSA_PSS_2048_8192_SHA384_LEGACY_KEY]),
        (SignatureScheme::RSA_PSS_SHA512, &[lc::RSA_PSS_2048_8192_SHA512_LEGACY_KEY]),
        (SignatureScheme::RSA_PKCS1_SHA256, &[lc::RSA_PKCS1_2048_8192_SHA256]),
        (SignatureScheme::RSA_PKCS1_SHA384, &[lc::RSA_PKCS1_2048_8192_SHA384]),
        (SignatureScheme::RSA_PKCS1_SHA512, &[lc::RSA_PKCS1_2048_8192_SHA512]),
    ],
};

static PADDINGS: [(SignatureScheme, &dyn RsaEncoding); 4] = [
    (SignatureScheme::RSA_PSS_SHA256, &signature::RSA_PSS_SHA256),
    (SignatureScheme::RSA_PSS_SHA512, &signature::RSA_PSS_SHA512),
    (SignatureScheme::RSA_PKCS1_SHA256, &signature::RSA_PKCS1_SHA256),
    (SignatureScheme::RSA_PKCS1_SHA512, &signature::RSA_PKCS1_SHA512),
];

pub fn signing_key(key: PrivateKeyDer<'static>) -> Option<Arc<dyn SigningKey>> {
    PROVIDER.key_provider.load_private_key(key.clone_key()).ok().or_else(|| {
        let der = key.secret_der();
        let rsa = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).map(Arc::new).map(Large::Rsa);
        let p521 = |_| EcdsaKeyPair::from_private_key_der(&signature::ECDSA_P521_SHA512_ASN1_SIGNING, der);
        Some(Arc::new(rsa.or_else(|error| p521(error).map(Arc::new).map(Large::P521)).ok()?))
    })
}

/// A key that ring does not take.
#[derive(Clone, Debug)]
enum Large {
    Rsa(Arc<RsaKeyPair>),
    P521(Arc<EcdsaKeyPair>),
}

impl SigningKey for Large {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        let scheme = match self {
            Self::Rsa(_) => PADDINGS.iter().map(|(scheme, _)| *scheme).find(|scheme| offered.contains(scheme)),
            Self::P521(_) => Some(SignatureScheme::ECDSA_NISTP521_SHA512).filter(|scheme| offered.contains(scheme)),
        };
        Some(Box::new(Signing(self.clone(), scheme?)))
    }

    fn public_key(&self) -> Option<SubjectPublicKeyInfoDer<'_>> {
        let der = match self {
            Self::Rsa(key) => key.public_key().as_der(),
            Self::P521(key) => key.public_key().as_der(),
        };
        Some(der.ok()?.as_ref().to_vec().into())
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        match self {
            Self::Rsa(_) => SignatureAlgorithm::RSA,
            Self::P521(_) => SignatureAlgorithm::ECDSA,
        }
    }
}

#[derive(Debug)]
struct Signing(Large, SignatureScheme);

impl Signer for Signing {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        let random = SystemRandom::new();
        let signature = match &self.0 {
            Large::P521(key) => key.sign(&random, message).ok().map(|signature| signature.as_ref().to_vec()),
            Large::Rsa(key) => PADDINGS.iter().find(|(scheme, _)| *scheme == self.1).and_then(|(_, padding)| {
                let mut signature = vec![0; key.public_modulus_len()];
                key.sign(*padding, &random, message, &mut signature).ok().map(|()| signature)
            }),
        };
        signature.ok_or_else(|| rustls::Error::General("the client key could not sign".into()))
    }

    fn scheme(&self) -> SignatureScheme {
        self.1
    }
}

/// Over TLS 1.2, a certificate's curve must be among those offered for the key exchange.
#[derive(Debug)]
struct P521;

struct Exchange(agreement::PrivateKey, agreement::PublicKey);

impl SupportedKxGroup for P521 {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, rustls::Error> {
        let failed = |_| rustls::Error::FailedToGetRandomBytes;
        let private = agreement::PrivateKey::generate(&ECDH_P521).map_err(failed)?;
        let public = private.compute_public_key().map_err(failed)?;
        Ok(Box::new(Exchange(private, public)))
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

impl ActiveKeyExchange for Exchange {
    fn complete(self: Box<Self>, theirs: &[u8]) -> Result<SharedSecret, rustls::Error> {
        let (theirs, invalid) = (UnparsedPublicKey::new(&ECDH_P521, theirs), PeerMisbehaved::InvalidKeyShare.into());
        agreement::agree(&self.0, theirs, invalid, |secret| Ok(secret.into()))
    }

    fn pub_key(&self) -> &[u8] {
        self.1.as_ref()
    }

    fn group(&self) -> NamedGroup {
        P521.name()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[allow(deprecated)]
    fn a_host_can_still_leave_the_choice_of_a_provider_to_rustls() {
        assert!(!rustls::ClientConfig::builder().crypto_provider().cipher_suites.is_empty());
    }
}
