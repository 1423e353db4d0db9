// Generated from kubetend-core by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.

import type { KubeObject } from './object.js';

/**
 * What has changed since the last batch.
 */
export type Batch = {
/**
 * Forget every earlier item first. True of the first batch.
 */
reset: boolean,
/**
 * Items that are new or have changed, in order of their keys.
 */
upserted: Array<Item>,
/**
 * Keys that are gone.
 */
deleted: Array<string>,
/**
 * Whether this is a part of a larger batch, whose rest follows at once.
 */
more: boolean,
/**
 * The columns, for the shape `table`.
 */
columns: Array<Column>,
/**
 * The watcher's status. `stopped` with `more` false ends the subscription, unless that was opened with
 * `keep_stopped` and waits to be resumed.
 */
status: Status,
/**
 * The watcher's id.
 */
watcher: string, };

/**
 * One cell of a row.
 */
export type Cell = string | [string, number, string];

/**
 * What to do with one entry whose name is taken.
 */
export type Choice = {
/**
 * The entry's kind.
 */
section: Section,
/**
 * The entry's name in the import.
 */
name: string,
/**
 * What to do.
 */
resolution: Resolution, };

/**
 * How an imported entry relates to the existing ones.
 */
export type Clash = "none" | "same" | "different" | "borrowed";

/**
 * A context's colour.
 */
export type Colour = "red" | "amber" | "green" | "blue" | "purple";

/**
 * A column of the server's table.
 */
export type Column = {
/**
 * What a sort calls it: its name, with a number if an earlier column has that name too.
 */
id: string,
/**
 * Its heading.
 */
name: string,
/**
 * Whether kubectl shows it only with `-o wide`.
 */
wide: boolean, };

/**
 * One entry of the registry, of any kind.
 */
export type ConnectionInfo = {
/**
 * Never reused. A watcher has the same id in the list of watchers.
 */
id: string,
/**
 * What it is.
 */
kind: ConnectionKind,
/**
 * Its context's id.
 */
context: string,
/**
 * How it is doing. A task is `live` for as long as it runs.
 */
state: WatcherState,
/**
 * What it follows, in words, or a task's name.
 */
description: string,
/**
 * When it was started, in milliseconds since the epoch.
 */
startedAt: number,
/**
 * Whether it is in the list of watchers too, which says more of it.
 */
isWatcher: boolean,
/**
 * Why it is retrying or blocked.
 */
error: Failure | null,
/**
 * What it has carried. A watcher and a host's task do not count that.
 */
traffic: Traffic | null,
/**
 * Whether the context's credentials have changed since this terminal was opened.
 */
earlierCredentials: boolean,
/**
 * Where a forward leads.
 */
forward: ForwardInfo | null,
/**
 * How many containers a log is reading. With none, it only watches for its pods.
 */
following: number | null, };

/**
 * What an entry of the registry is.
 */
export type ConnectionKind = "watch" | "log" | "task" | "terminal" | "forward";

/**
 * The result of a connection test that succeeded.
 */
export type ConnectionTest = {
/**
 * The server's version.
 */
version: string,
/**
 * How long one request took on the open connection, in milliseconds.
 */
latency: number, };

/**
 * One context. What its entry leaves out is `""`.
 */
export type ContextInfo = {
/**
 * What commands call it. For a context that kubectl sees, this is its name.
 */
id: string,
/**
 * Its name in its file.
 */
name: string,
/**
 * What to show: its alias, else a short form of a provider's name, else its name. No two are alike.
 */
label: string,
/**
 * The user's own name for it. It is not the label while another context goes by it.
 */
alias: string | null,
/**
 * Its provider, if that can be told: `EKS`, `GKE`, `AKS`, `OpenShift` or `Teleport`.
 */
family: string | null,
/**
 * The name of its cluster entry.
 */
cluster: string,
/**
 * The name of its user entry.
 */
user: string,
/**
 * Its default namespace.
 */
namespace: string,
/**
 * The API server's address.
 */
server: string,
/**
 * The file that defines it.
 */
source: string,
/**
 * Whether it comes from an added source, which kubectl does not read.
 */
standalone: boolean,
/**
 * How it logs in.
 */
login: LoginMethod,
/**
 * Whether its login plugin can be run on a terminal.
 */
terminalLogin: boolean,
/**
 * When its certificate or token expires, in milliseconds since the epoch, if that can be read.
 */
expiresAt: number | null,
/**
 * What is wrong with it.
 */
problem: string | null,
/**
 * The user's mark.
 */
mark: Mark,
/**
 * Whether it is production: its cluster is, or the namespace that it names.
 */
production: boolean,
/**
 * If only some namespaces of its cluster are production: those. What has no namespace is then so too.
 */
productionNamespaces: Array<string>,
/**
 * Why changes and shells are refused in its own namespace, if they are.
 */
lock: Lock | null,
/**
 * When an unlocked production context locks again, in milliseconds since the epoch.
 */
unlockedUntil: number | null, };

/**
 * Every context, where they came from, and what is wrong.
 */
export type ContextList = {
/**
 * kubectl's `current-context`, or `""`.
 */
currentContext: string,
/**
 * The contexts, sorted by name.
 */
contexts: Array<ContextInfo>,
/**
 * Unreadable files, and contexts that are unusable or shadowed.
 */
problems: Array<Problem>,
/**
 * The files and folders that are followed.
 */
sources: Array<SourceInfo>,
/**
 * The ids of the contexts that were stopped by hand as a whole, and not resumed since.
 */
stopped?: Array<string>, };

/**
 * The contexts that one change of the files touched, by id.
 */
export type ContextsChanged = {
/**
 * Contexts that are new.
 */
added: Array<string>,
/**
 * Contexts that are gone.
 */
removed: Array<string>,
/**
 * Contexts whose entry, cluster or credentials differ.
 */
changed: Array<string>,
/**
 * Contexts that differ in name alone. The old id is among `removed` and the new one among
 * `added`, or among `changed` if another file has a context of that name too.
 */
renamed: Array<Rename>,
/**
 * Those of `changed` that now have another server or certificate authority.
 */
repointed: Array<string>,
/**
 * How many watchers stopped, for each removed or renamed context that had any.
 */
stopped: { [key in string]: number },
/**
 * The other connections that stopped with them, as they last were.
 */
ended: Array<ConnectionInfo>, };

/**
 * A context that seems to be of no more use.
 */
export type Defunct = {
/**
 * Its id.
 */
context: string,
/**
 * The kind of reason.
 */
cause: DefunctCause,
/**
 * The reason, in words.
 */
message: string, };

/**
 * Why a context seems to be of no more use.
 */
