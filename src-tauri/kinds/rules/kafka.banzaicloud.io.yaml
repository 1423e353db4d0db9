version: 1
group: kafka.banzaicloud.io
rules:
  - kinds: [KafkaCluster]
    health:
      - when: status.brokersState.exists(id, status.brokersState[id].configurationState == 'ConfigOutOfSync')
        verdict: Degraded
        cause: has a broker whose configuration is out of sync
      - when: status.state == 'ClusterRunning'
        verdict: Healthy
        cause: has the state ClusterRunning
