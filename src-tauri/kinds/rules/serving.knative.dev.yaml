# API: knative/serving, pkg/apis/serving
version: 1
group: serving.knative.dev
rules:
  - kinds: [Service]
    pods: "{'serving.knative.dev/service': metadata.name}"
    fields:
      - name: URL
        value: status.url
      - name: Ready revision
        value: "{'apiVersion': 'serving.knative.dev/v1', 'kind': 'Revision', 'name': status.latestReadyRevisionName}"
  - kinds: [Revision]
    pods: "{'serving.knative.dev/revision': metadata.name}"
