name: A Secret that nothing uses
resource: secrets
object: { type: Opaque, data: { password: '' } }
health: 'Plain: 1 key; no workload or pod refers to it'
facts: ['Type: Opaque']
---
name: An expired certificate of an Ingress
resource: secrets
object:
  data:
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJWRENDQVFhZ0F3SUJBZ0lVYm5PSWpvbmVmOC84ZEhYdzlLV0tDQWxLMlU0d0JRWURLMlZ3TUE4eERUQUwKQmdOVkJBTU1CSE5vYjNBd0hoY05NamN3TVRBeE1qTXhOalE0V2hjTk1qY3dNVEF5TWpNeE5qUTRXakFQTVEwdwpDd1lEVlFRRERBUnphRzl3TUNvd0JRWURLMlZ3QXlFQXlTTitpeGZXT2h0QklaVVFyQU1oQXp0aWp0UlVvdFh0CnRkcmFrcVh1cU1pamREQnlNQjBHQTFVZERnUVdCQlFPZm5Rem5VbWYyaGFjd05VaUF6U1d3cVN3QlRBZkJnTlYKSFNNRUdEQVdnQlFPZm5Rem5VbWYyaGFjd05VaUF6U1d3cVN3QlRBUEJnTlZIUk1CQWY4RUJUQURBUUgvTUI4RwpBMVVkRVFRWU1CYUNGSE5vYjNBdVpYaGhiWEJzWlM1cGJuWmhiR2xrTUFVR0F5dGxjQU5CQUI0ajh3NGc4OGFGCmMxaTZ3QWdWWW5iRkQ5RFRCZ2Zqb2NrR3Uvd2gvL3YzZGFzTFhHUm9QMlExTGlOR2pRT0JQNmkvWTZaWnFEdGUKaEZ5U2l6WE9LZ3c9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
cluster:
  ingresses.networking.k8s.io: [{ kind: Ingress, metadata: { name: edge }, spec: { tls: [{ secretName: web }] } }]
health: 'Bad: The certificate tls.crt expired 1094 days ago'
facts:
  - 'Used by / edge: Ingress'
  - 'Certificate tls.crt / Expires: 2027-01-02T23:16:48Z'
  - 'Certificate tls.crt / DNS names: shop.example.invalid'
  - 'Certificate tls.crt / Subject: CN=shop'
