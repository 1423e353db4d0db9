# API: cert-manager/cert-manager, pkg/apis/certmanager/v1/types_certificate.go
version: 1
group: cert-manager.io
rules:
  - kinds: [Certificate]
    health:
      - after: status.notAfter
        verdict: Degraded
        cause: has expired
        message: conditions.Issuing.message
      # The reason is that of the failed or denied request.
      - when: conditions.Issuing.status == 'False'
        verdict: Degraded
        cause: could not be issued
        message: conditions.Issuing.message
      # Only a success clears lastFailureTime.
      - when: conditions.Issuing.status == 'True' && has(status.lastFailureTime)
        verdict: Degraded
        cause: is being issued again after a failure
        message: conditions.Issuing.message
      # This comes before Issuing, whose time starts again with each attempt.
      - when: conditions.Ready.status == 'True'
        after: status.renewalTime
        verdict: Progressing
        cause: is past its renewal time
        message: conditions.Issuing.message
        since: status.renewalTime
      - when: conditions.Issuing.status == 'True'
        verdict: Progressing
        cause: is being issued
        message: conditions.Issuing.message
        since: conditions.Issuing.lastTransitionTime
    references:
      # cert-manager creates this Secret, so its absence is never the cause.
      - { kind: Secret, name: spec.secretName, optional: true }
    fields:
      - { name: DNS names, value: spec.dnsNames }
      - { name: Expires, value: status.notAfter }
      - { name: Renews, value: status.renewalTime }
      - name: Issuer
        value: "{'kind': spec.issuerRef.?kind.orValue('Issuer'), 'name': spec.issuerRef.name, 'apiVersion': spec.issuerRef.?group.orValue('cert-manager.io') + '/'}"
    # As `cmctl renew` does: cert-manager/cmctl, pkg/renew
    actions:
      - name: Renew
        description: Has the certificate issued again now. That counts against the issuer's rate limits.
        when: "!has(conditions.Issuing) || conditions.Issuing.status != 'True'"
        patch: >-
          {'status': {'conditions': status.?conditions.orValue([]).filter(c, c.type != 'Issuing') + [{
          'type': 'Issuing', 'status': 'True', 'reason': 'ManuallyTriggered',
          'message': 'Certificate re-issuance manually triggered',
          'lastTransitionTime': now, 'observedGeneration': metadata.generation}]}}
