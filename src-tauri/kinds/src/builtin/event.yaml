name: An Event of the core API
resource: events
object:
  type: Warning
  reason: BackOff
  message: restarting
  count: 4
  source: { component: kubelet }
  involvedObject: { kind: Pod, namespace: shop, name: web, fieldPath: 'spec.containers{web}' }
health: 'Warning: BackOff: restarting'
facts: ['Object: Pod web', 'Field path: spec.containers{web}', 'Count: 4', 'Source: kubelet']
---
name: An Event of events.k8s.io, which is part of a series
resource: events.events.k8s.io
object:
  type: Normal
  reason: Scheduled
  note: assigned
  deprecatedCount: 1
  series: { count: 7 }
  reportingController: scheduler
  regarding: { kind: Pod, name: web }
health: 'Plain: Scheduled: assigned'
facts: ['Object: Pod web', 'Count: 7', 'Source: scheduler']
