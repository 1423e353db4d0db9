name: A node's disk, with what fills it
resource: nodes
object: { status: { conditions: [{ type: Ready, status: 'True' }] } }
kubelet:
  node:
    fs:
      {
        capacityBytes: 107374182400,
        availableBytes: 21474836480,
        usedBytes: 85899345920,
        inodes: 1000,
        inodesFree: 750,
      }
    runtime: { imageFs: { capacityBytes: 107374182400, usedBytes: 10737418240 } }
  pods:
    - { podRef: { namespace: shop, name: small }, ephemeral-storage: { usedBytes: 4096 } }
    - podRef: { namespace: shop, name: chatty }
      containers: [{ logs: { usedBytes: 52428800 } }]
      ephemeral-storage: { usedBytes: 64424509440 }
health: 'Good: Ready, with 0 pods'
facts:
  - 'Disk / Node file system: 20.0 GiB free of 100.0 GiB [80%]'
  - 'Disk / Inodes: 250 of 1000 [25%]'
  - 'Disk / Images: 10.0 GiB'
  - 'Disk / Pods: 60.0 GiB in logs, writable layers and emptyDir volumes'
  - 'Disk / Other: 10.0 GiB in the system and hostPath volumes'
  - 'Largest pods on disk / shop/chatty: 60.0 GiB (logs 50.0 MiB)'
---
name: A node with a disk of its own for images
resource: nodes
object: { status: { conditions: [{ type: Ready, status: 'True' }] } }
kubelet: { node: { runtime: { imageFs: { capacityBytes: 2048, availableBytes: 512 } } } }
health: 'Good: Ready, with 0 pods'
facts: ['Disk / Image file system: 512 B free of 2.0 KiB [75%]']
