/** Reads the API server's RBAC refusal, and writes the rule that would allow the request. */

import type { WhoCan } from 'tauri-plugin-kubetend-api';

const REFUSAL =
  /(?: "(?<name>[^"]+)" is forbidden: )?User "(?<user>[^"]+)" cannot (?<verb>\S+) resource "(?<resource>[^"]+)" in API group "(?<group>[^"]*)"(?: in the namespace "(?<namespace>[^"]+)")?/;
const RBAC = 'rbac.authorization.k8s.io';

type Request = Omit<WhoCan, 'context'>;

export function parseRefusal(message: string): (Request & { refusedUser: string }) | undefined {
  const fields = REFUSAL.exec(message)?.groups;
  if (!fields) return undefined;
  const { user = '', verb = '', resource = '', group, namespace, name } = fields;
  const [plural, ...subresource] = resource.split('/');
  const qualified = [group ? `${plural}.${group}` : plural, ...subresource].join('/');
  return { refusedUser: user, verb, resource: qualified, namespace, name };
}

/** Returns the manifests of a role and its binding. JSON's strings and lists are valid YAML. */
export function missingRule({ verb, resource, namespace, name: objectName }: Request, user: string): string {
  const [qualified = '', ...subresource] = resource.split('/');
  const [plural = '', ...group] = qualified.split('.');
  const isListing = ['list', 'watch'].includes(verb);
  const resourceNames = objectName && !isListing ? [objectName] : [];
  const kind = namespace ? 'Role' : 'ClusterRole';
  // With the user in its name, the binding cannot replace one that was made for someone else.
  const name = JSON.stringify(
    [user, verb, qualified, ...subresource, ...resourceNames].join('-').replace(/[/%]/g, '-'),
  );
  const metadata = `metadata: { name: ${name}${namespace ? `, namespace: ${JSON.stringify(namespace)}` : ''} }`;
  // Kubetend's tables need both list and watch.
  const verbs = isListing ? ['list', 'watch'] : [verb];
  return [
    `apiVersion: ${RBAC}/v1`,
    `kind: ${kind}`,
    metadata,
    'rules:',
    `  - apiGroups: ${JSON.stringify([group.join('.')])}`,
    `    resources: ${JSON.stringify([[plural, ...subresource].join('/')])}`,
    ...(resourceNames.length ? [`    resourceNames: ${JSON.stringify(resourceNames)}`] : []),
    `    verbs: ${JSON.stringify(verbs)}`,
    '---',
    `apiVersion: ${RBAC}/v1`,
    `kind: ${kind}Binding`,
    metadata,
    `roleRef: { apiGroup: ${RBAC}, kind: ${kind}, name: ${name} }`,
    `subjects: [{ apiGroup: ${RBAC}, kind: User, name: ${JSON.stringify(user)} }]`,
    '',
  ].join('\n');
}
