name: Each group of nodes has its own reason
resource: pods
object:
  spec:
    nodeSelector: { disk: ssd }
    tolerations: [{ key: spot, operator: Exists }]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{ key: arch, operator: NotIn, values: [arm] }]
            - matchExpressions: [{ key: cores, operator: Gt, values: ['64'] }]
    volumes: [{ name: data, persistentVolumeClaim: { claimName: web } }]
    containers: [{ resources: { requests: { cpu: '2', example.invalid/gpu: '1' } } }]
  status:
    phase: Pending
    conditions:
      - type: PodScheduled
        status: 'False'
        message: '0/8 nodes are available: 2 Insufficient cpu, 2 node(s) had untolerated taint {db: only}, 1 node(s) had volume node affinity conflict. preemption: none'
cluster:
  persistentvolumeclaims: [{ spec: { volumeName: web }, status: { phase: Bound } }]
  persistentvolumes:
    - spec:
        nodeAffinity:
          required: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: In, values: [a] }] }] }
  nodes:
    - {
        metadata: { labels: { karpenter.sh/nodepool: db } },
        spec: { taints: [{ key: db, value: only, effect: NoSchedule }] },
      }
    - {
        metadata: { labels: { karpenter.sh/nodepool: db } },
        spec: { taints: [{ key: db, value: only, effect: NoSchedule }] },
      }
    - { metadata: { name: old }, spec: { unschedulable: true } }
    - {
        metadata: { name: slow },
        spec: { taints: [{ key: spot, effect: NoSchedule }, { key: x, effect: PreferNoSchedule }] },
      }
    - { metadata: { name: arm, labels: { disk: ssd, arch: arm, cores: '8' } } }
    - { metadata: { name: plain, labels: { disk: ssd } }, status: { allocatable: { cpu: '4' } } }
    - {
        metadata: { name: far, labels: { disk: ssd, zone: b } },
        status: { allocatable: { cpu: '4', example.invalid/gpu: '1' } },
      }
    - {
        metadata: { name: full, labels: { disk: ssd, zone: a } },
        status: { allocatable: { cpu: '4', example.invalid/gpu: '1' } },
      }
issue: 'Bad: cannot be scheduled'
health: "Bad: Cannot be scheduled\nfull: Insufficient cpu: the pod requests 2000m, which is more than is free\nfar: the volume web needs zone In [a]\nplain: Insufficient example.invalid/gpu: the pod requests 1, and 0 is allocatable\nslow: the pod's nodeSelector needs the label disk=ssd\narm: the pod's node affinity needs arch NotIn [arm], or cores Gt [64]\n2 nodes of db: the pod does not tolerate the taint db=only:NoSchedule\nold: cordoned"
---
name: A pod that waits for a claim names what that lacks
resource: pods
object:
  spec: { volumes: [{ name: data, persistentVolumeClaim: { claimName: web } }] }
  status:
    phase: Pending
    conditions: [{ type: PodScheduled, status: 'False', message: pod has unbound immediate PersistentVolumeClaims }]
cluster:
  persistentvolumeclaims: [{ spec: { storageClassName: fast }, status: { phase: Pending } }]
issue: 'Bad: cannot be scheduled'
health: 'Bad: Waits for the claim web, which needs the StorageClass fast, which does not exist'
---
name: A pod that a drain has left without a node has a minute
resource: pods
object:
  status:
    phase: Pending
    conditions:
      - type: PodScheduled
        status: 'False'
        lastTransitionTime: '2030-01-01T11:59:30Z'
        message: '0/1 nodes are available: 1 node(s) were unschedulable.'
health: 'Warning: Starting'
---
name: A pod whose scheduler does not run
resource: pods
object: { spec: { schedulerName: batch }, status: { phase: Pending } }
issue: 'Warning: is waiting for the scheduler batch'
health: 'Warning: Waiting for the scheduler batch'
---
name: A pod that a gate holds
resource: pods
object: { spec: { schedulingGates: [{ name: example.invalid/quota }] }, status: { phase: Pending } }
issue: 'Warning: is held by the scheduling gate example.invalid/quota'
health: 'Warning: Held by the scheduling gate example.invalid/quota'
---
name: A pod that does not start, with the event that says why
resource: pods
object:
  spec: { nodeName: node-1 }
  status: { phase: Pending, containerStatuses: [{ state: { waiting: { reason: ContainerCreating } } }] }
