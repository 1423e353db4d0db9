# API: kubernetes-sigs/karpenter, pkg/apis/v1
version: 1
group: karpenter.sh
rules:
  - kinds: [NodeClaim]
    health:
      - when: conditions.DisruptionReason.status == 'True'
        verdict: Progressing
        cause: is being disrupted
        message: conditions.DisruptionReason.message
    fields:
      - name: Node
        value: "{'apiVersion': 'v1', 'kind': 'Node', 'name': status.nodeName}"
      - name: Node class
        value: spec.nodeClassRef
  - kinds: [NodePool]
    health:
      # Ready does not include this condition.
      - when: conditions.NodeRegistrationHealthy.status == 'False'
        verdict: Degraded
        cause: cannot launch or register nodes
        message: conditions.NodeRegistrationHealthy.message
    fields:
      - name: Node class
        value: spec.template.spec.nodeClassRef
