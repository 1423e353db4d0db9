version: 1
group: cert-manager.io
rules:
  - kinds: [Certificate]
    health:
      - after: status.notAfter
        verdict: Degraded
        cause: has expired
        message: conditions.Issuing.message
      - when: conditions.Issuing.status == 'False' && conditions.Issuing.reason == 'Failed'
        verdict: Degraded
        cause: could not be issued
        message: conditions.Issuing.message
      - when: conditions.Issuing.status == 'True'
        verdict: Progressing
        cause: is being issued
        message: conditions.Issuing.message
        since: conditions.Issuing.lastTransitionTime
      - when: conditions.Ready.status == 'True'
        after: status.renewalTime
        verdict: Progressing
        cause: is past its renewal time
        since: status.renewalTime
    references:
      # cert-manager creates this Secret, so its absence is never the cause.
      - { kind: Secret, name: spec.secretName, optional: true }
    fields:
      - { name: DNS names, value: spec.dnsNames }
      - { name: Expires, value: status.notAfter }
      - { name: Renews, value: status.renewalTime }
      - name: Issuer
        value: "{'kind': spec.issuerRef.?kind.orValue('Issuer'), 'name': spec.issuerRef.name, 'apiVersion': spec.issuerRef.?group.orValue('cert-manager.io') + '/'}"
