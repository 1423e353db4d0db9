//! The rustls crypto provider. It is ring's, extended with AWS-LC for what ring lacks: P-521, SHA-512 with ECDSA,
//! and RSA keys over 4,096 bits.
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
    ring.kx_groups.push(&P521Group);
    Arc::new(CryptoProvider { signature_verification_algorithms: SIGNATURES, ..ring })
});

/// TLS 1.3 uses only the first algorithm of a scheme. In TLS 1.2 a scheme does not fix the curve, so it has several.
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

static RSA_PADDINGS: [(SignatureScheme, &dyn RsaEncoding); 4] = [
    (SignatureScheme::RSA_PSS_SHA256, &signature::RSA_PSS_SHA256),
    (SignatureScheme::RSA_PSS_SHA512, &signature::RSA_PSS_SHA512),
    (SignatureScheme::RSA_PKCS1_SHA256, &signature::RSA_PKCS1_SHA256),
    (SignatureScheme::RSA_PKCS1_SHA512, &signature::RSA_PKCS1_SHA512),
];

/// Loads a client key with ring, or else with AWS-LC.
pub fn signing_key(key: PrivateKeyDer<'static>) -> Option<Arc<dyn SigningKey>> {
    if let Ok(ring_key) = PROVIDER.key_provider.load_private_key(key.clone_key()) {
        return Some(ring_key);
    }
    let der = key.secret_der();
    if let Ok(rsa) = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)) {
        return Some(Arc::new(AwsLcKey::Rsa(Arc::new(rsa))));
    }
    let p521 = EcdsaKeyPair::from_private_key_der(&signature::ECDSA_P521_SHA512_ASN1_SIGNING, der).ok()?;
    Some(Arc::new(AwsLcKey::P521(Arc::new(p521))))
}

/// A client key that ring does not support.
#[derive(Clone, Debug)]
enum AwsLcKey {
    Rsa(Arc<RsaKeyPair>),
    P521(Arc<EcdsaKeyPair>),
}

impl SigningKey for AwsLcKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        let scheme = match self {
            Self::Rsa(_) => RSA_PADDINGS.iter().map(|(scheme, _)| *scheme).find(|scheme| offered.contains(scheme)),
            Self::P521(_) => Some(SignatureScheme::ECDSA_NISTP521_SHA512).filter(|scheme| offered.contains(scheme)),
        };
        Some(Box::new(AwsLcSigner { key: self.clone(), scheme: scheme? }))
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
struct AwsLcSigner {
    key: AwsLcKey,
    scheme: SignatureScheme,
}

impl Signer for AwsLcSigner {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        let random = SystemRandom::new();
        let signature = match &self.key {
            AwsLcKey::P521(key) => key.sign(&random, message).ok().map(|signature| signature.as_ref().to_vec()),
            AwsLcKey::Rsa(key) => {
                RSA_PADDINGS.iter().find(|(scheme, _)| *scheme == self.scheme).and_then(|(_, padding)| {
                    let mut signature = vec![0; key.public_modulus_len()];
                    key.sign(*padding, &random, message, &mut signature).ok().map(|()| signature)
                })
            }
        };
        signature.ok_or_else(|| rustls::Error::General("the client key could not sign".into()))
    }

    fn scheme(&self) -> SignatureScheme {
        self.scheme
    }
}

/// Key exchange on P-521. In TLS 1.2, a certificate's curve must be among those offered for the key exchange.
#[derive(Debug)]
struct P521Group;

struct P521KeyExchange {
    private: agreement::PrivateKey,
    public: agreement::PublicKey,
}

impl SupportedKxGroup for P521Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, rustls::Error> {
        let failed = |_| rustls::Error::FailedToGetRandomBytes;
        let private = agreement::PrivateKey::generate(&ECDH_P521).map_err(failed)?;
        let public = private.compute_public_key().map_err(failed)?;
        Ok(Box::new(P521KeyExchange { private, public }))
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

impl ActiveKeyExchange for P521KeyExchange {
    fn complete(self: Box<Self>, peer_key: &[u8]) -> Result<SharedSecret, rustls::Error> {
        let peer_key = UnparsedPublicKey::new(&ECDH_P521, peer_key);
        let invalid = PeerMisbehaved::InvalidKeyShare.into();
        agreement::agree(&self.private, peer_key, invalid, |secret| Ok(secret.into()))
    }

    fn pub_key(&self) -> &[u8] {
        self.public.as_ref()
    }

    fn group(&self) -> NamedGroup {
        P521Group.name()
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
