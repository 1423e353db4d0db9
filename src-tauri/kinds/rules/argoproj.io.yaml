# API: argoproj/argo-cd, pkg/apis/application/v1alpha1/types.go
# API: argoproj/argo-rollouts, pkg/apis/rollouts/v1alpha1
# API: argoproj/argo-workflows, pkg/apis/workflow/v1alpha1
version: 1
group: argoproj.io
rules:
  - kinds: [Application]
    health:
      # An Application's conditions have no status. Each one that is present holds.
      - when: status.conditions.exists(c, c.type.endsWith('Error'))
        verdict: Degraded
        cause: has an error
        message: "status.conditions.filter(c, c.type.endsWith('Error')).map(c, c.type + ': ' + c.?message.orValue('')).join('; ')"
      - when: status.health.status == 'Degraded'
        verdict: Degraded
        cause: reports health Degraded
        message: status.health.message
      - when: status.operationState.phase in ['Failed', 'Error'] && status.sync.status != 'Synced'
        verdict: Degraded
        cause: failed to sync
        message: status.operationState.message
      # An Application is Synced even if a hook failed after its resources were applied.
      - when: status.operationState.phase in ['Failed', 'Error'] && status.operationState.syncResult.?revision.orValue('') == status.sync.?revision.orValue('') && status.operationState.syncResult.resources.exists(r, has(r.hookType) && r.?hookPhase.orValue('') in ['Failed', 'Error'])
        verdict: Degraded
        cause: has a failed sync hook
        message: status.operationState.message
      - when: has(spec.sourceHydrator) && status.sourceHydrator.currentOperation.phase == 'Failed'
        verdict: Degraded
        cause: failed to hydrate its source
        message: status.sourceHydrator.currentOperation.message
      - when: status.operationState.phase == 'Running'
        verdict: Progressing
        cause: is syncing
        message: status.operationState.message
        since: status.operationState.startedAt
      - when: status.health.status == 'Missing'
        verdict: Degraded
        cause: reports health Missing
      - when: status.health.status == 'Suspended'
        verdict: Suspended
        cause: reports health Suspended
      - when: status.health.status == 'Progressing'
        verdict: Progressing
        cause: reports health Progressing
        since: status.health.lastTransitionTime
      - when: status.sync.status == 'OutOfSync'
        verdict: Progressing
        cause: is OutOfSync
      - when: status.health.status == 'Healthy' && status.sync.status == 'Synced'
        verdict: Healthy
        cause: is Synced and Healthy
      - verdict: Unknown
        cause: has no known health or sync status
    fields:
      - name: Project
        value: spec.project
      - name: Repository
        value: 'has(spec.sources) ? spec.sources.map(s, s.repoURL) : spec.source.repoURL'
      - name: Path
        value: spec.source.path
      - name: Target revision
        value: spec.source.targetRevision
      - name: Sync status
        value: status.sync.status
      - name: Revision
        value: status.sync.revision
  - kinds: [ApplicationSet]
    health:
      - when: conditions.ErrorOccurred.status == 'True'
        verdict: Degraded
        cause: has an error
        message: conditions.ErrorOccurred.message
      - when: conditions.RolloutProgressing.status == 'True'
        verdict: Progressing
        cause: is rolling out
        message: conditions.RolloutProgressing.message
      - when: conditions.ResourcesUpToDate.status == 'True'
        verdict: Healthy
        cause: has its Applications up to date
        message: conditions.ResourcesUpToDate.message
  - kinds: [Rollout]
    health:
      - when: status.abort
        verdict: Degraded
        cause: was aborted
        message: status.message
      - when: status.phase == 'Degraded'
        verdict: Degraded
        cause: reports phase Degraded
        message: status.message
      - when: conditions.InvalidSpec.status == 'True'
        verdict: Degraded
        cause: has an invalid spec
        message: conditions.InvalidSpec.message
      - when: conditions.Progressing.reason == 'ProgressDeadlineExceeded'
        verdict: Degraded
        cause: exceeded its progress deadline
        message: conditions.Progressing.message
      - when: conditions.ReplicaFailure.status == 'True'
        verdict: Degraded
        cause: cannot create or delete a pod
        message: conditions.ReplicaFailure.message
      - when: status.phase == 'Paused' || spec.paused || size(status.pauseConditions) > 0
        verdict: Suspended
        cause: is paused
        message: status.message
      - when: metadata.annotations['rollout.argoproj.io/workload-generation'] != status.workloadObservedGeneration
        verdict: Progressing
        cause: is waiting for its controller
      - when: status.phase == 'Healthy'
        verdict: Healthy
        cause: reports phase Healthy
      - when: status.phase == 'Progressing' || status.updatedReplicas < status.replicas
        verdict: Progressing
        cause: is rolling out
        message: status.message
    pods: spec.selector
    references:
      - kind: Service
        name: spec.strategy.canary.stableService
      - kind: Service
        name: spec.strategy.canary.canaryService
      - kind: Service
        name: spec.strategy.blueGreen.activeService
      - kind: Service
        name: spec.strategy.blueGreen.previewService
    fields:
      - name: Workload
        value: spec.workloadRef
      - name: Step
        value: string(status.currentStepIndex) + ' of ' + string(size(spec.strategy.canary.steps))
    # As `kubectl argo rollouts` does: argoproj/argo-rollouts, pkg/kubectl-argo-rollouts/cmd
    actions:
      - name: Promote
        description: Ends the current pause, or skips the current step.
        when: >-
          !status.?abort.orValue(false) && (spec.?paused.orValue(false) || size(status.?pauseConditions.orValue([])) > 0
          || status.currentStepIndex < size(spec.strategy.canary.steps))
        patch: >-
          [size(status.?pauseConditions.orValue([])) > 0 ? {'pauseConditions': null}
          : has(status.currentStepIndex) && status.currentStepIndex < size(spec.?strategy.?canary.?steps.orValue([]))
          ? {'currentStepIndex': status.currentStepIndex + 1} : {}]
          .map(s, spec.?paused.orValue(false) ? {'spec': {'paused': false}, 'status': s} : {'status': s})[0]
      - name: Promote fully
        description: Skips all remaining steps, pauses and analyses.
        when: '!status.?abort.orValue(false) && status.currentPodHash != status.stableRS'
        patch: >-
          spec.?paused.orValue(false) ? {'spec': {'paused': false}, 'status': {'promoteFull': true}}
          : {'status': {'promoteFull': true}}
      - name: Abort
        description: Stops the update, and sends all traffic back to the stable version.
        when: '!status.?abort.orValue(false) && status.currentPodHash != status.stableRS'
        patch: "{'status': {'abort': true}}"
      - name: Retry
        description: Starts the aborted update again.
        when: status.abort
        patch: "{'status': {'abort': false}}"
  - kinds: [Workflow]
    health:
      # A Workflow that ends while it is suspended keeps spec.suspend.
      - when: status.phase in ['Failed', 'Error']
        verdict: Degraded
        cause: has failed
        message: status.message
      - when: spec.suspend
        verdict: Suspended
        cause: is suspended
      - when: status.phase == 'Running' && status.nodes.exists(id, status.nodes[id].type == 'Suspend' && status.nodes[id].phase == 'Running')
        verdict: Suspended
        cause: waits at a suspend step
      - when: status.phase == 'Running'
        verdict: Progressing
        cause: is running
    pods: "{'workflows.argoproj.io/workflow': metadata.name}"
    fields:
      - name: Progress
        value: status.progress
  - kinds: [AnalysisRun, Experiment]
    health:
      - when: status.phase == 'Running'
        verdict: Progressing
        cause: is running
      - when: status.phase == 'Inconclusive'
        verdict: Unknown
        cause: is inconclusive
        message: status.message
      - when: status.phase == 'Successful'
        verdict: Healthy
        cause: was successful
