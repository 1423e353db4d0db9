name: A quota compares amounts in any unit, and a limit of zero is not used up
resource: resourcequotas
object:
  spec: { hard: { pods: '4', requests.memory: 2Gi, services.nodeports: '0', secrets: '9' }, scopes: [BestEffort] }
  status: { used: { pods: '4', requests.memory: 512Mi, services.nodeports: '0' } }
health: 'Warning: Used up: pods'
facts:
  - 'Scopes: BestEffort'
  - 'Resources / pods: 4 of 4 [100%]'
  - 'Resources / requests.memory: 512Mi of 2Gi [25%]'
  - 'Resources / services.nodeports: 0 of 0'
  - 'Resources / secrets: 9 (usage not reported yet)'
---
name: A limit of zero is exceeded by what existed before it
resource: resourcequotas
object: { spec: { hard: { pods: '0' } }, status: { used: { pods: '3' } } }
health: 'Warning: Used up: pods'
---
name: A LimitRange has a card for each type
resource: limitranges
object: { spec: { limits: [{ type: Container, min: { cpu: 10m }, default: { cpu: '1', memory: 1Gi } }] } }
facts: ["Container / cpu: Min 10m\nDefault limit 1", 'Container / memory: Default limit 1Gi']
