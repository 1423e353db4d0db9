name: An Ingress is judged by the pods behind its Services
resource: ingresses.networking.k8s.io
object:
  kind: Ingress
  spec:
    ingressClassName: nginx
    tls: [{ hosts: [shop.example.invalid], secretName: tls }]
    defaultBackend: { service: { name: redirect, port: { name: use-annotation } } }
    rules:
      - host: shop.example.invalid
        http: { paths: [{ path: /cart, backend: { service: { name: web, port: { number: 80 } } } }] }
  status: { loadBalancer: { ingress: [{ ip: 192.0.2.7 }] } }
cluster:
  secrets: [{ metadata: { name: tls } }]
  services: [{ spec: { selector: { app: web } } }]
  pods:
    - { metadata: { labels: { app: web } }, status: { conditions: [{ type: Ready, status: 'True' }] } }
health: 'Good: Each of its Services has a pod that is well'
facts:
  - 'Class: nginx'
  - 'Address: 192.0.2.7'
  - 'TLS: shop.example.invalid by the Secret tls'
  - 'Rules / shop.example.invalid: /cart → web:80'
  - 'Rules / All else: redirect:use-annotation'
  - 'Uses / Service: redirect (missing, and optional)'
