// Generated from the plugin's commands by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.

import type { KubeObject } from './object.js';

/**
 * One of the user's actions, and the object to run it for. The object is in the request's namespace.
 */
export type ActionCall = {
/**
 * The action's name.
 */
name: string,
/**
 * The object's resource, such as `deployments.apps`.
 */
resource: string,
/**
 * The API version of that resource, such as `v1`.
 */
version?: string | null,
/**
 * The object's name.
 */
object: string,
/**
 * One of a pod's containers.
 */
container?: string | null,
/**
 * Whether the user was asked. An action that has `confirm` does not run without it.
 */
confirmed?: boolean | null, };

/**
 * A subject that may make a request, and what allows it.
 */
export type AllowedSubject = {
/**
 * The RoleBinding or the ClusterRoleBinding.
 */
binding: Target,
/**
 * The Role or the ClusterRole.
 */
role: Target,
/**
 * Its kind.
 */
kind: SubjectKind,
/**
 * `""` for a user and a group.
 */
namespace: string,
/**
 * Its name.
 */
name: string, };

/**
 * The answer to the question `whoCan`.
 */
export type AllowedSubjects = {
/**
 * Users, groups and service accounts, in that order. Each comes once for each binding that allows it.
 */
subjects: Array<AllowedSubject>,
/**
 * Whether discovery lacks the resource. Rules may still name it, as `users` for impersonation.
 */
isUnknownResource: boolean, };

/**
 * The answer to a [`Question`].
 */
export type Answer = { "about": "summary" } & Summary | { "about": "problems" } & Problems | { "about": "overview",
/**
 * In the order of the sources.
 */
contexts: Array<ContextOverview>, } | { "about": "url",
/**
 * Empty if no route takes the URL.
 */
paths: Array<UrlPath>, } | { "about": "timeline",
/**
 * Newest first, 300 at most.
 */
moments: Array<Moment>,
/**
 * How many there are in all.
 */
total: number, } | { "about": "whoCan" } & AllowedSubjects | { "about": "rolesOf",
/**
 * The subject's own, and then those of its groups.
 */
roles: Array<GrantedRole>, } | { "about": "compare" } & Comparison | { "about": "drift" } & Drift | { "about": "owners",
/**
 * The nearest first.
 */
owners: Array<Owner>, } | { "about": "gitops" } & GitOpsList | { "about": "releases",
/**
 * Sorted by name, namespace and context.
 */
releases: Array<Release>, } | { "about": "release",
/**
 * Newest first.
 */
history: Array<Release>,
/**
 * The content of the revision in `reveal`, once it has been read.
 */
content: ReleaseContent | null, } | { "about": "releaseObjects",
/**
 * Those of the newest revision's manifest, in its order.
 */
objects: Array<ReleaseObject>, };

/**
 * What has changed since the last batch.
 */
