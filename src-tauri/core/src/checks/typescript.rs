//! Generates the JS package's TypeScript types, and fails if the committed file differs from them.

use std::{env, fs, path::Path};

use ts_rs::{Config, TS};

use crate::*;

/// Expands to an array with the doc comment and the exported TypeScript declaration of each type.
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
        ImportSource, Item, Kind, KindList, LoginInfo, LoginMethod, LoginPrompt, Mark, Problem, Rename,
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
    let header = "// Generated from kubetend-core by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.\n\n\
                  import type { KubeObject } from './object.js';\n\n";
    let untrimmed = format!("{header}{}", declarations.join("\n"));
    let generated: String = untrimmed.lines().map(|line| format!("{}\n", line.trim_end())).collect();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/plugin/src/api/types.ts");
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap();
    assert!(committed == generated, "{} is stale; its first line says how to update it", path.display());
}
