version: 1
group: keda.sh
rules:
  - kinds: [ScaledObject, ScaledJob]
    health:
      - when: conditions.Fallback.status == 'True'
        verdict: Degraded
        cause: uses its fallback replicas
        message: conditions.Fallback.message
      - when: '!has(conditions.Ready) && !has(conditions.Paused)'
        verdict: Progressing
        cause: has not been checked by KEDA
    fields:
      - name: Scales
        value: "{'apiVersion': spec.scaleTargetRef.?apiVersion.orValue('apps/v1'), 'kind': spec.scaleTargetRef.?kind.orValue('Deployment'), 'name': spec.scaleTargetRef.name}"
      - name: Triggers
        value: spec.triggers.map(t, t.type)
