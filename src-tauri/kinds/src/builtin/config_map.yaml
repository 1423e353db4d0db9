name: A ConfigMap lists its workloads, and not their pods
resource: configmaps
object: { immutable: true, data: { a: b }, binaryData: { c: ZA== } }
cluster:
  cronjobs.batch:
    - kind: CronJob
      metadata: { name: report }
      spec:
        jobTemplate: { spec: { template: { spec: { containers: [{ envFrom: [{ configMapRef: { name: web } }] }] } } } }
  deployments.apps:
    - { kind: Deployment, spec: { template: { spec: { volumes: [{ configMap: { name: web } }] } } } }
  pods:
    - metadata:
        name: web-abc-1
        labels: { pod-template-hash: abc }
        ownerReferences: [{ kind: ReplicaSet, name: web-abc, controller: true }]
      spec: { volumes: [{ configMap: { name: web } }] }
health: 'Plain: 2 keys, used by 2 objects'
facts: ['Immutable: true', 'Used by / report: CronJob', 'Used by / web: scaled to zero']
---
name: A ConfigMap is in use if only a Deployment's old pod, or a bare ReplicaSet's pod, refers to it
resource: configmaps
object: { metadata: { name: old } }
cluster:
  deployments.apps:
    - { kind: Deployment, spec: { template: { spec: { volumes: [{ configMap: { name: new } }] } } } }
  pods:
    - metadata:
        name: web-abc-1
        labels: { pod-template-hash: abc }
        ownerReferences: [{ kind: ReplicaSet, name: web-abc, controller: true }]
      spec: { volumes: [{ configMap: { name: old } }] }
    - metadata: { name: bare-1, ownerReferences: [{ kind: ReplicaSet, name: bare, controller: true }] }
      spec: { volumes: [{ configMap: { name: old } }] }
health: 'Plain: 0 keys, used by 2 objects'
---
name: A Rollout and a bare ReplicaSet use it though they have no pods, and an old revision does not
resource: configmaps
object: {}
cluster:
  rollouts.argoproj.io:
    - kind: Rollout
      metadata: { name: canary }
      spec: { template: { spec: { containers: [{ envFrom: [{ configMapRef: { name: web } }] }] } } }
  replicasets.apps:
    - metadata: { name: bare }
      spec: { template: { spec: { containers: [{ envFrom: [{ configMapRef: { name: web } }] }] } } }
    - metadata: { name: old, ownerReferences: [{ kind: Deployment, controller: true }] }
      spec: { template: { spec: { containers: [{ envFrom: [{ configMapRef: { name: web } }] }] } } }
health: 'Plain: 0 keys, used by 2 objects'
facts: ['Used by / canary: Rollout', 'Used by / bare: scaled to zero']
