//! The contexts' labels, for views. They are worked out again only after a change.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

use crate::{
    kubeconfig::{Aliases, Snapshot},
    policy::ContextSettings,
    registry::Registry,
    view::Labels,
};

#[derive(Default)]
struct Known {
    snapshot: Weak<Snapshot>,
    aliases: Aliases,
    labels: Arc<HashMap<String, String>>,
}

pub fn of(registry: Arc<Registry>, settings: Arc<ContextSettings>) -> Labels {
    let known = Mutex::new(Known::default());
    Arc::new(move || {
        let snapshot = registry.snapshot();
        let aliases = &settings.resolve(&snapshot).aliases;
        let mut known = known.lock();
        if known.snapshot.as_ptr() != Arc::as_ptr(&snapshot) || known.aliases != *aliases {
            let labels = snapshot.named(aliases).into_iter().map(|context| (context.id, context.label));
            let labels = Arc::new(labels.collect());
            *known = Known { snapshot: Arc::downgrade(&snapshot), aliases: aliases.clone(), labels };
        }
        known.labels.clone()
    })
}
