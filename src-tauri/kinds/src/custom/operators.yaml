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
health: 'Good: It has the condition Ready'
cluster: { secrets: [{ metadata: { name: tls } }] }
facts: ['Uses / Secret: tls', 'Expires: 2030-03-01T00:00:00Z', 'DNS names: a.invalid, b.invalid', 'Issuer: Issuer ca']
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
health: 'Warning: It is past its renewal time'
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
health: 'Bad: It has expired'
---
name: A healthy Application
resource: applications.argoproj.io
object: { kind: Application, status: { health: { status: Healthy }, sync: { status: Synced } } }
health: 'Good: It is Synced and Healthy'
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
health: 'Bad: It has an error: ComparisonError: no such path'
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
health: 'Bad: It failed to sync: hook failed'
---
name: An Application that waits for a manual sync is no problem
resource: applications.argoproj.io
object: { kind: Application, status: { health: { status: Healthy }, sync: { status: OutOfSync } } }
health: 'Warning: It is OutOfSync'
---
name: A Rollout lists its pods
resource: rollouts.argoproj.io
object:
  {
    kind: Rollout,
    spec: { selector: { matchLabels: { app: web } }, strategy: { canary: { steps: [{}, {}, {}] } } },
    status: { phase: Paused, currentStepIndex: 1 },
  }
health: 'Done: It is paused'
cluster:
  pods: [{ metadata: { name: web-1, labels: { app: web } }, status: { conditions: [{ type: Ready, status: 'True' }] } }]
facts: ['Step: 1 of 3', 'Pods / web-1: ready']
---
name: An aborted Rollout that is still available
resource: rollouts.argoproj.io
object: { kind: Rollout, status: { abort: true, conditions: [{ type: Available, status: 'True' }] } }
issue: 'Bad: was aborted'
health: 'Bad: It was aborted'
---
name: A running Workflow is not yet healthy
resource: workflows.argoproj.io
object: { kind: Workflow, status: { phase: Running } }
health: 'Warning: It is running'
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
health: 'Bad: It needs the Secret values, which does not exist'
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
health: 'Bad: It needs the Secret tls, which does not exist'
facts: ['Class: GatewayClass edge']
---
name: A Gateway that is accepted and not programmed
resource: gateways.gateway.networking.k8s.io
object: { kind: Gateway, status: { conditions: [{ type: Accepted, status: 'True' }] } }
health: 'Warning: It is not Programmed'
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
health: 'Bad: It uses its fallback replicas'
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
health: 'Bad: It cannot archive its WAL: access denied'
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
health: 'Bad: It has a failed task: timeout'
---
name: A Prometheus names its failing pod
resource: prometheuses.monitoring.coreos.com
object: { kind: Prometheus, status: { conditions: [{ type: Available, status: Degraded }] } }
health: 'Bad: It has pods that are not ready: web-0 has failed'
cluster:
  pods:
    - metadata: { name: web-0, labels: { app.kubernetes.io/instance: web, app.kubernetes.io/name: prometheus } }
      status: { phase: Failed }
---
name: A snapshot that is still not ready after an hour
resource: volumesnapshots.snapshot.storage.k8s.io
object: { kind: VolumeSnapshot, metadata: { creationTimestamp: '2030-01-01T11:00:00Z' }, status: { readyToUse: false } }
issue: 'Warning: is not ready to use'
health: 'Warning: It is not ready to use'
---
name: A ready Ceph cluster whose health is in error
resource: cephclusters.ceph.rook.io
object: { kind: CephCluster, status: { ceph: { health: HEALTH_ERR }, conditions: [{ type: Ready, status: 'True' }] } }
issue: 'Bad: has the Ceph health HEALTH_ERR'
health: 'Bad: It has the Ceph health HEALTH_ERR'
---
name: A virtual machine that is stopped on purpose
resource: virtualmachines.kubevirt.io
object: { kind: VirtualMachine, status: { printableStatus: Stopped, conditions: [{ type: Ready, status: 'False' }] } }
health: 'Done: It is stopped'
---
name: An idle Knative autoscaler
resource: podautoscalers.autoscaling.internal.knative.dev
object: { kind: PodAutoscaler, status: { conditions: [{ type: Ready, status: 'False', reason: NoTraffic }] } }
health: 'Done: It is scaled to zero'
---
name: A Workflow that succeeded on its second attempt
resource: workflows.argoproj.io
object: { kind: Workflow, status: { phase: Succeeded } }
cluster:
  pods: [{ metadata: { labels: { workflows.argoproj.io/workflow: web } }, status: { phase: Failed } }]
health: 'Good: It has the phase Succeeded'
facts: ['Pods / web: has failed']
