# API: fluxcd/source-controller, api/v1
# Flux follows kstatus, so the general rule judges its health.
version: 1
group: source.toolkit.fluxcd.io
rules:
  - kinds: [Bucket, GitRepository, HelmRepository, OCIRepository]
    references:
      - kind: Secret
        name: spec.secretRef.name
      - kind: Secret
        name: spec.certSecretRef.name
      - kind: Secret
        name: spec.proxySecretRef.name
    fields:
      - name: URL
        value: spec.url
      - name: Endpoint
        value: spec.endpoint
      - name: Revision
        value: status.artifact.revision
