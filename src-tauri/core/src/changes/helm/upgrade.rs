//! Plans an upgrade, by having Helm render the next revision.

use std::{sync::Arc, time::Duration};

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    gitops::without_credentials,
    untyped::{meta, text},
};
use serde_json::Value as Json;
use tokio::time::sleep;
use url::Url;

use super::{
    HelmProgram, HelmRun, HelmUpgrade,
    chart::ChartFiles,
    journal::NoWrites,
    manifest,
    plan::{LiveRelease, RevisionSummary, apply_method, redactor},
    predict::ManifestChange,
    program::{Invocation, shorten},
    storage::History,
};
use crate::{
    changes::{actions::parse, client::ChangeClient, plan::Plan, planner::Planner, secret::Redactor},
    helm_record::{ReleaseRecord, parse_manifest},
    home_path,
};

/// What a chart was rendered to for the preview.
pub struct Rendering {
    /// The objects and hooks that came out the same twice.
    stable: Vec<Json>,
    /// The titles of the others. Their templates use random values or the time.
    unstable: Vec<String>,
    /// Whether even the name of one differed.
    pub has_unstable_names: bool,
}

impl Rendering {
    fn compare(first: &ReleaseRecord, second: &ReleaseRecord) -> Result<Self> {
        let second = objects_and_hooks(second)?;
        let (stable, unstable): (Vec<_>, Vec<_>) =
            objects_and_hooks(first)?.into_iter().partition(|it| second.contains(it));
        let title = |object: &Json| format!("{} {}", text(&object["kind"]), meta(object, "name"));
        let unstable: Vec<_> = unstable.iter().map(title).collect();
        let has_unstable_names = unstable.iter().any(|first| !second.iter().any(|it| title(it) == *first));
        Ok(Self { stable, unstable, has_unstable_names })
    }

    /// Returns whether a later rendering has the same objects, apart from the unstable ones.
    pub fn matches(&self, later: &ReleaseRecord) -> Result<bool> {
        let later = objects_and_hooks(later)?;
        Ok(later.len() == self.stable.len() + self.unstable.len() && self.stable.iter().all(|it| later.contains(it)))
    }
}

/// The hooks that an upgrade does not run are left out. Tests often have random names.
fn objects_and_hooks(record: &ReleaseRecord) -> Result<Vec<Json>> {
    let mut objects = record.objects()?;
    for hook in record.hooks().iter().filter(|hook| hook.events.iter().flatten().any(|it| it.ends_with("-upgrade"))) {
        objects.extend(parse_manifest(&hook.manifest)?);
    }
    Ok(objects)
}

