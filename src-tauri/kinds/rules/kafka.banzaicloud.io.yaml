# API: banzaicloud/koperator, api/v1beta1/common_types.go
version: 1
group: kafka.banzaicloud.io
rules:
  - kinds: [KafkaCluster]
    health:
      - when: status.brokersState.exists(id, status.brokersState[id].perBrokerConfigurationState == 'PerBrokerConfigError')
        verdict: Degraded
        cause: has a broker that refuses its configuration
      # A rolling upgrade brings the brokers into sync one by one.
      - when: status.state != 'ClusterRollingUpgrading' && status.brokersState.exists(id, status.brokersState[id].configurationState == 'ConfigOutOfSync')
        verdict: Degraded
        cause: has a broker whose configuration is out of sync
      - when: status.state == 'ClusterRunning'
        verdict: Healthy
        cause: reports state ClusterRunning
