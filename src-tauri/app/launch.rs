//! Chooses the first view, and starts its watchers while the webview is still starting.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tauri_plugin_kubetend::{ContextList, Kubetend, RowId, Shape, WatchRequest};

use crate::cli::{Cli, Subject};

/// What the table shows. The page stores one for each tab.
#[derive(Clone, Serialize, Deserialize)]
struct Place {
    contexts: Vec<String>,
    resource: String,
    namespaced: bool,
    /// `None` is each context's own namespace, and an empty list is all namespaces.
    namespaces: Option<Vec<String>>,
}

impl Place {
    /// Selects the pods in the namespaces that were last chosen for the context.
    fn pods(kubetend: &Kubetend, context: Option<String>) -> Self {
        let stored = kubetend.preference("namespaces");
        let entries = stored["contexts"].as_array().filter(|_| stored["version"] == 1);
        let entry = entries.into_iter().flatten().find(|entry| entry["id"].as_str() == context.as_deref());
        let namespaces = entry.and_then(|entry| Vec::deserialize(&entry["namespaces"]).ok());
        Self { contexts: context.into_iter().collect(), resource: "pods".into(), namespaced: true, namespaces }
    }

    /// Reads the preference `tabs`. If no tabs are saved, it falls back to the older preference `view`.
    fn of_current_tab(tabs: &Json, view: &Json) -> Option<Self> {
        if tabs["version"] != 1 {
            return Self::deserialize(view).ok();
        }
        let current = tabs["current"].as_u64().unwrap_or_default() as usize;
        Self::deserialize(&tabs["tabs"][current]["place"]).ok()
    }
}

/// What the page shows first.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InitialView {
    place: Place,
    /// The object to open in the pane.
    opened: Option<RowId>,
    /// Whether to show the overview in place of the table.
    is_overview: bool,
    /// A link for the page to offer. The place then has no context, so that nothing connects.
    link: Option<String>,
}

impl InitialView {
    fn table(place: Place) -> Self {
        Self { place, opened: None, is_overview: false, link: None }
    }

    /// The view that the command line names, if any. The page resolves the kind's name.
    fn from_cli(kubetend: &Kubetend, list: &ContextList, cli: &Cli) -> Option<Self> {
        if !names_a_view(cli) {
            return None;
        }
        if let Some(Subject::Link(link)) = &cli.subject {
            return Some(Self { link: Some(link.clone()), ..Self::table(Place::pods(kubetend, None)) });
        }
        let context = cli.context.clone().or_else(|| Some(list.current_context.clone()).filter(|id| !id.is_empty()))?;
        let mut place = Place::pods(kubetend, Some(context.clone()));
        if cli.namespace.is_some() || cli.all_namespaces {
            place.namespaces = Some(cli.namespace.iter().cloned().collect());
        }
        let Some(Subject::Resource { kind, name }) = cli.subject.clone() else { return Some(Self::table(place)) };
        place.resource = kind;
        let default_namespace = list.contexts.iter().find(|it| it.id == context).map(|it| it.namespace.clone());
        let namespace =
            cli.namespace.clone().or(default_namespace).filter(|it| !it.is_empty()).unwrap_or("default".into());
        if name.is_some() {
            place.namespaces = Some(vec![namespace.clone()]);
        }
        Some(Self { opened: name.map(|name| RowId { context, namespace, name }), ..Self::table(place) })
    }

    /// The last view if any of its contexts exists, else the overview of the current context.
    fn last_used(kubetend: &Kubetend, list: &ContextList) -> Self {
        let exists = |id: &String| list.contexts.iter().any(|context| context.id == *id);
        let last = Place::of_current_tab(&kubetend.preference("tabs"), &kubetend.preference("view"));
        if let Some(last) = last.filter(|last| last.contexts.iter().any(exists)) {
            return Self::table(last);
        }
        let context = Some(list.current_context.clone()).filter(exists);
        Self { is_overview: context.is_some(), ..Self::table(Place::pods(kubetend, context)) }
    }
}

fn names_a_view(cli: &Cli) -> bool {
    cli.context.is_some() || cli.namespace.is_some() || cli.subject.is_some() || cli.all_namespaces
}

pub struct Launch {
    /// Whether the command line names a view, but no context to open it in.
    lacks_context: bool,
    view: InitialView,
    /// Whether the command line has named the kind.
    pub is_kind_from_cli: bool,
    shown: AtomicBool,
    pub log_file: Option<PathBuf>,
    /// Whether the command line has named files in place of kubectl's own.
    pub has_kubeconfig_flag: bool,
}

impl Launch {
    pub fn begin(kubetend: &Kubetend, cli: Cli, log_file: Option<PathBuf>) -> Self {
        let list = kubetend.list_contexts();
        let from_cli = InitialView::from_cli(kubetend, &list, &cli);
        let lacks_context = names_a_view(&cli) && from_cli.is_none();
        let view = from_cli.unwrap_or_else(|| InitialView::last_used(kubetend, &list));
        let first = &view.place;
        // A kind from the command line may be a short name. The page resolves it, and would start a second watcher
        // under the full name.
        let prestarted = if cli.subject.is_some() || view.is_overview { &[] } else { first.contexts.as_slice() };
        for context in list.contexts.iter().filter(|context| prestarted.contains(&context.id)) {
            let namespaces = match &first.namespaces {
                None if first.namespaced => vec![context.namespace.clone()],
                Some(chosen) if first.namespaced && !chosen.is_empty() => chosen.clone(),
                _ => vec![String::new()],
            };
            for namespace in namespaces {
                // The watcher outlives this subscription by the idle period, and the page joins it.
                // If this fails, the page's own request fails too, and the page shows that error.
                let _ = kubetend.subscribe(
                    WatchRequest::new(&context.id, &first.resource).namespace(namespace).shape(Shape::Table),
                    "launch",
                );
            }
        }
        Self {
            lacks_context,
            view,
            is_kind_from_cli: matches!(cli.subject, Some(Subject::Resource { .. })),
            shown: AtomicBool::new(false),
            log_file,
            has_kubeconfig_flag: !cli.kubeconfig.is_empty(),
        }
    }

    /// Says why the command line's view is not shown. Call it before [`take_initial_view`](Self::take_initial_view).
    pub fn notice(&self) -> Option<String> {
        let text =
            "The kubeconfig has no current context, so the view from the command line was not opened. Add --context.";
        (self.lacks_context && !self.shown.load(Ordering::Relaxed)).then(|| text.to_owned())
    }

    /// After a reload of the page, it is the last used view.
    pub fn take_initial_view(&self, kubetend: &Kubetend) -> InitialView {
        if self.shown.swap(true, Ordering::Relaxed) {
            InitialView::last_used(kubetend, &kubetend.list_contexts())
        } else {
            self.view.clone()
        }
    }
}
