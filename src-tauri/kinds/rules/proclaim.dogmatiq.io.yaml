# API: dogmatiq/proclaim, crd
version: 1
group: proclaim.dogmatiq.io
rules:
  - kinds: [DNSSDServiceInstance]
    health:
      - when: conditions.Adopted.status == 'False'
        verdict: Degraded
        cause: is not Adopted
        message: conditions.Adopted.message
      # DNS may answer from a cache for long. The general rule finds the errors.
      - when: conditions.Discoverable.status == 'False' && !status.conditions.exists(c, c.?reason.orValue('').endsWith('Error'))
        verdict: Progressing
        cause: is not Discoverable
        message: conditions.Discoverable.message
      - when: has(conditions.Discoverable) && status.conditions.all(c, c.status == 'True')
        verdict: Healthy
        cause: is Discoverable
