name: A ConfigMap lists its workload, and not that workload's pods
resource: configmaps
object: { immutable: true, data: { a: b }, binaryData: { c: ZA== } }
cluster:
  cronjobs.batch:
    - kind: CronJob
      metadata: { name: report }
      spec:
        jobTemplate: { spec: { template: { spec: { containers: [{ envFrom: [{ configMapRef: { name: web } }] }] } } } }
  pods:
    - metadata: { name: web-1, ownerReferences: [{ kind: ReplicaSet, controller: true }] }
      spec: { containers: [], volumes: [{ configMap: { name: web } }] }
health: 'Plain: It has 2 keys, and is used by 1 object'
facts: ['Immutable: true', 'Used by / report: CronJob']
