name: A Certificate shows its Secret, its issuer and its expiry
resource: certificates.cert-manager.io
object:
  {
    kind: Certificate,
    spec: { secretName: tls, dnsNames: [a.invalid, b.invalid], issuerRef: { name: ca } },
    status:
      {
        renewalTime: '2030-02-01T00:00:00Z',
        notAfter: '2030-03-01T00:00:00Z',
        conditions: [{ type: Ready, status: 'True' }],
      },
  }
health: 'Good: Ready'
cluster: { secrets: [{ metadata: { name: tls } }] }
facts:
  ['References / Secret: tls', 'Expires: 2030-03-01T00:00:00Z', 'DNS names: a.invalid, b.invalid', 'Issuer: Issuer ca']
---
name: A ready Certificate past its renewal
resource: certificates.cert-manager.io
object:
  {
    kind: Certificate,
    spec: { secretName: tls, dnsNames: [a.invalid, b.invalid], issuerRef: { name: ca } },
    status:
      {
        renewalTime: '2030-01-01T00:00:00Z',
        notAfter: '2030-02-01T00:00:00Z',
        conditions: [{ type: Ready, status: 'True' }],
      },
  }
issue: 'Warning: is past its renewal time'
health: 'Warning: Past its renewal time'
---
name: A ready Certificate past its expiry
resource: certificates.cert-manager.io
object:
  {
    kind: Certificate,
    spec: { secretName: tls, dnsNames: [a.invalid, b.invalid], issuerRef: { name: ca } },
    status:
      {
        renewalTime: '2029-11-01T00:00:00Z',
        notAfter: '2029-12-01T00:00:00Z',
        conditions: [{ type: Ready, status: 'True' }],
      },
  }
issue: 'Bad: has expired'
health: 'Bad: Has expired'
---
name: A healthy Application
resource: applications.argoproj.io
object: { kind: Application, status: { health: { status: Healthy }, sync: { status: Synced } } }
health: 'Good: Synced and Healthy'
---
name: An Application that cannot be compared
resource: applications.argoproj.io
object:
  {
    kind: Application,
    status:
      {
        health: { status: Healthy },
        sync: { status: Unknown },
        conditions: [{ type: ComparisonError, message: no such path }],
      },
  }
issue: 'Bad: has an error'
health: "Bad: Has an error\nComparisonError: no such path"
---
name: An Application whose sync has failed
resource: applications.argoproj.io
object:
  {
    kind: Application,
    status:
      {
        health: { status: Healthy },
        sync: { status: OutOfSync },
        operationState: { phase: Failed, message: hook failed },
      },
  }
issue: 'Bad: failed to sync'
health: "Bad: Failed to sync\nhook failed"
---
name: An Application that waits for a manual sync is no problem
resource: applications.argoproj.io
object: { kind: Application, status: { health: { status: Healthy }, sync: { status: OutOfSync } } }
health: 'Warning: OutOfSync'
---
name: A Rollout lists its pods
resource: rollouts.argoproj.io
object:
  {
    kind: Rollout,
    spec: { selector: { matchLabels: { app: web } }, strategy: { canary: { steps: [{}, {}, {}] } } },
    status: { phase: Paused, currentStepIndex: 1 },
  }
health: 'Done: Paused'
cluster:
  pods: [{ metadata: { name: web-1, labels: { app: web } }, status: { conditions: [{ type: Ready, status: 'True' }] } }]
facts: ['Step: 1 of 3', 'Pods / web-1: ready']
---
name: An aborted Rollout that is still available
resource: rollouts.argoproj.io
object: { kind: Rollout, status: { abort: true, conditions: [{ type: Available, status: 'True' }] } }
issue: 'Bad: was aborted'
health: 'Bad: Was aborted'
---
name: A running Workflow is not yet healthy
resource: workflows.argoproj.io
object: { kind: Workflow, status: { phase: Running } }
health: 'Warning: Running'
---
name: A HelmRelease needs the values that are not optional
resource: helmreleases.helm.toolkit.fluxcd.io
object:
  {
    kind: HelmRelease,
    spec:
      {
        chartRef: { kind: OCIRepository, name: app },
        valuesFrom: [{ kind: Secret, name: spare, optional: true }, { kind: Secret, name: values }],
      },
  }
