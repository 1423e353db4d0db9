# API: 3scale/3scale-operator, apis/capabilities/v1beta1/developeruser_types.go
version: 1
group: capabilities.3scale.net
rules:
  - kinds: [ActiveDoc, DeveloperUser, Product]
    health:
      - when: conditions.Orphan.status == 'True'
        verdict: Degraded
        cause: refers to an object that does not exist
        message: conditions.Orphan.message
