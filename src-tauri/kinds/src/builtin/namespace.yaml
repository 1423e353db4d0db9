name: A namespace that is stuck says what it still holds
resource: namespaces
object:
  metadata: { namespace: '', deletionTimestamp: '2030-01-01T11:00:00Z' }
  status:
    conditions:
      - { type: NamespaceDeletionContentFailure, status: 'False', message: All content deleted }
      - { type: NamespaceFinalizersRemaining, status: 'True', message: example.invalid/dns in 1 resource }
issue: 'Warning: is stuck being deleted'
health: "Warning: Stuck being deleted\nexample.invalid/dns in 1 resource"
verdict: Degraded
---
name: An active namespace is healthy, and shows its quotas and limits
resource: namespaces
object: { metadata: { namespace: '', name: shop }, status: { phase: Active } }
cluster:
  resourcequotas: [{ spec: { hard: { pods: '4' } }, status: { used: { pods: '1' } } }]
  limitranges: [{ spec: { limits: [{ type: Pod, max: { cpu: '2' } }] } }]
health: 'Good: Active'
facts: ['ResourceQuota web / pods: 1 of 4 [25%]', 'LimitRange web: Pod / cpu: Max 2']