health: 'Bad: Needs the Secret values, which does not exist'
facts: ['Source: OCIRepository app']
---
name: A Gateway needs the certificates of its own namespace
resource: gateways.gateway.networking.k8s.io
object:
  {
    kind: Gateway,
    spec:
      {
        gatewayClassName: edge,
        listeners:
          [
            { name: http },
            { tls: { certificateRefs: [{ name: far, namespace: other }] } },
            { tls: { certificateRefs: [{ name: tls }] } },
          ],
      },
  }
health: 'Bad: Needs the Secret tls, which does not exist'
facts: ['Class: GatewayClass edge']
---
name: A Gateway that is accepted and not programmed
resource: gateways.gateway.networking.k8s.io
object: { kind: Gateway, status: { conditions: [{ type: Accepted, status: 'True' }] } }
health: 'Warning: Not Programmed'
---
name: A ready ScaledObject on its fallback
resource: scaledobjects.keda.sh
object:
  {
    kind: ScaledObject,
    spec: { scaleTargetRef: { name: web } },
    status: { conditions: [{ type: Ready, status: 'True' }, { type: Fallback, status: 'True' }] },
  }
issue: 'Bad: uses its fallback replicas'
health: 'Bad: Uses its fallback replicas'
facts: ['Scales: Deployment web']
---
name: A ready database that cannot archive
resource: clusters.postgresql.cnpg.io
object:
  {
    kind: Cluster,
    status:
      {
        conditions:
          [{ type: Ready, status: 'True' }, { type: ContinuousArchiving, status: 'False', message: access denied }],
      },
  }
issue: 'Bad: cannot archive its WAL'
health: "Bad: Cannot archive its WAL\naccess denied"
---
name: A ready connector with a failed task
resource: kafkaconnectors.kafka.strimzi.io
object:
  {
    kind: KafkaConnector,
    status:
      {
        conditions: [{ type: Ready, status: 'True' }],
        connectorStatus: { tasks: [{ state: RUNNING }, { state: FAILED, trace: timeout }] },
      },
  }
issue: 'Bad: has a failed task'
health: "Bad: Has a failed task\ntimeout"
---
name: A Prometheus names its failing pod
resource: prometheuses.monitoring.coreos.com
object: { kind: Prometheus, status: { conditions: [{ type: Available, status: Degraded }] } }
health: "Bad: Has pods that are not ready\nPod web-0 has failed"
cluster:
  pods:
    - metadata: { name: web-0, labels: { app.kubernetes.io/instance: web, app.kubernetes.io/name: prometheus } }
      status: { phase: Failed }
---
name: A snapshot that is still not ready after an hour
resource: volumesnapshots.snapshot.storage.k8s.io
object: { kind: VolumeSnapshot, metadata: { creationTimestamp: '2030-01-01T11:00:00Z' }, status: { readyToUse: false } }
issue: 'Warning: is not ready to use'
health: 'Warning: Not ready to use'
---
name: A ready Ceph cluster whose health is in error
resource: cephclusters.ceph.rook.io
object: { kind: CephCluster, status: { ceph: { health: HEALTH_ERR }, conditions: [{ type: Ready, status: 'True' }] } }
issue: 'Bad: reports Ceph health HEALTH_ERR'
health: 'Bad: Reports Ceph health HEALTH_ERR'
---
name: A virtual machine that is stopped on purpose
resource: virtualmachines.kubevirt.io
object: { kind: VirtualMachine, status: { printableStatus: Stopped, conditions: [{ type: Ready, status: 'False' }] } }
health: 'Done: Stopped'
---
name: An idle Knative autoscaler
resource: podautoscalers.autoscaling.internal.knative.dev
object: { kind: PodAutoscaler, status: { conditions: [{ type: Ready, status: 'False', reason: NoTraffic }] } }
health: 'Done: Scaled to zero'
---
name: A Workflow that succeeded on its second attempt
resource: workflows.argoproj.io
object: { kind: Workflow, status: { phase: Succeeded } }
cluster:
  pods: [{ metadata: { labels: { workflows.argoproj.io/workflow: web } }, status: { phase: Failed } }]
