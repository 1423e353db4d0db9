name: A cordoned node, with the requests of its pods
resource: nodes
object:
  metadata: { namespace: '', labels: { node.kubernetes.io/instance-type: large, topology.kubernetes.io/zone: a } }
  spec: { unschedulable: true, podCIDRs: [10.0.0.0/24], providerID: vm-1, taints: [{ key: gpu, effect: NoSchedule }] }
  status:
    addresses: [{ type: InternalIP, address: 192.0.2.9 }]
    allocatable: { cpu: '4', memory: 8Gi, pods: '110' }
    conditions: [{ type: Ready, status: 'True' }]
    nodeInfo:
      {
        kubeletVersion: v1.34.0,
        containerRuntimeVersion: containerd,
        osImage: Debian,
        kernelVersion: '6',
        architecture: arm64,
      }
cluster:
  pods: [{ spec: { containers: [{ resources: { requests: { cpu: 250m } } }] } }]
health: 'Warning: It is ready and cordoned, with 1 pod of 110 at most'
verdict: Suspended
facts:
  - 'Addresses: 192.0.2.9 (InternalIP)'
  - 'Machine: large in a'
  - 'Taints: gpu:NoSchedule'
  - 'CPU: 250m requested · 4000m allocatable'
  - 'System / Kubelet: v1.34.0'
  - 'System / Runtime: containerd'
  - 'System / System: Debian'
  - 'System / Kernel: 6'
  - 'System / Architecture: arm64'
  - 'System / Pod addresses: 10.0.0.0/24'
  - "System / Provider's id: vm-1"
---
name: A node under memory pressure
resource: nodes
object:
  metadata: { namespace: '' }
  status: { conditions: [{ type: Ready, status: 'True' }, { type: MemoryPressure, status: 'True' }] }
issue: 'Bad: has the condition MemoryPressure'
health: 'Bad: It has the condition MemoryPressure'
---
name: A node without conditions is not called ready
resource: nodes
object: { metadata: { namespace: '' } }
health: 'Plain: It has not reported yet'
---
name: A node that has stopped reporting
resource: nodes
object:
  { metadata: { namespace: '' }, status: { conditions: [{ type: Ready, status: Unknown, reason: NodeStatusUnknown }] } }
issue: 'Bad: has stopped reporting'
health: 'Bad: It has stopped reporting: NodeStatusUnknown'
---
name: A new node has two minutes to become ready
resource: nodes
object:
  metadata: { namespace: '', creationTimestamp: '2030-01-01T11:59:00Z' }
  status: { conditions: [{ type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:59:00Z' }] }
health: 'Warning: It is joining the cluster'
