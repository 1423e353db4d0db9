name: A Service is judged by its endpoints
resource: services
object:
  spec:
    type: LoadBalancer
    selector: { app: web }
    clusterIPs: [10.96.0.9]
    externalIPs: [192.0.2.1]
    sessionAffinity: ClientIP
    externalTrafficPolicy: Local
    ports: [{ name: http, port: 80, protocol: TCP, targetPort: web, nodePort: 30080 }]
  status: { loadBalancer: { ingress: [{ hostname: lb.example.invalid }] } }
cluster:
  endpointslices.discovery.k8s.io:
    - metadata: { labels: { kubernetes.io/service-name: web } }
      endpoints:
        - { addresses: [10.0.0.1], targetRef: { name: web-1 } }
        - { addresses: [10.0.0.2], conditions: { ready: false } }
    - { metadata: { name: empty, labels: { kubernetes.io/service-name: web } }, endpoints: null }
health: 'Warning: 1 of 2 endpoints ready'
facts:
  - 'Cluster IPs: 10.96.0.9'
  - 'External IPs: 192.0.2.1'
  - 'Load balancer: lb.example.invalid'
  - 'Ports: 80/TCP → web (http) node port 30080'
  - 'Session affinity: ClientIP'
  - 'External traffic policy: Local'
  - 'Endpoints / 10.0.0.2: not ready'
---
name: A Service whose workload is scaled to zero
resource: services
object: { spec: { selector: { app: web } } }
cluster:
  deployments.apps:
    - apiVersion: apps/v1
      kind: Deployment
      spec: { replicas: 0, template: { metadata: { labels: { app: web } }, spec: { containers: [] } } }
health: 'Done: No ready endpoints: the Deployment web is scaled to zero'
---
name: A LoadBalancer that has waited an hour for its address
resource: services
object: { metadata: { creationTimestamp: '2030-01-01T11:00:00Z' }, spec: { type: LoadBalancer } }
issue: 'Warning: has no load balancer address'
health: 'Bad: No ready endpoints'
---
name: An ExternalName needs no endpoints
resource: services
object: { spec: { type: ExternalName, externalName: db.example.invalid } }
facts: ['External name: db.example.invalid']
---
name: A pod of a dual-stack Service counts once
resource: services
object: { spec: { selector: { app: web } } }
cluster:
  endpointslices.discovery.k8s.io:
    - metadata: { labels: { kubernetes.io/service-name: web } }
      endpoints: [{ addresses: [10.0.0.1], targetRef: { name: web-1 } }]
    - metadata: { labels: { kubernetes.io/service-name: web } }
      endpoints: [{ addresses: ['fd00::1'], targetRef: { name: web-1 } }]
health: 'Good: 1 of 1 endpoint ready'
facts: ['Endpoints / 10.0.0.1, fd00::1: ready']
---
name: A target port that no container has
resource: services
object: { spec: { selector: { app: web }, ports: [{ targetPort: http }, { targetPort: 8081 }] } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
health: "Warning: May not reach its pods\nno container declares the target port 8081"
verdict: Degraded
---
name: A policy that denies all, beside one that allows traffic to other pods
resource: services
object: { spec: { selector: { app: web } } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
  networkpolicies.networking.k8s.io:
    - { metadata: { name: deny }, spec: { podSelector: {}, policyTypes: [Ingress] } }
    - spec: { podSelector: { matchLabels: { app: db } }, policyTypes: [Ingress], ingress: [{}] }
health: "Warning: May not reach its pods\nthe NetworkPolicy deny allows no traffic to its pods"
verdict: Degraded
---
name: A policy that denies all, beside one that allows traffic to these pods
resource: services
object: { spec: { selector: { app: web } } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
  networkpolicies.networking.k8s.io:
    - { metadata: { name: deny }, spec: { podSelector: {}, policyTypes: [Ingress] } }
    - spec: { podSelector: { matchLabels: { app: web } }, policyTypes: [Ingress], ingress: [{}] }
health: 'Good: 1 of 1 endpoint ready'
---
name: An app that declares no ports, beside a proxy that does
resource: services
object: { spec: { selector: { app: web }, ports: [{ targetPort: 8080 }] } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ name: web }, { name: proxy, ports: [{ containerPort: 15090 }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
health: 'Good: 1 of 1 endpoint ready'
---
name: A policy that opens only another port
resource: services
object: { spec: { selector: { app: web }, ports: [{ port: 80, protocol: TCP, targetPort: http }] } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  networkpolicies.networking.k8s.io:
    - metadata: { name: metrics }
      spec: { policyTypes: [Ingress], ingress: [{ ports: [{ protocol: TCP, port: 9000, endPort: 9100 }] }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
health: "Warning: May not reach its pods\nthe NetworkPolicy metrics allows traffic only to other ports of its pods"
verdict: Degraded
facts:
  - 'Path to web / Port: 80/TCP → http'
  - 'Path to web / Endpoints: app=web selects 1 pod'
  - 'Path to web / Target port: a container declares http'
  - 'Path to web / Network policies: May stop here: the NetworkPolicy metrics allows traffic only to other ports of its pods'
---
name: A policy that opens the port by its name, to some sources
resource: services
object: { spec: { selector: { app: web }, ports: [{ port: 80, protocol: TCP, targetPort: 8080 }] } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  networkpolicies.networking.k8s.io:
    - metadata: { name: front }
      spec: { policyTypes: [Ingress], ingress: [{ from: [{}], ports: [{ protocol: TCP, port: http }] }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
health: 'Good: 1 of 1 endpoint ready'
facts: ['Path to web / Network policies: front allows only some sources']
---
name: A gateway whose probe shows that it listens on undeclared ports, behind a policy that Cilium's may override
resource: services
object: { spec: { selector: { app: web }, ports: [{ targetPort: 443 }] } }
cluster:
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 15090 }], readinessProbe: { httpGet: { port: 15021 } } }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
  endpointslices.discovery.k8s.io:
    - { metadata: { labels: { kubernetes.io/service-name: web } }, endpoints: [{ addresses: [10.0.0.1] }] }
  networkpolicies.networking.k8s.io: [{ metadata: { name: deny }, spec: { policyTypes: [Ingress] } }]
  ciliumnetworkpolicies.cilium.io: [{}]
health: 'Good: 1 of 1 endpoint ready'
facts:
  - 'Path to web / Target port: the pods do not declare the port 443'
  - 'Path to web / Network policies: the NetworkPolicy deny allows no traffic to its pods, but a policy of the network plugin may'