health: 'Good: Reports phase Succeeded'
facts: ['Pods / web: has failed']
---
name: A Kruise DaemonSet with no ready pod in a rollout
resource: daemonsets.apps.kruise.io
object: { kind: DaemonSet, status: { desiredNumberScheduled: 3, updatedNumberScheduled: 1, numberReady: 0 } }
issue: 'Bad: has no ready pod'
health: 'Bad: Has no ready pod'
---
name: A BroadcastJob that completed with failed pods
resource: broadcastjobs.apps.kruise.io
object: { kind: BroadcastJob, status: { phase: completed, failed: 2 } }
issue: 'Bad: has failed pods'
health: 'Bad: Has failed pods'
---
name: A synced Application whose hook has failed
resource: applications.argoproj.io
object:
  {
    kind: Application,
    status:
      {
        health: { status: Healthy },
        sync: { status: Synced, revision: abc },
        operationState:
          {
            phase: Failed,
            syncResult:
              { revision: abc, resources: [{ hookPhase: Running }, { hookType: PostSync, hookPhase: Failed }] },
          },
      },
  }
issue: 'Bad: has a failed sync hook'
health: 'Bad: Has a failed sync hook'
---
name: An Application whose hook failed at an earlier revision
resource: applications.argoproj.io
object:
  {
    kind: Application,
    spec: { sources: [{ repoURL: a.invalid }, { repoURL: b.invalid }] },
    status:
      {
        health: { status: Healthy },
        sync: { status: Synced, revision: def },
        operationState:
          {
            phase: Failed,
            syncResult:
              { revision: abc, resources: [{ hookPhase: Running }, { hookType: PostSync, hookPhase: Failed }] },
          },
      },
  }
health: 'Good: Synced and Healthy'
facts: ['Repository: a.invalid, b.invalid']
---
name: An Application whose source cannot be hydrated
resource: applications.argoproj.io
object:
  {
    kind: Application,
    spec: { sourceHydrator: {} },
    status: { sourceHydrator: { currentOperation: { phase: Failed } } },
  }
issue: 'Bad: failed to hydrate its source'
health: 'Bad: Failed to hydrate its source'
---
name: A Rollout that cannot create a pod
resource: rollouts.argoproj.io
object: { kind: Rollout, status: { phase: Progressing, conditions: [{ type: ReplicaFailure, status: 'True' }] } }
issue: 'Bad: cannot create or delete a pod'
health: 'Bad: Cannot create or delete a pod'
---
name: A Workflow that was terminated while suspended
resource: workflows.argoproj.io
object: { kind: Workflow, spec: { suspend: true }, status: { phase: Failed } }
issue: 'Bad: has failed'
health: 'Bad: Has failed'
---
name: A Workflow at a suspend step
resource: workflows.argoproj.io
object:
  {
    kind: Workflow,
    status: { phase: Running, nodes: { a: { type: Steps, phase: Running }, b: { type: Suspend, phase: Running } } },
  }
health: 'Done: Waits at a suspend step'
---
name: A Ceph cluster names its error and not its warning
resource: cephclusters.ceph.rook.io
object:
  {
    kind: CephCluster,
    status:
      {
        ceph:
          {
            health: HEALTH_ERR,
            details: { A: { severity: HEALTH_WARN, message: slow }, B: { severity: HEALTH_ERR, message: full } },
          },
      },
  }
issue: 'Bad: reports Ceph health HEALTH_ERR'
health: "Bad: Reports Ceph health HEALTH_ERR\nfull"
---
name: A ready Certificate whose renewal was denied
resource: certificates.cert-manager.io
object:
  {
    kind: Certificate,
    status: { conditions: [{ type: Ready, status: 'True' }, { type: Issuing, status: 'False', reason: Denied }] },
  }
issue: 'Bad: could not be issued'
health: 'Bad: Could not be issued'
---
name: A Certificate that is tried again after a failure
resource: certificates.cert-manager.io
object:
  {
    kind: Certificate,
    status:
      {
        lastFailureTime: '2030-01-01T10:00:00Z',
        conditions:
          [
            { type: Ready, status: 'True' },
            { type: Issuing, status: 'True', lastTransitionTime: '2030-01-01T11:58:00Z' },
          ],
      },
  }
