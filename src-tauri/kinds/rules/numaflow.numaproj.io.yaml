# API: numaproj/numaplane, docs/getting-started.md
version: 1
group: numaflow.numaproj.io
rules:
  - kinds: [InterStepBufferService, MonoVertex, Pipeline]
    health:
      # Numaplane sets this label on a new version that has failed its assessment.
      - when: metadata.labels['numaplane.numaproj.io/progressive-result-state'] == 'failed'
        verdict: Degraded
        cause: has failed its progressive upgrade
