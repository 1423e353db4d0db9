name: A webhook whose Service does not exist
resource: validatingwebhookconfigurations.admissionregistration.k8s.io
object:
  webhooks: [{ name: check.invalid, failurePolicy: Fail, clientConfig: { service: { namespace: shop, name: gate } } }]
health: "Bad: Has no ready backend for check.invalid, so the requests that it matches are rejected\nthe Service shop/gate does not exist"
---
name: An ignored webhook whose pod crashes
resource: mutatingwebhookconfigurations.admissionregistration.k8s.io
object:
  webhooks: [{ name: inject.invalid, failurePolicy: Ignore, clientConfig: { service: { namespace: shop, name: web } } }]
cluster:
  services: [{ spec: { selector: { app: web } } }]
  pods:
    - metadata: { labels: { app: web } }
      status: { containerStatuses: [{ state: { terminated: { exitCode: 1 } } }] }
health: "Warning: Has no ready backend for inject.invalid, so the requests that it matches skip it\nno pod is ready: web exited with code 1"
verdict: Degraded
---
name: A webhook with a ready pod
resource: mutatingwebhookconfigurations.admissionregistration.k8s.io
object: { webhooks: [{ name: inject.invalid, clientConfig: { service: { namespace: shop, name: web } } }] }
cluster:
  services: [{ spec: { selector: { app: web } } }]
  pods: [{ metadata: { labels: { app: web } }, status: { conditions: [{ type: Ready, status: 'True' }] } }]
health: 'Good: 1 of 1 webhook known to have a ready backend'
facts: ['Webhook inject.invalid / Readiness: 1 of 1 pod ready']
---
name: A webhook at a URL is not judged
resource: mutatingwebhookconfigurations.admissionregistration.k8s.io
object: { webhooks: [{ name: inject.invalid, clientConfig: { url: 'https://inject.invalid' } }] }
health: 'Plain: 0 of 1 webhook known to have a ready backend'
---
name: An APIService that is not available
resource: apiservices.apiregistration.k8s.io
object:
  spec: { service: { namespace: shop, name: metrics } }
  status: { conditions: [{ type: Available, status: 'False', reason: ServiceNotFound }] }
issue: 'Bad: has no responding backend, so its kinds cannot be used and no namespace can be deleted'
health: "Bad: Has no responding backend, so its kinds cannot be used and no namespace can be deleted\nServiceNotFound"
facts: ['Backend / Service: Stops here: the Service shop/metrics does not exist']
---
name: A webhook whose only pod is starting refuses requests too
resource: mutatingwebhookconfigurations.admissionregistration.k8s.io
object: { webhooks: [{ name: inject.invalid, clientConfig: { service: { namespace: shop, name: web } } }] }
cluster:
  services: [{ spec: { selector: { app: web } } }]
  pods: [{ metadata: { labels: { app: web }, creationTimestamp: '2030-01-01T11:59:50Z' } }]
health: "Bad: Has no ready backend for inject.invalid, so the requests that it matches are rejected\nits pods are starting"
