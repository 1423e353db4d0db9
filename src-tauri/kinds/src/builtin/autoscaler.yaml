name: An autoscaler at its maximum
resource: horizontalpodautoscalers.autoscaling
object:
  spec:
    scaleTargetRef: { kind: Deployment, name: web }
    minReplicas: 1
    maxReplicas: 3
    metrics:
      - { type: Resource, resource: { name: cpu, target: { averageUtilization: 80 } } }
      - { type: Pods, pods: { metric: { name: requests }, target: { averageValue: '5' } } }
  status:
    currentMetrics: [{ type: Resource, resource: { name: cpu, current: { averageUtilization: 140 } } }]
    conditions: [{ type: ScalingLimited, status: 'True', reason: TooManyReplicas }]
cluster: { deployments.apps: [{}] }
issue: 'Warning: is at its maximum'
health: 'Warning: It is at its maximum'
verdict: Degraded
facts:
  - 'Scales: Deployment web'
  - 'Least: 1'
  - 'Most: 3'
  - 'Metrics / cpu: 140% of the request; aims at 80% of the request'
  - 'Metrics / requests: not known; aims at 5 a pod'
---
name: An autoscaler whose target has no replicas is not failing
resource: horizontalpodautoscalers.autoscaling
object:
  status: { desiredReplicas: 0, conditions: [{ type: ScalingActive, status: 'False', reason: ScalingDisabled }] }
health: 'Good: 0 replicas now, and 0 wanted'
---
name: An autoscaler whose target is gone
resource: horizontalpodautoscalers.autoscaling
object:
  spec: { scaleTargetRef: { kind: Deployment, name: gone } }
  status: { conditions: [{ type: AbleToScale, status: 'False' }] }
cluster: { deployments.apps: [] }
issue: 'Warning: cannot scale'
health: 'Bad: It needs the Deployment gone, which does not exist'
