# API: kedacore/keda, apis/keda/v1alpha1
version: 1
group: keda.sh
rules:
  - kinds: [ScaledObject, ScaledJob]
    health:
      # KEDA does not poll the triggers of a paused object, so what it says of them is old.
      # It still polls one that is paused in only one direction.
      - when: >-
          conditions.Paused.status == 'True' && conditions.Ready.status != 'False' && (
          !has(metadata.annotations)
          || !metadata.annotations.exists(a, a in ['autoscaling.keda.sh/paused-scale-in', 'autoscaling.keda.sh/paused-scale-out'])
          || metadata.annotations.exists(a, a == 'autoscaling.keda.sh/paused-replicas' || (a == 'autoscaling.keda.sh/paused' && metadata.annotations[a] != 'false')))
        verdict: Suspended
        cause: is paused
      - when: conditions.Fallback.status == 'True'
        verdict: Degraded
        cause: uses its fallback replicas
        message: conditions.Fallback.message
      - when: conditions.Ready.status == 'True' && status.health.exists(m, m in status.externalMetricNames && status.health[m].status == 'Failing')
        verdict: Degraded
        cause: has a failing trigger
        message: status.externalMetricNames.filter(m, status.health.exists(n, n == m && status.health[n].status == 'Failing')).join(', ')
      - when: '!has(conditions.Ready) && !has(conditions.Paused)'
        verdict: Progressing
        cause: has not been checked by KEDA
        since: "has(status.conditions) ? '' : metadata.creationTimestamp"
    fields:
      - name: Scales
        value: "{'apiVersion': spec.scaleTargetRef.?apiVersion.orValue('apps/v1'), 'kind': spec.scaleTargetRef.?kind.orValue('Deployment'), 'name': spec.scaleTargetRef.name}"
      - name: Triggers
        value: spec.triggers.map(t, t.type)
    actions:
      - name: Pause
        description: Stops autoscaling, and keeps the current number of replicas.
        when: >-
          !metadata.?annotations.orValue({}).exists(a, a == 'autoscaling.keda.sh/paused-replicas'
          || (a == 'autoscaling.keda.sh/paused' && metadata.annotations[a] != 'false'))
        patch: "{'metadata': {'annotations': {'autoscaling.keda.sh/paused': 'true'}}}"
      - name: Resume
        description: Lets KEDA scale again.
        when: >-
          metadata.annotations.exists(a, a == 'autoscaling.keda.sh/paused-replicas'
          || (a == 'autoscaling.keda.sh/paused' && metadata.annotations[a] != 'false'))
        patch: "{'metadata': {'annotations': {'autoscaling.keda.sh/paused': null, 'autoscaling.keda.sh/paused-replicas': null}}}"
