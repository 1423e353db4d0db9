//! The commands that add and remove sources: files and folders that are followed beside kubectl's own.

use std::path::Path;

use super::Kubetend;
use crate::{
    kubeconfig::absolute,
    model::{Error, ErrorCode, Result},
};

impl Kubetend {
    /// Follows a file, or each file of a folder, from now on. Each such file stands alone.
    pub async fn add_source(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = absolute(path.as_ref());
        if !path.exists() {
            return Err(Error::new(ErrorCode::NotFound, format!("{} does not exist", path.display())));
        }
        if self.registry.snapshot().sources.iter().any(|source| Path::new(&source.path) == path) {
            return Err(Error::conflict(format!("{} is followed already", path.display())));
        }
        let line = format!("source added: {}", path.display());
        self.save(move |settings| {
            if !settings.sources.contains(&path) {
                settings.sources.push(path);
            }
            Ok(())
        })
        .await?;
        self.edited(line).await;
        Ok(())
    }

    /// Stops following an added source. Its files are not touched.
    pub async fn remove_source(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = absolute(path.as_ref());
        if !self.store.get().sources.contains(&path) {
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("{} is not among the sources that you added", path.display()),
            ));
        }
        let line = format!("source removed: {}", path.display());
        self.save(move |settings| {
            settings.sources.retain(|source| *source != path);
            Ok(())
        })
        .await?;
        self.edited(line).await;
        Ok(())
    }
}