issue: 'Bad: is being issued again after a failure'
health: 'Bad: Being issued again after a failure'
---
name: A new attempt does not hide that a Certificate is near its end
resource: certificates.cert-manager.io
object:
  {
    kind: Certificate,
    status:
      {
        renewalTime: '2029-12-03T00:00:00Z',
        notAfter: '2030-01-02T00:00:00Z',
        conditions:
          [
            { type: Ready, status: 'True' },
            { type: Issuing, status: 'True', lastTransitionTime: '2030-01-01T11:58:00Z' },
          ],
      },
  }
issue: 'Warning: is past its renewal time'
health: 'Warning: Past its renewal time'
---
name: An available Cluster that has lost a control plane Machine
resource: clusters.cluster.x-k8s.io
object:
  {
    kind: Cluster,
    status:
      {
        conditions:
          [
            { type: Available, status: 'True' },
            { type: ControlPlaneMachinesReady, status: 'Unknown', lastTransitionTime: '2030-01-01T11:00:00Z' },
          ],
      },
  }
issue: 'Warning: has control plane Machines that are not ready'
health: 'Warning: Has control plane Machines that are not ready'
---
name: An available Cluster whose new worker is starting
resource: clusters.cluster.x-k8s.io
object:
  {
    kind: Cluster,
    status:
      {
        conditions:
          [
            { type: Available, status: 'True' },
            { type: WorkerMachinesReady, status: 'False', lastTransitionTime: '2030-01-01T11:58:00Z' },
          ],
      },
  }
health: 'Warning: Has worker Machines that are not ready'
---
name: A Cluster shows references with a group or with a version
resource: clusters.cluster.x-k8s.io
object:
  {
    kind: Cluster,
    spec:
      {
        controlPlaneRef: { apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: main },
        infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerCluster, name: main },
      },
    status: { conditions: [{ type: Ready, status: 'True' }] },
  }
health: 'Good: Ready'
facts: ['Control plane: KubeadmControlPlane main', 'Infrastructure: DockerCluster main']
---
name: A ready Machine whose node is gone
resource: machines.cluster.x-k8s.io
object:
  {
    kind: Machine,
    status: { phase: Running, conditions: [{ type: Ready, status: 'True' }, { type: NodeHealthy, status: 'False' }] },
  }
issue: 'Bad: has an unhealthy node'
health: 'Bad: Has an unhealthy node'
---
name: A paused MachineHealthCheck
resource: machinehealthchecks.cluster.x-k8s.io
object:
  {
    kind: MachineHealthCheck,
    status: { expectedMachines: 2, currentHealthy: 2, conditions: [{ type: Paused, status: 'True' }] },
  }
health: 'Done: Paused'
---
name: A ready ExternalSecret that wrote nothing
resource: externalsecrets.external-secrets.io
object: { kind: ExternalSecret, status: { conditions: [{ type: Ready, status: 'True', reason: SecretMissing }] } }
issue: 'Bad: has no Secret to merge into'
health: 'Bad: Has no Secret to merge into'
---
name: A new Gateway is no problem yet
resource: gateways.gateway.networking.k8s.io
object:
  {
    kind: Gateway,
    metadata: { creationTimestamp: '2030-01-01T11:58:00Z' },
    status: { conditions: [{ type: Accepted, status: 'Unknown', lastTransitionTime: '1970-01-01T00:00:00Z' }] },
  }
health: 'Warning: Waiting for its controller'
---
name: A Gateway that is not programmed names its refused listener
resource: gateways.gateway.networking.k8s.io
object:
  {
    kind: Gateway,
    status:
      {
        conditions: [{ type: Accepted, status: 'True' }],
        listeners: [{ name: dns, conditions: [{ type: Accepted, status: 'False', message: no UDP }] }],
      },
  }
issue: 'Bad: has a listener that is not Accepted'
health: "Bad: Has a listener that is not Accepted\ndns: no UDP"
---
name: An accepted Gateway with listeners that are not valid
resource: gateways.gateway.networking.k8s.io
object:
  {
    kind: Gateway,
    status:
      {
        conditions:
          [{ type: Accepted, status: 'True', reason: ListenersNotValid }, { type: Programmed, status: 'True' }],
      },
  }
