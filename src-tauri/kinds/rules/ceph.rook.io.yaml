# API: rook/rook, pkg/operator/ceph/cluster/cephstatus.go
version: 1
group: ceph.rook.io
rules:
  - kinds: [CephCluster]
    health:
      # The cluster is Ready whenever Ceph answers, whatever its health.
      - when: status.ceph.health == 'HEALTH_ERR'
        verdict: Degraded
        cause: reports Ceph health HEALTH_ERR
        message: status.ceph.details.filter(name, status.ceph.details[name].severity != 'HEALTH_WARN').map(name, status.ceph.details[name].message)[0]
      - when: status.ceph.health == 'HEALTH_WARN'
        verdict: Degraded
        cause: reports Ceph health HEALTH_WARN
        message: status.ceph.details.map(name, status.ceph.details[name].message)[0]
    fields:
      - name: Ceph health
        value: status.ceph.health
