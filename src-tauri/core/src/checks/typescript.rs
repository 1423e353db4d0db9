//! Generates the JS package's types, and fails when the committed ones are stale.

use std::{env, fs, path::Path};

use ts_rs::{Config, TS};

use crate::*;

macro_rules! declarations {
    ($config:expr, $($name:ty),+ $(,)?) => {
        [$(format!("{}export {}\n", <$name>::docs().unwrap_or_default(), <$name>::decl($config))),+]
    };
}

#[test]
fn generated_types_are_current() {
    let config = Config::new().with_large_int("number");
    #[rustfmt::skip]
    let declarations = declarations!(
        &config, Batch, Cell, Choice, Clash, Colour, Column, ConnectionInfo, ConnectionKind, ConnectionTest,
        ContextInfo, ContextList, ContextsChanged, Defunct, DefunctCause,
        DeletePreview, Edit, EditRecord, Error, ErrorCode, Found, Frame, HistoryEntry, ImportEntry, ImportPreview,
        ImportSource, Item, Kind, KindList, LoginInfo, LoginMethod, LoginPrompt, LogTarget, Mark, Problem, Rename,
        Production, Resolution,
        Row, RowId, Section, Shape, Sort, SourceInfo, SourceStatus, Status, StopReason, Tone, ViewQuery, ViewSource,
        WatcherInfo, WatcherState, WatcherStopped, WatchRequest,
        ContainerLog, ContainerLogState, Copied, CopyRequest, DebugRequest, ForwardInfo, Forwarding, ForwardRequest,
        LogFrame, LogLevel, LogLine, LogQuery, LogRequest, LogSource, LogSourceStatus, Port, SavedLog, StyledText,
        TerminalRequest, TerminalSize, TerminalUpdate, Traffic,
        Cascade, Change, ChangeRecord, ChangeState, Deletion, Draining, Effect, Eviction, Lock, Manifests, ObjectPreview,
        ObjectRef, ObjectResult, Preview, Progress, ProgressState, Remark, Revision, Rewrite, Schema, Shown, Side,
        CommitRequest, DebugPreview, Outcome, UnfinishedDrain,
        Answer, Chapter, Comparison, Drift, DriftCell, DriftRow, Fact, Gauge, InsightFrame, InsightSource,
        Link, Moment, MomentKind, Pairing, Problems, Question, Release,
        Checkup, Stage, Step, StepOutcome,
        ReleaseContent, Sameness, Summary, Target, Trouble, TroubleGroup,
    );
    let head = "// Generated from kubetend-core by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.\n\n\
                import type { KubeObject } from './object.js';\n\n";
    let text: String =
        format!("{head}{}", declarations.join("\n")).lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/plugin/src/api/types.ts");
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == text,
        "{} is stale; its first line says how to update it",
        path.display()
    );
}
