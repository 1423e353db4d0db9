//! Parses the replies of Prometheus' query API.

use std::collections::{BTreeMap, BTreeSet};

use kubetend_client::WholeResponse;
use kubetend_common::{Error, ErrorCode, Result};
use serde::Deserialize;

pub struct Answer {
    pub series: Vec<Series>,
    pub warnings: Vec<String>,
}

/// A time in seconds since the epoch, and a number as text.
type Sample = (f64, String);

#[derive(Deserialize)]
pub struct Series {
    metric: BTreeMap<String, String>,
    /// A range query gives these.
    #[serde(default)]
    values: Vec<Sample>,
    /// An instant query gives this.
    value: Option<Sample>,
}

#[derive(Deserialize)]
struct Body {
    data: Option<Data>,
    /// A Kubernetes `Status` from the proxy has `message` instead.
    #[serde(alias = "message")]
    error: Option<String>,
    warnings: Option<Vec<String>>,
    /// VictoriaMetrics sets this in place of a warning.
    #[serde(default, rename = "isPartial")]
    is_partial: bool,
}

#[derive(Deserialize)]
struct Data {
    result: Vec<Series>,
}

impl Series {
    pub fn label(&self, name: &str) -> &str {
        self.metric.get(name).map_or("", String::as_str)
    }

    /// Returns the times and the values, without `NaN` and infinities.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let number = |(time, text): &Sample| Some((*time, text.parse().ok().filter(|it: &f64| it.is_finite())?));
        self.values.iter().chain(&self.value).filter_map(number)
    }
}

pub fn parse(WholeResponse { status, body }: &WholeResponse) -> Result<Answer> {
    // The code is never `Unauthorized`, since that would offer a login to the cluster.
    let failure = |message: String| Error::new(ErrorCode::Server, message);
    let body = serde_json::from_slice::<Body>(body).ok();
    if !status.is_success() {
        let cause = body.and_then(|body| body.error).map(|cause| format!(": {cause}")).unwrap_or_default();
        return Err(failure(format!("the answer was {status}{cause}")));
    }
    let Some(Body { data: Some(Data { result }), warnings, is_partial, .. }) = body else {
        return Err(failure("the reply is not that of a Prometheus".into()));
    };
    let clusters: BTreeSet<_> = result.iter().map(|series| series.label("cluster")).collect();
    if let [first, second, ..] = Vec::from_iter(clusters)[..] {
        let message = format!(
            "it has series of several clusters, such as {first:?} and {second:?}; set `labels` in prometheus.yaml to choose one"
        );
        return Err(Error::invalid_config(message));
    }
    let mut warnings = warnings.unwrap_or_default();
    warnings.extend(is_partial.then(|| "some of its storage nodes did not answer".into()));
    Ok(Answer { series: result, warnings })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_text(status: u16, body: &'static str) -> Result<Answer> {
        parse(&WholeResponse { status: status.try_into().unwrap(), body: body.into() })
    }

    #[test]
    fn a_value_that_is_no_number_is_left_out() {
        let body = r#"{"data":{"result":[{"metric":{},"values":[[1,"NaN"],[2,"0.5"],[3,"+Inf"]]}]}}"#;
        assert_eq!(Vec::from_iter(parse_text(200, body).unwrap().series[0].points()), [(2.0, 0.5)]);
    }

    #[test]
    fn a_refusal_a_login_page_and_a_mix_of_clusters_are_each_named() {
        for (status, body, cause) in [
            (422, r#"{"status":"error","error":"too many samples"}"#, "422 Unprocessable Entity: too many samples"),
            (403, r#"{"kind":"Status","message":"no services/proxy"}"#, "403 Forbidden: no services/proxy"),
            (200, "<html>Sign in</html>", "not that of a Prometheus"),
            (200, r#"{"data":{"result":[{"metric":{"cluster":"a"}},{"metric":{"cluster":"b"}}]}}"#, "several clusters"),
        ] {
            assert!(parse_text(status, body).err().unwrap().message.contains(cause), "{body}");
        }
    }
}