cluster:
  events: [{ reason: FailedMount, message: hostPath type check failed, lastTimestamp: '2030-01-01T11:59:00Z' }]
issue: 'Warning: has not started'
health: "Bad: Cannot mount a volume\nhostPath type check failed"
---
name: A container that its liveness probe kills
resource: pods
object:
  spec: { containers: [{ name: web }] }
  status:
    phase: Running
    containerStatuses:
      - name: web
        state: { waiting: { reason: CrashLoopBackOff } }
        lastState: { terminated: { exitCode: 137, finishedAt: '2030-01-01T11:59:00Z' } }
cluster:
  events:
    - reason: Unhealthy
      message: 'Liveness probe failed: 500'
      lastTimestamp: '2030-01-01T11:58:30Z'
      involvedObject: { fieldPath: 'spec.containers{web}' }
issue: 'Bad: exited with code 137'
health: "Bad: Restarted because it fails its liveness probe\nLiveness probe failed: 500"
---
name: A crash is not blamed on the probe that noticed it
resource: pods
object:
  spec: { containers: [{ name: web }] }
  status:
    phase: Running
    containerStatuses:
      - name: web
        state: { waiting: { reason: CrashLoopBackOff } }
        lastState: { terminated: { exitCode: 1, finishedAt: '2030-01-01T11:59:00Z' } }
cluster:
  events:
    - reason: Unhealthy
      message: 'Liveness probe failed: connection refused'
      lastTimestamp: '2030-01-01T11:58:59Z'
      involvedObject: { fieldPath: 'spec.containers{web}' }
issue: 'Bad: exited with code 1'
health: 'Bad: Exited with code 1'
---
name: A slow pull is not blamed on a mount that failed once
resource: pods
object:
  spec: { nodeName: node-1 }
  status:
    phase: Pending
    conditions: [{ type: PodReadyToStartContainers, status: 'True' }]
    containerStatuses: [{ state: { waiting: { reason: ContainerCreating } } }]
cluster:
  events: [{ reason: FailedMount, lastTimestamp: '2030-01-01T11:59:00Z' }]
issue: 'Warning: has not started'
health: 'Warning: Has not started'
---
name: A pod that has crashed all its life has done so since its creation
resource: pods
object:
  metadata: { creationTimestamp: '2030-01-01T11:00:00Z' }
  spec: { containers: [{ name: web }] }
  status:
    containerStatuses:
      - name: web
        restartCount: 16
        state: { waiting: { reason: CrashLoopBackOff } }
        lastState: { terminated: { exitCode: 1, finishedAt: '2030-01-01T11:59:00Z' } }
issue: 'Bad: exited with code 1'
since: '2030-01-01T11:00:00Z'
health: 'Bad: Exited with code 1'
---
name: A failing probe does not date from a crash in the pod's first minute
resource: pods
object:
  metadata: { creationTimestamp: '2029-12-01T00:00:00Z' }
  spec: { containers: [{ name: web, readinessProbe: { periodSeconds: 1 } }] }
  status:
    phase: Running
    conditions: [{ type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:30:00Z' }]
    containerStatuses:
      - name: web
        restartCount: 1
        state: { running: { startedAt: '2029-12-01T00:01:00Z' } }
        lastState: { terminated: { exitCode: 1, finishedAt: '2029-12-01T00:00:50Z' } }
issue: 'Bad: fails its readiness probe'
since: '2030-01-01T11:30:00Z'
health: 'Bad: Fails its readiness probe'
---
name: The taint of a cordon outlasts it by a moment
resource: pods
object:
  status:
    phase: Pending
    conditions:
      - type: PodScheduled
        status: 'False'
        lastTransitionTime: '2030-01-01T11:59:30Z'
        message: '0/1 nodes are available: 1 node(s) had untolerated taint {node.kubernetes.io/unschedulable: }.'
health: 'Warning: Starting'
---
name: A taint that the scheduler does not name may be that of a cordon
resource: pods
object:
  status:
    phase: Pending
    conditions:
      - type: PodScheduled
        status: 'False'
        lastTransitionTime: '2030-01-01T11:59:30Z'
        message: '0/1 nodes are available: 1 node(s) had untolerated taint(s).'
issue: 'Bad: cannot be scheduled'
transient: true
health: "Bad: Cannot be scheduled\n0/1 nodes are available: 1 node(s) had untolerated taint(s)."
