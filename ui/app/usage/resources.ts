const WORKLOADS = ['deployments', 'statefulsets', 'daemonsets', 'replicasets'].map((name) => `${name}.apps`);

/** The kinds whose charts show pods, and so have marks for rollouts and restarts. */
export const POD_CHARTED = [
  'pods',
  ...WORKLOADS,
  'replicationcontrollers',
  'jobs.batch',
  'cronjobs.batch',
  'rollouts.argoproj.io',
];
export const CHARTED = [...POD_CHARTED, 'nodes', 'namespaces', 'persistentvolumeclaims'];
