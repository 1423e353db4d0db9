name: Good conditions
resource: things.example.invalid
object:
  spec: { minReadySeconds: 5, nested: { a: b } }
  status: { conditions: [{ type: Ready, status: 'True', reason: Done }, { type: Stalled, status: 'False' }] }
health: 'Good: Its conditions are good'
facts: ['Spec / Min ready seconds: 5', 'Conditions / Ready: True · Done']
---
name: Ready is preferred to any other condition
resource: things.example.invalid
object:
  status:
    conditions:
      - { type: Degraded, status: 'True' }
      - { type: Ready, status: Unknown, reason: Waiting, message: for its database }
issue: 'Warning: is not known to be Ready'
health: 'Warning: It is not known to be Ready: Waiting: for its database'
---
name: A health in place of conditions
resource: things.example.invalid
object: { status: { health: { status: Degraded } } }
issue: 'Bad: has the health Degraded'
health: 'Bad: It has the health Degraded'
---
name: A condition of unknown meaning is no evidence
resource: things.example.invalid
object: { status: { conditions: [{ type: Reconciling, status: 'False' }] } }
health: 'Plain: It does not say how it is doing'
---
name: A status that is not a map
resource: things.example.invalid
object: { status: odd }
