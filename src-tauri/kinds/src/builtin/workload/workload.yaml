name: A Deployment in a rollout names its worst pod
resource: deployments.apps
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: { annotations: { deployment.kubernetes.io/revision: '4', kubernetes.io/change-cause: new image } }
  spec:
    replicas: 2
    selector: { matchLabels: { app: web } }
    strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } }
    template: { metadata: { labels: { app: web } }, spec: { containers: [{ name: web, image: 'web:2' }] } }
  status: { replicas: 3, readyReplicas: 2, updatedReplicas: 1 }
cluster:
  pods:
    - metadata:
        name: web-new
        labels: { app: web, pod-template-hash: abc }
        ownerReferences: [{ kind: ReplicaSet, name: web-abc, controller: true }]
      spec: { containers: [{ name: web, image: 'web:2' }] }
      status: { containerStatuses: [{ name: web, state: { waiting: { reason: ImagePullBackOff } } }] }
  horizontalpodautoscalers.autoscaling:
    - spec: { scaleTargetRef: { kind: Deployment, name: web }, minReplicas: 2, maxReplicas: 9 }
health: "Bad: 2 of 2 pods ready, rolling out\nPod web-new cannot pull web:2"
facts:
  - 'Replicas: 2 desired · 2 ready · 1 updated · 0 available · 3 total [100%]'
  - 'Revision: 4'
  - 'Change cause: new image'
  - 'Strategy: RollingUpdate, max surge 25%, max unavailable 0'
  - 'Selector: app=web'
  - 'Autoscaler: web, 2 to 9 replicas'
  - 'Pods / web-new: cannot pull web:2'
  - 'Container web / Image: web:2'
---
name: A Deployment that has passed its deadline
resource: deployments.apps
object:
  apiVersion: apps/v1
  kind: Deployment
  spec: { replicas: 1 }
  status: { readyReplicas: 1, conditions: [{ type: Progressing, status: 'False', message: timed out }] }
issue: 'Bad: exceeded its progress deadline'
health: "Bad: Exceeded its progress deadline\ntimed out"
---
name: A ReplicaSet whose pods a quota refuses
resource: replicasets.apps
object:
  apiVersion: apps/v1
  kind: ReplicaSet
  spec: { replicas: 2 }
  status: { readyReplicas: 1, conditions: [{ type: ReplicaFailure, status: 'True', message: exceeded quota }] }
issue: 'Bad: cannot create pods because of a ResourceQuota'
health: "Bad: Cannot create pods because of a ResourceQuota\nexceeded quota"
---
name: A StatefulSet that is scaled to zero
resource: statefulsets.apps
object:
  apiVersion: apps/v1
  kind: StatefulSet
  spec:
    replicas: 0
    updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 2 } }
    volumeClaimTemplates: [{ metadata: { name: data }, spec: { resources: { requests: { storage: 1Gi } } } }]
health: 'Done: Scaled to zero'
facts: ['Strategy: RollingUpdate, partition 2', 'Volume claims: data, 1Gi']
---
name: A DaemonSet has counts of its own
resource: daemonsets.apps
object:
  apiVersion: apps/v1
  kind: DaemonSet
  status: { desiredNumberScheduled: 3, numberReady: 2, updatedNumberScheduled: 3 }
health: 'Warning: 2 of 3 pods ready'
facts: ['Replicas: 3 desired · 2 ready · 3 updated · 0 available · 0 total [67%]']
---
name: A ReplicationController has a plain selector
resource: replicationcontrollers
object:
  apiVersion: v1
  kind: ReplicationController
  spec: { replicas: 1, selector: { app: web } }
  status: { readyReplicas: 1 }
health: 'Good: 1 of 1 pods ready'
facts: ['Selector: app=web']
---
name: A failing pod of another workload with the same labels does not count
resource: deployments.apps
object:
  kind: Deployment
  spec: { replicas: 1, selector: { matchLabels: { app: web } } }
  status: { readyReplicas: 1 }
cluster:
  pods:
    - metadata:
        labels: { app: web, pod-template-hash: abc }
        ownerReferences: [{ kind: ReplicaSet, name: web-canary-abc, controller: true }]
      status: { phase: Failed }
health: 'Good: 1 of 1 pods ready'
---
name: A StatefulSet whose pods Pod Security refuses
resource: statefulsets.apps
object: { spec: { replicas: 1 } }
cluster:
  events: [{ reason: FailedCreate, message: violates PodSecurity, lastTimestamp: '2030-01-01T11:50:00Z' }]
health: "Bad: Cannot create pods because of Pod Security\nviolates PodSecurity"
---
name: An old refusal does not explain a new shortage
resource: statefulsets.apps
object: { spec: { replicas: 1 } }
cluster:
  events: [{ reason: FailedCreate, message: violates PodSecurity, lastTimestamp: '2030-01-01T11:10:00Z' }]
health: 'Warning: 0 of 1 pods ready'
---
name: A rollout that has no new pod yet
resource: deployments.apps
object: { spec: { replicas: 2 }, status: { replicas: 2, readyReplicas: 2, availableReplicas: 2 } }
health: 'Warning: 2 of 2 pods ready, rolling out'
---
name: A paused Deployment
resource: deployments.apps
object: { spec: { replicas: 2, paused: true }, status: { replicas: 2, readyReplicas: 2 } }
health: 'Done: 2 of 2 pods ready, paused'
---
name: A Deployment names the node that has taken its pod down
resource: deployments.apps
object:
  {
    kind: Deployment,
    spec: { replicas: 1, selector: { matchLabels: { app: web } } },
    status: { replicas: 1, updatedReplicas: 1 },
  }
cluster:
  nodes: [{ metadata: { name: node-2 }, status: { conditions: [{ type: Ready, status: Unknown }] } }]
  pods:
    - metadata:
        name: web-1
        labels: { app: web, pod-template-hash: abc }
        ownerReferences: [{ kind: ReplicaSet, name: web-abc, controller: true }]
      spec: { nodeName: node-2 }
      status:
        phase: Running
        conditions: [{ type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:59:55Z' }]
        containerStatuses: [{ ready: true }]
health: "Bad: 0 of 1 pods ready\nPod web-1 is on the node node-2, which has stopped reporting"
facts: ['Pods / web-1: not ready']
