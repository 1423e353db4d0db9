//! The commands that list and stop connections of every kind.

use kubetend_client::LoginInfo;
use kubetend_connections::{model::ConnectionInfo, registry::JobSelector};

use super::Kubetend;

impl Kubetend {
    /// Lists the connections of every kind, oldest first.
    pub fn list_connections(&self) -> Vec<ConnectionInfo> {
        self.registry.list()
    }

    /// Lists the login plugins that are running.
    pub fn list_logins(&self) -> Vec<LoginInfo> {
        self.registry.logins.running()
    }

    /// Stops a connection of any kind. Returns 1, or 0 if no connection has this id.
    ///
    /// When it returns, the connection's task has ended, the server has been notified and the memory is freed.
    pub async fn stop_connection(&self, id: &str) -> usize {
        self.registry.stop(JobSelector::Connection(id)).await
    }

    /// Stops a context's connections, and cancels its one-off requests and its login. Returns how many connections it
    /// has stopped.
    pub async fn stop_context(&self, context: &str) -> usize {
        self.registry.stop(JobSelector::Context(context)).await
    }

    /// Stops every connection, and cancels every one-off request and login. Returns how many connections it has
    /// stopped.
    pub async fn stop_all(&self) -> usize {
        self.registry.stop(JobSelector::All).await
    }
}