export type Batch = {
/**
 * Whether to drop every earlier item first. It is true for the first batch.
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
 * Whether this is part of a larger batch, the rest of which follows at once.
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
 * What becomes of the objects that a deleted one owns.
 */
export type Cascade = "background" | "foreground" | "orphan";

/**
 * One cell of a row.
 */
export type Cell = string | [string, number, string];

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
uid?: string | null, } | { "action": "setRequests",
/**
 * By container, and then by resource: `{"app": {"cpu": "250m"}}`.
 */
requests: { [key in string]: { [key in string]: string } },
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
uid?: string | null, } | { "action": "setKeys" } & KeyChanges | { "action": "promote" } & Promotion | { "action": "cordon" } & ObjectRef | { "action": "uncordon" } & ObjectRef | { "action": "drain" } & Draining | { "action": "run" } & ObjectRef | { "action": "suspend" } & ObjectRef | { "action": "sync",
/**
 * Whether Argo CD deletes what the source no longer has. Flux goes by `spec.prune`.
 */
prune?: boolean | null,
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
uid?: string | null, } | { "action": "refresh" } & ObjectRef | { "action": "pauseOwners" } & ObjectRef | { "action": "ruleAction",
/**
 * As the object's summary lists it, such as `Promote`.
 */
actionName: string,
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
uid?: string | null, } | { "action": "helmRollback" } & HelmRollback | { "action": "helmUpgrade" } & HelmUpgrade | { "action": "helmUninstall" } & ReleaseRef | { "action": "helmMarkFailed" } & ReleaseRef | { "action": "undo",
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
 * The program that made it through a loan, such as `kubectl`. Such a change has no command and no undo.
 */
program: string | null,
/**
 * One kubectl command for each preview whose cluster a context leads to now. An edit has `kubectl edit`, and an
 * undo has none.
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
 * Facts that belong together.
 */
export type Chapter = {
/**
 * Its heading.
 */
title: string,
/**
 * Whether it is seldom needed, and so should start folded.
 */
isFolded: boolean,
/**
 * What its facts are.
 */
layout: ChapterLayout,
/**
 * Its facts, 50 at most.
 */
facts: Array<Fact>,
/**
 * How many facts were left out.
 */
more: number,
/**
 * A link to the table that has all of the listed objects.
 */
link: Link | null, };

/**
 * How a chapter is drawn.
 */
export type ChapterLayout = "fields" | "card" | "list";

/**
 * One chart.
 */
export type Chart = {
/**
 * What it shows, and so its unit.
 */
kind: ChartKind,
/**
 * One for each pod, or a few with names such as `total`.
 */
series: Array<ChartSeries>,
/**
 * The request and the limit of one pod, or what a node can allocate.
 */
thresholds: Array<Threshold>,
/**
 * The PromQL that gave the series.
 */
queries: Array<string>,
/**
 * If there is no series, a sentence that says why.
 */
whyEmpty: string | null, };

/**
 * What a chart shows.
 */
export type ChartKind = "cpu" | "throttling" | "memory" | "network" | "disk" | "volume";

/**
 * A container's restart.
 */
export type ChartMark = {
/**
 * The time of the first point after it.
 */
at: number,
/**
 * The pod's name.
 */
pod: string,
/**
 * The container's name.
 */
container: string,
/**
 * Whether it was killed for lack of memory.
 */
isOomKill: boolean, };

/**
 * One line of a chart.
 */
export type ChartSeries = {
/**
 * A pod's name, or a word such as `total`.
 */
name: string,
/**
 * One for each of the times. Null where Prometheus has no value.
 */
values: Array<number | null>, };

/**
 * The result of a connection check: its steps, up to and including the first that failed.
 */
export type Checkup = {
/**
 * The steps, in the order of their stages.
 */
steps: Array<Step>,
/**
 * The server's version and latency, if no step failed.
 */
connected: ConnectionTest | null, };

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
 * The id to sort by: the column's name, followed by a number if an earlier column has that name too.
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
 * Two objects as YAML, line by line.
 */
export type Comparison = {
/**
 * Whether the left and the right object exist. Null while that is not known, and then there are no lines.
 */
exists: [boolean | null, boolean | null],
/**
 * The paired lines, 5,000 at most. If there are more, `…` stands for each long run of equal lines.
 */
lines: Array<Pairing>,
/**
 * How many lines differ, in all.
 */
differences: number,
/**
 * The fields that differ, 1,000 at most. The change `promote` takes their paths.
 */
fields: Array<FieldDifference>, };

/**
 * One condition of an object's status.
 */
export type ConditionRow = {
/**
 * Such as `Ready`.
 */
type: string,
/**
 * `True`, `False` or `Unknown`.
 */
status: string,
/**
 * The controller's reason, or `""`.
 */
reason: string,
/**
 * The controller's message, or `""`.
 */
message: string,
/**
 * Whether this status is good or bad for this type.
 */
tone: Tone,
/**
 * Its last transition, in milliseconds since the epoch.
 */
at: number | null, };

/**
 * The state of one connection, of any kind.
 */
export type ConnectionInfo = {
/**
 * The connection's id, which is never reused. A watcher has the same id in the list of watchers.
 */
id: string,
/**
 * The kind of connection.
 */
kind: ConnectionKind,
/**
 * The context's id.
 */
context: string,
/**
 * The connection's state. A task is `live` for as long as it runs.
 */
state: WatcherState,
/**
 * A description of what the connection is for, or a task's name.
 */
description: string,
/**
 * When the connection was started, in milliseconds since the epoch.
 */
startedAt: number,
/**
 * Whether the connection is also in the list of watchers, which has more detail.
 */
isWatcher: boolean,
/**
 * Why the connection is retrying or blocked.
 */
error: Failure | null,
/**
 * How many bytes the connection has carried. Watchers and a host's tasks do not count them.
 */
traffic: Traffic | null,
/**
 * Whether the context's credentials have changed since this terminal was opened.
 */
earlierCredentials: boolean,
/**
 * The details of a port forward.
 */
forward: ForwardInfo | null,
/**
 * How many containers a log is reading. At 0, the log is only watching for its pods.
 */
following: number | null,
/**
 * The details of a loan.
 */
loan: LoanInfo | null, };

/**
 * The kind of a connection.
 */
export type ConnectionKind = "watch" | "log" | "task" | "terminal" | "forward" | "loan" | "query";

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
 * Something that follows from a change, and has no diff.
 */
export type Consequence = {
/**
 * What happens.
 */
kind: ConsequenceKind,
/**
 * The object that it happens to: `Job shop/migrate`.
 */
title: string,
/**
 * A phrase with more detail, or `""`.
 */
note: string, };

/**
 * What happens to the object of a [`Consequence`].
 */
export type ConsequenceKind = "hook" | "synced" | "pruned" | "kept" | "notRestarted";

/**
 * One container's log.
 */
export type ContainerLog = {
/**
 * The pod's namespace.
 */
namespace: string,
/**
 * The position of its source in the request.
 */
source: number,
/**
 * Its pod's name.
 */
pod: string,
/**
 * The container's name.
 */
container: string,
/**
 * The state of the log.
 */
state: ContainerLogState,
/**
 * Why it is waiting, has ended or has failed.
 */
reason: string, };

/**
 * The state of a container's log.
 */
export type ContainerLogState = "opening" | "following" | "waiting" | "ended" | "noEarlierRun" | "failing";

/**
 * The figures behind a suggestion.
 */
export type ContainerUsage = {
/**
 * The 95th percentile of the busiest pod, in cores.
 */
cpuPercentile: number,
/**
 * The highest working set of any pod, in bytes.
 */
peakMemory: number,
/**
 * For how much of the range Prometheus has data.
 */
secondsWithData: number, };

/**
 * One context. A field that its kubeconfig entry leaves out is `""`.
 */
export type ContextInfo = {
/**
 * The id that commands use for the context. For a context that kubectl sees, this is its name.
 */
id: string,
/**
 * The context's name in its kubeconfig file.
 */
name: string,
/**
 * The name to display: the alias, else a short form of a provider-generated name, else the name. No two labels
 * look alike.
 */
label: string,
/**
 * The user's own name for the context. It is not used as the label while it matches a name of another context.
 */
alias: string | null,
/**
 * The provider, if it can be recognised: `EKS`, `GKE`, `AKS`, `OpenShift` or `Teleport`.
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
 * The favourite flag and the colour that the user has set.
 */
mark: Mark,
/**
 * Whether the context is production, because its whole cluster or its default namespace is marked as production.
 */
production: boolean,
/**
 * The production namespaces, if only some namespaces of the cluster are production. Cluster-scoped objects then
 * count as production too.
 */
productionNamespaces: Array<string>,
/**
 * Why changes and shells are refused in the context's default namespace, if they are.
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
 * The files and folders that Kubetend reads and watches.
 */
sources: Array<SourceInfo>,
/**
 * The ids of the contexts that were stopped by hand as a whole, and not resumed since.
 */
stopped?: Array<string>, };

/**
 * One context, in the namespaces that the question names.
 */
export type ContextOverview = {
/**
 * The context's id.
 */
context: string,
/**
 * The API server's version, once it has been read.
 */
version: string | null,
/**
 * The CPU and memory of all nodes. Their requests are known only if the question covers all namespaces.
 */
capacity: Array<Gauge>,
/**
 * How many nodes are missing from the capacity's `used`, because the metrics API has nothing on them.
 */
nodesWithoutMetrics: number,
/**
 * How many pods have not finished. Null unless all are known.
 */
pods: number | null,
/**
 * The nodes, Deployments, StatefulSets and DaemonSets. A kind that cannot be read is left out.
 */
kinds: Array<VerdictCounts>, };

/**
 * The ids of the contexts that one change of the kubeconfig files has affected.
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
 * Contexts that differ only in name. The old id is also in `removed`, and the new id in `added`. If another file
 * has a context of the same name, that id is in `changed` instead.
 */
renamed: Array<Rename>,
/**
 * The contexts in `changed` that have a different server or certificate authority.
 */
repointed: Array<string>,
/**
 * The number of watchers that were stopped, for each removed or renamed context that had any.
 */
stopped: { [key in string]: number },
/**
 * The last state of the connections other than watchers that this change has stopped.
 */
ended: Array<ConnectionInfo>, };

/**
 * The result of a finished copy.
 */
export type Copied = {
/**
 * The path of the new file or folder.
 */
path: string,
/**
 * Says what is missing from the copy, if anything is.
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
 * The container's name. It may be omitted if the pod has only one container.
 */
container?: string | null,
/**
 * A file or a folder. Wildcards are not expanded. `~/` is expanded only in a path on this computer.
 */
from: string,
/**
 * The destination folder, which must exist.
 */
into: string,
/**
 * Lets a copy to a container replace files of the same names.
 */
overwrite?: boolean, };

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
container?: string | null,
/**
 * Whether it must be able to read that container's files. It then gets the capability `SYS_PTRACE`, or else runs
 * as that container's user.
 */
needsFileAccess?: boolean | null, };

/**
 * A context that appears to be no longer usable.
 */
export type Defunct = {
/**
 * The context's id.
 */
context: string,
/**
 * The category of the reason.
 */
cause: DefunctCause,
/**
 * The reason, as text for the user.
 */
message: string, };

/**
 * Why a context appears to be no longer usable.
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
 * The clusters that no other context uses.
 */
clusters: Array<string>,
/**
 * The users that no other context uses.
 */
users: Array<string>, };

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
 * How the objects of one kind differ across contexts.
 */
