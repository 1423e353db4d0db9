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
health: 'Warning: Ready, SchedulingDisabled, with 1 pod (max 110)'
verdict: Suspended
facts:
  - 'Addresses: 192.0.2.9 (InternalIP)'
  - 'Instance type: large'
  - 'Zone: a'
  - 'Taints: gpu:NoSchedule'
  - 'CPU: 250m requested · 4000m allocatable'
  - 'System info / Kubelet version: v1.34.0'
  - 'System info / Container runtime: containerd'
  - 'System info / OS image: Debian'
  - 'System info / Kernel version: 6'
  - 'System info / Architecture: arm64'
  - 'Pod CIDRs: 10.0.0.0/24'
  - 'Provider ID: vm-1'
---
name: A node under memory pressure
resource: nodes
object:
  metadata: { namespace: '' }
  status: { conditions: [{ type: Ready, status: 'True' }, { type: MemoryPressure, status: 'True' }] }
issue: 'Bad: reports MemoryPressure=True'
health: 'Bad: Reports MemoryPressure=True'
---
name: A node without conditions is not called ready
resource: nodes
object: { metadata: { namespace: '' } }
health: 'Plain: The kubelet has not reported yet'
---
name: A node that has stopped reporting
resource: nodes
object:
  { metadata: { namespace: '' }, status: { conditions: [{ type: Ready, status: Unknown, reason: NodeStatusUnknown }] } }
issue: 'Bad: has stopped reporting'
health: "Bad: Has stopped reporting\nNodeStatusUnknown"
---
name: A new node has two minutes to become ready
resource: nodes
object:
  metadata: { namespace: '', creationTimestamp: '2030-01-01T11:59:00Z' }
  status: { conditions: [{ type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:59:00Z' }] }
health: 'Warning: Joining the cluster'
