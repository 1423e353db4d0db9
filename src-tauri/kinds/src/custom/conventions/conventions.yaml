name: Good conditions
resource: things.example.invalid
object: { status: { conditions: [{ type: Ready, status: 'True', reason: Done }, { type: Stalled, status: 'False' }] } }
health: 'Good: Ready'
facts: ['Conditions / Ready: True Done']
---
name: A failure outranks progress
resource: things.example.invalid
object:
  { status: { conditions: [{ type: Degraded, status: 'True' }, { type: Ready, status: Unknown, reason: Waiting }] } }
issue: 'Bad: reports Degraded=True'
health: 'Bad: Reports Degraded=True'
---
name: Progress is no problem at first
resource: things.example.invalid
object:
  {
    status:
      { conditions: [{ type: Ready, status: 'False', reason: Creating, lastTransitionTime: '2030-01-01T11:59:00Z' }] },
  }
health: "Warning: Not Ready\nCreating"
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
issue: 'Warning: reports Ready=Unknown'
health: "Warning: Reports Ready=Unknown\nWaiting: for its database"
---
name: A negated type is bad when true
resource: things.example.invalid
object: { status: { conditions: [{ type: NotReady, status: 'True' }] } }
issue: 'Bad: reports NotReady=True'
health: 'Bad: Reports NotReady=True'
---
name: Failover is no failure
resource: things.example.invalid
object: { status: { conditions: [{ type: FailoverReady, status: 'True' }] } }
health: 'Good: Reports FailoverReady=True'
---
name: A ready object that no longer syncs
resource: things.example.invalid
object:
  {
    status:
      { conditions: [{ type: Ready, status: 'True' }, { type: Synced, status: 'False', reason: ReconcileError }] },
  }
issue: 'Bad: reports Synced=False'
health: "Bad: Reports Synced=False\nReconcileError"
---
name: A ready object with an optional part that is off
resource: things.example.invalid
object:
  {
    status:
      { conditions: [{ type: Ready, status: 'True' }, { type: MetricsReady, status: 'False', reason: Disabled }] },
  }
health: 'Good: Ready'
---
name: A Ready of an earlier generation
resource: things.example.invalid
object:
  { metadata: { generation: 3 }, status: { conditions: [{ type: Ready, status: 'True', observedGeneration: 2 }] } }
health: "Warning: Waiting for its controller\nobservedGeneration is 2, but generation is 3"
---
name: A status of an earlier generation
resource: things.example.invalid
object: { metadata: { generation: 3 }, status: { observedGeneration: '1', phase: Running } }
health: "Warning: Waiting for its controller\nobservedGeneration is 1, but generation is 3"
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
health: 'Good: Ready'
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
issue: 'Bad: reports ResolvedRefs=False in listeners[https]'
health: "Bad: Reports ResolvedRefs=False in listeners[https]\nInvalidCertificateRef"
---
name: A phase in place of conditions
resource: things.example.invalid
object: { status: { phase: Failed, message: no space } }
issue: 'Bad: reports phase Failed'
health: "Bad: Reports phase Failed\nno space"
---
name: A health in place of conditions
resource: things.example.invalid
object: { status: { health: { status: Degraded } } }
issue: 'Bad: reports health.status Degraded'
health: 'Bad: Reports health.status Degraded'
---
name: An earlier failure does not count
resource: things.example.invalid
object: { status: { state: Running, lastRun: { state: Failed }, previousState: Error } }
health: 'Good: Reports state Running'
---
name: Pending since its creation an hour ago
resource: things.example.invalid
object: { metadata: { creationTimestamp: '2030-01-01T11:00:00Z' }, status: { phase: Pending } }
issue: 'Warning: reports phase Pending'
health: 'Warning: Reports phase Pending'
---
name: An error with a message
resource: things.example.invalid
object: { status: { error: { message: no such class } } }
issue: 'Bad: reports an error'
health: "Bad: Reports an error\nno such class"
---
name: Too few replicas are not green
resource: things.example.invalid
object: { spec: { replicas: 3 }, status: { phase: Running, readyReplicas: 1 } }
health: 'Warning: Has 1 of 3 replicas ready'
---
name: A suspended object is no problem
resource: things.example.invalid
object: { spec: { suspend: true }, status: { conditions: [{ type: Ready, status: 'False' }] } }
health: 'Done: Suspended'
---
name: A condition of unknown meaning is no evidence
resource: things.example.invalid
object: { status: { conditions: [{ type: Reconciling, status: 'False' }] } }
health: 'Plain: Reports no health status'
---
name: A status that is not a map
resource: things.example.invalid
object: { status: odd }
---
name: A condition that only holds a count
resource: things.example.invalid
object: { status: { conditions: [{ type: example.invalid/IPsAvailable, status: Unknown, message: '55' }] } }
health: 'Plain: Reports no health status'
---
name: A success after a failed attempt
resource: things.example.invalid
object:
  status:
    conditions: [{ type: Succeeded, status: 'True' }]
    retriesStatus: [{ conditions: [{ type: Succeeded, status: 'False', reason: Failed }] }]
health: 'Good: Reports Succeeded=True'
---
name: A parent that the spec no longer has does not count
resource: things.example.invalid
object:
  metadata: { generation: 2 }
  status:
    parents:
      - conditions: [{ type: Accepted, status: 'False', observedGeneration: 1 }]
      - conditions: [{ type: Accepted, status: 'True', observedGeneration: 2 }]
health: 'Good: Reports Accepted=True in parents[1]'