pub async fn plan_upgrade(planner: &Planner, upgrade: HelmUpgrade) -> Result<Plan> {
    let client = &planner.client;
    planner.helm.version().await?;
    let release = LiveRelease::read(planner, &upgrade.release).await?;
    let LiveRelease { address, history } = &release;
    if history.newest.is_pending() {
        let message = format!("{} is {}; mark it as failed, or roll it back", address.title(), history.newest.status);
        return Err(Error::conflict(message));
    }
    let current = history.current().number;
    if let Some(edited) = upgrade.edited_revision.filter(|edited| *edited != current) {
        return Err(Error::conflict(format!(
            "the values are those of revision {edited}, and {current} is deployed now"
        )));
    }
    let reveal = upgrade.reveal == Some(true);
    let stored = history.load(client, history.current()).await?;
    let old = stored.record.to_record()?;
    let old_values = old.values()?.unwrap_or_default();
    let new_values = parse_values(upgrade.values.as_deref()).await?;

    let mut invocation = Invocation {
        options: ["upgrade", "--reset-values", "--values=-"].map(String::from).into(),
        operands: vec![history.name.clone()],
        chart: None,
        stdin: upgrade.values.unwrap_or_else(|| old_values.to_string()),
    };
    let version = non_empty(upgrade.version);
    match non_empty(upgrade.chart) {
        Some(chart) => invocation.operands.push(home_path::expand(&chart).display().to_string()),
        None if version.as_ref().is_some_and(|version| *version != old.chart.metadata.version) => {
            return Err(Error::invalid("Helm does not store where a chart came from; enter a chart reference or path"));
        }
        None => invocation.chart = Some(Arc::new(ChartFiles::of(&stored.record, &old)?)),
    }
    let is_stored_chart = invocation.chart.is_some();

    let url_secrets = invocation.operands.last().map(|chart| secrets_in_url(chart)).unwrap_or_default();
    let hidden_values =
        if reveal { vec![url_secrets.clone()] } else { vec![url_secrets.clone(), old_values, new_values] };
    let values_redactor = Redactor::of_all_strings(address, &hidden_values);
    let render_version = async |version: Option<&String>| {
        let mut invocation = invocation.clone();
        invocation.options.extend(version.map(|version| format!("--version={version}")));
        render(&planner.helm, client, history, invocation, &values_redactor).await
    };
    let new = render_version(version.as_ref()).await?;
    // A template that uses the time then renders differently.
    sleep(Duration::from_secs(1)).await;
    // The exact version keeps the commit from using one that is published after the preview.
    let exact_version = &new.chart.metadata.version;
    let rendering = Rendering::compare(&new, &render_version(Some(exact_version)).await?)?;
    let method = apply_method(planner, &new, upgrade.force).await?;
    invocation.options.push(format!("--version={exact_version}"));
    invocation.options.extend(method.flag());

    let summary = format!("upgrade {} to {}", address.title(), new.chart_title());
    let after = RevisionSummary { number: history.next_number(), status: "deployed", record: &new };
    let mut plan = release.start_plan(summary, RevisionSummary::of(history.current(), &old), Some(after), reveal)?;
    if !rendering.unstable.is_empty() {
        plan.warn(format!(
            "The chart renders differently each time, so these will not be exactly as shown: {}.",
            rendering.unstable.join(", ")
        ));
    }
    let run = HelmRun {
        program: planner.helm.clone(),
        invocation,
        change: ManifestChange {
            release: address.clone(),
            old: manifest::objects(client, &old, &history.namespace).await?,
            new: Some(manifest::objects(client, &new, &history.namespace).await?),
            method,
        },
        hooks: manifest::hooks(client, &new, &history.namespace, "upgrade").await?,
        rendering: Some(rendering),
        redactor: redactor(address, &[&old, &new], url_secrets)?,
    };
    let mut plan = release.finish_plan(planner, plan, run).await?;
    // The stored chart is in a temporary folder, so no command is shown.
    let shown = plan.arguments.iter().filter(|_| !is_stored_chart);
    plan.arguments =
        shown.map(|argument| without_credentials(argument.split('?').next().unwrap_or_default())).collect();
    Ok(plan)
}

/// Returns the user, the password and the query's values, if the chart is given by a URL. Helm's errors quote it.
fn secrets_in_url(chart: &str) -> Json {
    let Ok(url) = Url::parse(chart) else { return Json::Null };
    let in_query = url.query().unwrap_or_default().split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
    in_query.chain([url.username()]).chain(url.password()).collect()
}

fn non_empty(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Helm gets the text itself. Parsing it here gives a mistake its line, and finds the strings to hide.
async fn parse_values(text: Option<&str>) -> Result<Json> {
    let mut documents = parse(text.unwrap_or_default().into()).await?;
    match (documents.pop(), documents.is_empty()) {
        (None, _) => Ok(Json::Null),
        (Some(document), true) if document.json.is_object() => Ok(document.json),
        _ => Err(Error::invalid("the values must be one YAML map")),
    }
}

/// Has Helm render the upgrade without making it.
pub async fn render(
    program: &HelmProgram,
    client: &ChangeClient,
    history: &History,
    mut invocation: Invocation,
    redactor: &Redactor,
) -> Result<ReleaseRecord> {
    invocation.options.extend(["--dry-run=server", "--output=json"].map(String::from));
    let output = program.run(client, history, &invocation, Arc::new(NoWrites)).await;
    let stdout = output.map_err(|error| error.map_message(|message| shorten(&redactor.text(&message))))?;
    // Helm may first say what it has pulled from a registry.
    let last_line = stdout.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    serde_json::from_slice(last_line)
        .map_err(|_| Error::new(ErrorCode::Server, "helm did not print the release as JSON"))
}
