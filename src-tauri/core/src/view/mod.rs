//! A live table that merges the rows of several watchers. The rows are filtered and sorted here, and the
//! UI gets only the window of rows that it shows.

mod custom_column;
mod field;
mod filter;
mod frame;
mod join;
mod layout;
mod order;
mod rows;
pub mod selector;
mod table;
mod verdicts;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

pub use custom_column::CustomColumn;
pub use frame::{Frame, Row, RowId, Sort, SourceStatus, ViewQuery, ViewSource};
pub use join::{Join, JoinFactory};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_connections::{registry::Registry, stops::ViewStops};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use self::table::Table;
pub use self::verdicts::{Judge, JudgeFactory};

/// Changes of the data within this time make one frame. A new query is answered without waiting.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);
const MAX_SOURCES: usize = 500;
/// How many rows one thread filters or sorts at a time. Fewer rows are not worth waking another thread for.
const PARALLEL_CHUNK: usize = 4096;

/// Returns the current display name of each context, by the context's id.
pub type Labels = Arc<dyn Fn() -> Arc<HashMap<String, String>> + Send + Sync>;

/// What a view needs besides its watchers.
pub struct ViewDependencies {
    pub labels: Labels,
    pub joiner: JoinFactory,
    pub new_judge: JudgeFactory,
    pub stops: ViewStops,
}

/// A live table of one resource. It keeps its watchers running until it is dropped.
pub struct View {
    table: Mutex<Table>,
    /// A new query, which the next frame will answer.
    pending_query: Mutex<Option<ViewQuery>>,
    /// Changes of the data make no frame before this time.
    not_before: Mutex<Instant>,
    data_changed: Arc<Notify>,
    query_changed: Notify,
}

impl View {
    pub(crate) fn open(
        registry: &Arc<Registry>,
        extras: ViewDependencies,
        resource: &str,
        sources: Vec<ViewSource>,
        query: ViewQuery,
        name: &str,
    ) -> Result<Self> {
        if sources.len() > MAX_SOURCES {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                format!("a view may merge {MAX_SOURCES} pairs of context and namespace at most"),
            ));
        }
        let data_changed = Arc::new(Notify::new());
        let table = Mutex::new(Table::open(registry, extras, resource, sources, name, data_changed.clone()));
        let view = Self {
            table,
            pending_query: Mutex::default(),
            not_before: Mutex::new(Instant::now()),
            data_changed,
            query_changed: Notify::new(),
        };
        view.set_query(query);
        Ok(view)
    }

    /// Changes the filter, the order or the window. The next frame answers it.
    pub fn set_query(&self, query: ViewQuery) {
        *self.pending_query.lock() = Some(query);
        self.query_changed.notify_one();
    }

    /// Returns rows by their positions as of the last frame, 10,000 at most.
    pub fn rows_at(&self, start: usize, count: usize) -> Result<Vec<Row>> {
        self.table.lock().select_rows(|position, _| position.checked_sub(start).is_some_and(|offset| offset < count))
    }

    /// Returns the rows with these ids that passed the filter in the last frame, in the table's order, 10,000 at most.
    pub fn rows_of(&self, ids: &[RowId]) -> Result<Vec<Row>> {
        let ids: HashSet<_> = ids.iter().map(|id| [&*id.context, &id.namespace, &id.name]).collect();
        self.table.lock().select_rows(|_, id| ids.contains(&id))
    }

    /// Restarts the view's stopped watchers, in one context or in all, and lifts the user's stops on them.
    pub fn resume(&self, context: Option<&str>) {
        self.table.lock().resume(context);
        self.query_changed.notify_one();
    }

    /// Waits until there is something new to show. This method is cancel safe.
    pub async fn next(&self) -> Frame {
        loop {
            let not_before = *self.not_before.lock();
            let next_refresh = self.table.lock().next_refresh();
            tokio::select! {
                () = self.query_changed.notified() => {}
                () = async { sleep_until(not_before).await; self.data_changed.notified().await } => {}
                () = sleep_until(next_refresh.unwrap_or(not_before)), if next_refresh.is_some() => {}
            }
            let query = self.pending_query.lock().take();
            let mut table = self.table.lock();
            let frame = table.advance(query);
            // While there is nothing to show, the first rows should not have to wait.
            let interval = if table.is_loading() { FRAME_INTERVAL / 20 } else { FRAME_INTERVAL };
            *self.not_before.lock() = Instant::now() + interval;
            if let Some(frame) = frame {
                return frame;
            }
        }
    }
}

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