issue: 'Bad: has listeners that are not valid'
health: 'Bad: Has listeners that are not valid'
---
name: A Gateway that waits for its address
resource: gateways.gateway.networking.k8s.io
object:
  {
    kind: Gateway,
    status:
      {
        conditions:
          [
            { type: Accepted, status: 'True' },
            {
              type: Programmed,
              status: 'False',
              reason: AddressNotAssigned,
              lastTransitionTime: '2030-01-01T11:58:00Z',
            },
          ],
      },
  }
health: 'Warning: Has no address'
---
name: A listener that passes TLS through needs no certificate
resource: gateways.gateway.networking.k8s.io
object:
  {
    kind: Gateway,
    spec: { listeners: [{ tls: { mode: Passthrough, certificateRefs: [{ name: tls }] } }] },
    status: { conditions: [{ type: Programmed, status: 'True' }] },
  }
health: 'Good: Reports Programmed=True'
---
name: A HelmRelease that ignores its failed tests
resource: helmreleases.helm.toolkit.fluxcd.io
object:
  {
    kind: HelmRelease,
    status:
      { conditions: [{ type: Ready, status: 'True' }, { type: TestSuccess, status: 'False', reason: TestFailed }] },
  }
health: 'Good: Ready, and ignores its failed tests'
---
name: A HelmRelease needs its kubeconfig
resource: helmreleases.helm.toolkit.fluxcd.io
object: { kind: HelmRelease, spec: { kubeConfig: { secretRef: { name: remote } } } }
health: 'Bad: Needs the Secret remote, which does not exist'
---
name: A Kustomization needs the ConfigMap of its variables
resource: kustomizations.kustomize.toolkit.fluxcd.io
object: { kind: Kustomization, spec: { postBuild: { substituteFrom: [{ kind: ConfigMap, name: vars }] } } }
health: 'Bad: Needs the ConfigMap vars, which does not exist'
---
name: A Kustomization needs the variables that are not optional
resource: kustomizations.kustomize.toolkit.fluxcd.io
object:
  {
    kind: Kustomization,
    spec:
      { postBuild: { substituteFrom: [{ kind: Secret, name: spare, optional: true }, { kind: Secret, name: vars }] } },
  }
health: 'Bad: Needs the Secret vars, which does not exist'
---
name: A Bucket needs its certificate
resource: buckets.source.toolkit.fluxcd.io
object: { kind: Bucket, spec: { endpoint: s3.invalid, certSecretRef: { name: ca } } }
health: 'Bad: Needs the Secret ca, which does not exist'
facts: ['Endpoint: s3.invalid']
---
name: A GitRepository needs its proxy
resource: gitrepositories.source.toolkit.fluxcd.io
object: { kind: GitRepository, spec: { proxySecretRef: { name: proxy } } }
health: 'Bad: Needs the Secret proxy, which does not exist'
---
name: A running KafkaCluster with a refused configuration
resource: kafkaclusters.kafka.banzaicloud.io
object:
  {
    kind: KafkaCluster,
    status: { state: ClusterRunning, brokersState: { '0': { perBrokerConfigurationState: PerBrokerConfigError } } },
  }
issue: 'Bad: has a broker that refuses its configuration'
health: 'Bad: Has a broker that refuses its configuration'
---
name: A KafkaCluster is out of sync during its upgrade
resource: kafkaclusters.kafka.banzaicloud.io
object:
  {
    kind: KafkaCluster,
    status: { state: ClusterRollingUpgrading, brokersState: { '0': { configurationState: ConfigOutOfSync } } },
  }
health: 'Warning: Reports state ClusterRollingUpgrading'
---
name: A new Kafka is no problem yet
resource: kafkas.kafka.strimzi.io
object:
  {
    kind: Kafka,
    status:
      {
        conditions: [{ type: NotReady, status: 'True', reason: Creating, lastTransitionTime: '2030-01-01T11:58:00Z' }],
      },
  }
health: 'Warning: Being created'
---
name: A ready connector that has failed
resource: kafkaconnectors.kafka.strimzi.io
object:
  {
    kind: KafkaConnector,
    status:
      {
        conditions: [{ type: Ready, status: 'True' }],
        connectorStatus: { connector: { state: FAILED, trace: timeout } },
      },
  }
