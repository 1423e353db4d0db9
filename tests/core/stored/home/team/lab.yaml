# Written on Windows, with its line ends.
apiVersion: v1
kind: Config
clusters:
- name: lab
  cluster:
    server: https://lab.invalid
contexts:
- name: lab
  context:
    cluster: lab
- name: demo
  context:
    cluster: lab
