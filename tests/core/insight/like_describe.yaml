# Most numbers and names are used only once, so that one cannot stand in for another.
apiVersion: v1
kind: Pod
metadata: { name: pod }
spec:
  nodeName: big
  nodeSelector: { disk: fast }
  readinessGates: [{ conditionType: example.invalid/gate }]
  tolerations: [{ key: gpu, value: large, effect: NoExecute, tolerationSeconds: 71 }]
  topologySpreadConstraints:
    [
      {
        maxSkew: 72,
        topologyKey: zone,
        whenUnsatisfiable: DoNotSchedule,
        labelSelector: { matchLabels: { tier: edge } },
      },
    ]
  volumes:
    - { name: cache, emptyDir: { medium: Memory, sizeLimit: 73Mi } }
    - { name: files, nfs: { server: files.invalid, path: /export } }
  initContainers: [{ name: migrate, image: migrate.invalid/a, command: [migrator] }]
  containers:
    - name: app
      image: app.invalid/a
      args: [--verbose]
      ports: [{ containerPort: 8074, hostPort: 8075, name: admin }]
      resources: { requests: { cpu: 76m }, limits: { memory: 77Mi } }
      envFrom: [{ prefix: SHOP, configMapRef: { name: settings } }]
      env: [{ name: MODE, value: strict }, { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }]
      volumeMounts: [{ name: cache, mountPath: /cache, subPath: pages }]
      readinessProbe:
        { httpGet: { port: 8078, path: /ready, scheme: HTTPS }, initialDelaySeconds: 79, successThreshold: 80 }
      livenessProbe: { exec: { command: [alive] }, periodSeconds: 81, timeoutSeconds: 82, failureThreshold: 83 }
status:
  phase: Running
  podIPs: [{ ip: 10.1.0.1 }, { ip: 'fd00::1' }]
  hostIP: 192.0.2.1
  containerStatuses:
    - name: app
      image: app.invalid/a
      imageID: app.invalid/a@sha256:abc
      containerID: containerd://def
      ready: false
      restartCount: 84
      state: { waiting: { reason: CrashLoopBackOff } }
      lastState: { terminated: { reason: Error, exitCode: 85, message: boom } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: deployment }
spec:
  replicas: 71
  minReadySeconds: 72
  strategy: { rollingUpdate: { maxSurge: 73, maxUnavailable: 14% } }
  selector: { matchLabels: { app: one } }
  template:
    metadata: { labels: { app: one, tier: edge }, annotations: { note: scraped } }
    spec: { serviceAccountName: runner, containers: [{ name: app, image: app.invalid/a }] }
status: { replicas: 69, updatedReplicas: 68, readyReplicas: 67, availableReplicas: 66 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: set }
spec:
  replicas: 71
  serviceName: members
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 42 } }
  selector: { matchLabels: { app: two } }
  template: { metadata: { labels: { app: two } }, spec: { containers: [{ name: app, image: app.invalid/a }] } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { storageClassName: fast, accessModes: [ReadWriteOnce], resources: { requests: { storage: 73Gi } } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: three } }
  template: { metadata: { labels: { app: three } }, spec: { containers: [{ name: app, image: app.invalid/a }] } }
status:
  {
    desiredNumberScheduled: 71,
    currentNumberScheduled: 70,
    numberReady: 69,
    numberAvailable: 68,
    numberMisscheduled: 67,
  }
---
apiVersion: batch/v1
kind: Job
metadata: { name: job }
spec:
  parallelism: 71
  completions: 72
  completionMode: Indexed
  backoffLimit: 73
  activeDeadlineSeconds: 74
  ttlSecondsAfterFinished: 75
  template: { spec: { restartPolicy: Never, containers: [{ name: app, image: app.invalid/a }] } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: nightly }
spec:
  schedule: '@daily'
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 71
  successfulJobsHistoryLimit: 72
  failedJobsHistoryLimit: 73
  jobTemplate:
    spec:
      parallelism: 74
      template: { spec: { restartPolicy: Never, containers: [{ name: app, image: app.invalid/a }] } }
