# API: minio/operator, pkg/controller
version: 1
group: minio.min.io
rules:
  - kinds: [Tenant]
    health:
      - when: status.healthStatus == 'red'
        verdict: Degraded
        cause: reports health red
        message: status.healthMessage
      - when: status.currentState == 'Initialized' && status.?healthStatus.orValue('green') == 'green'
        verdict: Healthy
        cause: is Initialized
      # The operator has these states for a spec that it refuses.
      - when: status.currentState.matches('not controlled|already exists|not set properly|Different versions|Not Allowed')
        verdict: Degraded
        cause: cannot be reconciled
        message: status.currentState
    pods: "{'v1.min.io/tenant': metadata.name}"