export type DefunctCause = "expired" | "dangling" | "silent";

/**
 * What deleting some contexts would do.
 */
export type DeletePreview = {
/**
 * How many watchers would stop.
 */
watchers: number,
/**
 * The clusters that nothing else uses.
 */
clusters: Array<string>,
/**
 * The users that nothing else uses.
 */
users: Array<string>, };

/**
 * A change to kubeconfig files. Contexts are given by id.
 */
export type Edit = { "action": "rename", context: string, name: string, } | { "action": "delete", contexts: Array<string>, prune: boolean, } | { "action": "setNamespace", context: string, namespace: string, } | { "action": "makeCurrent", context: string, } | { "action": "import", source: ImportSource, digest: string, choices: Array<Choice>, };

/**
 * An edit that was made, and that has a backup.
 */
export type EditRecord = {
/**
 * What to give to undo.
 */
id: string,
/**
 * When it was made, in milliseconds since the epoch.
 */
at: number,
/**
 * What it did, in a sentence.
 */
summary: string, };

/**
 * A failure, as it reaches both Rust and JavaScript.
 */
export type Failure = {
/**
 * The kind of failure.
 */
code: ErrorCode,
/**
 * A sentence that names the cause.
 */
message: string,
/**
 * The places in a change that it is about.
 */
remarks?: Array<Remark>,
/**
 * If a commit is refused since its preview no longer holds: the hunks of what it would do now.
 */
diff?: string, };

/**
 * What kind of thing went wrong. Match on this, never on the message.
 */
export type ErrorCode = "invalidArgument" | "unknownContext" | "unknownResource" | "unknownSubscription" | "notFound" | "invalidConfig" | "unreachable" | "timeout" | "unauthorized" | "loginFailed" | "forbidden" | "expired" | "server" | "limitExceeded" | "stopped" | "conflict" | "locked" | "io" | "notPermitted" | "loginNeeded" | "internal" | "noProgram" | "contextLocked" | "previewVoid" | "fieldOwned" | "outcomeUnknown" | "terminalNeeded" | "confirmationNeeded";

/**
 * A cached object whose name fits a search.
 */
export type Found = {
/**
 * Its context's id.
 */
context: string,
/**
 * Its watcher's resource.
 */
resource: string,
/**
 * `""` if the kind has no namespaces.
 */
namespace: string,
/**
 * Its name.
 */
name: string,
/**
 * Whether no watcher that has it follows the server.
 */
stale: boolean, };

/**
 * Everything needed to draw a view.
 */
export type Frame = {
/**
 * The `serial` of the query that it answers.
 */
serial: number,
/**
 * The columns of all sources.
 */
columns: Array<Column>,
/**
 * Whether its columns tell how a row is doing. If not, `problemsOnly` finds nothing, whatever is wrong.
 */
isJudged: boolean,
/**
 * The rows in and near the window.
 */
rows: Array<Row>,
/**
 * The position of the first of `rows`.
 */
start: number,
/**
 * How many rows pass the filter.
 */
total: number,
/**
 * How far changes above the window have moved it. Scroll by this to keep the same rows in sight.
 */
shift: number,
/**
 * The position of the query's selected row, if it passes the filter.
 */
selectedIndex: number | null,
/**
 * Each source's state.
 */
sources: Array<SourceStatus>,
/**
 * Why the query's filter or selector is not applied.
 */
queryError: Failure | null, };

/**
 * One line of the timeline.
 */
export type HistoryEntry = {
/**
 * Counts up from 1.
 */
id: number,
/**
 * When it happened, in milliseconds since the epoch.
 */
at: number,
/**
 * The context concerned, if it is only one.
 */
context: string | null,
/**
 * What happened, and why.
 */
message: string, };

/**
 * One entry of an import.
 */
export type ImportEntry = {
/**
 * Which kind of entry it is.
 */
section: Section,
/**
 * Its name.
 */
name: string,
/**
 * How it relates to what is there already.
 */
clash: Clash,
/**
 * A cluster's server.
 */
server: string | null,
/**
 * The program that a user entry would run: variables, command, arguments. Secrets are masked.
 */
command: Array<string> | null,
/**
 * The local files that it would read.
 */
files: Array<string>,
/**
 * If another entry has its name: a name that neither your files nor the import has.
 */
freeName: string | null,
/**
 * If another cluster or user has its name: your contexts that use that one, and would change if it were replaced.
 */
usedBy: Array<string>, };

/**
 * What an import would do.
 */
export type ImportPreview = {
/**
 * Give this to the import, which refuses content other than what was previewed.
 */
digest: string,
/**
 * The file that new entries go to.
 */
target: string,
/**
 * The contexts, then the clusters and users that they name.
 */
entries: Array<ImportEntry>, };

/**
 * Where to import from.
 */
export type ImportSource = { "file": string } | { "text": string };

/**
 * One object, row or line. Whether `object`, `cells` or `line` is set follows from the watcher's shape.
 */
export type Item = {
/**
 * `namespace/name`, or `name` alone. A log line's key is its number, padded so that keys sort.
 */
key: string,
/**
 * The object's uid. A log line has none.
 */
uid?: string,
/**
 * The object, as JSON.
 */
object?: KubeObject,
/**
 * The row's cells, one for each column.
 */
cells?: Array<Cell>,
/**
 * The line, led by its RFC 3339 time and a space.
 */
line?: string, };

/**
 * A kind of object that can be listed.
 */
export type Kind = {
/**
 * What watchers call it: `pods`, `deployments.apps`.
 */
resource: string,
/**
 * `Pod`, `Deployment`.
 */
kind: string,
/**
 * Its API group; `""` for the core group.
 */
group: string,
/**
 * The version that the server prefers.
 */
version: string,
/**
 * Whether its objects live in namespaces.
 */
namespaced: boolean,
/**
 * `po`, `deploy`.
 */
shortNames: Array<string>,
/**
 * Whether the server can watch it. If not, its watcher lists it every ten seconds.
 */
watchable: boolean,
/**
 * Whether it has replicas that can be scaled.
 */
scalable: boolean, };

/**
 * What discovery found.
 */
export type KindList = {
/**
 * The kinds, in the server's order of preference.
 */
kinds: Array<Kind>,
/**
 * The API groups that did not answer.
 */
brokenGroups: Array<string>, };

/**
 * A login plugin that is running, whoever asked for it.
 */
export type LoginInfo = {
/**
 * The ids of the contexts that wait for it. Stopping them all ends it.
 */
contexts: Array<string>,
/**
 * The plugin's name.
 */
command: string,
/**
 * What it has written to stderr so far, such as an address to open and a code to enter.
 */
output: string, };

