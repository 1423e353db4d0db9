name: A default class says so
resource: storageclasses.storage.k8s.io
object:
  metadata: { annotations: { storageclass.kubernetes.io/is-default-class: 'true' } }
  allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: [a, b] }] }]
health: 'Plain: The default for claims without a storageClassName'
facts: ['Allow volume expansion: false', 'Allowed topologies: zone in [a, b]']
