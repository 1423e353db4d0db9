//! Reads the few fields of a request's body that the journal needs. client-go sends built-in kinds as Protobuf, and
//! others as JSON. The tags are those of Kubernetes' `generated.proto`.

use prost::Message;
use serde::{Deserialize, de::DeserializeOwned};

const PROTOBUF_PREFIX: &[u8] = b"k8s\0";

/// `runtime.Unknown`, which wraps each object.
#[derive(Message)]
struct Envelope {
    #[prost(bytes, tag = "2")]
    object: Vec<u8>,
}

#[derive(Message, Deserialize)]
struct Object {
    #[prost(message, optional, tag = "1")]
    metadata: Option<Metadata>,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    generate_name: String,
}

#[derive(Message, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Eviction {
    #[prost(message, optional, tag = "2")]
    delete_options: Option<DeleteOptions>,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DeleteOptions {
    #[prost(string, repeated, tag = "5")]
    dry_run: Vec<String>,
}

fn decode<T: Message + Default + DeserializeOwned>(body: &[u8]) -> Option<T> {
    match body.strip_prefix(PROTOBUF_PREFIX) {
        Some(message) => T::decode(&*Envelope::decode(message).ok()?.object).ok(),
        None => serde_json::from_slice(body).ok(),
    }
}

/// Returns the name of the object that a POST creates. A name that the server will complete ends in `*`.
pub fn object_name(body: &[u8]) -> Option<String> {
    let Metadata { name, generate_name } = decode::<Object>(body)?.metadata?;
    Some(if name.is_empty() && !generate_name.is_empty() { format!("{generate_name}*") } else { name })
}

pub fn is_dry_run_delete(body: &[u8]) -> bool {
    decode::<DeleteOptions>(body).is_some_and(|options| !options.dry_run.is_empty())
}

pub fn is_dry_run_eviction(body: &[u8]) -> bool {
    decode::<Eviction>(body)
        .and_then(|eviction| eviction.delete_options)
        .is_some_and(|options| !options.dry_run.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_read_from_json_and_from_protobuf() {
        assert_eq!(object_name(br#"{"metadata": {"name": "web"}, "spec": {}}"#).unwrap(), "web");
        assert_eq!(object_name(br#"{"metadata": {"generateName": "web-"}}"#).unwrap(), "web-*");
        assert_eq!(object_name(b"k8s\0\x0a\x04\x0a\x02v1\x12\x07\x0a\x05\x0a\x03web").unwrap(), "web");
        assert_eq!(object_name(b"k8s\0\x12\x7f"), None);
        assert_eq!(object_name(b"kind: Pod"), None);
    }

    #[test]
    fn a_dry_run_is_read_from_json_and_from_protobuf() {
        assert!(is_dry_run_delete(br#"{"dryRun": ["All"]}"#) && is_dry_run_delete(b"k8s\0\x12\x05\x2a\x03All"));
        assert!(is_dry_run_eviction(br#"{"deleteOptions": {"dryRun": ["All"]}}"#));
        assert!(!is_dry_run_delete(br#"{"dryRun": []}"#) && !is_dry_run_eviction(br#"{"deleteOptions": {}}"#));
    }
}
