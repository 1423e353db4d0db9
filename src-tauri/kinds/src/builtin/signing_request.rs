//! CertificateSigningRequests.

use std::net::IpAddr;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use x509_parser::prelude::{FromDer, GeneralName, ParsedExtension, X509CertificationRequest, parse_x509_pem};

use crate::{
    effects::{ChangeSubject, Loss},
    rules::Rules,
    summary::{SummaryBuilder, text::join_lines},
};

#[derive(Default, Deserialize)]
pub struct CertificateSigningRequest {
    spec: RequestSpec,
}

#[derive(Default, Deserialize)]
struct RequestSpec {
    /// PEM, encoded in base64.
    request: String,
}

impl Rules for CertificateSigningRequest {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.mark_as_generic();
        summary.set_health_by_conditions();
        if let Some((subject, alternative_names)) = requested_names(&self.spec.request) {
            summary.add_text("Subject", &subject);
            summary.add_text("Alternative names", &alternative_names);
        }
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        Some(Loss::new(format!("The approval and the certificate of {title} are lost.")))
    }
}

/// Returns the subject, and the alternative names on a line each.
fn requested_names(encoded: &str) -> Option<(String, String)> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let (_, pem) = parse_x509_pem(&bytes).ok()?;
    let (_, request) = X509CertificationRequest::from_der(&pem.contents).ok()?;
    let names = request.requested_extensions().into_iter().flatten().flat_map(|extension| match extension {
        ParsedExtension::SubjectAlternativeName(names) => names.general_names.as_slice(),
        _ => &[],
    });
    Some((request.certification_request_info.subject.to_string(), join_lines(names.map(describe_name))))
}

fn describe_name(name: &GeneralName<'_>) -> String {
    match *name {
        GeneralName::DNSName(text) | GeneralName::RFC822Name(text) | GeneralName::URI(text) => text.to_owned(),
        GeneralName::IPAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            let address = v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from));
            address.map_or_else(|_| name.to_string(), |address| address.to_string())
        }
        _ => name.to_string(),
    }
}
