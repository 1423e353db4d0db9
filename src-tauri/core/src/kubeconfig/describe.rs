//! What may be shown of credentials: the method, the expiry, and text with the secrets taken out.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

use super::{Credentials, Exec, LoginMethod};

const HIDDEN: &str = "•••";

/// How a user logs in, and until when (in milliseconds), where that can be read locally.
pub fn login(credentials: &Credentials) -> (LoginMethod, Option<i64>) {
    match credentials {
        Credentials { exec: Some(_), .. } => (LoginMethod::Exec, None),
        Credentials { oidc: Some(oidc), .. } => (LoginMethod::Oidc, oidc.expiry()),
        Credentials { identity: Some(identity), .. } => {
            (LoginMethod::Certificate, certificate_expiry(&identity.certificate))
        }
        Credentials { token: Some(token), .. } => (LoginMethod::Token, token_expiry(token)),
        Credentials { basic: Some(_), .. } => (LoginMethod::Password, None),
        _ => (LoginMethod::None, None),
    }
}

pub fn token_expiry(jwt: &str) -> Option<i64> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1)?).ok()?;
    let seconds = serde_json::from_slice::<serde_json::Value>(&claims).ok()?.get("exp")?.as_f64()?;
    Some(jiff::Timestamp::from_second(seconds as i64).ok()?.as_millisecond())
}

fn certificate_expiry(pem: &[u8]) -> Option<i64> {
    let (_, pem) = x509_parser::pem::parse_x509_pem(pem).ok()?;
    pem.parse_x509().ok()?.validity().not_after.timestamp().checked_mul(1000)
}

/// A server's address without its `user:password@`.
pub fn server(text: &str) -> String {
    let (scheme, rest) = text.split_at(text.find("://").map_or(0, |at| at + 3));
    let authority = rest.split('/').next().unwrap_or_default();
    // A password that holds a slash makes no valid URL, and is hidden all the same.
    let searched = if url::Url::parse(text).is_ok() { authority } else { rest };
    format!("{scheme}{}", &rest[searched.rfind('@').map_or(0, |at| at + 1)..])
}

/// The values of an exec plugin's arguments whose flag says that they are secret.
pub fn secret_arguments(exec: &Exec) -> Vec<&str> {
    (0..exec.args.len()).filter_map(|index| secret_at(&exec.args, index)).collect()
}

fn secret_at(args: &[String], index: usize) -> Option<&str> {
    let is_secret = |flag: &str| {
        let flag = flag.to_lowercase();
        flag.starts_with('-')
            && !flag.contains('=')
            && ["secret", "token", "password", "passwd", "key"].iter().any(|end| flag.ends_with(end))
    };
    let arg = &args[index];
    match arg.split_once('=') {
        Some((flag, value)) if is_secret(flag) => Some(value),
        _ => (index > 0 && is_secret(&args[index - 1]) && !arg.starts_with('-')).then_some(arg.as_str()),
    }
}

/// An exec plugin's variables, command and arguments, word by word, for a person to judge.
/// A variable's value is shown only if it decides which code runs.
pub fn command_line(exec: &Exec) -> Vec<String> {
    let variables = exec.env.iter().map(|(name, value)| {
        let picks_code = ["LD_", "DYLD_"].iter().any(|start| name.starts_with(start))
            || ["PATH", "NODE_OPTIONS", "BASH_ENV", "BROWSER", "CONFIG_FILE"].iter().any(|end| name.ends_with(end));
        format!("{name}={}", if picks_code { value } else { HIDDEN })
    });
    let arguments = exec.args.iter().enumerate().map(|(index, arg)| match secret_at(&exec.args, index) {
        Some(secret) => format!("{}{HIDDEN}", &arg[..arg.len() - secret.len()]),
        None => arg.clone(),
    });
    variables.chain([exec.command.clone()]).chain(arguments).collect()
}
