name: A bound claim lists the pod of a StatefulSet
resource: persistentvolumeclaims
object:
  spec:
    resources: { requests: { storage: 1Gi } }
    accessModes: [ReadWriteOnce]
    volumeMode: Filesystem
    storageClassName: fast
    volumeName: pv-1
  status: { phase: Bound, capacity: { storage: 2Gi } }
cluster:
  pods:
    - metadata: { name: db-0, ownerReferences: [{ kind: StatefulSet, controller: true }] }
      spec: { containers: [], volumes: [{ name: data, persistentVolumeClaim: { claimName: web } }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
health: 'Good: Bound, with a capacity of 2Gi'
facts:
  [
    'Requested: 1Gi',
    'Access modes: ReadWriteOnce',
    'Volume mode: Filesystem',
    'StorageClass: fast',
    'Volume: pv-1',
    'Used by / db-0: ready',
  ]
---
name: A claim that waits for its first pod has no issue
resource: persistentvolumeclaims
object: { spec: { storageClassName: web }, status: { phase: Pending } }
cluster: { storageclasses.storage.k8s.io: [{}] }
health: 'Warning: Pending'
---
name: A claim that its provisioner has left pending
resource: persistentvolumeclaims
object:
  metadata: { annotations: { volume.kubernetes.io/storage-provisioner: csi } }
  status: { phase: Pending }
issue: 'Warning: is not bound to a volume'
health: 'Warning: Not bound to a volume'
---
name: A claim whose volume is gone
resource: persistentvolumeclaims
object: { status: { phase: Lost } }
issue: 'Bad: has lost its volume'
health: 'Bad: Has lost its volume'
