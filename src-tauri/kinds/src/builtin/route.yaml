name: A route whose Service has no pod
resource: httproutes.gateway.networking.k8s.io
object:
  kind: HTTPRoute
  spec:
    hostnames: [shop.example.invalid]
    parentRefs: [{ name: edge, namespace: infra }]
    rules:
      - matches: [{ path: { value: /cart } }]
        backendRefs: [{ name: web, port: 80, weight: 9 }, { name: other, namespace: elsewhere }]
cluster:
  services: [{ spec: { selector: { app: web } } }]
health: 'Bad: Traffic does not reach web:80: no pod has the labels app=web'
facts: ['Hostnames: shop.example.invalid', 'Gateway: edge', "Rules / /cart: web:80, weight 9\nother"]
---
name: A route that its gateway has not accepted
resource: httproutes.gateway.networking.k8s.io
object: { kind: HTTPRoute, status: { parents: [{ conditions: [{ type: Accepted, status: 'False' }] }] } }
issue: 'Bad: reports Accepted=False in parents[0]'
health: 'Bad: Reports Accepted=False in parents[0]'
---
name: A backend of weight 0 gets no traffic, and so does not count
resource: httproutes.gateway.networking.k8s.io
object:
  spec: { rules: [{ backendRefs: [{ name: web, weight: 100 }, { name: old, weight: 0 }] }] }
  status: { parents: [{ conditions: [{ type: Accepted, status: 'True' }, { type: ResolvedRefs, status: 'True' }] }] }
cluster:
  services: [{ spec: { selector: { app: web } } }, { metadata: { name: old }, spec: { selector: { app: old } } }]
  pods: [{ metadata: { labels: { app: web } }, status: { conditions: [{ type: Ready, status: 'True' }] } }]
health: 'Good: Every backend Service has a ready pod'
