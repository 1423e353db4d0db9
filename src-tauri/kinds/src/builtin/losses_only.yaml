name: A namespace that is stuck says what it still holds
resource: namespaces
object:
  metadata: { namespace: '', deletionTimestamp: '2030-01-01T11:00:00Z' }
  status:
    conditions:
      - { type: NamespaceDeletionContentFailure, status: 'False', message: All content deleted }
      - { type: NamespaceFinalizersRemaining, status: 'True', message: example.invalid/dns in 1 resource }
issue: 'Warning: is stuck being deleted'
health: 'Warning: It is stuck being deleted: example.invalid/dns in 1 resource'
verdict: Degraded
