version: 1
group: pkg.crossplane.io
rules:
  - kinds: [Configuration, Function, Provider]
    health:
      # The previous revision can be Healthy while the new one fails to install.
      - when: conditions.Installed.status == 'False'
        verdict: Progressing
        cause: is not Installed
        message: conditions.Installed.message
        since: conditions.Installed.lastTransitionTime
    fields:
      - name: Package
        value: spec.package
