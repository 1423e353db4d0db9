name: A ready pod, with every part of a container
resource: pods
object:
  metadata: { labels: { app: web } }
  spec:
    nodeName: node-1
    serviceAccountName: runner
    nodeSelector: { disk: ssd }
    affinity: { podAntiAffinity: {} }
    priorityClassName: high
    topologySpreadConstraints: [{ topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule }]
    tolerations: [{ operator: Exists }, { key: spot, value: 'yes', effect: NoExecute, tolerationSeconds: 30 }]
    imagePullSecrets: [{ name: registry }]
    volumes:
      - { name: data, persistentVolumeClaim: { claimName: data } }
      - { name: tls, secret: { secretName: tls } }
      - { name: all, projected: { sources: [{ configMap: { name: extra, optional: true } }] } }
      - { name: kube-api-access-x, projected: { sources: [{ configMap: { name: kube-root-ca.crt } }] } }
    initContainers:
      - { name: migrate, image: migrate, resources: { requests: { cpu: '1' } } }
      - { name: proxy, restartPolicy: Always, resources: { requests: { memory: 64Mi }, limits: { memory: 64Mi } } }
    containers:
      - name: web
        image: web:1
        command: [sh, -c]
        args: [run now]
        ports: [{ containerPort: 80, protocol: TCP, name: http }]
        resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { cpu: '2', memory: 256Mi } }
        startupProbe: { tcpSocket: { port: http } }
        readinessProbe: { httpGet: { port: 80, path: /ready }, periodSeconds: 5, failureThreshold: 3 }
        livenessProbe: { exec: { command: [check] }, initialDelaySeconds: 9, timeoutSeconds: 1 }
        envFrom: [{ configMapRef: { name: settings } }]
        env:
          - { name: MODE, value: fast }
          - { name: KEY, valueFrom: { secretKeyRef: { name: tls, key: k } } }
          - { name: IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
        volumeMounts: [{ name: data, mountPath: /data, readOnly: true }, { name: kube-api-access-x, mountPath: /var }]
  status:
    phase: Running
    podIP: 10.0.0.7
    qosClass: Burstable
    conditions: [{ type: Ready, status: 'True' }]
    initContainerStatuses: [{ name: migrate, state: { terminated: { exitCode: 0 } } }]
    containerStatuses:
      - name: web
        ready: true
        restartCount: 2
        state: { running: { startedAt: '2030-01-01T10:00:00Z' } }
        lastState: { terminated: { exitCode: 1, finishedAt: '2030-01-01T10:00:00Z' } }
cluster:
  configmaps: [{ metadata: { name: settings } }]
  secrets: [{ metadata: { name: tls } }]
  persistentvolumeclaims: [{ metadata: { name: data } }]
  services: [{ kind: Service, spec: { selector: { app: web } } }]
health: 'Good: Ready, after 2 restarts'
facts:
  - 'Node: node-1'
  - 'IP: 10.0.0.7'
  - 'QoS class: Burstable'
  - 'CPU: 1000m requested'
  - 'Memory: 192Mi requested · 320Mi limit'
  - 'Init container migrate / State: Terminated: exit code 0'
  - 'Container web / Last state: Terminated: exit code 1'
  - 'Container web / Command: sh -c'
  - "Container web / Args: 'run now'"
  - 'Container web / Environment from: ConfigMap settings'
  - 'Container web / Ports: 80/TCP (http)'
  - 'Container web / Requests: cpu 100m, memory 128Mi'
  - 'Container web / Startup: tcp-socket :http'
  - "Container web / Readiness: http-get :80/ready\nperiod=5s #failure=3"
  - "Container web / Liveness: exec check\ndelay=9s timeout=1s"
  - "Container web / Environment: MODE=fast\nKEY from Secret tls, key k\nIP from status.podIP"
  - "Container web / Mounts: /data from data (ro)\n/var from kube-api-access-x (rw)"
  - 'References / Claim: data'
  - 'References / ConfigMap: extra (missing, and optional)'
  - 'References / Secret: registry (missing, and optional)'
  - 'References / ServiceAccount: runner'
  - 'Scheduling / Node selector: disk=ssd'
  - 'Scheduling / Affinity: podAntiAffinity'
  - 'Scheduling / Topology spread: zone: DoNotSchedule above a max skew of 1'
  - 'Scheduling / Priority class: high'
  - "Scheduling / Tolerations: all taints\nspot=yes:NoExecute for 30s"
  - 'Map / web: 0 of 0 pods ready'
---
name: A crash loop names the last exit
resource: pods
object:
  spec: { containers: [{ name: web, resources: { limits: { memory: 256Mi } } }, { name: proxy }] }
  status:
    phase: Running
    containerStatuses:
      - name: web
        state: { waiting: { reason: CrashLoopBackOff } }
        lastState: { terminated: { reason: OOMKilled, exitCode: 137 } }
issue: 'Bad: was OOMKilled at its 256Mi limit (web)'
health: 'Bad: Was OOMKilled at its 256Mi limit (web)'
---
name: A container that has just crashed once is a warning, though it is ready again
resource: pods
object:
  spec: { containers: [{ name: web }] }
  status:
    phase: Running
    conditions: [{ type: Ready, status: 'True' }]
    containerStatuses:
      - name: web
        ready: true
        restartCount: 1
        state: { running: { startedAt: '2030-01-01T11:58:00Z' } }
        lastState: { terminated: { exitCode: 2, finishedAt: '2030-01-01T11:58:00Z' } }
issue: 'Warning: exited with code 2'
health: 'Warning: Exited with code 2'
verdict: Degraded
---
name: An image that cannot be pulled
resource: pods
object:
  spec: { containers: [{ name: web, image: 'web:nope' }] }
  status:
    phase: Pending
    containerStatuses: [{ name: web, state: { waiting: { reason: ErrImagePull, message: not found } } }]
issue: 'Bad: cannot pull web:nope'
health: "Bad: Cannot pull web:nope\nnot found"
facts: ["Container web / State: Waiting: ErrImagePull\nnot found"]
---
name: A missing ConfigMap is named in place of its symptom
resource: pods
object:
  spec: { containers: [{ name: web, envFrom: [{ configMapRef: { name: settings } }] }] }
  status:
    phase: Pending
    containerStatuses: [{ name: web, state: { waiting: { reason: CreateContainerConfigError } } }]
issue: 'Bad: has a CreateContainerConfigError'
health: 'Bad: Needs the ConfigMap settings, which does not exist'
---
name: A probe that has had all its tries
resource: pods
object:
  spec: { containers: [{ name: web, startupProbe: { periodSeconds: 10, failureThreshold: 3 } }] }
  status:
    phase: Running
    containerStatuses: [{ name: web, started: false, state: { running: { startedAt: '2030-01-01T11:59:00Z' } } }]
issue: 'Bad: fails its startup probe'
health: 'Bad: Fails its startup probe'
facts: ['Container web / State: Running, not ready']
---
name: A probe that still has tries left
resource: pods
object:
  spec: { containers: [{ name: web, readinessProbe: { periodSeconds: 10, failureThreshold: 30 } }] }
  status:
    phase: Running
    containerStatuses: [{ name: web, state: { running: { startedAt: '2030-01-01T11:59:00Z' } } }]
health: 'Warning: Starting'
---
name: A server that exits with code 0 has failed all the same
resource: pods
object:
  spec: { restartPolicy: Always, containers: [{ name: web }] }
  status: { phase: Running, containerStatuses: [{ name: web, state: { terminated: { exitCode: 0 } } }] }
issue: 'Bad: exited with code 0'
health: 'Bad: Exited with code 0'
---
name: An unschedulable pod, without the scheduler's note on preemption
resource: pods
object:
  spec: { containers: [] }
  status:
    phase: Pending
    conditions: [{ type: PodScheduled, status: 'False', message: 'Insufficient cpu. preemption: none' }]
issue: 'Bad: cannot be scheduled'
health: "Bad: Cannot be scheduled\nInsufficient cpu."
---
name: An evicted pod
resource: pods
object: { spec: { containers: [] }, status: { phase: Failed, reason: Evicted, message: low on memory } }
issue: 'Bad: was evicted'
health: "Bad: Was evicted\nlow on memory"
---
name: A completed pod
resource: pods
object: { spec: { containers: [] }, status: { phase: Succeeded } }
health: 'Done: Completed'
verdict: Healthy
---
name: A deletion that has taken an hour
resource: pods
object:
  metadata: { deletionTimestamp: '2030-01-01T11:00:00Z', finalizers: [example.invalid/dns] }
  spec: { containers: [] }
issue: 'Warning: is stuck being deleted'
health: "Warning: Stuck being deleted\nheld by the finalizer example.invalid/dns"
verdict: Degraded
facts: ['Deletion: Terminating, waiting for the finalizers example.invalid/dns']
---
name: An init container counts with the sidecars before it, and the overhead comes on top
resource: pods
object:
  spec:
    overhead: { cpu: 10m, memory: 10Mi }
    initContainers:
      - { name: early, restartPolicy: Always, resources: { requests: { cpu: 100m }, limits: { memory: 20Mi } } }
      - { name: migrate, resources: { requests: { cpu: 500m } } }
      - { name: late, restartPolicy: Always, resources: { requests: { cpu: 50m }, limits: { memory: 20Mi } } }
    containers: [{ name: web, resources: { requests: { cpu: 200m }, limits: { memory: 50Mi } } }]
  status: { phase: Succeeded }
health: 'Done: Completed'
verdict: Healthy
facts: ['CPU: 610m requested', 'Memory: 10Mi requested · 100Mi limit']
---
name: A failing probe is not blamed on an OOM kill of nine days ago
resource: pods
object:
  spec: { containers: [{ name: web, readinessProbe: { periodSeconds: 10, failureThreshold: 3 } }] }
  status:
    phase: Running
    containerStatuses:
      - name: web
        restartCount: 1
        state: { running: { startedAt: '2029-12-23T12:00:00Z' } }
        lastState: { terminated: { reason: OOMKilled, exitCode: 137, finishedAt: '2029-12-23T12:00:00Z' } }
issue: 'Bad: fails its readiness probe'
health: 'Bad: Fails its readiness probe'
---
name: A server that keeps exiting with code 0 is failing between its restarts too
resource: pods
object:
  spec: { restartPolicy: Always, containers: [{ name: web }] }
  status:
    phase: Running
    conditions: [{ type: Ready, status: 'True' }]
    containerStatuses:
      - name: web
        ready: true
        restartCount: 6
        state: { running: { startedAt: '2030-01-01T11:59:58Z' } }
        lastState:
          { terminated: { exitCode: 0, startedAt: '2030-01-01T11:58:00Z', finishedAt: '2030-01-01T11:58:05Z' } }
issue: 'Bad: exited with code 0'
health: 'Bad: Exited with code 0'
---
name: A server that exits with code 0 once a day is not in a loop
resource: pods
object:
  spec: { restartPolicy: Always, containers: [{ name: web }] }
  status:
    phase: Running
    conditions: [{ type: Ready, status: 'True' }]
    containerStatuses:
      - name: web
        ready: true
        restartCount: 6
        state: { running: { startedAt: '2030-01-01T11:59:58Z' } }
        lastState:
          { terminated: { exitCode: 0, startedAt: '2029-12-31T11:58:00Z', finishedAt: '2030-01-01T11:59:55Z' } }
health: 'Good: Ready, after 6 restarts'
---
name: A stuck init container is named, and the sidecar before it is not
resource: pods
object:
  metadata: { creationTimestamp: '2030-01-01T11:10:00Z' }
  spec:
    initContainers: [{ name: proxy, restartPolicy: Always, readinessProbe: { periodSeconds: 1 } }, { name: migrate }]
    containers: [{ name: web }]
  status:
    phase: Pending
    initContainerStatuses:
      - { name: proxy, started: true, state: { running: { startedAt: '2030-01-01T11:10:00Z' } } }
      - { name: migrate, state: { running: { startedAt: '2030-01-01T11:10:05Z' } } }
issue: 'Warning: has not finished its init container migrate'
health: 'Warning: Has not finished its init container migrate'
---
name: A running debug container is not called unready
resource: pods
object:
  spec: { containers: [{ name: web }], ephemeralContainers: [{ name: debugger }] }
  status:
    phase: Running
    conditions: [{ type: Ready, status: 'True' }]
    containerStatuses: [{ name: web, ready: true, state: { running: {} } }]
    ephemeralContainerStatuses: [{ name: debugger, state: { running: {} } }]
health: 'Good: Ready'
facts: ['Ephemeral container debugger / State: Running']
