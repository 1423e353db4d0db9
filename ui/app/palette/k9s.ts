/** Reads a search as k9s reads a command, such as `pods shop`, `deploy /cart`, `pods app=web @prod` or `ns shop`. */

/** The names that k9s has for kinds, beside the short names of kubectl. */
export const K9S_ALIASES = new Map(
  Object.entries({
    'deployments.apps': 'dp',
    secrets: 'sec',
    'jobs.batch': 'jo',
    'networkpolicies.networking.k8s.io': 'np',
    'roles.rbac.authorization.k8s.io': 'ro',
    'rolebindings.rbac.authorization.k8s.io': 'rb',
    'clusterroles.rbac.authorization.k8s.io': 'cr',
    'clusterrolebindings.rbac.authorization.k8s.io': 'crb',
  }),
);

export interface KindArguments {
  /** The words without a sign, which may be a namespace or a name. */
  words: string;
  filter: string;
  selector: string;
  context: string;
}

/** Reads what follows a kind's name. */
export function parseArguments(text: string): KindArguments {
  // kubectl's flags add nothing, since a word's form shows what it is.
  const all = text.split(/\s+/).filter((word) => !['', '-n', '-l'].includes(word));
  const after = (sign: string) => all.filter((word) => word.startsWith(sign)).map((word) => word.slice(1));
  const unsigned = all.filter((word) => !/^[/@]/.test(word));
  return {
    words: unsigned.filter((word) => !word.includes('=')).join(' '),
    filter: after('/').join(' '),
    selector: unsigned.filter((word) => word.includes('=')).join(','),
    context: after('@')[0] ?? '',
  };
}
