# API: crossplane/crossplane, apis/pkg/v1/conditions.go
version: 1
group: pkg.crossplane.io
rules:
  - kinds: [Configuration, Function, Provider]
    health:
      - when: spec.revisionActivationPolicy == 'Manual' && conditions.Installed.reason == 'InactivePackageRevision'
        verdict: Suspended
        cause: waits for its revision to be activated
      # The previous revision can be Healthy while the new one fails to install.
      - when: conditions.Installed.status == 'False'
        verdict: Progressing
        cause: is not Installed
        message: conditions.Installed.message
        since: conditions.Installed.lastTransitionTime
      - when: conditions.Installed.status == 'True' && !has(conditions.Healthy)
        verdict: Progressing
        cause: reports Healthy=Unknown
        since: conditions.Installed.lastTransitionTime
    fields:
      - name: Package
        value: spec.package
  - kinds: [ConfigurationRevision, FunctionRevision, ProviderRevision]
    health:
      - when: spec.desiredState == 'Inactive'
        verdict: Suspended
        cause: is inactive
