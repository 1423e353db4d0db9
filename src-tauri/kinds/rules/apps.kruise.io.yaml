# API: openkruise/kruise, apis/apps/v1alpha1
version: 1
group: apps.kruise.io
rules:
  - kinds: [DaemonSet]
    health:
      - when: spec.updateStrategy.rollingUpdate.paused
        verdict: Suspended
        cause: is paused
      - when: status.numberReady == 0 && status.desiredNumberScheduled > 0
        verdict: Degraded
        cause: has no ready pod
      - when: status.updatedNumberScheduled < status.desiredNumberScheduled
        verdict: Progressing
        cause: is rolling out
      - when: status.numberReady < status.desiredNumberScheduled
        verdict: Progressing
        cause: has too few ready pods
      - when: status.numberReady > 0
        verdict: Healthy
        cause: has all its pods ready
    pods: spec.selector
  - kinds: [CloneSet, StatefulSet]
    health:
      - when: spec.updateStrategy.paused || spec.updateStrategy.rollingUpdate.paused
        verdict: Suspended
        cause: is paused
      # A true condition reports a failure, which the general rule finds.
      - when: status.updatedReplicas < status.replicas && !status.?conditions.orValue([]).exists(c, c.status == 'True')
        verdict: Progressing
        cause: is rolling out
    pods: spec.selector
  - kinds: [BroadcastJob]
    health:
      # Its failure policy may let it complete, or pause it, after a pod has failed.
      - when: status.failed > 0 && status.phase in ['completed', 'paused']
        verdict: Degraded
        cause: has failed pods
      - when: status.phase == 'running'
        verdict: Progressing
        cause: is running
