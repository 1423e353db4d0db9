import type { Origin } from 'tauri-plugin-kubetend-api';

export const APPLICATIONS = 'applications.argoproj.io';
const FLUX_SOURCES = ['gitrepositories', 'ocirepositories', 'helmrepositories', 'buckets', 'helmcharts'];
export const GITOPS_RESOURCES = [
  APPLICATIONS,
  'kustomizations.kustomize.toolkit.fluxcd.io',
  'helmreleases.helm.toolkit.fluxcd.io',
  ...FLUX_SOURCES.map((plural) => `${plural}.source.toolkit.fluxcd.io`),
];

export const isGitOps = (resource: string) => GITOPS_RESOURCES.includes(resource);

/** Shortens each commit hash or digest in a text, as Git does. */
export const shortenHashes = (text: string) => text.replace(/\b(?:sha\d+:)?([0-9a-f]{7})[0-9a-f]{33,57}\b/g, '$1');

/** For example, "https://example.com/deploy.git, apps/shop". */
export const describeOrigin = ({ repository, path, chart }: Origin) =>
  [repository, path, chart && `chart ${chart}`].filter(Boolean).join(', ');
