# API: fluxcd/helm-controller, api/v2
version: 1
group: helm.toolkit.fluxcd.io
rules:
  - kinds: [HelmRelease]
    health:
      # It is Ready after a failed test only if its spec says to ignore that.
      - when: conditions.Ready.status == 'True' && conditions.TestSuccess.status == 'False' && !has(conditions.Reconciling) && !spec.?suspend.orValue(false)
        verdict: Healthy
        cause: is Ready, and ignores its failed tests
    references:
      - kind: ConfigMap
        name: spec.valuesFrom.filter(v, v.kind == 'ConfigMap' && !v.?optional.orValue(false)).map(v, v.name)
      - kind: Secret
        name: spec.valuesFrom.filter(v, v.kind == 'Secret' && !v.?optional.orValue(false)).map(v, v.name)
      - kind: Secret
        name: spec.kubeConfig.secretRef.name
    fields:
      - name: Chart
        value: spec.chart.spec.chart
      - name: Source
        value: 'has(spec.chartRef) ? spec.chartRef : spec.chart.spec.sourceRef'
      - name: Chart version
        value: status.history[0].chartVersion
