# API: kubernetes-sigs/gateway-api, apis/v1/gateway_types.go
version: 1
group: gateway.networking.k8s.io
rules:
  - kinds: [Gateway]
    health:
      # The API server gives a new Gateway conditions that are dated 1970.
      - when: conditions.Accepted.status == 'Unknown' && conditions.Accepted.lastTransitionTime == '1970-01-01T00:00:00Z'
        verdict: Progressing
        cause: is waiting for its controller
        since: metadata.creationTimestamp
      - when: status.listeners.exists(l, l.conditions.exists(c, c.type == 'Accepted' && c.status == 'False'))
        verdict: Degraded
        cause: has a listener that is not Accepted
        message: "status.listeners.map(l, l.conditions.filter(c, c.type == 'Accepted' && c.status == 'False').map(c, l.name + ': ' + c.?message.orValue('')).join('')).filter(m, m != '').join('; ')"
      # Accepted may be true with this reason.
      - when: conditions.Accepted.reason == 'ListenersNotValid'
        verdict: Degraded
        cause: has listeners that are not valid
        message: conditions.Accepted.message
      # A Gateway that is only accepted carries no traffic yet.
      - when: conditions.Accepted.status == 'True' && !has(conditions.Programmed) && !has(conditions.Ready)
        verdict: Progressing
        cause: is not Programmed
        since: conditions.Accepted.lastTransitionTime
      - when: conditions.Accepted.status == 'True' && conditions.Programmed.reason == 'AddressNotAssigned'
        verdict: Progressing
        cause: has no address
        message: conditions.Programmed.message
        since: conditions.Programmed.lastTransitionTime
    references:
      - kind: Secret
        name: spec.listeners.filter(l, l.?tls.?certificateRefs.orValue([]).size() > 0 && l.tls.?mode.orValue('Terminate') == 'Terminate').map(l, l.tls.certificateRefs[0]).filter(r, r.?kind.orValue('Secret') == 'Secret' && r.?namespace.orValue(metadata.namespace) == metadata.namespace).map(r, r.name)
    fields:
      - name: Class
        value: "{'apiVersion': 'gateway.networking.k8s.io/v1', 'kind': 'GatewayClass', 'name': spec.gatewayClassName}"
      - name: Addresses
        value: status.addresses.map(a, a.value)