---
apiVersion: v1
kind: Service
metadata: { name: front }
spec:
  type: LoadBalancer
  selector: { app: one }
  sessionAffinity: ClientIP
  externalTrafficPolicy: Local
  externalIPs: [192.0.2.2]
  loadBalancerIP: 192.0.2.3
  loadBalancerSourceRanges: [198.51.100.0/24]
  trafficDistribution: PreferClose
  ports: [{ name: secure, port: 443, targetPort: 8443 }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: edge }
spec:
  ingressClassName: nginx
  defaultBackend: { service: { name: fallback, port: { number: 8071 } } }
  tls: [{ hosts: [secure.invalid], secretName: certificate }]
  rules:
    - host: shop.invalid
      http:
        { paths: [{ path: /cart, pathType: Prefix, backend: { service: { name: front, port: { name: secure } } } }] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: policy }
spec:
  podSelector: { matchLabels: { app: one } }
  ingress: [{ from: [{ namespaceSelector: { matchLabels: { team: ops } } }], ports: [{ port: 8071, endPort: 8072 }] }]
  egress: [{ to: [{ ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }], ports: [{ port: 53, protocol: UDP }] }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: scaler }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: deployment }
  minReplicas: 71
  maxReplicas: 72
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 73 } } }]
  behavior: { scaleDown: { stabilizationWindowSeconds: 74, policies: [{ type: Pods, value: 75, periodSeconds: 76 }] } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: budget }
spec: { minAvailable: 71, selector: { matchLabels: { app: one } } }
status: { disruptionsAllowed: 2, currentHealthy: 73, desiredHealthy: 71, expectedPods: 74 }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: disk }
spec:
  capacity: { storage: 71Gi }
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  csi: { driver: disks.invalid, volumeHandle: handle, fsType: xfs, volumeAttributes: { speed: high } }
  nodeAffinity:
    { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: In, values: [north] }] }] } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: claim }
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  resources: { requests: { storage: 71Gi } }
  dataSource: { kind: PersistentVolumeClaim, name: original }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast }
provisioner: disks.invalid
parameters: { speed: high }
mountOptions: [noatime]
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: [north] }] }]
---
apiVersion: v1
kind: Node
metadata: { name: big }
spec: { podCIDR: 10.1.0.0/24, providerID: 'cloud://vm', taints: [{ key: gpu, value: large, effect: NoSchedule }] }
status:
  addresses: [{ type: InternalIP, address: 192.0.2.1 }]
  capacity: { cpu: '72', memory: 73Gi, pods: '74' }
  allocatable: { cpu: '71', memory: 70Gi, pods: '74' }
  conditions: [{ type: Ready, status: 'True', reason: KubeletReady, message: posting }]
  nodeInfo:
    machineID: machine1
    systemUUID: system1
    bootID: boot1
    kernelVersion: 6.1.0
    osImage: Debian
    operatingSystem: linux
    architecture: arm64
    containerRuntimeVersion: containerd://2
    kubeletVersion: v1.34.0
    kubeProxyVersion: ''
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: runner }
imagePullSecrets: [{ name: registry }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: viewer }
rules: [{ apiGroups: [apps], resources: [deployments], resourceNames: [only], verbs: [get, watch] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: binding }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer }
subjects: [{ kind: ServiceAccount, name: runner, namespace: tools }]
---
apiVersion: v1
kind: LimitRange
metadata: { name: limits }
spec:
  limits:
    - type: Container
      min: { cpu: 71m }
      defaultRequest: { cpu: 72m }
      default: { cpu: 73m }
      max: { cpu: 74m }
      maxLimitRequestRatio: { memory: '5' }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: quota }
spec: { hard: { pods: '71' }, scopes: [NotTerminating] }
status: { hard: { pods: '71' }, used: { pods: '42' } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: injector }
webhooks:
  - name: inject.example.invalid
    admissionReviewVersions: [v1beta1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 21
    clientConfig: { service: { namespace: mesh, name: injecting, path: /inject, port: 8071 } }
    namespaceSelector: { matchLabels: { mesh: enabled } }
    matchConditions: [{ name: never, expression: 'false' }]
    rules:
      [{ operations: [CREATE], apiGroups: [demo.invalid], apiVersions: [v2], resources: [backups], scope: Namespaced }]
