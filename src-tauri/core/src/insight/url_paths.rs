//! Answers why a URL does not answer. The steps are in `kubetend_kinds::traffic`.

use indexmap::IndexMap;
use kubetend_common::{Error, Result, clock::now_ms};
use kubetend_kinds::{
    summary::Chapter,
    traffic::{Destination, paths_to},
};
use serde::Serialize;
use url::Url;

use super::reader::{ClusterReader, WatchedObjects};
use crate::view::ViewSource;

const MAX_URL_BYTES: usize = 8192;

/// A request's path in one context.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct UrlPath {
    /// A context's id.
    pub context: String,
    /// A fact for each step, from the route to the pods.
    pub steps: Chapter,
}

/// An error does not quote the URL, which may hold a password.
pub fn parse_destination(text: &str) -> Result<Destination> {
    if text.len() > MAX_URL_BYTES {
        return Err(Error::invalid(format!("the URL is longer than {MAX_URL_BYTES} bytes")));
    }
    let url = Url::parse(text).map_err(|error| Error::invalid(format!("the URL cannot be read: {error}")))?;
    let (Some(host), Some(port)) = (url.host_str(), url.port_or_known_default()) else {
        return Err(Error::invalid("the URL must begin with http:// or https://"));
    };
    let is_https = url.scheme() == "https";
    Ok(Destination { host: host.trim_end_matches('.').to_lowercase(), port, is_https, path: url.path().into() })
}

pub fn answer(reader: &mut ClusterReader, destination: &Destination, sources: &[ViewSource]) -> Vec<UrlPath> {
    let mut namespaces_by_context: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for source in sources {
        namespaces_by_context.entry(&source.context).or_default().push(source.namespace.as_deref().unwrap_or_default());
    }
    let mut paths = Vec::new();
    for (context, namespaces) in namespaces_by_context {
        let chapters = paths_to(&mut WatchedObjects { reader, context }, context, &namespaces, destination, now_ms());
        paths.extend(chapters.into_iter().map(|steps| UrlPath { context: context.into(), steps }));
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gives_its_host_port_and_path_or_an_error_without_its_password() {
        let Destination { host, port, path, .. } =
            parse_destination(" HTTPS://me:word@Shop.Invalid./cart?a=1#b ").unwrap();
        assert_eq!((&*host, port, &*path), ("shop.invalid", 443, "/cart"));
        for text in ["", "shop.invalid/cart", "shop.invalid:80", "http://me:hunter2@:1", &"x".repeat(9000)] {
            let message = parse_destination(text).err().unwrap().message;
            assert!(message.starts_with("the URL ") && !message.contains("hunter2"), "{message}");
        }
    }
}
