# Flux follows kstatus, so the general rule judges its health.
version: 1
group: source.toolkit.fluxcd.io
rules:
  - kinds: [Bucket, GitRepository, HelmRepository, OCIRepository]
    references:
      - kind: Secret
        name: spec.secretRef.name
    fields:
      - name: URL
        value: spec.url
      - name: Revision
        value: status.artifact.revision
