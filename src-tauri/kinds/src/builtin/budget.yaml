name: A budget that needs every pod
resource: poddisruptionbudgets.policy
object: { spec: { minAvailable: 100% }, status: { expectedPods: 2, currentHealthy: 2, desiredHealthy: 2 } }
issue: 'Warning: can never allow an eviction'
health: "Warning: Can never allow an eviction\nIt needs 2 pods healthy, and has 2 in all. A drain will not finish."
verdict: Degraded
facts: ['Min available: 100%']
---
name: An operator's budget blocks on purpose
resource: poddisruptionbudgets.policy
object:
  metadata: { ownerReferences: [{ kind: Cluster, name: db, controller: true }] }
  status: { expectedPods: 1, currentHealthy: 1, desiredHealthy: 1 }
health: 'Warning: 1 of 1 pod healthy, so no eviction is allowed for now'
---
name: A budget with room
resource: poddisruptionbudgets.policy
object: { status: { expectedPods: 3, currentHealthy: 3, desiredHealthy: 2, disruptionsAllowed: 1 } }
health: 'Good: 3 of 3 pods healthy, 1 disruption allowed'
---
name: A budget of a workload that is scaled to zero
resource: poddisruptionbudgets.policy
object: { status: { expectedPods: 0, desiredHealthy: 1 } }
health: 'Plain: Selects no pods'
