-- A journal of format 1: a deleted ConfigMap, a scale that was under way at a crash, and a draft.
-- Every later release must open it. Never edit it. The test fills in {NOW}, {CLUSTER} and {UID}.
PRAGMA user_version = 1;
CREATE TABLE changes (id TEXT PRIMARY KEY, at INTEGER NOT NULL, instance TEXT NOT NULL, json TEXT NOT NULL);
CREATE TABLE objects (
    change TEXT NOT NULL REFERENCES changes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (change, position)
);
CREATE TABLE copies (
    change TEXT NOT NULL REFERENCES changes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (change, position)
);
CREATE TABLE drafts (instance TEXT NOT NULL, json TEXT NOT NULL);

INSERT INTO changes VALUES ('c1', {NOW}, '00000000000000aa', '{
  "id": "c1", "at": {NOW}, "summary": "delete ConfigMap shop/gone, and 2 more", "objectCount": 3,
  "previews": [
    {"context": "lab", "cluster": {"uid": "{CLUSTER}", "endpoint": "e", "login": "l"},
     "summary": "delete ConfigMap shop/gone", "arguments": ["--namespace=shop", "delete", "configmaps/gone"],
     "isRunning": false, "progress": null, "drain": null},
    {"context": "lab", "cluster": {"uid": "{CLUSTER}", "endpoint": "e", "login": "l"},
     "summary": "scale Deployment shop/web from 1 to 2", "arguments": [],
     "isRunning": true, "progress": null, "drain": null},
    {"context": "lab", "cluster": {"uid": "{CLUSTER}", "endpoint": "e", "login": "l"},
     "summary": "drain Node one", "arguments": [], "isRunning": true,
     "progress": {"state": "held", "message": "Waiting", "done": 0, "total": 1,
                  "evictions": [{"pod": "shop/a", "state": "held", "message": "A budget"}]},
     "drain": {"force": true, "deleteEmptyDirData": false, "gracePeriod": 7}}
  ]}');

INSERT INTO objects VALUES ('c1', 0, '{
  "preview": 0, "line": null, "effect": "deleted", "outcome": "made", "error": null, "warning": null,
  "undoable": true, "undoes": null, "deadline": null, "mustRestoreManagers": false,
  "address": {"namespace": "shop", "name": "gone", "subresource": null, "kind": {
    "resource": "configmaps", "kind": "ConfigMap", "group": "", "version": "v1",
    "namespaced": true, "shortNames": ["cm"], "watchable": true, "scalable": false}}}');
INSERT INTO copies VALUES ('c1', 0, '{
  "before": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "kept"},
             "metadata": {"name": "gone", "namespace": "shop", "uid": "u", "resourceVersion": "5"}},
  "after": null, "managers": []}');

INSERT INTO objects VALUES ('c1', 1, '{
  "preview": 1, "line": 3, "effect": "changed", "outcome": "sending", "error": null, "warning": null,
  "undoable": true, "undoes": {"record": "c0", "position": 0}, "deadline": null, "mustRestoreManagers": false,
  "address": {"namespace": "shop", "name": "web", "subresource": "scale", "kind": {
    "resource": "deployments.apps", "kind": "Deployment", "group": "apps", "version": "v1",
    "namespaced": true, "shortNames": ["deploy"], "watchable": true, "scalable": true}}}');
INSERT INTO copies VALUES ('c1', 1, '{
  "before": {"metadata": {"uid": "{UID}", "resourceVersion": "5"}, "spec": {"replicas": 1}},
  "after": {"metadata": {"uid": "{UID}", "resourceVersion": "5"}, "spec": {"replicas": 2}},
  "managers": [], "scaledGeneration": 1}');

INSERT INTO objects VALUES ('c1', 2, '{
  "preview": 2, "line": null, "effect": "changed", "outcome": "unknown", "warning": "A warning",
  "error": {"code": "outcomeUnknown", "message": "It is not known",
            "remarks": [{"field": "spec", "line": 1, "message": "A remark", "theirs": null, "yours": null}]},
  "undoable": true, "undoes": null, "deadline": null, "mustRestoreManagers": false,
  "address": {"namespace": null, "name": "one", "subresource": null, "kind": {
    "resource": "nodes", "kind": "Node", "group": "", "version": "v1",
    "namespaced": false, "shortNames": ["no"], "watchable": true, "scalable": false}}}');

INSERT INTO drafts VALUES ('00000000000000aa', '{"text": "kind: Pod"}');
