apiVersion: v1
kind: Config
clusters: [{name: solo, cluster: {server: "https://solo.invalid"}}]
contexts: [{name: solo, context: {cluster: solo}}]
