//! The Helm release `catalog`. Its third revision gives the app a cache that is larger than its memory limit.

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_testkit::{Api, Json, json, workloads};

use crate::shop;

pub const NAME: &str = "catalog";
/// No pod that starts with this `CACHE_SIZE` lives.
pub const TOO_LARGE: &str = "8Gi";
/// The image's tag and the cache's size in each revision.
const REVISIONS: [(&str, &str); 3] = [("1.41.3", "256Mi"), ("1.42.0", "256Mi"), ("1.43.0", TOO_LARGE)];

fn objects(replicas: usize, tag: &str, cache_size: &str) -> [Json; 3] {
    let mut config_map = shop::config_map("shop", NAME, replicas);
    config_map["data"]["CACHE_SIZE"] = cache_size.into();
    [config_map, workloads::service("shop", NAME), shop::deployment("shop", NAME, replicas, tag)]
}

fn manifest(objects: [Json; 3]) -> String {
    objects.map(|object| format!("---\n# Source: shop-app/templates/app.yaml\n{object}\n")).concat()
}

pub fn add_ownership(object: &mut Json) {
    object["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
    object["metadata"]["annotations"]["meta.helm.sh/release-name"] = NAME.into();
    object["metadata"]["annotations"]["meta.helm.sh/release-namespace"] = "shop".into();
}

/// Applies one of the [`REVISIONS`], counted from 1.
pub fn apply(api: &Api, replicas: usize, revision: usize) {
    let (tag, cache_size) = REVISIONS[revision - 1];
    for mut object in objects(replicas, tag, cache_size) {
        add_ownership(&mut object);
        api.apply("helm", &object).unwrap();
    }
}

/// Stores the revisions up to `newest`, with a chart that the real Helm can render.
pub fn store_history(api: &Api, replicas: usize, newest: usize) {
    let template = manifest(objects(replicas, "{{ .Values.image.tag }}", "{{ .Values.cacheSize }}"));
    for (revision, (tag, cache_size)) in (1..=newest).zip(REVISIONS) {
        let deployed_at = workloads::ago([259_200, 86_400, 0][revision - 1]);
        let info = json!({
            "status": if revision == newest { "deployed" } else { "superseded" },
            "description": if revision > 1 { "Upgrade complete" } else { "Install complete" },
            "first_deployed": workloads::ago(259_200), "last_deployed": deployed_at,
        });
        let chart = json!({
            "metadata": { "apiVersion": "v2", "name": "shop-app", "version": format!("2.{revision}.0"), "appVersion": tag },
            "templates": [{ "name": "templates/app.yaml", "data": BASE64_STANDARD.encode(&template) }],
        });
        api.create(workloads::helm_storage(&json!({
            "name": NAME, "namespace": "shop", "version": revision, "info": info, "chart": chart,
            "config": { "image": { "tag": tag }, "cacheSize": cache_size },
            "manifest": manifest(objects(replicas, tag, cache_size)),
        })));
    }
}
