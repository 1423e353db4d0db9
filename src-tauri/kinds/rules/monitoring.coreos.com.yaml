# API: prometheus-operator/prometheus-operator, pkg/operator/statefulset_reporter.go
version: 1
group: monitoring.coreos.com
rules:
  - kinds: [Alertmanager, Prometheus, PrometheusAgent, ThanosRuler]
    health:
      - when: spec.paused
        verdict: Suspended
        cause: is paused
      - when: conditions.Reconciled.status == 'False'
        verdict: Degraded
        cause: is not Reconciled
        message: conditions.Reconciled.message
      - when: spec.replicas == 0
        verdict: Suspended
        cause: is scaled to zero
      # Available has a fourth status, for when only some pods are ready.
      - when: conditions.Available.status == 'Degraded'
        verdict: Progressing
        cause: has pods that are not ready
        message: conditions.Available.message
        since: conditions.Available.lastTransitionTime
    pods: "{'app.kubernetes.io/instance': metadata.name, 'app.kubernetes.io/name': {'Alertmanager': 'alertmanager', 'Prometheus': 'prometheus', 'PrometheusAgent': 'prometheus-agent', 'ThanosRuler': 'thanos-ruler'}[kind]}"
