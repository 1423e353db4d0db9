//! What a host's Rust code may rely on. Much of it is checked by compiling.

use std::{fmt::Debug, hash::Hash};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{from_value, json};

use crate::*;

fn _an_app_a_window_and_a_webview_have_the_extension<R: tauri::Runtime>() {
    fn has_extension<R: tauri::Runtime, T: KubetendExt<R>>() {}
    has_extension::<R, tauri::AppHandle<R>>();
    has_extension::<R, tauri::Window<R>>();
    has_extension::<R, tauri::Webview<R>>();
}

fn _closed_enums_match_without_a_wildcard(cell: Cell, section: Section) {
    let (Cell::Text(_) | Cell::Age(..)) = cell;
    let (Section::Context | Section::Cluster | Section::User) = section;
}

fn _the_types_keep_their_traits() {
    macro_rules! assert_traits {
        ($([$($bounds:tt)*] $($name:ty),+;)*) => {$({
            fn implements<T: $($bounds)* + Send + Sync + Unpin + 'static>() {}
            $(implements::<$name>();)+
        })*};
    }
    assert_traits! {
        [Sized] Subscription, View;
        [Clone] Kubetend;
        [Debug + Default] Builder;
        [Clone + Debug] Event, Options, CancellationToken;
        [Copy + Debug + Eq + Serialize] Clash, Colour, ErrorCode, LoginMethod, Mark, Section, Shape, StopReason, Tone,
            WatcherState;
        [Clone + Debug + Eq + Hash + Serialize] Problem, Section, Shape, WatchRequest;
        [Clone + Debug + Ord + Serialize] Tone, ViewSource;
        [Clone + Eq + Serialize + std::error::Error] Error;
        [Clone + Debug + Default + PartialEq] ContextList, ContextsChanged, DeletePreview, KindList, Mark, Shape,
            ViewQuery;
        [Clone + Debug + DeserializeOwned] Choice, Colour, Edit, ImportSource, Mark, Resolution, RowId, Section, Shape,
            Sort, ViewQuery, ViewSource, WatchRequest;
        [Clone + Debug + PartialEq + Serialize] Cell, Column, ContextInfo, ContextList, ContextsChanged, DeletePreview,
            EditRecord, Frame, HistoryEntry, Kind, KindList, LoginPrompt, Rename, Row, RowId, SourceInfo, SourceStatus,
            Status, WatcherInfo, WatcherStopped;
        [Clone + Debug + Serialize] Batch, ImportEntry, ImportPreview, Item;
    }
}

#[test]
fn a_request_is_the_same_built_or_parsed() {
    let bare = json!({ "context": "a", "resource": "pods", "shape": null });
    assert_eq!(from_value::<WatchRequest>(bare).unwrap(), WatchRequest::new("a", "pods"));
    let built = WatchRequest::new("a", "pods").namespace("shop").label_selector("l").field_selector("f");
    assert_eq!(from_value::<WatchRequest>(json!(built)).unwrap(), built);
}

#[test]
fn an_empty_query_has_the_documented_defaults() {
    let query = ViewQuery::default();
    assert_eq!(from_value::<ViewQuery>(json!({})).unwrap(), query);
    assert_eq!((query.offset, query.limit, query.serial, query.problems_only, query.wide), (0, 50, 0, false, false));
}

#[test]
fn tones_keep_their_order() {
    assert!([Tone::Plain, Tone::Good, Tone::Warning, Tone::Bad, Tone::Done].is_sorted());
}

#[test]
fn an_error_displays_as_its_message() {
    assert_eq!(Error::new(ErrorCode::Io, "no room").to_string(), "no room");
}