issue: 'Bad: has failed'
health: "Bad: Has failed\ntimeout"
---
name: A paused connector
resource: kafkaconnectors.kafka.strimzi.io
object:
  {
    kind: KafkaConnector,
    status: { conditions: [{ type: Ready, status: 'True' }], connectorStatus: { connector: { state: PAUSED } } },
  }
health: 'Done: Paused or stopped'
---
name: A proposed rebalance has not run
resource: kafkarebalances.kafka.strimzi.io
object: { kind: KafkaRebalance, status: { conditions: [{ type: ProposalReady, status: 'True' }] } }
health: 'Warning: Has a proposal that waits for approval'
---
name: A ready NodeClaim that is being disrupted
resource: nodeclaims.karpenter.sh
object:
  {
    kind: NodeClaim,
    status: { conditions: [{ type: Ready, status: 'True' }, { type: DisruptionReason, status: 'True' }] },
  }
health: 'Warning: Being disrupted'
---
name: A ready NodePool whose nodes do not register
resource: nodepools.karpenter.sh
object:
  {
    kind: NodePool,
    status: { conditions: [{ type: Ready, status: 'True' }, { type: NodeRegistrationHealthy, status: 'False' }] },
  }
issue: 'Bad: cannot launch or register nodes'
health: 'Bad: Cannot launch or register nodes'
---
name: A ScaledObject that was paused on its fallback
resource: scaledobjects.keda.sh
object:
  {
    kind: ScaledObject,
    status:
      {
        conditions:
          [{ type: Ready, status: 'True' }, { type: Fallback, status: 'True' }, { type: Paused, status: 'True' }],
      },
  }
health: 'Done: Paused'
---
name: A ScaledObject on its fallback that may only scale out
resource: scaledobjects.keda.sh
object:
  {
    kind: ScaledObject,
    metadata: { annotations: { autoscaling.keda.sh/paused-scale-in: 'true' } },
    status:
      {
        conditions:
          [{ type: Ready, status: 'True' }, { type: Fallback, status: 'True' }, { type: Paused, status: 'True' }],
      },
  }
issue: 'Bad: uses its fallback replicas'
health: 'Bad: Uses its fallback replicas'
---
name: A full pause overrides a pause in one direction
resource: scaledobjects.keda.sh
object:
  {
    kind: ScaledObject,
    metadata: { annotations: { autoscaling.keda.sh/paused-scale-in: 'true', autoscaling.keda.sh/paused: 'true' } },
    status:
      {
        conditions:
          [{ type: Ready, status: 'True' }, { type: Fallback, status: 'True' }, { type: Paused, status: 'True' }],
      },
  }
health: 'Done: Paused'
---
name: A ready ScaledObject with a failing trigger
resource: scaledobjects.keda.sh
object:
  {
    kind: ScaledObject,
    status:
      {
        conditions: [{ type: Ready, status: 'True' }],
        externalMetricNames: [s0-cron, s1-redis],
        health: { s0-cron: { status: Happy }, s1-redis: { status: Failing }, s2-gone: { status: Failing } },
      },
  }
issue: 'Bad: has a failing trigger'
health: "Bad: Has a failing trigger\ns1-redis"
---
name: A ScaledObject that KEDA has not seen in an hour
resource: scaledobjects.keda.sh
object:
  {
    kind: ScaledObject,
    metadata: { creationTimestamp: '2030-01-01T11:00:00Z' },
    spec: { scaleTargetRef: { name: web } },
  }
