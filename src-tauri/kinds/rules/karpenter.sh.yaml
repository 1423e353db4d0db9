version: 1
group: karpenter.sh
rules:
  - kinds: [NodeClaim]
    health:
      - when: conditions.DisruptionReason.status == 'True'
        verdict: Progressing
        cause: is being disrupted
        message: conditions.DisruptionReason.message
      - when: conditions.Disrupting.status == 'True'
        verdict: Progressing
        cause: is being disrupted
        message: conditions.Disrupting.message
    fields:
      - name: Node
        value: "{'apiVersion': 'v1', 'kind': 'Node', 'name': status.nodeName}"
      - name: Node class
        value: spec.nodeClassRef
  - kinds: [NodePool]
    fields:
      - name: Node class
        value: spec.template.spec.nodeClassRef
