# API: external-secrets/external-secrets, apis/externalsecrets
version: 1
group: external-secrets.io
rules:
  - kinds: [ExternalSecret]
    health:
      # With the creation policy Merge, it is Ready even though it wrote nothing.
      - when: conditions.Ready.reason == 'SecretMissing'
        verdict: Degraded
        cause: has no Secret to merge into
        message: conditions.Ready.message
    references:
      - kind: Secret
        name: spec.?target.?name.orValue(metadata.name)
        optional: true
    fields:
      - name: Store
        value: "{'apiVersion': 'external-secrets.io/v1', 'kind': spec.secretStoreRef.?kind.orValue('SecretStore'), 'name': spec.secretStoreRef.name}"
      - name: Refreshed
        value: status.refreshTime
    actions:
      - name: Refresh
        description: Reads the values from the store again now.
        # With this policy, the controller ignores a change of the annotations.
        when: spec.?refreshPolicy.orValue('') != 'CreatedOnce'
        patch: "{'metadata': {'annotations': {'force-sync': now}}}"
  - kinds: [ClusterExternalSecret]
    health:
      - when: size(status.failedNamespaces) > 0
        verdict: Degraded
        cause: has failed in some namespaces
        message: "status.failedNamespaces.map(n, n.namespace + ': ' + n.?reason.orValue('')).join('; ')"
      # Older versions append a condition for each change, and the last one holds.
      - when: status.conditions[size(status.conditions) - 1].type == 'Ready' && conditions.Ready.status == 'True'
        verdict: Healthy
        cause: is Ready
