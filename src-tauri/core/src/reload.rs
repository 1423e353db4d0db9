//! The loop that carries changes from the files to the registry.

use std::{path::PathBuf, sync::Arc};

use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Options,
    kubeconfig::{Diff, Follower, Loader, Snapshot},
    registry::Registry,
    settings::Store,
    util::blocking,
};

/// Asks the loop to read the files now.
pub struct Reloader(mpsc::Sender<oneshot::Sender<()>>);

impl Reloader {
    /// Returns once the registry has acted on what the files say.
    pub async fn reload(&self) {
        let (done, finished) = oneshot::channel();
        if self.0.send(done).await.is_ok() {
            let _ = finished.await;
        }
    }
}

struct Files {
    loader: Loader,
    follower: Follower,
    options: Options,
    store: Arc<Store>,
}

impl Files {
    fn read(&mut self) -> Option<Snapshot> {
        let snapshot = self.loader.reload(&self.store.get(|settings| self.options.all_sources(&settings.sources)));
        self.follower.follow(&mut self.loader);
        snapshot
    }

    fn read_changes(&mut self, old: &Snapshot) -> Option<(Snapshot, Diff)> {
        let snapshot = self.read()?;
        let diff = Diff::between(old, &snapshot);
        let marked =
            self.store.get(|settings| diff.renamed.iter().any(|rename| settings.marks.contains_key(&rename.from)));
        if marked {
            // A mark that cannot be saved must not hold up the diff.
            let _ = self.store.update(|settings| {
                for rename in &diff.renamed {
                    settings.marks.remove(&rename.from).map(|mark| settings.marks.insert(rename.to.clone(), mark));
                }
            });
        }
        Some((snapshot, diff))
    }
}

/// Reads the files, makes a registry of them, and follows them until `root` is cancelled.
/// Also returns kubectl's files.
pub fn start(
    options: &Options,
    store: Arc<Store>,
    runtime: Handle,
    root: CancellationToken,
) -> (Arc<Registry>, Reloader, Vec<PathBuf>) {
    let mut files =
        Files { loader: Loader::new(&options.files), follower: Follower::new(), options: options.clone(), store };
    let listed = files.loader.listed().to_vec();
    let registry = Registry::new(
        files.read().unwrap_or_default(),
        runtime.clone(),
        root.clone(),
        options.idle_period,
        options.login_timeout,
    );
    let (requests, inbox) = mpsc::channel(16);
    runtime.spawn(root.run_until_cancelled_owned(follow(files, registry.clone(), inbox)));
    (registry, Reloader(requests), listed)
}

async fn follow(mut files: Files, registry: Arc<Registry>, mut requests: mpsc::Receiver<oneshot::Sender<()>>) {
    loop {
        let asker = tokio::select! {
            () = files.follower.changed() => None,
            Some(done) = requests.recv() => Some(done),
        };
        let old = registry.snapshot();
        let Ok((changes, back)) = blocking(move || Ok((files.read_changes(&old), files))).await else { return };
        files = back;
        if let Some((snapshot, diff)) = changes {
            registry.apply(snapshot, diff).await;
        }
        // Dropping it tells the asker.
        drop(asker);
    }
}
