# API: kubevirt/kubevirt, staging/src/kubevirt.io/api/core/v1/types.go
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
      # Ready is false meanwhile, with a reason that does not tell this from a failure.
      - when: status.printableStatus in ['Starting', 'Stopping'] && !has(conditions.Failure)
        verdict: Progressing
        cause: is starting or stopping
        since: conditions.Ready.lastTransitionTime
    pods: "{'vm.kubevirt.io/name': metadata.name}"
