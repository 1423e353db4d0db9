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
      - when: conditions.ContinuousArchiving.status == 'False'
        verdict: Degraded
        cause: cannot archive its WAL
        message: conditions.ContinuousArchiving.message
      - when: conditions.LastBackupSucceeded.reason == 'LastBackupFailed'
        verdict: Degraded
        cause: has a failed backup
        message: conditions.LastBackupSucceeded.message
    pods: "{'cnpg.io/cluster': metadata.name, 'cnpg.io/podRole': 'instance'}"
    fields:
      - name: Primary
        value: "{'apiVersion': 'v1', 'kind': 'Pod', 'name': status.currentPrimary}"
  - kinds: [Backup]
    health:
      - when: status.phase in ['started', 'running', 'finalizing']
        verdict: Progressing
        cause: is running