issue: 'Warning: has not been checked by KEDA'
health: 'Warning: Has not been checked by KEDA'
---
name: A virtual machine that is starting
resource: virtualmachines.kubevirt.io
object:
  {
    kind: VirtualMachine,
    status:
      {
        printableStatus: Starting,
        conditions: [{ type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:58:00Z' }],
      },
  }
health: 'Warning: Starting or stopping'
---
name: A paused Prometheus that is short of pods
resource: prometheuses.monitoring.coreos.com
object: { kind: Prometheus, spec: { paused: true }, status: { conditions: [{ type: Available, status: 'Degraded' }] } }
health: 'Done: Paused'
---
name: A Prometheus that is short of pods and not reconciled
resource: prometheuses.monitoring.coreos.com
object:
  {
    kind: Prometheus,
    status: { conditions: [{ type: Available, status: 'Degraded' }, { type: Reconciled, status: 'False' }] },
  }
issue: 'Bad: is not Reconciled'
health: 'Bad: Not Reconciled'
---
name: A Prometheus with no replicas
resource: prometheuses.monitoring.coreos.com
object: { kind: Prometheus, spec: { replicas: 0 }, status: { conditions: [{ type: Available, status: 'True' }] } }
health: 'Done: Scaled to zero'
---
name: A Provider that is activated by hand
resource: providers.pkg.crossplane.io
object:
  {
    kind: Provider,
    spec: { revisionActivationPolicy: Manual },
    status: { conditions: [{ type: Installed, status: 'False', reason: InactivePackageRevision }] },
  }
health: 'Done: Waits for its revision to be activated'
---
name: A Provider that is only installed
resource: providers.pkg.crossplane.io
object:
  {
    kind: Provider,
    status: { conditions: [{ type: Installed, status: 'True', lastTransitionTime: '2030-01-01T11:58:00Z' }] },
  }
health: 'Warning: Reports Healthy=Unknown'
---
name: An old revision of a Provider is no problem
resource: providerrevisions.pkg.crossplane.io
object:
  {
    kind: ProviderRevision,
    spec: { desiredState: Inactive },
    status: { conditions: [{ type: RuntimeHealthy, status: 'False' }] },
  }
health: 'Done: Inactive'
---
name: A fenced database
resource: clusters.postgresql.cnpg.io
object:
  {
    kind: Cluster,
    metadata: { annotations: { cnpg.io/fencedInstances: '["*"]' } },
    status: { instances: 3, conditions: [{ type: Ready, status: 'True' }] },
  }
health: 'Done: Has all its instances fenced'
---
name: A ready database that is short of an instance
resource: clusters.postgresql.cnpg.io
object: { kind: Cluster, status: { instances: 3, readyInstances: 2, conditions: [{ type: Ready, status: 'True' }] } }
issue: 'Bad: has instances that are not ready'
health: "Bad: Has instances that are not ready\n2 of 3 are ready"
---
name: A ready database with two system IDs
resource: clusters.postgresql.cnpg.io
object:
  {
    kind: Cluster,
    status: { conditions: [{ type: Ready, status: 'True' }, { type: ConsistentSystemID, status: 'False' }] },
  }
issue: 'Bad: has instances that do not report one system ID'
health: 'Bad: Has instances that do not report one system ID'
---
name: A ready database that cannot drop a role
resource: clusters.postgresql.cnpg.io
object:
  {
    kind: Cluster,
    status:
      {
        conditions: [{ type: Ready, status: 'True' }],
        managedRolesStatus: { cannotReconcile: { app: [owns a table] } },
      },
  }
issue: 'Bad: cannot reconcile a managed role'
health: "Bad: Cannot reconcile a managed role\napp: owns a table"
---
name: A Database that is applied
resource: databases.postgresql.cnpg.io
object: { kind: Database, status: { applied: true } }
health: 'Good: Applied'
---
name: A Database that could not be applied
resource: databases.postgresql.cnpg.io
object: { kind: Database, status: { applied: false, message: no such owner } }
issue: 'Bad: could not be applied'
health: "Bad: Could not be applied\nno such owner"
---
name: A service instance that DNS does not show yet
resource: dnssdserviceinstances.proclaim.dogmatiq.io
object:
  {
    kind: DNSSDServiceInstance,
    status: { conditions: [{ type: Adopted, status: 'True' }, { type: Discoverable, status: 'False' }] },
  }
health: 'Warning: Not Discoverable'
---
name: A service instance that DNS shows
resource: dnssdserviceinstances.proclaim.dogmatiq.io
object:
  {
    kind: DNSSDServiceInstance,
    status: { conditions: [{ type: Adopted, status: 'True' }, { type: Discoverable, status: 'True' }] },
  }
health: 'Good: Discoverable'
---
name: An applied binding that fits no cluster
resource: resourcebindings.work.karmada.io
object:
  {
    kind: ResourceBinding,
    status:
      {
        conditions:
          [{ type: FullyApplied, status: 'True' }, { type: Scheduled, status: 'False', reason: NoClusterFit }],
        aggregatedStatus: [{ applied: true, health: Healthy }],
      },
  }
issue: 'Bad: cannot be scheduled'
health: 'Bad: Cannot be scheduled'
