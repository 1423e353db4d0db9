# API: strimzi/strimzi-kafka-operator, operator-common/src/main/java/io/strimzi/operator/common/model
version: 1
group: kafka.strimzi.io
rules:
  - kinds: [Kafka, KafkaBridge, KafkaConnect, KafkaMirrorMaker2]
    health:
      - when: conditions.NotReady.status == 'True' && conditions.NotReady.reason == 'Creating'
        verdict: Progressing
        cause: is being created
        message: conditions.NotReady.message
        since: conditions.NotReady.lastTransitionTime
    pods: "{'strimzi.io/cluster': metadata.name, 'strimzi.io/kind': kind}"
  - kinds: [KafkaConnector]
    health:
      - when: status.connectorStatus.connector.state == 'FAILED'
        verdict: Degraded
        cause: has failed
        message: status.connectorStatus.connector.trace
      - when: status.connectorStatus.tasks.exists(t, t.state == 'FAILED')
        verdict: Degraded
        cause: has a failed task
        message: status.connectorStatus.tasks.filter(t, t.state == 'FAILED')[0].trace
      - when: conditions.Ready.status == 'True' && status.connectorStatus.connector.state in ['PAUSED', 'STOPPED']
        verdict: Suspended
        cause: is paused or stopped
    fields:
      - name: Class
        value: spec.class
  - kinds: [KafkaRebalance]
    health:
      - when: conditions.ProposalReady.status == 'True'
        verdict: Progressing
        cause: has a proposal that waits for approval
  - kinds: [KafkaUser]
    references:
      - kind: Secret
        name: status.secret
        optional: true
