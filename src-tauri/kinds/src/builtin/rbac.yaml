name: A ClusterRole lists the subjects of both kinds of binding, but not those of a Role with its name
resource: clusterroles.rbac.authorization.k8s.io
object:
  kind: ClusterRole
  metadata: { namespace: '' }
  rules:
    - { apiGroups: ['', apps], resources: [pods], resourceNames: [a], verbs: [get, list] }
    - { nonResourceURLs: [/healthz], verbs: ['*'] }
cluster:
  rolebindings.rbac.authorization.k8s.io:
    - { roleRef: { kind: ClusterRole, name: web }, subjects: [{ kind: User, name: ann }] }
    - { metadata: { name: other }, roleRef: { kind: Role, name: web }, subjects: [{ kind: User, name: bob }] }
  clusterrolebindings.rbac.authorization.k8s.io:
    - { metadata: { namespace: '' }, roleRef: { kind: ClusterRole, name: web }, subjects: [{ kind: Group, name: ops }] }
health: 'Plain: 2 rules, bound to 2 subjects'
facts:
  - 'Rules / pods (apps) named a: get, list'
  - 'Rules / /healthz: * (all verbs)'
  - 'Bound to / User ann: in shop'
  - 'Bound to / Group ops: cluster-wide'
---
name: A binding shows its role's rules
resource: rolebindings.rbac.authorization.k8s.io
object: { roleRef: { kind: Role, name: web }, subjects: [{ kind: ServiceAccount, namespace: ci, name: runner }] }
cluster:
  roles.rbac.authorization.k8s.io: [{ rules: [{ resources: [secrets], verbs: [get] }] }]
health: 'Plain: Grants the Role web to 1 subject in shop'
facts: ['Subjects / ServiceAccount ci/runner: ', 'Rules / secrets: get']
---
name: A binding whose role is gone
resource: rolebindings.rbac.authorization.k8s.io
object: { roleRef: { kind: ClusterRole, name: gone } }
health: 'Bad: Needs the ClusterRole gone, which does not exist'
---
name: A ServiceAccount lists its roles and its pods
resource: serviceaccounts
object: { imagePullSecrets: [{ name: registry }] }
cluster:
  rolebindings.rbac.authorization.k8s.io:
    - { roleRef: { kind: Role, name: reader }, subjects: [{ kind: ServiceAccount, name: web }] }
  pods: [{ metadata: { name: once }, spec: { containers: [], serviceAccountName: web }, status: { phase: Succeeded } }]
facts: ['Image pull secrets: registry', 'Roles / Role reader: in shop', 'Used by / once: completed']
---
name: A ServiceAccount has the roles of its namespace's group
resource: serviceaccounts
object: {}
cluster:
  clusterrolebindings.rbac.authorization.k8s.io:
    - metadata: { namespace: '' }
      roleRef: { kind: ClusterRole, name: view }
      subjects: [{ kind: Group, name: 'system:serviceaccounts:shop' }]
facts: ['Roles / ClusterRole view: cluster-wide, through the group system:serviceaccounts:shop']
