# API: knative/serving, pkg/apis/autoscaling/v1alpha1/pa_lifecycle.go
version: 1
group: autoscaling.internal.knative.dev
rules:
  - kinds: [PodAutoscaler]
    health:
      - when: conditions.Ready.reason == 'NoTraffic'
        verdict: Suspended
        cause: is scaled to zero
