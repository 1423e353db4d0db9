# Flux follows kstatus, so the general rule judges its health.
version: 1
group: helm.toolkit.fluxcd.io
rules:
  - kinds: [HelmRelease]
    references:
      - kind: ConfigMap
        name: spec.valuesFrom.filter(v, v.kind == 'ConfigMap' && !v.?optional.orValue(false)).map(v, v.name)
      - kind: Secret
        name: spec.valuesFrom.filter(v, v.kind == 'Secret' && !v.?optional.orValue(false)).map(v, v.name)
    fields:
      - name: Chart
        value: spec.chart.spec.chart
      - name: Source
        value: 'has(spec.chartRef) ? spec.chartRef : spec.chart.spec.sourceRef'
      - name: Chart version
        value: status.history[0].chartVersion
