# API: cloudnative-pg/cloudnative-pg, api/v1
version: 1
group: postgresql.cnpg.io
rules:
  - kinds: [Cluster]
    health:
      - when: metadata.annotations['cnpg.io/hibernation'] == 'on'
        verdict: Suspended
        cause: is hibernated
      - when: metadata.annotations['cnpg.io/reconciliationLoop'] == 'disabled'
        verdict: Suspended
        cause: has its reconciliation disabled
      - when: metadata.annotations['cnpg.io/fencedInstances'].matches('[*]')
        verdict: Suspended
        cause: has all its instances fenced
      - when: conditions.ContinuousArchiving.status == 'False'
        verdict: Degraded
        cause: cannot archive its WAL
        message: conditions.ContinuousArchiving.message
      - when: conditions.LastBackupSucceeded.reason == 'LastBackupFailed'
        verdict: Degraded
        cause: has a failed backup
        message: conditions.LastBackupSucceeded.message
      # Ready only repeats the phase.
      - when: conditions.Ready.status == 'True' && status.?readyInstances.orValue(0) < status.instances
        verdict: Degraded
        cause: has instances that are not ready
        message: string(status.?readyInstances.orValue(0)) + ' of ' + string(status.instances) + ' are ready'
      - when: conditions.Ready.status == 'True' && conditions.ConsistentSystemID.status == 'False'
        verdict: Degraded
        cause: has instances that do not report one system ID
        message: conditions.ConsistentSystemID.message
      - when: conditions.Ready.status == 'True' && status.managedRolesStatus.cannotReconcile.exists(role, true)
        verdict: Degraded
        cause: cannot reconcile a managed role
        message: "status.managedRolesStatus.cannotReconcile.map(role, role + ': ' + status.managedRolesStatus.cannotReconcile[role].join(', '))[0]"
    pods: "{'cnpg.io/cluster': metadata.name, 'cnpg.io/podRole': 'instance'}"
    fields:
      - name: Primary
        value: "{'apiVersion': 'v1', 'kind': 'Pod', 'name': status.currentPrimary}"
  - kinds: [Backup]
    health:
      - when: status.phase in ['started', 'running', 'finalizing']
        verdict: Progressing
        cause: is running
  - kinds: [Database, Publication, Subscription]
    health:
      - when: status.applied
        verdict: Healthy
        cause: is applied
      - when: '!status.applied'
        verdict: Degraded
        cause: could not be applied
        message: status.message
