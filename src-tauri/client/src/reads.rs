//! Single reads that need no watcher.

use std::{collections::BTreeMap, time::Instant};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::{Error, Result, check_path_segment};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::{
    Session,
    collection::ACCEPT_METADATA,
    kinds::escape,
    net::probe,
    session::{GetRequest, JSON},
};
use crate::ConnectionTest;

impl Session {
    pub async fn test_connection(&self) -> Result<ConnectionTest> {
        // Anyone may read /version, so /api is read first to prove that the login works.
        self.get(GetRequest::new("/api", JSON)).await?.bytes().await?;
        let start = Instant::now();
        let answer: Json = self.get_json("/version").await?;
        Ok(ConnectionTest {
            version: answer["gitVersion"].as_str().unwrap_or_default().to_owned(),
            latency: start.elapsed().as_millis() as u64,
        })
    }

    /// Probes the server without credentials. Returns why it does not answer, or `None` if it does.
    pub async fn probe(&self) -> Result<Option<Error>> {
        probe(&self.access.endpoint).await
    }

    pub async fn get_json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.get(GetRequest::new(path, JSON)).await?.json().await
    }

    /// Lists objects, and asks the server for their metadata only.
    pub async fn list_metadata(&self, path: &str) -> Result<Json> {
        self.get(GetRequest::new(path, ACCEPT_METADATA)).await?.json().await
    }

    pub async fn namespaces(&self) -> Result<Vec<String>> {
        let answer = self.list_metadata("/api/v1/namespaces").await?;
        let items = answer["items"].as_array().into_iter().flatten();
        Ok(items.filter_map(|item| item["metadata"]["name"].as_str()).map(str::to_owned).collect())
    }

    pub async fn secret(&self, namespace: &str, name: &str) -> Result<BTreeMap<String, String>> {
        check_path_segment("namespace", namespace)?;
        check_path_segment("name", name)?;
        let path = format!("/api/v1/namespaces/{}/secrets/{}", escape(namespace), escape(name));
        let answer: Json = self.get_json(&path).await?;
        let decode_entry = |(key, value): (&String, &Json)| {
            let encoded = value.as_str().unwrap_or_default();
            let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            (key.clone(), text.unwrap_or_else(|| format!("base64:{encoded}")))
        };
        Ok(answer["data"].as_object().into_iter().flatten().map(decode_entry).collect())
    }
}
