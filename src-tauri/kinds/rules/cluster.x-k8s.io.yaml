version: 1
group: cluster.x-k8s.io
rules:
  - kinds: [Cluster]
    fields:
      - name: Control plane
        value: spec.controlPlaneRef
      - name: Infrastructure
        value: spec.infrastructureRef
  - kinds: [Machine]
    fields:
      - name: Infrastructure
        value: spec.infrastructureRef
  - kinds: [MachineHealthCheck]
    health:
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
