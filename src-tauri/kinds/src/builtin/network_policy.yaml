name: A policy with no rule denies its direction, and leaves the other alone
resource: networkpolicies.networking.k8s.io
object: { spec: { podSelector: {}, policyTypes: [Ingress], egress: [{}] } }
health: 'Plain: Ingress is denied, unless another policy allows it. Egress is not affected.'
facts: ['Pod selector: All pods in this namespace']
---
name: A peer without a namespace selector is in the policy's namespace, and one with an empty selector in any
resource: networkpolicies.networking.k8s.io
object:
  spec:
    podSelector: { matchLabels: { app: web } }
    policyTypes: [Ingress, Egress]
    ingress:
      - from: [{ podSelector: { matchLabels: { app: edge } } }, { namespaceSelector: {} }]
        ports: [{ protocol: TCP, port: 8080, endPort: 8090 }, { protocol: UDP }]
      - from: [{ ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }]
    egress: [{}]
health: 'Plain: Ingress is limited to these rules and those of other policies. Egress is allowed without restriction.'
facts:
  - "Ingress rule 1 / From: Pods with app=edge in this namespace\nAll pods in all namespaces"
  - 'Ingress rule 1 / Ports: 8080-8090/TCP, all/UDP'
  - 'Ingress rule 2 / From: 10.0.0.0/8 except 10.1.0.0/16'
  - 'Egress rule 1 / To: Anywhere'
