version: 1
group: kubevirt.io
rules:
  - kinds: [VirtualMachine]
    health:
      - when: status.printableStatus == 'Stopped'
        verdict: Suspended
        cause: is stopped
      - when: status.printableStatus == 'Paused'
        verdict: Suspended
        cause: is paused
    pods: "{'vm.kubevirt.io/name': metadata.name}"