/**
 * How a context logs in.
 */
export type LoginMethod = "none" | "token" | "certificate" | "password" | "oidc" | "exec";

/**
 * A login that is under way.
 */
export type LoginPrompt = {
/**
 * The plugin's name.
 */
command: string,
/**
 * What it has written to stderr so far, such as an address to open and a code to enter.
 */
output: string, };

/**
 * Which log to follow.
 */
export type LogTarget = {
/**
 * The pod's name.
 */
pod: string,
/**
 * May be left out if the pod has only one.
 */
container?: string | null,
/**
 * Read the log of the container's previous run.
 */
previous?: boolean, };

/**
 * What a user has noted on a context. It is stored in the settings, not in the kubeconfig.
 */
export type Mark = {
/**
 * Whether it is a favourite.
 */
favourite: boolean,
/**
 * Its colour in every view. Production is red unless it has another.
 */
colour: Colour | null, };

/**
 * Something wrong with a file, or with a context in it.
 */
export type Problem = {
/**
 * The file.
 */
source: string,
/**
 * The cause, with a line number where there is one.
 */
message: string, };

/**
 * A context's old and new id.
 */
export type Rename = {
/**
 * The old id.
 */
from: string,
/**
 * The new id.
 */
to: string, };

/**
 * What of a context's cluster is production.
 */
export type Production = "off" | "namespace" | "cluster";

/**
 * The ways out of a name clash.
 */
export type Resolution = "keep" | "replace" | { "rename": string };

/**
 * One row of a view.
 */
export type Row = {
/**
 * Tells the object from an earlier one of the same name. `""` if the server gives none.
 */
uid: string,
/**
 * One for each of the frame's columns.
 */
cells: Array<Cell>,
/**
 * How healthy it looks.
 */
tone: Tone,
/**
 * Whether its watcher has stopped following the server.
 */
stale: boolean,
/**
 * Its context's id.
 */
context: string,
/**
 * `""` if the kind has no namespaces.
 */
namespace: string,
/**
 * The object's name.
 */
name: string, };

/**
 * What identifies a row.
 */
export type RowId = {
/**
 * Its context's id.
 */
context: string,
/**
 * `""` if the kind has no namespaces.
 */
namespace: string,
/**
 * The object's name.
 */
name: string, };

/**
 * One of a kubeconfig's three lists.
 */
export type Section = "context" | "cluster" | "user";

/**
 * The form in which a watcher keeps what it follows.
 */
export type Shape = "objects" | "table" | "logs";

/**
 * An order of rows.
 */
export type Sort = {
/**
 * A column's id, or `@context` or `@namespace`.
 */
column: string,
/**
 * Largest or oldest first.
 */
descending: boolean, };

/**
 * A file or folder that is followed.
 */
export type SourceInfo = {
/**
 * Its absolute path.
 */
path: string,
/**
 * Whether it was added, and is not one of kubectl's own files.
 */
added: boolean,
/**
 * Whether it exists now.
 */
exists: boolean, };

/**
 * How one source of a view is doing.
 */
export type SourceStatus = {
/**
 * Its watcher's id, unless it never had one.
 */
watcher: string | null,
/**
 * Its watcher's status.
 */
status: Status,
/**
 * How many rows it has, before filtering.
 */
objects: number,
/**
 * Why columns of CPU and memory are missing or empty.
 */
usageNote?: string,
/**
 * Whether a watcher behind those columns has stopped. Resuming the view starts it again.
 */
usageStopped?: boolean,
/**
 * A context's id.
 */
context: string,
/**
 * Absent: all namespaces.
 */
namespace?: string | null,
/**
 * Opens it as stopped by hand: nothing is contacted until it is resumed.
 */
stopped?: boolean, };

/**
 * Whether data is live, and if not, why.
 */
export type Status = {
/**
 * The state.
 */
state: WatcherState,
/**
 * Why it is retrying or blocked.
 */
error: Failure | null,
/**
 * Set while the cache holds rows that no longer follow the server.
 */
staleSince: number | null,
/**
 * When it tries again by itself.
 */
nextRetryAt: number | null,
/**
 * The login that it waits for.
 */
login: LoginPrompt | null,
/**
 * How many objects the list under way will bring in all, if the server says.
 */
expected: number | null,
/**
 * Why it stopped.
 */
stopReason: StopReason | null,
/**
 * Set if it is live without a watch: the milliseconds between one list and the next.
 */
pollInterval?: number,
/**
 * Its context's new id, if it stopped because of a rename.
 */
renamedTo?: string, };

/**
 * Why a watcher or another connection stopped.
 */
export type StopReason = "user" | "contextRemoved" | "idle" | "finished" | "refused" | "shutdown" | "contextChanged" | "failed" | "cut";

/**
 * How healthy a row looks, judged by its status and readiness.
 */
export type Tone = "plain" | "good" | "warning" | "bad" | "done";

/**
 * Which rows to show, and in what order. Start from the default, and set fields.
 */
export type ViewQuery = {
/**
 * Words that must all occur in a row, in any case. `!word` must not, `a|b` is either, and
 * `column:word` looks in that column alone.
 */
filter: string,
/**
 * A label selector.
 */
selector: string,
/**
 * Only rows whose tone is `warning` or `bad`.
 */
problemsOnly: boolean,
/**
 * Whether the filter looks in the wide columns too.
 */
wide: boolean,
/**
 * Labels to add as columns, with the ids `@label:<key>`; 20 at most.
 */
labels?: Array<string>,
/**
 * For pods and nodes: whether to add columns of CPU and memory, with the ids `@usage:<name>`.
 */
usage?: boolean,
/**
 * Absent: by context, namespace and name.
 */
sort: Sort | null,
/**
 * The position of the first row in sight.
 */
offset: number,
/**
 * How many rows are in sight, 500 at most. A frame adds a margin on both sides.
 */
limit: number,
/**
 * A row whose position the frame is to give.
 */
selected: RowId | null,
/**
 * Returned in the frames that answer this query.
 */
serial: number, };

/**
 * One context and namespace of a view.
 */
export type ViewSource = {
/**
 * A context's id.
 */
context: string,
/**
 * Absent: all namespaces.
 */
namespace?: string | null,
/**
 * Opens it as stopped by hand: nothing is contacted until it is resumed.
 */
stopped?: boolean, };

/**
 * One watcher.
 */
