//! Describes credentials without revealing them: the login method, the expiry, and addresses and commands with their
//! secrets removed.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

use super::{Credentials, Exec, LoginMethod};

const MASK: &str = "•••";

pub fn login_method(credentials: &Credentials) -> LoginMethod {
    match credentials {
        Credentials { exec: Some(_), .. } => LoginMethod::Exec,
        Credentials { oidc: Some(_), .. } => LoginMethod::Oidc,
        Credentials { identity: Some(_), .. } => LoginMethod::Certificate,
        Credentials { token: Some(_), .. } => LoginMethod::Token,
        Credentials { basic: Some(_), .. } => LoginMethod::Password,
        _ => LoginMethod::None,
    }
}

/// When the credentials of the [`login_method`] expire, in milliseconds since the epoch, if that can be read locally.
pub fn expiry(credentials: &Credentials) -> Option<i64> {
    match credentials {
        Credentials { exec: Some(_), .. } => None,
        Credentials { oidc: Some(oidc), .. } => oidc.expiry(),
        Credentials { identity: Some(identity), .. } => certificate_expiry(&identity.certificate),
        Credentials { token: Some(token), .. } => token_expiry(token),
        _ => None,
    }
}

/// The `exp` claim of a JWT, in milliseconds since the epoch.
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
pub fn redacted_server(address: &str) -> String {
    let scheme_end = address.find("://").map_or(0, |separator| separator + 3);
    let (scheme, rest) = address.split_at(scheme_end);
    let authority = rest.split('/').next().unwrap_or_default();
    // A password with a slash in it makes the URL invalid, but it must still be removed.
    let searched = if url::Url::parse(address).is_ok() { authority } else { rest };
    let host_start = searched.rfind('@').map_or(0, |at_sign| at_sign + 1);
    format!("{scheme}{}", &rest[host_start..])
}

/// The values that an exec plugin is given for flags whose names suggest a secret, such as `--client-secret`.
pub fn secret_arguments(exec: &Exec) -> Vec<&str> {
    (0..exec.args.len()).filter_map(|index| secret_at(&exec.args, index)).collect()
}

/// The secret in the argument at `index`, in either of the forms `--token=value` and `--token value`.
fn secret_at(args: &[String], index: usize) -> Option<&str> {
    let is_secret_flag = |flag: &str| {
        let flag = flag.to_lowercase();
        flag.starts_with('-')
            && !flag.contains('=')
            && ["secret", "token", "password", "passwd", "key"].iter().any(|end| flag.ends_with(end))
    };
    let arg = &args[index];
    if let Some((flag, value)) = arg.split_once('=')
        && is_secret_flag(flag)
    {
        return Some(value);
    }
    let follows_secret_flag = index > 0 && is_secret_flag(&args[index - 1]);
    (follows_secret_flag && !arg.starts_with('-')).then_some(arg.as_str())
}

/// An exec plugin's environment variables, command and arguments as separate words, for the user to review.
/// Secret arguments are masked. So is a variable's value, unless the variable decides which code runs.
pub fn command_line(exec: &Exec) -> Vec<String> {
    let variables =
        exec.env.iter().map(|(name, value)| format!("{name}={}", if selects_code(name) { value } else { MASK }));
    let arguments = exec.args.iter().enumerate().map(|(index, arg)| match secret_at(&exec.args, index) {
        Some(secret) => format!("{}{MASK}", &arg[..arg.len() - secret.len()]),
        None => arg.clone(),
    });
    variables.chain([exec.command.clone()]).chain(arguments).collect()
}

/// Whether this environment variable can change which code a program runs.
fn selects_code(variable: &str) -> bool {
    const PREFIXES: [&str; 2] = ["LD_", "DYLD_"];
    const SUFFIXES: [&str; 5] = ["PATH", "NODE_OPTIONS", "BASH_ENV", "BROWSER", "CONFIG_FILE"];
    PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
        || SUFFIXES.iter().any(|suffix| variable.ends_with(suffix))
}
