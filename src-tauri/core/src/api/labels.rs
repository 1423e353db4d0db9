//! The contexts' labels, for views. They are worked out again only after a change.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

use crate::{
    kubeconfig::{Aliases, Snapshot},
    registry::Registry,
    settings::Store,
    view::Labels,
};

#[derive(Default)]
struct Known {
    snapshot: Weak<Snapshot>,
    aliases: Aliases,
    labels: Arc<HashMap<String, String>>,
}

pub fn of(registry: Arc<Registry>, store: Arc<Store>) -> Labels {
    let known = Mutex::new(Known::default());
    Arc::new(move || {
        let (snapshot, settings, mut known) = (registry.snapshot(), store.get(), known.lock());
        if known.snapshot.as_ptr() != Arc::as_ptr(&snapshot) || known.aliases != settings.aliases {
            let labels = snapshot.named(&settings.aliases).into_iter().map(|context| (context.id, context.label));
            let labels = Arc::new(labels.collect());
            *known = Known { snapshot: Arc::downgrade(&snapshot), aliases: settings.aliases.clone(), labels };
        }
        known.labels.clone()
    })
}