export type WatcherInfo = {
/**
 * Stays the same across restarts, and is never reused.
 */
id: string,
/**
 * How many objects, rows or lines it holds.
 */
objects: number,
/**
 * The memory that they take.
 */
bytes: number,
/**
 * How many subscriptions and views use it.
 */
subscribers: number,
/**
 * Their names.
 */
subscriberNames: Array<string>,
/**
 * Whether it runs without subscribers.
 */
pinned: boolean,
/**
 * When it was started.
 */
startedAt: number,
/**
 * When it stops unless someone subscribes.
 */
idleStopAt: number | null,
/**
 * How often it has connected again after a failure.
 */
reconnects: number,
/**
 * The latest failure, even if it has recovered since.
 */
lastError: Failure | null,
/**
 * Events in each two seconds of the last minute, oldest first.
 */
activity: Array<number>,
/**
 * A context's id.
 */
context: string,
/**
 * `pods`, `deployments.apps`.
 */
resource: string,
/**
 * Absent: all namespaces.
 */
namespace?: string | null,
/**
 * A label selector, applied by the server.
 */
labelSelector?: string | null,
/**
 * A field selector, applied by the server.
 */
fieldSelector?: string | null,
/**
 * The default is `objects`.
 */
shape?: Shape,
/**
 * Given with the shape `logs`, and only then.
 */
log?: LogTarget | null,
/**
 * The state.
 */
state: WatcherState,
/**
 * Why it is retrying or blocked.
 */
error: Failure | null,
/**
 * Set while the cache holds rows that no longer follow the server.
 */
staleSince: number | null,
/**
 * When it tries again by itself.
 */
nextRetryAt: number | null,
/**
 * The login that it waits for.
 */
login: LoginPrompt | null,
/**
 * How many objects the list under way will bring in all, if the server says.
 */
expected: number | null,
/**
 * Why it stopped.
 */
stopReason: StopReason | null,
/**
 * Set if it is live without a watch: the milliseconds between one list and the next.
 */
pollInterval?: number,
/**
 * Its context's new id, if it stopped because of a rename.
 */
renamedTo?: string, };

/**
 * How a watcher's cache relates to the server.
 */
export type WatcherState = "starting" | "live" | "retrying" | "blocked" | "stopped";

/**
 * A watcher that has left the registry.
 */
export type WatcherStopped = {
/**
 * The id that it had.
 */
id: string,
/**
 * Why it stopped.
 */
reason: StopReason,
/**
 * A context's id.
 */
context: string,
/**
 * `pods`, `deployments.apps`.
 */
resource: string,
/**
 * Absent: all namespaces.
 */
namespace?: string | null,
/**
 * A label selector, applied by the server.
 */
labelSelector?: string | null,
/**
 * A field selector, applied by the server.
 */
fieldSelector?: string | null,
/**
 * The default is `objects`.
 */
shape?: Shape,
/**
 * Given with the shape `logs`, and only then.
 */
log?: LogTarget | null, };

/**
 * What to watch.
 */
export type WatchRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * `pods`, `deployments.apps`.
 */
resource: string,
/**
 * Absent: all namespaces.
 */
namespace?: string | null,
/**
 * A label selector, applied by the server.
 */
labelSelector?: string | null,
/**
 * A field selector, applied by the server.
 */
fieldSelector?: string | null,
/**
 * The default is `objects`.
 */
shape?: Shape,
/**
 * Given with the shape `logs`, and only then.
 */
log?: LogTarget | null, };

/**
 * One container's log.
 */
export type ContainerLog = {
/**
 * Its source's position.
 */
source: number,
/**
 * Its pod's name.
 */
pod: string,
/**
 * Its name.
 */
container: string,
/**
 * How it is doing.
 */
state: ContainerLogState,
/**
 * Why it is waiting, has ended or has failed.
 */
reason: string, };

/**
 * How a container's log is doing.
 */
export type ContainerLogState = "opening" | "following" | "waiting" | "ended" | "noEarlierRun" | "failing";

/**
 * A copy that has been made.
 */
export type Copied = {
/**
 * Where it is.
 */
path: string,
/**
 * What is missing from it, if anything is.
 */
warning: string | null, };

/**
 * What to copy, and where to.
 */
export type CopyRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * The pod's namespace.
 */
namespace: string,
/**
 * The pod's name.
 */
pod: string,
/**
 * May be left out if the pod has only one.
 */
container?: string | null,
/**
 * A file or a folder. Wildcards are not expanded. `~/` is expanded only in a path on this computer.
 */
from: string,
/**
 * The folder that it goes into, which must exist.
 */
into: string,
/**
 * Lets a copy to a container replace files of the same names.
 */
overwrite?: boolean, };

/**
 * Which pod gets a debug container. It cannot be taken out of the pod again.
 */
export type DebugRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * The pod's namespace.
 */
namespace: string,
/**
 * The pod's name.
 */
pod: string,
/**
 * The pod's uid, so that no other pod or cluster can be meant.
 */
uid: string,
/**
 * Its default command must be a shell.
 */
image: string,
/**
 * The container whose processes it is to see.
 */
container?: string | null, };

/**
 * A running forward.
 */
export type ForwardInfo = {
/**
 * The target's namespace.
 */
namespace: string,
/**
 * With its kind written out: `service/web`.
 */
target: string,
/**
 * As it was asked for.
 */
port: Port,
/**
 * On 127.0.0.1 and, where there is one, on ::1.
 */
localPort: number,
/**
 * The pod that new connections go to.
 */
pod: string | null,
/**
 * How many connections are open.
 */
connections: number,
/**
 * Why the last connection failed, until one succeeds.
 */
lastFailure: string | null, };

/**
 * A forward that has started.
 */
export type Forwarding = {
/**
 * Its id among the connections.
 */
id: string,
/**
 * The port that it has bound.
 */
localPort: number, };

/**
 * What to forward.
 */
export type ForwardRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * The target's namespace.
 */
namespace: string,
/**
 * `pod/x`, `service/x`, `deployment/x` and so on, as kubectl takes it.
 */
target: string,
/**
 * For a Service, the Service's own port.
 */
port: Port,
/**
 * Absent or 0: any free one.
 */
localPort?: number | null, };

/**
 * The lines near the query's window, and the state of the whole.
 */
export type LogFrame = {
/**
 * In order of time.
 */
lines: Array<LogLine>,
/**
 * The position of the first of `lines`.
 */
start: number,
/**
 * How many lines pass the filter.
 */
total: number,
/**
 * How many lines are kept.
 */
kept: number,
/**
 * How many older ones have been dropped.
 */
dropped: number,
/**
 * Whether a log has lines from before those that were asked of it.
 */
isTail: boolean,
/**
 * How many newer lines show only once the end is followed again.
 */
unseen: number,
/**
 * In the order of the request.
 */
sources: Array<LogSourceStatus>,
/**
 * Those that are followed, or have been.
 */
containers: Array<ContainerLog>,
/**
 * How many more wait for a place.
 */
leftOut: number,
/**
 * How many containers are followed at once at most.
 */
limit: number, };

