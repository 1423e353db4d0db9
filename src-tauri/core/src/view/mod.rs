//! A table merged from several watchers, filtered and sorted here, of which a page gets one window.

mod field;
mod filter;
mod frame;
mod join;
mod layout;
mod order;
mod rows;
pub mod selector;
mod table;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

pub use frame::{Frame, Row, RowId, Sort, SourceStatus, ViewQuery, ViewSource};
pub use join::{Join, Joiner};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use self::table::Table;
use crate::{
    model::{Error, ErrorCode, Result},
    policy::ViewStops,
    registry::Registry,
};

/// Changes of the data within this time make one frame. A new query does not wait.
const TICK: Duration = Duration::from_millis(100);
const MAX_SOURCES: usize = 500;
/// How many rows a thread filters or ranks at a time. Fewer are not worth waking another for.
const SHARE: usize = 4096;

/// Gives what each context is called now, by its id.
pub type Labels = Arc<dyn Fn() -> Arc<HashMap<String, String>> + Send + Sync>;

/// What a view takes from beyond its watchers.
pub struct Extras {
    pub labels: Labels,
    pub joiner: Joiner,
    pub stops: ViewStops,
}

/// A live table of one resource. It keeps its watchers running until it is dropped.
pub struct View {
    table: Mutex<Table>,
    /// A query that the next frame is to answer.
    asked: Mutex<Option<ViewQuery>>,
    not_before: Mutex<Instant>,
    data_changed: Arc<Notify>,
    query_changed: Notify,
}

impl View {
    pub(crate) fn open(
        registry: &Arc<Registry>,
        extras: Extras,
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
            asked: Mutex::default(),
            not_before: Mutex::new(Instant::now()),
            data_changed,
            query_changed: Notify::new(),
        };
        view.set_query(query);
        Ok(view)
    }

    /// Changes the filter, the order or the window. The next frame answers it.
    pub fn set_query(&self, query: ViewQuery) {
        *self.asked.lock() = Some(query);
        self.query_changed.notify_one();
    }

    /// Rows by their positions, as of the last frame; 10,000 at most.
    pub fn rows_at(&self, start: usize, count: usize) -> Result<Vec<Row>> {
        self.table.lock().rows(|position, _| position.checked_sub(start).is_some_and(|offset| offset < count))
    }

    /// Those of these rows that pass the filter, in the table's order, as of the last frame; 10,000 at most.
    pub fn rows_of(&self, ids: &[RowId]) -> Result<Vec<Row>> {
        let ids: HashSet<_> = ids.iter().map(|id| [&*id.context, &id.namespace, &id.name]).collect();
        self.table.lock().rows(|_, id| ids.contains(&id))
    }

    /// Starts again its watchers that have stopped, those of one context or all, and ends their stops by hand.
    pub fn resume(&self, context: Option<&str>) {
        self.table.lock().resume(context);
        self.query_changed.notify_one();
    }

    /// Waits until there is something new to show. Dropping the future loses nothing.
    pub async fn next(&self) -> Frame {
        loop {
            let not_before = *self.not_before.lock();
            tokio::select! {
                () = self.query_changed.notified() => {}
                () = async { sleep_until(not_before).await; self.data_changed.notified().await } => {}
            }
            let query = self.asked.lock().take();
            let mut table = self.table.lock();
            let frame = table.advance(query);
            // While there is nothing to show, the first rows should not have to wait.
            *self.not_before.lock() = Instant::now() + if table.is_loading() { TICK / 20 } else { TICK };
            if let Some(frame) = frame {
                return frame;
            }
        }
    }
}

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