export type Drift = {
/**
 * The contexts' ids, in the order of each row's cells.
 */
contexts: Array<string>,
/**
 * One row for each name, 2,000 at most. The rows that differ come first.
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
 * Whether the object exists. Null if that is not known.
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
 * The objects of one name, across contexts.
 */
export type DriftRow = {
/**
 * `""` if the question names one namespace for each context. Those namespaces need not be the same.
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
 * A change to the kubeconfig files. It refers to contexts by id.
 */
export type Edit = { "action": "rename", context: string, name: string, } | { "action": "delete", contexts: Array<string>, prune: boolean, } | { "action": "setNamespace", context: string, namespace: string, } | { "action": "makeCurrent", context: string, } | { "action": "import", source: ImportSource, digest: string, choices: Array<Choice>, };

/**
 * An edit that was made, and that has a backup.
 */
export type EditRecord = {
/**
 * The id to pass when undoing the edit.
 */
id: string,
/**
 * When the edit was made, in milliseconds since the epoch.
 */
at: number,
/**
 * One sentence that says what the edit did.
 */
summary: string, };

/**
 * What a change does to an object.
 */
export type Effect = "created" | "changed" | "unchanged" | "deleted" | "evicted" | "unchecked";

/**
 * The category of an error. Match on this, never on the message.
 */
export type ErrorCode = "invalidArgument" | "unknownContext" | "unknownResource" | "unknownSubscription" | "notFound" | "invalidConfig" | "unreachable" | "timeout" | "unauthorized" | "loginFailed" | "forbidden" | "expired" | "server" | "limitExceeded" | "stopped" | "conflict" | "locked" | "io" | "notPermitted" | "loginNeeded" | "internal" | "noProgram" | "contextLocked" | "previewVoid" | "fieldOwned" | "outcomeUnknown" | "terminalNeeded" | "confirmationNeeded";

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
 * One line of a summary.
 */
export type Fact = {
/**
 * Its label.
 */
name: string,
/**
 * Its text, which may have several lines.
 */
value: string,
/**
 * Whether the value is good or bad.
 */
tone: Tone,
/**
 * A time to show as an age beside it, in milliseconds since the epoch.
 */
at: number | null,
/**
 * The object or table that it links to.
 */
link: Link | null,
/**
 * For an amount with a limit, their ratio, which may exceed 1.
 */
ratio: number | null, };

/**
 * An error. Rust and JavaScript callers receive the same fields.
 */
export type Failure = {
/**
 * The category of the error.
 */
code: ErrorCode,
/**
 * A sentence that names the cause.
 */
message: string,
/**
 * For a refused change, the individual fields or lines that caused the refusal.
 */
remarks?: Array<Remark>,
/**
 * If a commit was refused because its preview is out of date, a diff of what the change would do now.
 */
diff?: string, };

/**
 * A field in which the two objects differ.
 */
export type FieldDifference = {
/**
 * Such as `spec.containers[name="web"].image`.
 */
path: string,
/**
 * Null if only the right has a line here.
 */
left: string | null,
/**
 * Null if only the left has a line here.
 */
right: string | null,
/**
 * Whether the lines differ. Long lines are cut to the part around their first difference.
 */
differs: boolean, };

/**
 * One entry of a folder.
 */
export type FolderEntry = {
/**
 * Its name.
 */
name: string,
/**
 * Its type and permissions as `ls -l` prints them, such as `drwxr-xr-x`.
 */
mode: string,
/**
 * In bytes.
 */
size: number,
/**
 * When it was last written, in milliseconds since the epoch.
 */
modifiedAt: number, };

/**
 * The actions that a role forbids, each with the reason.
 */
export type ForbiddenActions = Partial<Record<Change['action'] | 'history', string>>;

/**
 * The state of a running port forward.
 */
export type ForwardInfo = {
/**
 * The target's namespace.
 */
namespace: string,
/**
 * The target with its kind spelled out, such as `service/web`.
 */
target: string,
/**
 * The remote port, as the request gave it.
 */
port: Port,
/**
 * The port that the forward listens on, at 127.0.0.1 and, if the computer has that address, at ::1.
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
 * Why the last connection failed. It is cleared when a connection succeeds.
 */
lastFailure: string | null, };

/**
 * A request to forward a local port to a pod.
 */
export type ForwardRequest = {
/**
 * The context's id.
 */
context: string,
/**
 * The target's namespace.
 */
namespace: string,
/**
 * The target as kubectl takes it: `pod/x`, `service/x`, `deployment/x` and so on.
 */
target: string,
/**
 * The remote port. For a Service, this is the Service's own port and not its target port.
 */
port: Port,
/**
 * The local port to listen on. If it is absent or 0, any free port is used.
 */
localPort?: number | null, };

/**
 * A forward that has started.
 */
export type Forwarding = {
/**
 * The forward's id in the list of connections.
 */
id: string,
/**
 * The local port that the forward listens on.
 */
localPort: number, };

/**
 * A cached object whose name matches a search.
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
 * Whether every watcher that has the object has stopped following the server.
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
 * Whether anything shows the rows' health. If not, `problemsOnly` finds nothing, whatever is wrong.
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
 * By how many rows changes above the window have moved it. Scroll by this to keep the same rows visible.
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
 * Why the query's filter, selector or custom columns are not applied.
 */
queryError: Failure | null, };

/**
 * CPU or memory of one pod or node.
 */
export type Gauge = {
/**
 * `CPU` or `Memory`.
 */
name: string,
/**
 * The figures as text, such as `5m in use · 100m requested`.
 */
text: string,
/**
 * What was in use at each reading since the summary was opened, oldest first.
 */
samples: Array<number>,
/**
 * What is in use now, in cores or bytes.
 */
used: number | null,
/**
 * The sum of the requests, in the same unit.
 */
requested: number | null,
/**
 * A pod's limit or a node's allocatable amount, or else the request.
 */
ceiling: number | null, };

/**
 * Which object to get.
 */
export type GetRequest = {
/**
 * The context's id.
 */
context: string,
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
 * The answer to the question `gitops`.
 */
export type GitOpsList = {
/**
 * Worst first, 5,000 at most.
 */
rows: Array<GitOpsRow>,
/**
 * How many there are in all.
 */
total: number, };

/**
 * One object of Argo CD or Flux.
 */
export type GitOpsRow = {
/**
 * The object.
 */
target: Target,
/**
 * Such as `Kustomization`.
 */
kind: string,
/**
 * By its own status.
 */
verdict: Verdict,
/**
 * What it reports.
 */
status: SyncStatus,
/**
 * Where it gets its manifests or its chart.
 */
origins: Array<Origin>,
/**
 * How many objects it manages. Null if it does not say.
 */
manages: number | null,
/**
 * Its source and its dependencies, as far as they are missing or not ready.
 */
waitsFor: Array<Target>,
/**
 * A time since which it has been suspended, in milliseconds since the epoch. Unless Kubetend paused it, it may
 * have been so for longer.
 */
suspendedSince: number | null, };

/**
 * A role that a subject has.
 */
export type GrantedRole = {
/**
 * The rules hold in the binding's namespace, or everywhere if it has none.
 */
binding: Target,
/**
 * The Role or the ClusterRole.
 */
role: Target,
/**
 * The group that the binding names, if it does not name the subject itself.
 */
group: string | null,
/**
 * Null if the role does not exist, or cannot be read.
 */
rules: Array<PolicyRule> | null, };

/**
 * Which release to roll back, and to what.
 */
export type HelmRollback = {
/**
 * The default is the one before the newest.
 */
revision?: number | null,
/**
 * Whether a server-side apply takes fields from the managers that own them.
 */
force?: boolean | null,
/**
 * Whether the preview may show the release's values, and those of its Secrets.
 */
reveal?: boolean | null,
/**
 * The default is the context's.
 */
namespace?: string | null,
/**
 * The release's name.
 */
name: string, };

/**
 * Which release to upgrade, and to what.
 */
export type HelmUpgrade = {
/**
 * As Helm takes it: `repo/name`, an `oci://` or `https://` URL, or a path. The default is the chart that the
 * release has stored, which works only for a chart without subcharts.
 */
chart?: string | null,
/**
 * A version of `chart`, or a range. The default is the latest.
 */
version?: string | null,
/**
 * YAML that replaces all the values that the release was given. The default is to keep those.
 */
values?: string | null,
/**
 * The revision whose values were edited. If it is given, the upgrade is refused once another one is deployed.
 */
editedRevision?: number | null,
/**
 * Whether a server-side apply takes fields from the managers that own them.
 */
force?: boolean | null,
/**
 * Whether the preview may show the release's values, and those of its Secrets.
 */
reveal?: boolean | null,
/**
 * The default is the context's.
 */
namespace?: string | null,
/**
 * The release's name.
 */
name: string, };

/**
 * One entry in Kubetend's activity log.
 */
export type HistoryEntry = {
/**
 * The entry's sequence number, starting at 1.
 */
id: number,
/**
 * When it happened, in milliseconds since the epoch.
 */
at: number,
/**
 * The id of the context that the entry is about, if it is about exactly one.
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
 * How it relates to an existing entry of the same name.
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
 * If a different entry has the same name: a suggested name that neither your files nor the import uses.
 */
freeName: string | null,
/**
 * If a different cluster or user has the same name: your contexts that use the existing entry. Replacing the entry
 * would change them.
 */
usedBy: Array<string>, };

/**
 * What an import would do.
 */
export type ImportPreview = {
/**
 * A digest of the previewed content. Pass it to the import, which fails if the content has changed since.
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
 * The result of importing k9s plugins.
 */
export type ImportedActions = {
/**
 * The new file. There is none if nothing was imported.
 */
path: string | null,
/**
 * The names of the new actions.
 */
imported: Array<string>,
/**
 * Each plugin that was left out, with the reason.
 */
skipped: Array<string>, };

/**
 * An answer, with the state of its sources. The answer is complete only if it is not loading and every source is live.
 */
export type InsightFrame = {
/**
 * The answer, from whatever the sources have delivered.
 */
answer: Answer,
/**
 * Whether a list or a read is still under way for the first time.
 */
isLoading: boolean,
/**
 * Each watcher that the answer used, and each read that failed.
 */
sources: Array<InsightSource>, };

/**
 * One watcher or failed read that an insight depends on.
 */
export type InsightSource = {
/**
 * A context's id.
 */
context: string,
/**
 * The resource that is watched or read.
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
 * Whether the source is live, and if not, why.
 */
status: Status, };

/**
 * One object or row. The watcher's shape decides which of `object` and `cells` is set.
 */
export type Item = {
/**
 * `namespace/name`, or `name` alone.
 */
key: string,
/**
 * The object's uid.
 */
uid?: string,
/**
 * The object, as JSON.
 */
object?: KubeObject,
/**
 * The row's cells, one for each column.
 */
cells?: Array<Cell>, };

/**
 * New values for some keys of a ConfigMap or a Secret.
 */
export type KeyChanges = {
/**
 * Null removes a key. The keys that are not named stay as they are.
 */
keys: { [key in string]: KeyValue | null },
/**
 * If it is given, the change is refused once the object has another version.
 */
resourceVersion?: string | null,
/**
 * Whether to restart the Deployments, StatefulSets and DaemonSets that use the object.
 */
restart?: boolean | null,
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
 * The value of one key.
 */
export type KeyValue = { "text": string } | { "base64": string };

/**
 * A kind of object that can be listed.
 */
export type Kind = {
/**
 * The name that a watch request uses, such as `pods` or `deployments.apps`.
 */
resource: string,
/**
 * The `kind` of its objects, such as `Pod` or `Deployment`.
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
 * Its short names, such as `po` or `deploy`.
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
 * A link to an object or, if `name` is empty, to the table rows that match a selector or a filter.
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
 * The options of `listKinds`.
 */
export type ListKindsOptions = {
/**
 * Whether to fail with `loginNeeded` instead of starting a login plugin.
 */
background?: boolean, };

/**
 * A context that is lent.
 */
export type Loan = {
/**
 * The loan's id in the list of connections.
 */
id: string,
/**
 * The path of the kubeconfig to give to the program. It is deleted when the loan ends.
 */
kubeconfig: string, };

/**
 * Who uses a loan, and for what.
 */
export type LoanInfo = {
/**
 * The program that sent the latest request, as its `User-Agent` names it: `kubectl`, `Helm`.
 */
program: string | null,
/**
 * Whether the loan passes only reads, even while its context is not locked.
 */
readOnly: boolean,
/**
 * How many requests it has refused because of a lock or `read_only`.
 */
refused: number, };

/**
 * Which context to lend, and on what terms.
 */
export type LoanRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * Whether the loan passes only reads, even while the context is not locked.
 */
readOnly?: boolean | null,
/**
 * The default namespace in the loan's kubeconfig. If it is left out, that is the context's. It is not a limit.
 */
namespace?: string | null,
/**
 * What the loan is for, such as `the backup script`. The list of connections shows it.
 */
purpose?: string | null, };

/**
 * What to open a local terminal with.
 */
export type LocalTerminalRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * The default namespace of kubectl and Helm in the terminal. If it is left out, that is the context's.
 */
namespace?: string | null,
/**
 * An action to run in place of the user's shell.
 */
action?: ActionCall | null,
/**
 * The initial size. The default is 80 columns by 24 rows.
 */
size?: TerminalSize | null, };

/**
 * Why a context is locked.
 */
export type Lock = "production" | "byHand" | "readOnly";

/**
 * The lines in and around the query's window, and the state of the whole log.
 */
export type LogFrame = {
/**
 * The lines, in order of time.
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
 * How many older lines have been dropped.
 */
dropped: number,
/**
 * Whether some container's log has lines older than the tail that was read.
 */
isTail: boolean,
/**
 * How many newer lines show only once the end is followed again.
 */
unseen: number,
/**
 * The status of each source, in the order of the request.
 */
sources: Array<LogSourceStatus>,
/**
 * The containers that are being followed, or have been.
 */
containers: Array<ContainerLog>,
/**
 * How many more containers are waiting because `limit` has been reached.
 */
leftOut: number,
/**
 * The largest number of containers that are followed at once.
 */
limit: number, };

/**
 * The severity that a line states.
 */
export type LogLevel = "debug" | "info" | "warning" | "error";

/**
 * One line.
 */
export type LogLine = {
/**
 * An id that is unique within this merged log.
 */
id: number,
/**
 * When it was printed, in milliseconds since the epoch.
 */
at: number,
/**
 * The position of its source in the request.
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
 * A number for the line's container, counted from 0. A page can use it to choose a colour.
 */
origin: number,
/**
 * The text as a terminal would show it, without escape sequences.
 */
text: string,
/**
 * The same text in parts, if it has colours or other styles.
 */
styled: Array<StyledText> | null,
/**
 * The names and values, if the line is a JSON object.
 */
fields: Array<[string, string]> | null,
/**
 * The level that the line states.
 */
level: LogLevel | null,
/**
 * Whether the line is a note from Kubetend, such as about a restart, and not the container's output.
 */
isNote: boolean,
/**
 * Whether the line does not match the filter, and is shown only as context around a match.
 */
isContext: boolean, };

/**
 * Which lines a frame should contain.
 */
export type LogQuery = {
/**
 * Words that must all occur in a line, in any case. `!word` must not, and `a|b` is either.
 */
filter: string,
/**
 * The name that the page shows for each source's context, in the order of the sources. If this is given, a word
 * also matches that name and the pod's, unless it occurs in every source.
 */
contextNames?: Array<string>,
/**
 * How many lines of the same container to show before and after each match.
 */
around: number,
/**
 * Hides the lines before this time, in milliseconds since the epoch. The hidden lines are still kept.
 */
from: number | null,
/**
 * Hides the lines after this time, in the same way.
 */
to?: number | null,
/**
 * Shows only the JSON lines in which each of these fields has exactly this value.
 */
fields?: Array<[string, string]>,
/**
 * The position of the window's first line, or null to follow the end. While it is set, lines keep their positions.
 */
offset: number | null,
/**
 * How many lines the window shows, up to 500.
 */
limit: number, };

/**
 * Which logs to merge.
 */
export type LogRequest = {
/**
 * The sources to merge, of which there may be 100 at most.
 */
sources: Array<LogSource>,
/**
 * The name of the only container to read. The default is every container.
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
 * The pods' namespace. With a selector it may be omitted, which means all namespaces.
 */
namespace?: string | null,
/**
 * A target as kubectl takes it, such as `pod/x`, `deployment/x` or `service/x`.
 */
target?: string | null,
/**
 * A label selector.
 */
selector?: string | null,
/**
 * If set, the source does not start until it is resumed.
 */
stopped?: boolean, };

/**
 * The status of one source.
 */
export type LogSourceStatus = {
/**
 * The source is live if its pods are being watched and none of its logs has failed.
 */
status: Status,
/**
 * How many pods the source has.
 */
pods: number,
/**
 * A context's id.
 */
context: string,
/**
 * The pods' namespace. With a selector it may be omitted, which means all namespaces.
 */
namespace?: string | null,
/**
 * A target as kubectl takes it, such as `pod/x`, `deployment/x` or `service/x`.
 */
target?: string | null,
/**
 * A label selector.
 */
selector?: string | null,
/**
 * If set, the source does not start until it is resumed.
 */
stopped?: boolean, };

/**
 * A login plugin that is running, whichever request started it.
 */
export type LoginInfo = {
/**
 * The ids of the contexts that are waiting for this login. Stopping all of them ends the plugin.
 */
contexts: Array<string>,
/**
 * The plugin's name.
 */
command: string,
/**
 * What the plugin has written to stderr so far, such as a URL to open and a code to enter.
 */
output: string, };

/**
 * How a context logs in.
 */
export type LoginMethod = "none" | "token" | "certificate" | "password" | "oidc" | "exec";

/**
 * What a running login plugin shows to the user.
 */
export type LoginPrompt = {
/**
 * The plugin's name.
 */
command: string,
/**
 * What the plugin has written to stderr so far, such as a URL to open and a code to enter.
 */
output: string, };

/**
 * A change to an object that Argo CD or Flux deploys.
 */
export type ManagedChange = {
/**
 * The object's resource.
 */
resource: string,
/**
 * `""` if it is cluster-scoped.
 */
namespace: string,
/**
 * Its name.
 */
name: string,
/**
 * The change as a patch for Kustomize, in YAML. It is `""` for a Secret, and for what Helm changes.
 */
patch: string, };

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
 * A user's display preferences for a context. They are stored in the settings, not in the kubeconfig.
 */
export type Mark = {
/**
 * Whether it is a favourite.
 */
favourite: boolean,
/**
 * The context's colour in every view. A production context is red unless it has another colour.
 */
colour: Colour | null, };

/**
 * One thing that happened.
 */
export type Moment = {
/**
 * In milliseconds since the epoch.
 */
at: number,
/**
 * Where the timeline learned of it.
 */
kind: MomentKind,
/**
 * The object that it happened to. For a gap, only the context is set. For a release, the resource is `helm`.
 */
target: Target,
/**
 * The object's kind and name, such as `Deployment web`.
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
 * The preview of a node's debug pod.
 */
export type NodeShellPreview = {
/**
 * It is committed as any other.
 */
preview: Preview,
/**
 * The name that the pod will have.
 */
pod: string, };

/**
 * Which node gets a debug pod, for a shell on that node.
 */
export type NodeShellRequest = {
/**
 * A context's id.
 */
context: string,
/**
 * The node's name.
 */
node: string,
/**
 * The pod's namespace, which must admit privileged pods.
 */
namespace: string,
/**
 * It needs `sh`, `sleep` and `chroot`.
 */
image: string, };

/**
 * What a recorded change did to one object.
 */
export type ObjectDiff = {
/**
 * `Deployment shop/web`.
 */
title: string,
/**
 * The context's id.
 */
context: string,
/**
 * `""` if it is cluster-scoped.
 */
namespace: string,
/**
 * The hunks of a unified diff. A Secret's values are hidden.
 */
diff: string, };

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
 * Whether it exists before the change.
 */
exists: boolean,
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
 * Where a GitOps object gets its manifests. A part that is not known is `""`.
 */
export type Origin = {
/**
 * The URL, without any user or password.
 */
repository: string,
/**
 * The folder in the repository.
 */
path: string,
/**
 * The name of the Helm chart.
 */
chart: string,
/**
 * The commit, digest or chart version that was last applied.
 */
revision: string, };

/**
 * Whether the change of one object was made.
 */
export type Outcome = "waiting" | "sending" | "made" | "notMade" | "unknown" | "undone";

/**
 * One link of the chain.
 */
export type Owner = {
/**
 * Such as `Deployment`, `Kustomization` or `Helm release`.
 */
kind: string,
/**
 * Its name.
 */
name: string,
/**
 * Null if it was not found. A Helm release has the resource `helm`.
 */
target: Target | null,
/**
 * What is uncertain about it, or `""`.
 */
note: string,
/**
 * Set for a GitOps object.
 */
status: SyncStatus | null,
/**
 * Whether it reverts a change in the cluster without waiting for a new revision.
 */
correctsDrift: boolean,
/**
 * Where a GitOps object gets its manifests or its chart.
 */
origins: Array<Origin>, };

/**
 * One line of the left object, beside the matching line of the right one.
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
 * Whether the lines differ. Long lines are cut to the part around their first difference.
 */
differs: boolean, };

/**
 * A folder or a file of a container.
 */
export type PathContent = {
/**
 * The path to use in a copy. With a debug container, it is the path in that one.
 */
copyPath: string,
/**
 * A folder's entries: folders first, and then by name. A file has none.
 */
entries: Array<FolderEntry> | null,
/**
 * A file's text. A folder has none, nor has a file that is not UTF-8 text.
 */
text: string | null,
/**
 * Whether the file has more than the 1 MiB that was read, or the folder more entries.
 */
isTruncated: boolean, };

/**
 * Which file or folder of a container to read.
 */
export type PathRequest = {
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
 * The container whose files are read.
 */
container: string,
/**
 * An absolute path in that container.
 */
path: string,
/**
 * A running debug container that targets `container`. If it is given, the commands run there.
 */
debugContainer?: string | null, };

/**
 * One rule of a Role or a ClusterRole.
 */
export type PolicyRule = {
/**
 * Such as `get`, or `*`.
 */
verbs: Array<string>,
/**
 * `""` is the core group.
 */
apiGroups: Array<string>,
/**
 * Such as `pods` or `pods/exec`.
 */
resources: Array<string>,
/**
 * Empty if the rule holds for every name.
 */
resourceNames: Array<string>,
/**
 * Paths such as `/metrics`.
 */
nonResourceURLs: Array<string>, };

/**
 * A port of a pod or of a Service.
 */
export type Port = number | string;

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
 * The same, for kubectl or helm in a POSIX shell. It is `""` if no one command does the same.
 */
command: string,
/**
 * Each object that it is about.
 */
objects: Array<ObjectPreview>,
/**
 * What a controller or Helm then does to other objects.
 */
consequences: Array<Consequence>,
/**
 * The objects whose change a GitOps controller would put back. `pauseOwners` keeps it from doing so.
 */
managed: Array<ManagedChange>,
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
 * The problems that were found in the sources.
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
 * The problems that have ended in the last ten minutes, the latest first, 50 at most.
 */
recovered: Array<TroubleGroup>,
/**
 * How many objects were looked at.
 */
checked: number,
/**
 * The custom kinds that have an object whose health is unknown.
 */
unjudged: Array<string>,
/**
 * The kinds that are not watched, but polled.
 */
listed: Array<string>,
/**
 * When the oldest of those lists was read, in milliseconds since the epoch.
 */
listedAt: number | null,
/**
 * The health rules that cannot be read or applied, 20 at most. Each error names its file.
 */
ruleErrors: Array<string>, };

/**
 * Which part of a context's cluster is production.
 */
export type Production = "off" | "namespace" | "cluster";

/**
 * How far a rollout, a drain, a sync or a run of Helm has come.
 */
export type Progress = {
/**
 * Whether it goes on.
 */
state: ProgressState,
/**
 * For a rollout, the workload's verdict when it was last read. Null if the rollout is no longer followed.
 */
verdict: Verdict | null,
/**
 * What it waits for, or how it ended.
 */
message: string,
/**
 * The pods that are done, or the objects that Helm has changed.
 */
done: number,
/**
 * How many there are in all.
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
 * Which differences to carry over, and from where.
 */
export type Promotion = {
/**
 * The id of the source's context.
 */
fromContext: string,
/**
 * The object whose values are carried over. It is only read.
 */
from: ObjectRef,
/**
 * Paths from a comparison's `fields`. Without this, the object must not exist, and is created as a copy.
 */
fields?: Array<string> | null,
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
 * What an insight is about.
 */
export type Question = { "about": "summary" } & Target | { "about": "problems",
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>, } | { "about": "overview",
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>, } | { "about": "url",
/**
 * A URL that an Ingress or an HTTPRoute takes, or a Service's, such as `http://web.shop.svc:8080`.
 */
url: string,
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>, } | { "about": "timeline",
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>, } | { "about": "timelineBetween",
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>,
/**
 * In milliseconds since the epoch.
 */
from: number,
/**
 * In milliseconds since the epoch.
 */
to: number, } | { "about": "whoCan" } & WhoCan | { "about": "rolesOf",
/**
 * A context's id.
 */
context: string,
/**
 * A user, a group or a service account.
 */
subject: Subject, } | { "about": "history" } & Target | { "about": "compare",
/**
 * The object on the left.
 */
left: Target,
/**
 * The object on the right.
 */
right: Target, } | { "about": "drift",
/**
 * The resource, as discovery names it.
 */
resource: string,
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>, } | { "about": "owners",
/**
 * The other contexts in which its Argo CD Application may be.
 */
contexts?: Array<string> | null,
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
name: string, } | { "about": "gitops",
/**
 * The contexts to look in. A namespace is used only if the role may not list all.
 */
sources: Array<ViewSource>, } | { "about": "releases",
/**
 * The contexts and namespaces to look in.
 */
sources: Array<ViewSource>, } | { "about": "release",
/**
 * A context's id.
 */
context: string,
/**
 * The release's namespace.
 */
namespace: string,
/**
 * The release's name.
 */
name: string,
/**
 * The revision whose values and manifest to reveal, and the revision to compare it with.
 */
reveal?: [number, number] | null, } | { "about": "releaseObjects",
/**
 * A context's id.
 */
context: string,
/**
 * The release's namespace.
 */
namespace: string,
/**
 * The release's name.
 */
name: string, };

/**
 * One revision of a release. The chart's details and the description are `""` until its record has been read.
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
 * Helm's description. The reason for a failure is left out, since it may quote a value.
 */
description: string,
/**
 * When it was deployed, in milliseconds since the epoch.
 */
at: number | null, };

/**
 * What a revision holds. Any of it may be secret.
 */
export type ReleaseContent = {
/**
 * Helm's description, in full.
 */
description: string,
/**
 * The values that were given, as YAML.
 */
values: string,
/**
 * The manifest that Helm installed.
 */
manifest: string,
/**
 * The hunks of a unified diff of the values, from the other revision.
 */
valuesDiff: string,
/**
 * The hunks of a unified diff of the manifest, from the other revision.
 */
manifestDiff: string, };

/**
 * One object of a release's manifest.
 */
export type ReleaseObject = {
/**
 * Its `resource` is `""` if the cluster does not serve its kind.
 */
target: Target,
/**
 * Such as `Deployment`.
 */
kind: string,
/**
 * Whether it is known not to exist.
 */
isMissing: boolean,
/**
 * As in its summary. Null for a kind that has no health, and until it is known.
 */
verdict: Verdict | null,
/**
 * The tone of the verdict.
 */
tone: Tone,
/**
 * The paths of the fields that differ from the manifest, 20 at most. Null if it has not been compared.
 */
drift: Array<string> | null, };

/**
 * A Helm release.
 */
export type ReleaseRef = {
/**
 * The default is the context's.
 */
namespace?: string | null,
/**
 * The release's name.
 */
name: string, };

/**
 * One reason why a change was refused.
 */
export type Remark = {
/**
 * The field's path, such as `spec.replicas`, or `""` if the remark is not about one field.
 */
field: string,
/**
 * The field's line in the text of an edit or an apply, counted from 1.
 */
line: number | null,
/**
 * What is wrong.
 */
message: string,
/**
 * If someone else has changed the same field, their value as YAML, or `""` if they removed the field.
 */
theirs: string | null,
/**
 * If someone else has changed the same field, your value in the same form as `theirs`.
 */
yours: string | null, };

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
 * The requests that would fit one container.
 */
export type RequestSuggestion = {
/**
 * The container's name.
 */
container: string,
/**
 * What it has used.
 */
usage: ContainerUsage,
/**
 * A quantity, such as `250m`.
 */
cpu: string,
/**
 * A quantity, such as `256Mi`.
 */
memory: string,
/**
 * Its CPU request now.
 */
currentCpu: string | null,
/**
 * Its memory request now.
 */
currentMemory: string | null,
/**
 * Sentences that say why the suggestion may be wrong.
 */
warnings: Array<string>, };

/**
 * How to resolve a name clash.
 */
export type Resolution = "keep" | "replace" | { "rename": string };

/**
 * The result of a restart.
 */
export type Restarted = {
/**
 * How many connections were restarted.
 */
restarted: number, };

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
 * One row of a view.
 */
export type Row = {
/**
 * Distinguishes the object from an earlier one of the same name. It is `""` if the server gives none.
 */
uid: string,
/**
 * One cell for each of the frame's columns.
 */
cells: Array<Cell>,
/**
 * How healthy it looks.
 */
tone: Tone,
/**
 * The verdict of its summary, if the query asks for `verdicts` and the view has the evidence for it.
 */
verdict?: Verdict,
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
 * Which rows of a view to read: a range, or the listed rows that pass the filter.
 */
export type RowSelection = { start: number, count: number, } | Array<RowId>;

/**
 * An action that a rule file offers for an object.
 */
export type RuleAction = {
/**
 * Such as `Promote`. The change `ruleAction` takes it.
 */
name: string,
/**
 * What it does, or `""`.
 */
description: string, };

/**
 * How the objects of one name compare.
 */
export type Sameness = "different" | "missing" | "unknown" | "same";

/**
 * A log that has been written to a file.
 */
export type SavedLog = {
/**
 * The file's path.
 */
path: string,
/**
 * How many lines it has.
 */
lines: number,
/**
 * How many containers' logs could not be read again. For those, the file has only the lines that were kept.
 */
partial: number, };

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
 * One of a kubeconfig's three lists.
 */
export type Section = "context" | "cluster" | "user";

/**
 * The form in which a watcher caches what it receives.
 */
export type Shape = "objects" | "table";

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
 * An order of rows.
 */
export type Sort = {
/**
 * A column's id, or `@context` or `@namespace`.
 */
column: string,
/**
 * Whether the largest or oldest comes first.
 */
descending: boolean, };

/**
 * A kubeconfig file, or a folder of them, that Kubetend reads and watches.
 */
export type SourceInfo = {
/**
 * Its absolute path.
 */
path: string,
/**
 * Whether it is an added source, as opposed to one of kubectl's own files.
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
 * Why custom columns, or those of CPU and memory, are missing or empty.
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
 * The namespace. If it is absent, the source covers all namespaces.
 */
namespace?: string | null,
/**
 * Opens the source as if the user had stopped it, so nothing is contacted until it is resumed.
 */
stopped?: boolean, };

/**
 * A stage of connecting to a cluster.
 */
export type Stage = "file" | "proxy" | "name" | "tcp" | "tls" | "login" | "identity" | "access";

/**
 * Whether a watcher or another connection is live, and if not, why.
 */
export type Status = {
/**
 * The current state.
 */
state: WatcherState,
/**
 * Why the connection is retrying or blocked, or the error that stopped it.
 */
error: Failure | null,
/**
 * When the cache fell out of sync with the server. It is set only while the cache holds stale rows.
 */
staleSince: number | null,
/**
 * When the connection will next retry on its own.
 */
nextRetryAt: number | null,
/**
 * The login that the connection is waiting for.
 */
login: LoginPrompt | null,
/**
 * The total number of objects that the list in progress will return, if the server reports it.
 */
expected: number | null,
/**
 * Why the connection stopped.
 */
stopReason: StopReason | null,
/**
 * The milliseconds between one list and the next. It is set only if the watcher polls instead of watching.
 */
pollInterval?: number,
/**
 * The context's new id, if the connection stopped because its context was renamed.
 */
renamedTo?: string, };

/**
 * The result of one stage of a connection check.
 */
export type Step = {
/**
 * The stage that was checked.
 */
stage: Stage,
/**
 * Whether the stage passed.
 */
outcome: StepOutcome,
/**
 * What the check found, or what is wrong and how to fix it. It may have several lines.
 */
message: string,
/**
 * The error's code, if the stage failed.
 */
code: ErrorCode | null, };

/**
 * The outcome of one stage of a connection check.
 */
export type StepOutcome = "passed" | "skipped" | "warning" | "failed";

/**
 * Why a watcher or another connection stopped.
 */
export type StopReason = "user" | "contextRemoved" | "idle" | "finished" | "refused" | "shutdown" | "contextChanged" | "failed" | "cut";

/**
 * The result of a stop.
 */
export type Stopped = {
/**
 * How many connections were stopped.
 */
stopped: number, };

/**
 * What a poll gives. The command that opened the stream decides which of these it is.
 */
export type StreamUpdate = Batch | Frame | LogFrame | TerminalUpdate | InsightFrame | UsageFrame;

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
 * The background colour, in the same form as `colour`.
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
 * Whom a binding gives a role.
 */
export type Subject = {
/**
 * Its kind.
 */
kind: SubjectKind,
/**
 * `""` for a user and a group.
 */
namespace: string,
/**
 * Its name.
 */
name: string, };

/**
 * The kind of a [`Subject`].
 */
export type SubjectKind = "User" | "Group" | "ServiceAccount";

/**
 * The health, important fields and relations of one object.
 */
export type Summary = {
/**
 * A fact whose `value` is one sentence, and maybe the cluster's own message on further lines. Null for a kind that has no health, and until the object has been read.
 */
health: Fact | null,
/**
 * The verdict that `health` explains. Null for a kind that has no health, such as a ConfigMap.
 */
verdict: Verdict | null,
/**
 * Whether the object was deleted. The chapters then show its last state.
 */
isGone: boolean,
/**
 * The label selector of its pods, if it lists any.
 */
podSelector: string | null,
/**
 * Its CPU and memory.
 */
gauges: Array<Gauge>,
/**
 * Why the gauges do not show what is in use.
 */
usageNote: string | null,
/**
 * The paths of traffic into an app. Each has four columns: Ingresses and routes, Services, workloads, pods.
 */
map: Array<[Array<Fact>, Array<Fact>, Array<Fact>, Array<Fact>]>,
/**
 * The conditions of its status, 50 at most.
 */
conditions: Array<ConditionRow>,
/**
 * Whether its kind has no summary of its own. The chapters then leave out most of the object's fields.
 */
isGeneric: boolean,
/**
 * For a Secret: the size of each value in bytes, by its key. It is empty for a caller that may not reveal Secrets.
 */
valueSizes: { [key in string]: number },
/**
 * The object's integers that JavaScript rounds, as exact text. It has 100 at most.
 */
largeIntegers: Array<string>,
/**
 * The actions that the rule files offer for it now.
 */
actions: Array<RuleAction>,
/**
 * The facts, in chapters. The first chapter has no title.
 */
chapters: Array<Chapter>, };

/**
 * Whether a GitOps controller acts without being asked.
 */
export type SyncMode = "automatic" | "manual" | "suspended";

/**
 * What an Application, a Kustomization, a HelmRelease or a source reports.
 */
export type SyncStatus = {
/**
 * Argo CD's `Synced`, `OutOfSync` or `Syncing`, Flux's `Ready`, `Not ready` or `Reconciling`, or `Unknown`.
 */
state: string,
/**
 * The commit, digest or chart version that was last applied or fetched.
 */
revision: string,
/**
 * The controller's last error, or `""`.
 */
error: string,
/**
 * Whether its controller acts without being asked.
 */
mode: SyncMode,
/**
 * When Kubetend paused it, in milliseconds since the epoch.
 */
pausedAt: number | null, };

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
 * What is typed into a terminal: text, which is sent as UTF-8, or bytes.
 */
export type TerminalInput = string | Array<number>;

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
 * The container's name. The default is the container that kubectl would choose.
 */
container?: string | null,
/**
 * The program and its arguments. The default is the best shell that the image has.
 */
command?: Array<string> | null,
/**
 * Attach to the container's main process, and run nothing.
 */
attach?: boolean,
/**
 * The initial size. The default is 80 columns by 24 rows.
 */
size?: TerminalSize | null, };

/**
 * The size of a terminal, in characters.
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
 * The terminal's id in the list of connections.
 */
connection: string,
/**
 * What the process has printed; in JSON as base64. It may end inside a character.
 */
data: string,
/**
 * The terminal's status. An update whose state is `stopped` is the last one.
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
 * Whether the context's credentials have changed since the terminal was opened.
 */
earlierCredentials: boolean,
/**
 * The status of a local terminal's loan. The program goes on after its loan has stopped.
 */
loan?: Status, };

/**
 * A horizontal line in a chart.
 */
export type Threshold = {
/**
 * `request`, `limit` or `allocatable`.
 */
name: string,
/**
 * What the object says now, in the chart's unit.
 */
value: number, };

/**
 * How healthy a row looks, judged by its status and readiness.
 */
export type Tone = "plain" | "good" | "warning" | "bad" | "done";

/**
 * Counts of payload bytes, without protocol overhead.
 */
export type Traffic = {
/**
 * The bytes sent to the cluster.
 */
sent: number,
/**
 * The bytes received from the cluster.
 */
received: number, };

/**
 * One cause of trouble, with the pods that it affects.
 */
export type Trouble = {
/**
 * `bad` or `warning`.
 */
tone: Tone,
/**
 * A phrase that follows a name, such as `was OOMKilled at its 256Mi limit`.
 */
cause: string,
/**
 * The cluster's own message, or `""`.
 */
detail: string,
/**
 * The names of the first few affected pods. Under a node, each is `namespace/name`. If this is empty, the trouble is
 * with the object itself.
 */
pods: Array<string>,
/**
 * How many pods are affected.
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
 * The object's kind, such as `Deployment`.
 */
kind: string,
/**
 * `Degraded`, `Progressing` if it only takes too long, or `Suspended` if it is only paused.
 */
verdict: Verdict,
/**
 * The tone of its worst trouble.
 */
tone: Tone,
/**
 * For a workload, how many pods are ready, and how many are wanted.
 */
readiness: [number, number] | null,
/**
 * Worst first.
 */
troubles: Array<Trouble>,
/**
 * When it began, in milliseconds since the epoch, if that is known.
 */
since: number | null,
/**
 * The last change to the object or its configuration in the day before `since`. Only the first 20 groups have it.
 */
lastChange: Moment | null,
/**
 * Whether it is a GitOps object that was paused with Kubetend. The change `resume` ends that.
 */
isPaused: boolean,
/**
 * When it ended. Only a recovered problem has this.
 */
endedAt: number | null, };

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
 * What a copy to a container would do.
 */
export type UploadPreview = {
/**
 * The path that the copy would have in the container.
 */
path: string,
/**
 * How many files and links would be sent.
 */
files: number,
/**
 * Their size.
 */
bytes: number,
/**
 * Whether the path exists, or may. The copy then needs `overwrite`.
 */
exists: boolean,
/**
 * The files of a folder that would be replaced, relative to `path`. `None` for a single file, or if the container
 * cannot tell.
 */
replaced: Array<string> | null,
/**
 * For a text file that replaces another: a unified diff, which is empty if they are equal.
 */
diff: string | null, };

/**
 * A request's path in one context.
 */
export type UrlPath = {
/**
 * A context's id.
 */
context: string,
/**
 * A fact for each step, from the route to the pods.
 */
steps: Chapter, };

/**
 * The charts of one object. All have their points at the same times.
 */
export type UsageCharts = {
/**
 * Which Prometheus answered, and how it was reached.
 */
source: string,
/**
 * The times of the points, in milliseconds since the epoch.
 */
times: Array<number>,
/**
 * In the order in which to show them.
 */
charts: Array<Chart>,
/**
 * The newest 200 restarts. They need kube-state-metrics.
 */
marks: Array<ChartMark>,
/**
 * The containers that a request can name.
 */
containers: Array<string>,
/**
 * For each container of a workload that has data.
 */
suggestions: Array<RequestSuggestion>,
/**
 * What Prometheus has warned of, such as a partial response.
 */
warnings: Array<string>, };

/**
 * The charts, and the state of their queries.
 */
export type UsageFrame = {
/**
 * While it is not live, `charts` holds the last answer.
 */
status: Status,
/**
 * Null until Prometheus has answered, and again once the context leads to another cluster.
 */
charts: UsageCharts | null,
/**
 * The path of the file in which the user can say where Prometheus is.
 */
configFile: string, };

/**
 * Whose usage to chart, and for which time.
 */
export type UsageRequest = {
/**
 * Without it, the containers of a pod are added up.
 */
container?: string | null,
/**
 * The length of the range, 31 days at most.
 */
seconds: number,
/**
 * In milliseconds since the epoch. Without it, the range ends now, and moves on.
 */
end?: number | null,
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
 * One of the user's actions.
 */
export type UserAction = {
/**
 * Its name in the menus. No two actions have the same.
 */
name: string,
/**
 * The kinds that it is for, by any name that kubectl takes. If there are none, it is for every kind.
 */
kinds: Array<string>,
/**
 * Its shortcut, such as `Shift+b` or `Mod+l`.
 */
key: string | null,
/**
 * Whether the user is asked first.
 */
confirm: boolean,
/**
 * Whether its terminal closes if the command succeeds.
 */
closeOnSuccess: boolean,
/**
 * The program and its arguments, in which variables such as `$NAME` are not yet replaced.
 */
command: Array<string>,
/**
 * Whether the command uses `$CONTAINER`.
 */
needsContainer: boolean, };

/**
 * The user's actions, and the mistakes in their files.
 */
export type UserActions = {
/**
 * The folder that holds the files.
 */
folder: string,
/**
 * In the order of the files' names.
 */
actions: Array<UserAction>,
/**
 * Each is `file:line: cause`. An action that has a mistake is left out.
 */
errors: Array<string>, };

/**
 * The health of an object. Where the evidence supports several verdicts, the first in this order holds.
 */
export type Verdict = "Degraded" | "Suspended" | "Progressing" | "Unknown" | "Healthy";

/**
 * How many objects of one kind have each verdict.
 */
export type VerdictCounts = {
/**
 * The resource, as discovery names it.
 */
resource: string,
/**
 * Worst first. A verdict that no object has is left out.
 */
counts: Array<[Verdict, number]>, };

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
 * Whether to show only rows whose tone is `warning` or `bad`.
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
 * Columns as in kubectl's `custom-columns`, such as `NODE:.spec.nodeName`, with the ids `@custom:<text>`; 20 at most.
 */
customColumns?: Array<string>,
/**
 * For pods and nodes: whether to add columns of CPU and memory, with the ids `@usage:<name>`.
 */
usage?: boolean,
/**
 * Whether rows get a `verdict`. Up to 20 failing rows in the window then start the watchers that decide theirs.
 */
verdicts?: boolean,
/**
 * The order of the rows. If it is absent, they are sorted by context, namespace and name.
 */
sort: Sort | null,
/**
 * The position of the first visible row.
 */
offset: number,
/**
 * How many rows are visible, 500 at most. A frame adds a margin on both sides.
 */
limit: number,
/**
 * The selected row. Each frame reports its position.
 */
selected: RowId | null,
/**
 * A number that is returned in the frames that answer this query.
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
 * The namespace. If it is absent, the source covers all namespaces.
 */
namespace?: string | null,
/**
 * Opens the source as if the user had stopped it, so nothing is contacted until it is resumed.
 */
stopped?: boolean, };

/**
 * What to watch.
 */
export type WatchRequest = {
/**
 * The context's id.
 */
context: string,
/**
 * The resource as kubectl takes it, such as `pods` or `deployments.apps`.
 */
resource: string,
/**
 * The namespace to watch. If it is absent, all namespaces are watched.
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
 * The form in which items are cached. The default is `objects`.
 */
shape?: Shape, };

/**
 * The state and the statistics of one watcher.
 */
export type WatcherInfo = {
/**
 * The watcher's id. It stays the same across restarts, and is never reused.
 */
id: string,
/**
 * How many objects or rows the cache holds.
 */
objects: number,
/**
 * How many bytes of memory the cached items take.
 */
bytes: number,
/**
 * How many subscriptions and views use the watcher.
 */
subscribers: number,
/**
 * The names that those subscribers have given.
 */
subscriberNames: Array<string>,
/**
 * Whether the watcher keeps running without subscribers.
 */
pinned: boolean,
/**
 * When the watcher was started.
 */
startedAt: number,
/**
 * When the watcher will stop, unless someone subscribes before then.
 */
idleStopAt: number | null,
/**
 * How many times the watcher has reconnected after a failure.
 */
reconnects: number,
/**
 * The latest error, even if the watcher has recovered since.
 */
lastError: Failure | null,
/**
 * The number of events in each two-second interval of the last minute, oldest first.
 */
activity: Array<number>,
/**
 * The context's id.
 */
context: string,
/**
 * The resource as kubectl takes it, such as `pods` or `deployments.apps`.
 */
resource: string,
/**
 * The namespace to watch. If it is absent, all namespaces are watched.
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
 * The form in which items are cached. The default is `objects`.
 */
shape?: Shape,
/**
 * The current state.
 */
state: WatcherState,
/**
 * Why the connection is retrying or blocked, or the error that stopped it.
 */
error: Failure | null,
/**
 * When the cache fell out of sync with the server. It is set only while the cache holds stale rows.
 */
staleSince: number | null,
/**
 * When the connection will next retry on its own.
 */
nextRetryAt: number | null,
/**
 * The login that the connection is waiting for.
 */
login: LoginPrompt | null,
/**
 * The total number of objects that the list in progress will return, if the server reports it.
 */
expected: number | null,
/**
 * Why the connection stopped.
 */
stopReason: StopReason | null,
/**
 * The milliseconds between one list and the next. It is set only if the watcher polls instead of watching.
 */
pollInterval?: number,
/**
 * The context's new id, if the connection stopped because its context was renamed.
 */
renamedTo?: string, };

/**
 * Whether a watcher's cache is in sync with the server. Logs, port-forwards and terminals report the same states.
 */
export type WatcherState = "starting" | "live" | "retrying" | "blocked" | "stopped";

/**
 * A watcher that has stopped and has been removed from the registry.
 */
export type WatcherStopped = {
/**
 * The id that the watcher had.
 */
id: string,
/**
 * Why the watcher stopped.
 */
reason: StopReason,
/**
 * The context's id.
 */
context: string,
/**
 * The resource as kubectl takes it, such as `pods` or `deployments.apps`.
 */
resource: string,
/**
 * The namespace to watch. If it is absent, all namespaces are watched.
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
 * The form in which items are cached. The default is `objects`.
 */
shape?: Shape, };

/**
 * A request to the API server, as `kubectl auth can-i` takes it.
 */
export type WhoCan = {
/**
 * A context's id.
 */
context: string,
/**
 * Such as `get` or `delete`.
 */
verb: string,
/**
 * Any name that kubectl takes, with a subresource after a slash (`pods/exec`), or a path such as `/metrics`.
 */
resource: string,
/**
 * Without it, the request is for all namespaces. It is ignored for a kind that has none.
 */
namespace?: string | null,
/**
 * Without it, the request is for all objects.
 */
name?: string | null, };