/**
 * How grave a line says that it is.
 */
export type LogLevel = "debug" | "info" | "warning" | "error";

/**
 * One line.
 */
export type LogLine = {
/**
 * No other line of this log has it.
 */
id: number,
/**
 * When it was printed, in milliseconds since the epoch.
 */
at: number,
/**
 * Its source's position.
 */
source: number,
/**
 * Its pod's name.
 */
pod: string,
/**
 * Its container's name.
 */
container: string,
/**
 * The same for all lines of a container, and counts up from 0: for choosing a colour.
 */
origin: number,
/**
 * What a terminal would show.
 */
text: string,
/**
 * The same text in parts, if it has colours or the like.
 */
styled: Array<StyledText> | null,
/**
 * The names and values, if it is a JSON object.
 */
fields: Array<[string, string]> | null,
/**
 * The level that it gives itself.
 */
level: LogLevel | null,
/**
 * Whether Kubetend says this and not the container, as of a restart.
 */
isNote: boolean,
/**
 * Whether it is only near a match of the filter.
 */
isContext: boolean, };

/**
 * Which lines to give.
 */
export type LogQuery = {
/**
 * Words that must all occur in a line, in any case. `!word` must not, and `a|b` is either.
 */
filter: string,
/**
 * How many lines of the same container to give before and after each match.
 */
around: number,
/**
 * Hides the lines before this time, in milliseconds since the epoch. They are kept.
 */
from: number | null,
/**
 * Null follows the end. With a position, the lines keep their positions until it is null again.
 */
offset: number | null,
/**
 * How many lines are in sight; 500 at most.
 */
limit: number, };

/**
 * Which logs to merge.
 */
export type LogRequest = {
/**
 * 100 at most.
 */
sources: Array<LogSource>,
/**
 * Absent: every container.
 */
container?: string | null,
/**
 * Read each container's previous run.
 */
previous?: boolean,
/**
 * Begin this long ago.
 */
sinceSeconds?: number | null, };

/**
 * Which pods of one context to follow. It has a `target` or a `selector`.
 */
export type LogSource = {
/**
 * A context's id.
 */
context: string,
/**
 * With a selector it may be absent, for all namespaces.
 */
namespace?: string | null,
/**
 * `pod/x`, `deployment/x`, `service/x` and so on, as kubectl takes it.
 */
target?: string | null,
/**
 * A label selector.
 */
selector?: string | null,
/**
 * Do not start it until it is resumed.
 */
stopped?: boolean, };

/**
 * How one source is doing.
 */
export type LogSourceStatus = {
/**
 * It is live if its pods are watched, and none of its logs has failed.
 */
status: Status,
/**
 * How many pods it has now.
 */
pods: number,
/**
 * A context's id.
 */
context: string,
/**
 * With a selector it may be absent, for all namespaces.
 */
namespace?: string | null,
/**
 * `pod/x`, `deployment/x`, `service/x` and so on, as kubectl takes it.
 */
target?: string | null,
/**
 * A label selector.
 */
selector?: string | null,
/**
 * Do not start it until it is resumed.
 */
stopped?: boolean, };

/**
 * A port of a pod or of a Service.
 */
export type Port = number | string;

/**
 * A log that has been written to a file.
 */
export type SavedLog = {
/**
 * The file.
 */
path: string,
/**
 * How many lines it has.
 */
lines: number,
/**
 * How many containers could not be read again, so that it has only their kept lines.
 */
partial: number, };

/**
 * Text in one style.
 */
export type StyledText = {
/**
 * The text.
 */
text: string,
/**
 * `black`, `red`, `green`, `yellow`, `blue`, `magenta`, `cyan`, `white` or `#rrggbb`.
 */
colour: string | null,
/**
 * As `colour`.
 */
background: string | null,
/**
 * Whether it is bold.
 */
bold: boolean,
/**
 * Whether it is faint.
 */
faint: boolean,
/**
 * Whether it is italic.
 */
italic: boolean,
/**
 * Whether it is underlined.
 */
underline: boolean, };

/**
 * What to open a terminal on.
 */
export type TerminalRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * The pod's namespace.
 */
namespace: string,
/**
 * The pod's name.
 */
pod: string,
/**
 * Absent: the one that kubectl would choose.
 */
container?: string | null,
/**
 * The program and its arguments. Absent: the best shell that the image has.
 */
command?: Array<string> | null,
/**
 * Attach to the container's main process, and run nothing.
 */
attach?: boolean,
/**
 * Absent: 80 by 24.
 */
size?: TerminalSize | null, };

/**
 * In characters.
 */
export type TerminalSize = {
/**
 * The width.
 */
columns: number,
/**
 * The height.
 */
rows: number, };

/**
 * What has happened since the last update.
 */
export type TerminalUpdate = {
/**
 * Its id among the connections.
 */
connection: string,
/**
 * What the process has printed; in JSON as base64. It may end inside a character.
 */
data: string,
/**
 * `stopped` is the last.
 */
status: Status,
/**
 * Set once the process has exited.
 */
exitCode: number | null,
/**
 * False for an attachment to a container that has no terminal: its lines end in a bare line feed.
 */
tty: boolean,
/**
 * False for an attachment to a container that takes no input.
 */
stdin: boolean,
/**
 * Whether the context's credentials have changed since it was opened.
 */
earlierCredentials: boolean, };

/**
 * Bytes of content, without those of the protocols around it.
 */
export type Traffic = {
/**
 * To the cluster.
 */
sent: number,
/**
 * From the cluster.
 */
received: number, };

/**
 * What becomes of the objects that a deleted one owns.
 */
export type Cascade = "background" | "foreground" | "orphan";

/**
 * A change to a cluster.
 */
export type Change = { "action": "apply" } & Manifests | { "action": "edit" } & Rewrite | { "action": "delete" } & Deletion | { "action": "scale",
/**
 * How many there are to be.
 */
replicas: number,
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, } | { "action": "restart" } & ObjectRef | { "action": "pause" } & ObjectRef | { "action": "resume" } & ObjectRef | { "action": "rollback",
/**
 * The default is the one before the newest.
 */
revision?: number | null,
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, } | { "action": "setImage",
/**
 * By container. `*` is every one.
 */
images: { [key in string]: string },
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, } | { "action": "cordon" } & ObjectRef | { "action": "uncordon" } & ObjectRef | { "action": "drain" } & Draining | { "action": "run" } & ObjectRef | { "action": "suspend" } & ObjectRef | { "action": "undo",
/**
 * That of its record.
 */
id: string, };

