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
health: 'Good: Every backend Service has a ready pod'
facts:
  - 'IngressClass: nginx'
  - 'Address: 192.0.2.7'
  - 'TLS: tls terminates shop.example.invalid'
  - 'Rules / shop.example.invalid: /cart → web:80'
  - 'Rules / Default backend: redirect:use-annotation'
  - 'References / Service: redirect (missing, and optional)'
---
name: A port that the Service lacks
resource: ingresses.networking.k8s.io
object: { spec: { defaultBackend: { service: { name: web, port: { name: https } } } } }
cluster:
  services: [{ spec: { selector: { app: web }, ports: [{ name: http, port: 80 }] } }]
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
health: 'Bad: Traffic does not reach web:https: the Service web has no port https'
---
name: The seventh Service has no lane, and is judged all the same
resource: ingresses.networking.k8s.io
object:
  spec:
    rules:
      - http:
          paths:
            - backend: { service: { name: s1 } }
            - backend: { service: { name: s2 } }
            - backend: { service: { name: s3 } }
            - backend: { service: { name: s4 } }
            - backend: { service: { name: s5 } }
            - backend: { service: { name: s6 } }
            - backend: { service: { name: s7 } }
cluster:
  services:
    - { metadata: { name: s1 }, spec: { selector: { app: web } } }
    - { metadata: { name: s2 }, spec: { selector: { app: web } } }
    - { metadata: { name: s3 }, spec: { selector: { app: web } } }
    - { metadata: { name: s4 }, spec: { selector: { app: web } } }
    - { metadata: { name: s5 }, spec: { selector: { app: web } } }
    - { metadata: { name: s6 }, spec: { selector: { app: web } } }
    - { metadata: { name: s7 }, spec: { selector: { app: gone } } }
  pods:
    - metadata: { labels: { app: web } }
      spec: { containers: [{ ports: [{ containerPort: 8080, name: http }] }] }
      status: { conditions: [{ type: Ready, status: 'True' }] }
health: 'Bad: Traffic does not reach s7: no pod has the labels app=gone'
---
name: A mistyped class
resource: ingresses.networking.k8s.io
object: { spec: { ingressClassName: ngnix } }
health: 'Warning: Has no address, and its IngressClass ngnix does not exist'
verdict: Degraded
