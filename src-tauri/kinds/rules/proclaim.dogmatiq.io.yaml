version: 1
group: proclaim.dogmatiq.io
rules:
  - kinds: [DNSSDServiceInstance]
    health:
      - when: conditions.Adopted.status == 'False'
        verdict: Degraded
        cause: is not Adopted
        message: conditions.Adopted.message
