# API: fluxcd/kustomize-controller, api/v1/kustomization_types.go
# Flux follows kstatus, so the general rule judges its health.
version: 1
group: kustomize.toolkit.fluxcd.io
rules:
  - kinds: [Kustomization]
    references:
      - kind: Secret
        name: spec.decryption.secretRef.name
      - kind: Secret
        name: spec.kubeConfig.secretRef.name
      - kind: ConfigMap
        name: spec.postBuild.substituteFrom.filter(v, v.kind == 'ConfigMap' && !v.?optional.orValue(false)).map(v, v.name)
      - kind: Secret
        name: spec.postBuild.substituteFrom.filter(v, v.kind == 'Secret' && !v.?optional.orValue(false)).map(v, v.name)
    fields:
      - name: Source
        value: spec.sourceRef
      - name: Path
        value: spec.path
      - name: Applied revision
        value: status.lastAppliedRevision
