//! The commands that add and remove sources. A source is a kubeconfig file, or a folder of them, that Kubetend watches
//! in addition to the files that kubectl reads.

use std::path::Path;

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kubeconfig::absolute;

use super::Kubetend;

impl Kubetend {
    /// Starts watching a kubeconfig file, or every file in a folder, and saves the path in the settings.
    ///
    /// Each such file is read on its own, and is not merged with any other. The call fails if the path does not exist
    /// or is already watched.
    pub async fn add_source(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = absolute(path.as_ref());
        if !path.exists() {
            return Err(Error::new(ErrorCode::NotFound, format!("{} does not exist", path.display())));
        }
        if self.registry.snapshot().sources.iter().any(|source| Path::new(&source.path) == path) {
            return Err(Error::conflict(format!("{} is already followed", path.display())));
        }
        let message = format!("source added: {}", path.display());
        self.update_settings(move |settings| {
            if !settings.sources.contains(&path) {
                settings.sources.push(path);
            }
            Ok(())
        })
        .await?;
        self.record_and_reload(message).await;
        Ok(())
    }

    /// Stops watching a source that was added with [`add_source`](Self::add_source). Its files stay on disk.
    pub async fn remove_source(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = absolute(path.as_ref());
        if !self.settings_store.get().sources.contains(&path) {
            let message = format!("{} is not among the sources that you added", path.display());
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        let message = format!("source removed: {}", path.display());
        self.update_settings(move |settings| {
            settings.sources.retain(|source| *source != path);
            Ok(())
        })
        .await?;
        self.record_and_reload(message).await;
        Ok(())
    }
}
