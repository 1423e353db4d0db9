//! Reads the name of a new object from the body of its POST, since the path has none.

use prost::Message;
use serde::Deserialize;

/// client-go sends built-in kinds as Protobuf, after these bytes.
const PROTOBUF_PREFIX: &[u8] = b"k8s\0";

/// Kubernetes' `runtime.Unknown`.
#[derive(Message)]
struct Envelope {
    #[prost(message, optional, tag = "2")]
    object: Option<Object>,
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

/// A name that the server will complete ends in `*`.
pub fn object_name(body: &[u8]) -> Option<String> {
    let object = match body.strip_prefix(PROTOBUF_PREFIX) {
        Some(message) => Envelope::decode(message).ok()?.object?,
        None => serde_json::from_slice(body).ok()?,
    };
    let Metadata { name, generate_name } = object.metadata?;
    Some(if name.is_empty() && !generate_name.is_empty() { format!("{generate_name}*") } else { name })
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
}
