# API: kubernetes-sigs/cluster-api, api/core/v1beta2
version: 1
group: cluster.x-k8s.io
rules:
  - kinds: [Cluster]
    health:
      # A Cluster stays Available while enough of its Machines are.
      - when: conditions.Available.status == 'True' && !spec.?paused.orValue(false) && conditions.ControlPlaneMachinesReady.status != 'True'
        verdict: Progressing
        cause: has control plane Machines that are not ready
        message: conditions.ControlPlaneMachinesReady.message
        since: conditions.ControlPlaneMachinesReady.lastTransitionTime
      - when: conditions.Available.status == 'True' && !spec.?paused.orValue(false) && conditions.WorkerMachinesReady.status != 'True'
        verdict: Progressing
        cause: has worker Machines that are not ready
        message: conditions.WorkerMachinesReady.message
        since: conditions.WorkerMachinesReady.lastTransitionTime
    fields:
      # Since v1beta2, a reference has an apiGroup instead of an apiVersion.
      - name: Control plane
        value: "has(spec.controlPlaneRef.apiGroup) ? {'apiVersion': spec.controlPlaneRef.apiGroup + '/', 'kind': spec.controlPlaneRef.kind, 'name': spec.controlPlaneRef.name} : spec.controlPlaneRef"
      - name: Infrastructure
        value: "has(spec.infrastructureRef.apiGroup) ? {'apiVersion': spec.infrastructureRef.apiGroup + '/', 'kind': spec.infrastructureRef.kind, 'name': spec.infrastructureRef.name} : spec.infrastructureRef"
  - kinds: [Machine]
    health:
      # Before v1beta2, Ready does not include the node.
      - when: status.phase == 'Running' && conditions.Ready.status == 'True' && conditions.NodeHealthy.status == 'False'
        verdict: Degraded
        cause: has an unhealthy node
        message: conditions.NodeHealthy.message
    fields:
      - name: Infrastructure
        value: "has(spec.infrastructureRef.apiGroup) ? {'apiVersion': spec.infrastructureRef.apiGroup + '/', 'kind': spec.infrastructureRef.kind, 'name': spec.infrastructureRef.name} : spec.infrastructureRef"
  - kinds: [MachineHealthCheck]
    health:
      - when: conditions.Paused.status == 'True'
        verdict: Suspended
        cause: is paused
      - when: conditions.RemediationAllowed.status == 'False'
        verdict: Degraded
        cause: may not remediate
        message: conditions.RemediationAllowed.message
      - when: status.?currentHealthy.orValue(0) < status.expectedMachines
        verdict: Degraded
        cause: has unhealthy Machines
        message: string(status.?currentHealthy.orValue(0)) + ' of ' + string(status.expectedMachines) + ' are healthy'
      - when: status.currentHealthy == status.expectedMachines
        verdict: Healthy
        cause: has only healthy Machines
