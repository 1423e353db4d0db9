name: A released volume, with its source
resource: persistentvolumes
object:
  metadata: { namespace: '' }
  spec:
    capacity: { storage: 1Gi }
    accessModes: [ReadWriteMany]
    persistentVolumeReclaimPolicy: Retain
    storageClassName: slow
    claimRef: { namespace: shop, name: data }
    csi: { volumeHandle: vol-1 }
  status: { phase: Released }
health: 'Warning: Released: its claim was deleted, and it has not been reclaimed'
verdict: Suspended
facts:
  - 'Claim: PersistentVolumeClaim data'
  - 'Capacity: 1Gi'
  - 'Access modes: ReadWriteMany'
  - 'Reclaim policy: Retain'
  - 'StorageClass: slow'
  - 'Source: csi / volumeHandle: vol-1'
---
name: A failed volume
resource: persistentvolumes
object: { metadata: { namespace: '' }, status: { phase: Failed, message: cannot delete } }
issue: 'Bad: could not be reclaimed'
health: "Bad: Could not be reclaimed\ncannot delete"
