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
issue: 'Warning: is at its max replicas'
health: 'Warning: At its max replicas'
verdict: Degraded
facts:
  - 'Reference: Deployment web'
  - 'Min replicas: 1'
  - 'Max replicas: 3'
  - 'Metrics / cpu: 140% of the request (target: 80% of the request)'
  - 'Metrics / requests: unknown (target: 5 per pod)'
---
name: An autoscaler whose target has no replicas is not failing
resource: horizontalpodautoscalers.autoscaling
object:
  status: { desiredReplicas: 0, conditions: [{ type: ScalingActive, status: 'False', reason: ScalingDisabled }] }
health: 'Good: 0 replicas current, 0 desired'
---
name: An autoscaler whose target is gone
resource: horizontalpodautoscalers.autoscaling
object:
  spec: { scaleTargetRef: { kind: Deployment, name: gone } }
  status: { conditions: [{ type: AbleToScale, status: 'False' }] }
cluster: { deployments.apps: [] }
issue: 'Warning: cannot scale'
health: 'Bad: Needs the Deployment gone, which does not exist'
