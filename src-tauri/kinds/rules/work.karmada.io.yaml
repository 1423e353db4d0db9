# API: karmada-io/karmada, pkg/apis/work/v1alpha2/binding_types.go
version: 1
group: work.karmada.io
rules:
  - kinds: [ClusterResourceBinding, ResourceBinding]
    health:
      - when: status.aggregatedStatus.exists(s, s.?health.orValue('') == 'Unhealthy')
        verdict: Degraded
        cause: is unhealthy in a member cluster
        message: status.aggregatedStatus.filter(s, s.?health.orValue('') == 'Unhealthy').map(s, s.clusterName).join(', ')
      - when: status.aggregatedStatus.exists(s, !s.?applied.orValue(false))
        verdict: Degraded
        cause: is not applied in a member cluster
        message: status.aggregatedStatus.filter(s, !s.?applied.orValue(false)).map(s, s.clusterName).join(', ')
      # FullyApplied may be true of an earlier placement.
      - when: conditions.Scheduled.status == 'False'
        verdict: Degraded
        cause: cannot be scheduled
        message: conditions.Scheduled.message
      - when: conditions.FullyApplied.status == 'True' && status.aggregatedStatus.all(s, s.health == 'Healthy')
        verdict: Healthy
        cause: is healthy in every member cluster
      - when: '!has(conditions.FullyApplied) && !has(conditions.Scheduled)'
        verdict: Progressing
        cause: has not been scheduled
