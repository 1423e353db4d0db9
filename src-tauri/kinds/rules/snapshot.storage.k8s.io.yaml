# API: kubernetes-csi/external-snapshotter, client/apis/volumesnapshot/v1/types.go
version: 1
group: snapshot.storage.k8s.io
rules:
  - kinds: [VolumeSnapshot, VolumeSnapshotContent]
    health:
      - when: status.readyToUse
        verdict: Healthy
        cause: is ready to use
      - when: has(status.error)
        verdict: Degraded
        cause: reports an error
        message: status.error.message
      - verdict: Progressing
        cause: is not ready to use
        since: metadata.creationTimestamp
    references:
      - kind: PersistentVolumeClaim
        name: spec.source.persistentVolumeClaimName
        optional: true
