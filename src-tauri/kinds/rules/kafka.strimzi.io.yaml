version: 1
group: kafka.strimzi.io
rules:
  - kinds: [Kafka, KafkaBridge, KafkaConnect, KafkaMirrorMaker2]
    pods: "{'strimzi.io/cluster': metadata.name, 'strimzi.io/kind': kind}"
  - kinds: [KafkaConnector]
    health:
      - when: status.connectorStatus.tasks.exists(t, t.state == 'FAILED')
        verdict: Degraded
        cause: has a failed task
        message: status.connectorStatus.tasks.filter(t, t.state == 'FAILED')[0].trace
    fields:
      - name: Class
        value: spec.class
  - kinds: [KafkaUser]
    references:
      - kind: Secret
        name: status.secret
        optional: true
