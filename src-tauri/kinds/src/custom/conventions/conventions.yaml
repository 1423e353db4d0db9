name: Good conditions
resource: things.example.invalid
object:
  {
    spec: { minReadySeconds: 5, nested: { a: b } },
    status: { conditions: [{ type: Ready, status: 'True', reason: Done }, { type: Stalled, status: 'False' }] },
  }
health: 'Good: It has the condition Ready'
facts: ['Spec / Min ready seconds: 5', 'Conditions / Ready: True · Done']
---
name: A failure outranks progress
resource: things.example.invalid
object:
  { status: { conditions: [{ type: Degraded, status: 'True' }, { type: Ready, status: Unknown, reason: Waiting }] } }
issue: 'Bad: has the condition Degraded'
health: 'Bad: It has the condition Degraded'
---
name: Progress is no problem at first
resource: things.example.invalid
object:
  {
    status:
      { conditions: [{ type: Ready, status: 'False', reason: Creating, lastTransitionTime: '2030-01-01T11:59:00Z' }] },
  }
health: 'Warning: It is not Ready: Creating'
---
name: Progress that has lasted an hour is a problem
resource: things.example.invalid
object:
  {
    status:
      {
        conditions:
          [
            {
              type: Ready,
              status: Unknown,
              reason: Waiting,
              message: for its database,
              lastTransitionTime: '2030-01-01T11:00:00Z',
            },
          ],
      },
  }
issue: 'Warning: is not known to be Ready'
health: 'Warning: It is not known to be Ready: Waiting: for its database'
---
name: A negated type is bad when true
resource: things.example.invalid
object: { status: { conditions: [{ type: NotReady, status: 'True' }] } }
issue: 'Bad: has the condition NotReady'
health: 'Bad: It has the condition NotReady'
---
name: Failover is no failure
resource: things.example.invalid
object: { status: { conditions: [{ type: FailoverReady, status: 'True' }] } }
health: 'Good: It has the condition FailoverReady'
---
name: A ready object that no longer syncs
resource: things.example.invalid
object:
  {
    status:
      { conditions: [{ type: Ready, status: 'True' }, { type: Synced, status: 'False', reason: ReconcileError }] },
  }
issue: 'Bad: is not Synced'
health: 'Bad: It is not Synced: ReconcileError'
---
name: A ready object with an optional part that is off
resource: things.example.invalid
object:
  {
    status:
      { conditions: [{ type: Ready, status: 'True' }, { type: MetricsReady, status: 'False', reason: Disabled }] },
  }
health: 'Good: It has the condition Ready'
---
name: A Ready of an earlier generation
resource: things.example.invalid
object:
  { metadata: { generation: 3 }, status: { conditions: [{ type: Ready, status: 'True', observedGeneration: 2 }] } }
health: 'Warning: It waits for its controller: Its status is of generation 2, and its spec of generation 3'
---
name: A status of an earlier generation
resource: things.example.invalid
object: { metadata: { generation: 3 }, status: { observedGeneration: '1', phase: Running } }
health: 'Warning: It waits for its controller: Its status is of generation 1, and its spec of generation 3'
---
name: Only the newest condition of a type counts
resource: things.example.invalid
object:
  {
    status:
      {
        conditions:
          [
            { type: Ready, status: 'True', lastTransitionTime: '2030-01-01T11:59:00Z' },
            { type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:00:00Z' },
          ],
      },
  }
health: 'Good: It has the condition Ready'
---
name: A broken listener
resource: things.example.invalid
object:
  {
    status:
      {
        conditions: [{ type: Programmed, status: 'True' }],
        listeners:
          [{ name: https, conditions: [{ type: ResolvedRefs, status: 'False', reason: InvalidCertificateRef }] }],
      },
  }
issue: 'Bad: is not ResolvedRefs in listeners[https]'
health: 'Bad: It is not ResolvedRefs in listeners[https]: InvalidCertificateRef'
---
name: A phase in place of conditions
resource: things.example.invalid
object: { status: { phase: Failed, message: no space } }
issue: 'Bad: has the phase Failed'
health: 'Bad: It has the phase Failed: no space'
---
name: A health in place of conditions
resource: things.example.invalid
object: { status: { health: { status: Degraded } } }
issue: 'Bad: has the health.status Degraded'
health: 'Bad: It has the health.status Degraded'
---
name: An earlier failure does not count
resource: things.example.invalid
object: { status: { state: Running, lastRun: { state: Failed }, previousState: Error } }
health: 'Good: It has the state Running'
---
name: Pending since its creation an hour ago
resource: things.example.invalid
object: { metadata: { creationTimestamp: '2030-01-01T11:00:00Z' }, status: { phase: Pending } }
issue: 'Warning: has the phase Pending'
health: 'Warning: It has the phase Pending'
---
name: An error with a message
resource: things.example.invalid
object: { status: { error: { message: no such class } } }
issue: 'Bad: reports an error'
health: 'Bad: It reports an error: no such class'
---
name: Too few replicas are not green
resource: things.example.invalid
object: { spec: { replicas: 3 }, status: { phase: Running, readyReplicas: 1 } }
health: 'Warning: It has 1 of 3 replicas ready'
---
name: A suspended object is no problem
resource: things.example.invalid
object: { spec: { suspend: true }, status: { conditions: [{ type: Ready, status: 'False' }] } }
health: 'Done: It is suspended'
---
name: A condition of unknown meaning is no evidence
resource: things.example.invalid
object: { status: { conditions: [{ type: Reconciling, status: 'False' }] } }
health: 'Plain: It does not say how it is doing'
---
name: A status that is not a map
resource: things.example.invalid
object: { status: odd }
---
name: A condition that only holds a count
resource: things.example.invalid
object: { status: { conditions: [{ type: example.invalid/IPsAvailable, status: Unknown, message: '55' }] } }
health: 'Plain: It does not say how it is doing'
---
name: A success after a failed attempt
resource: things.example.invalid
object:
  status:
    conditions: [{ type: Succeeded, status: 'True' }]
    retriesStatus: [{ conditions: [{ type: Succeeded, status: 'False', reason: Failed }] }]
health: 'Good: It has the condition Succeeded'
---
name: A parent that the spec no longer has does not count
resource: things.example.invalid
object:
  metadata: { generation: 2 }
  status:
    parents:
      - conditions: [{ type: Accepted, status: 'False', observedGeneration: 1 }]
      - conditions: [{ type: Accepted, status: 'True', observedGeneration: 2 }]
health: 'Good: It has the condition Accepted in parents[1]'