/**
 * A change that was committed.
 */
export type ChangeRecord = {
/**
 * Undoes it.
 */
id: string,
/**
 * The first of `contexts`.
 */
context: string,
/**
 * The ids of the contexts that lead to its clusters now, or else those that it was made in.
 */
contexts: Array<string>,
/**
 * When it was committed, in milliseconds since the epoch.
 */
at: number,
/**
 * As in its preview.
 */
summary: string,
/**
 * One line for each preview, but `kubectl edit` for an edit. An undo has none.
 */
command: string | null,
/**
 * How it went.
 */
state: ChangeState,
/**
 * Why it failed, or why that is not known.
 */
error: Failure | null,
/**
 * Each object that it is about.
 */
objects: Array<ObjectResult>,
/**
 * Whether there is a copy to undo it from.
 */
undoable: boolean,
/**
 * How its rollout or its drain is doing.
 */
progress: Progress | null,
/**
 * The first of `tasks`.
 */
task: string | null,
/**
 * Its ids among the connections, one for each context, for as long as it runs.
 */
tasks: Array<string>,
/**
 * Its drains that were stopped, or cut short by a quit. A new drain of the node finishes one.
 */
unfinishedDrains: Array<UnfinishedDrain>, };

/**
 * How a change went.
 */
export type ChangeState = "sending" | "made" | "failed" | "unknown" | "undone";

/**
 * What to delete, and how.
 */
export type Deletion = {
/**
 * The default is `background`.
 */
cascade?: Cascade | null,
/**
 * In seconds. The default is the object's own. With 0, a pod is forgotten before its processes have ended.
 */
gracePeriod?: number | null,
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, };

/**
 * Which node to drain, and how. The pods of DaemonSets and static pods stay.
 */
export type Draining = {
/**
 * Whether to evict pods that no controller will make again.
 */
force?: boolean | null,
/**
 * Whether to evict pods that have an `emptyDir`, whose data is lost.
 */
deleteEmptyDirData?: boolean | null,
/**
 * In seconds. The default is each pod's own.
 */
gracePeriod?: number | null,
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, };

/**
 * What a change does to an object.
 */
export type Effect = "created" | "changed" | "unchanged" | "deleted" | "evicted" | "unchecked";

/**
 * One pod of a drain.
 */
export type Eviction = {
/**
 * `shop/web-0`.
 */
pod: string,
/**
 * How it is doing.
 */
state: ProgressState,
/**
 * What it waits for, or how it ended.
 */
message: string, };

/**
 * Why a context is locked.
 */
export type Lock = "production" | "byHand" | "readOnly";

/**
 * Objects to apply.
 */
export type Manifests = {
/**
 * YAML or JSON, with any number of documents and lists.
 */
text: string,
/**
 * If it is given, an object that names another is refused. If not, one that names none gets the context's.
 */
namespace?: string | null,
/**
 * Whether to take fields from the managers that own them.
 */
force?: boolean | null, };

/**
 * What a change would do to one object.
 */
export type ObjectPreview = {
/**
 * `Deployment shop/web`.
 */
title: string,
/**
 * `None` if it is cluster-scoped.
 */
namespace: string | null,
/**
 * Whether it is namespaced, and its manifest names no namespace.
 */
omitsNamespace: boolean,
/**
 * What becomes of it.
 */
effect: Effect,
/**
 * The hunks of a unified diff of its YAML.
 */
diff: string, };

/**
 * One object of a cluster.
 */
export type ObjectRef = {
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, };

/**
 * What a change did to one object.
 */
export type ObjectResult = {
/**
 * `Deployment shop/web`.
 */
title: string,
/**
 * The context's id.
 */
context: string,
/**
 * The position of its preview among those that were committed together.
 */
preview: number,
/**
 * Whether it was made.
 */
outcome: Outcome,
/**
 * Whether an unknown outcome is still being checked. If not, it stays unknown.
 */
checking: boolean,
/**
 * What became of it, if it was made.
 */
effect: Effect | null,
/**
 * Why it was not made, or why that is not known. One that was not sent since another failed has none.
 */
error: Failure | null,
/**
 * What else the user should know of it.
 */
warning: string | null, };

/**
 * What a change would do, as the server's dry run has it.
 */
export type Preview = {
/**
 * Commits it, once, within 15 minutes.
 */
token: string,
/**
 * The context's id.
 */
context: string,
/**
 * The address of the server that it goes to.
 */
server: string,
/**
 * What it does: `scale Deployment shop/web from 2 to 3`.
 */
summary: string,
/**
 * The same, for kubectl in a POSIX shell. An undo has `""`.
 */
command: string,
/**
 * Each object that it is about.
 */
objects: Array<ObjectPreview>,
/**
 * The server's warnings, and who will put the values back.
 */
warnings: Array<string>,
/**
 * What cannot be undone.
 */
irreversible: Array<string>,
/**
 * The name that the user must type first, since something is lost for good. The commit needs it.
 */
confirm: string | null,
/**
 * Whether there will be anything to undo.
 */
undoable: boolean, };

/**
 * How far a rollout or a drain has come.
 */
export type Progress = {
/**
 * Whether it goes on.
 */
state: ProgressState,
/**
 * What it waits for, or how it ended.
 */
message: string,
/**
 * The pods that are done.
 */
done: number,
/**
 * All the pods.
 */
total: number,
/**
 * For a drain, each pod.
 */
evictions: Array<Eviction>, };

/**
 * Whether something goes on.
 */
export type ProgressState = "running" | "held" | "settled" | "failed" | "stopped";

/**
 * One reason why a change was refused.
 */
export type Remark = {
/**
 * The field, such as `spec.replicas`, or `""`.
 */
field: string,
/**
 * Its line in the text of an edit or an apply, counted from 1.
 */
line: number | null,
/**
 * What is wrong.
 */
message: string,
/**
 * If someone else changed the field too: their value as YAML, or `""` if they removed it.
 */
theirs: string | null,
/**
 * And yours.
 */
yours: string | null, };

/**
 * One revision of a workload.
 */
export type Revision = {
/**
 * What a rollback takes.
 */
number: number,
/**
 * When its template was first used, in milliseconds since the epoch.
 */
createdAt: number | null,
/**
 * Those of its containers.
 */
images: Array<string>,
/**
 * Its `kubernetes.io/change-cause`.
 */
cause: string | null,
/**
 * Whether the workload has this template now.
 */
current: boolean,
/**
 * The hunks of a unified diff from the revision before it.
 */
diff: string, };

/**
 * An edit of one object.
 */
export type Rewrite = {
/**
 * Its text as it was read.
 */
original: string,
/**
 * Its text as it is to be.
 */
text: string,
/**
 * For each field that someone else has changed too, whose value stands.
 */
settle?: { [key in string]: Side } | null,
/**
 * Whether the preview may show a Secret's values.
 */
reveal?: boolean | null,
/**
 * Any name that kubectl takes: `deployments.apps`, `deploy`.
 */
resource: string,
/**
 * The default is the context's. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Its name.
 */
name: string,
/**
 * If it is given, another object of the same name is refused.
 */
uid?: string | null, };

/**
 * A kind's OpenAPI 3 schema.
 */
export type Schema = {
/**
 * The name of the kind's own definition.
 */
root: string,
/**
 * That one, and those that it refers to. The last part of a `$ref` is a name here.
 */
definitions: Record<string, unknown>, };

/**
 * An object, to be read or edited.
 */
export type Shown = {
/**
 * YAML that kubectl reads back unchanged. A Secret's values are `<hidden>`, unless they were revealed.
 */
text: string, };

/**
 * Whose value stands, where two have changed one field.
 */
export type Side = "yours" | "theirs";

/**
 * One preview of a commit.
 */
export type CommitRequest = {
/**
 * The preview's.
 */
token: string,
/**
 * What the user typed, if the preview has a `confirm`.
 */
confirm?: string | null, };

/**
 * The preview of a debug container.
 */
export type DebugPreview = {
/**
 * It is committed as any other.
 */
preview: Preview,
/**
 * The name that the container will have.
 */
container: string, };

/**
 * Whether the change of one object was made.
 */
export type Outcome = "waiting" | "sending" | "made" | "notMade" | "unknown" | "undone";

/**
 * A drain that ended before its node was empty, with the options that it had.
 */
export type UnfinishedDrain = {
/**
 * The context's id.
 */
context: string,
/**
 * The node's name.
 */
node: string,
/**
 * Whether it evicted pods that have no controller.
 */
force: boolean,
/**
 * Whether it evicted pods that have an `emptyDir`.
 */
deleteEmptyDirData: boolean,
/**
 * In seconds.
 */
gracePeriod: number | null, };

/**
 * The answer to a [`Question`].
 */
export type Answer = { "about": "summary" } & Summary | { "about": "problems" } & Problems | { "about": "timeline",
/**
 * Newest first, 300 at most.
 */
moments: Array<Moment>,
/**
 * How many there are in all.
 */
total: number, } | { "about": "compare" } & Comparison | { "about": "drift" } & Drift | { "about": "releases",
/**
 * By name, namespace and context.
 */
releases: Array<Release>, } | { "about": "release",
/**
 * Newest first.
 */
history: Array<Release>,
/**
 * What was asked to be revealed, once it has been read.
 */
content: ReleaseContent | null, };

/**
 * Facts that belong together.
 */
export type Chapter = {
/**
 * Its heading.
 */
title: string,
/**
 * Whether it is seldom needed.
 */
isFolded: boolean,
/**
 * Whether its facts are objects, with their states.
 */
isList: boolean,
/**
 * 50 at most.
 */
facts: Array<Fact>,
/**
 * How many more there are.
 */
more: number,
/**
 * The table that has them all.
 */
link: Link | null, };

/**
 * Two objects as YAML, line by line.
 */
export type Comparison = {
/**
 * Whether each exists. Null while that is not known, and then there are no lines.
 */
exists: [boolean | null, boolean | null],
/**
 * 5,000 at most.
 */
lines: Array<Pairing>,
/**
 * How many lines differ, in all.
 */
differences: number, };

/**
 * One kind across contexts.
 */
export type Drift = {
/**
 * The ids, in the order of each row's cells.
 */
contexts: Array<string>,
/**
 * Those that differ first, 2,000 at most.
 */
rows: Array<DriftRow>,
/**
 * How many names there are in all.
 */
total: number, };

/**
 * One name in one context.
 */
export type DriftCell = {
/**
 * Null if that is not known.
 */
exists: boolean | null,
/**
 * Its namespace.
 */
namespace: string,
/**
 * Equal objects have equal numbers. The commonest has 0.
 */
variant: number,
/**
 * Its image and its replicas, where those differ.
 */
text: string, };

/**
 * One name.
 */
export type DriftRow = {
/**
 * `""` if each context is looked at in one namespace, which need not be the same.
 */
namespace: string,
/**
 * The objects' name.
 */
name: string,
/**
 * How they compare.
 */
sameness: Sameness,
/**
 * Where they differ: `image`, `replicas`, `resources`, `env`, `data: <key>`, `metadata` or `other`.
 */
aspects: Array<string>,
/**
 * One for each context.
 */
cells: Array<DriftCell>, };

/**
 * One line of a summary.
 */
export type Fact = {
/**
 * What it is.
 */
name: string,
/**
 * It may have several lines.
 */
value: string,
/**
 * Whether that is good.
 */
tone: Tone,
/**
 * A time to show as an age beside it, in milliseconds since the epoch.
 */
at: number | null,
/**
 * Where it leads.
 */
link: Link | null, };

/**
 * CPU or memory of one pod or node.
 */
export type Gauge = {
/**
 * `CPU` or `Memory`.
 */
name: string,
/**
 * The figures, in words.
 */
text: string,
/**
 * What was in use at each reading since the summary was opened, oldest first.
 */
samples: Array<number>,
/**
 * The limit, or else the request, in the same unit.
 */
ceiling: number | null, };

/**
 * An answer, and what it rests on. It is whole only if it is not loading and every source is live.
 */
export type InsightFrame = {
/**
 * As far as the sources go.
 */
answer: Answer,
/**
 * Whether a list or a read is still under way for the first time.
 */
isLoading: boolean,
/**
 * Each watcher that it has looked through, and each read that failed.
 */
sources: Array<InsightSource>, };

/**
 * One thing that an insight looks at.
 */
export type InsightSource = {
/**
 * A context's id.
 */
context: string,
/**
 * What is looked at.
 */
resource: string,
/**
 * Null for all namespaces.
 */
namespace: string | null,
/**
 * Its watcher's id, if it has had one.
 */
watcher: string | null,
/**
 * Whether it is seen, and if not, why.
 */
status: Status, };

/**
 * Where a fact leads: to an object or, with an empty `name`, to the rows that a selector or a filter finds.
 */
export type Link = {
/**
 * A label selector, or `""`.
 */
selector: string,
/**
 * A view's filter, or `""`.
 */
filter: string,
/**
 * A context's id.
 */
context: string,
/**
 * As discovery names it: `pods`, `deployments.apps`.
 */
resource: string,
/**
 * `""` if the kind has no namespaces.
 */
namespace: string,
/**
 * Its name.
 */
name: string, };

/**
 * One thing that happened.
 */
export type Moment = {
/**
 * In milliseconds since the epoch.
 */
at: number,
/**
 * How it is known.
 */
kind: MomentKind,
/**
 * What it happened to. For a gap, only the context is set. For a release, the resource is `helm`.
 */
target: Target,
/**
 * `Deployment web`.
 */
subject: string,
/**
 * What happened.
 */
text: string,
/**
 * The hunks of a unified diff, or `""`.
 */
diff: string, };

/**
 * Where a moment comes from.
 */
export type MomentKind = "warning" | "restart" | "rollout" | "seen" | "write" | "helm" | "gap";

/**
 * A line of each side. It differs if the two are not equal.
 */
export type Pairing = {
/**
 * Null if only the right has a line here.
 */
left: string | null,
/**
 * Null if only the left has a line here.
 */
right: string | null,
/**
 * Whether they differ, if only past where a long line is cut.
 */
differs: boolean, };

/**
 * What is wrong.
 */
export type Problems = {
/**
 * Worst first, 500 at most.
 */
groups: Array<TroubleGroup>,
/**
 * How many there are in all.
 */
total: number,
/**
 * How many objects were looked at.
 */
checked: number,
/**
 * The custom kinds that have objects, none of which says how it is doing.
 */
unjudged: Array<string>,
/**
 * The custom kinds that were not looked at, for being too many.
 */
skipped: Array<string>, };

/**
 * What an insight is about.
 */
export type Question = { "about": "summary" } & Target | { "about": "problems",
/**
 * Where to look.
 */
sources: Array<ViewSource>, } | { "about": "timeline",
/**
 * Where to look.
 */
sources: Array<ViewSource>, } | { "about": "history" } & Target | { "about": "compare",
/**
 * The one.
 */
left: Target,
/**
 * The other.
 */
right: Target, } | { "about": "drift",
/**
 * The kind.
 */
resource: string,
/**
 * Where to look.
 */
sources: Array<ViewSource>, } | { "about": "releases",
/**
 * Where to look.
 */
sources: Array<ViewSource>, } | { "about": "release",
/**
 * A context's id.
 */
context: string,
/**
 * Its namespace.
 */
namespace: string,
/**
 * Its name.
 */
name: string,
/**
 * A revision whose values and manifest are to be given, and one to compare it with.
 */
reveal?: [number, number] | null, };

/**
 * One revision of a release. What only its record holds is `""` until that has been read.
 */
export type Release = {
/**
 * A context's id.
 */
context: string,
/**
 * Its namespace.
 */
namespace: string,
/**
 * The release's name.
 */
name: string,
/**
 * Counts up from 1.
 */
revision: number,
/**
 * `deployed`, `failed`, `superseded`, `pending-upgrade` and so on.
 */
status: string,
/**
 * The chart's name.
 */
chart: string,
/**
 * The chart's version.
 */
version: string,
/**
 * The version of what the chart installs.
 */
appVersion: string,
/**
 * Helm's note. That of a failure is left out, since it may quote a value.
 */
description: string,
/**
 * When it was deployed, in milliseconds since the epoch.
 */
at: number | null, };

/**
 * The steps of connecting, up to the first that failed.
 */
export type Checkup = {
/**
 * In the order of their stages.
 */
steps: Array<Step>,
/**
 * Set if no step failed.
 */
connected: ConnectionTest | null, };

/**
 * A part of connecting.
 */
export type Stage = "file" | "proxy" | "name" | "tcp" | "tls" | "login" | "identity" | "access";

/**
 * How one stage went.
 */
export type Step = {
/**
 * Which one.
 */
stage: Stage,
/**
 * How it went.
 */
outcome: StepOutcome,
/**
 * What was found, or what is wrong and what to do. It may have several lines.
 */
message: string,
/**
 * Set if it failed.
 */
code: ErrorCode | null, };

/**
 * How a stage went.
 */
export type StepOutcome = "passed" | "skipped" | "warning" | "failed";

/**
 * What a revision holds. Any of it may be secret.
 */
export type ReleaseContent = {
/**
 * Helm's note, in full.
 */
description: string,
/**
 * The values that were given, as YAML.
 */
values: string,
/**
 * What was installed.
 */
manifest: string,
/**
 * The hunks of a unified diff of the values, from the other revision.
 */
valuesDiff: string,
/**
 * The same, of the manifest.
 */
manifestDiff: string, };

/**
 * How the objects of one name compare.
 */
export type Sameness = "different" | "missing" | "unknown" | "same";

/**
 * What matters of one object.
 */
export type Summary = {
/**
 * One sentence, in its `value`. Null for a kind that has no health, and until the object is there.
 */
health: Fact | null,
/**
 * Whether it was deleted. The rest is then how it last was.
 */
isGone: boolean,
/**
 * Its CPU and memory.
 */
gauges: Array<Gauge>,
/**
 * Why those do not say what is in use.
 */
usageNote: string | null,
/**
 * The ways into an app. Each has four columns: Ingresses and routes, Services, workloads, pods.
 */
map: Array<[Array<Fact>, Array<Fact>, Array<Fact>, Array<Fact>]>,
/**
 * The first has no title.
 */
chapters: Array<Chapter>, };

/**
 * One object of one context.
 */
export type Target = {
/**
 * A context's id.
 */
context: string,
/**
 * As discovery names it: `pods`, `deployments.apps`.
 */
resource: string,
/**
 * `""` if the kind has no namespaces.
 */
namespace: string,
/**
 * Its name.
 */
name: string, };

/**
 * One cause.
 */
export type Trouble = {
/**
 * `bad` or `warning`.
 */
tone: Tone,
/**
 * Follows a name: `was OOMKilled at its 256Mi limit`.
 */
cause: string,
/**
 * In the cluster's own words, or `""`.
 */
detail: string,
/**
 * The first few pods that have it. With none, it is the object's own.
 */
pods: Array<string>,
/**
 * How many pods have it.
 */
count: number, };

/**
 * An object, with what is wrong with it and with its pods.
 */
export type TroubleGroup = {
/**
 * The object.
 */
target: Target,
/**
 * `Deployment`.
 */
kind: string,
/**
 * That of its worst trouble.
 */
tone: Tone,
/**
 * For a workload, how many pods are ready, and how many are wanted.
 */
readiness: [number, number] | null,
/**
 * Worst first.
 */
troubles: Array<Trouble>, };
