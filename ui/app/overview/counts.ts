import type { ContextOverview, Gauge, Verdict, VerdictCounts } from 'tauri-plugin-kubetend-api';
import { bytes, number } from 'tauri-plugin-kubetend-api/svelte';

export type Counts = VerdictCounts['counts'];

export const WORKLOADS = ['deployments.apps', 'statefulsets.apps', 'daemonsets.apps'];
const VERDICTS: Verdict[] = ['Degraded', 'Progressing', 'Suspended', 'Unknown', 'Healthy'];

const totalOf = (counts: Counts) => counts.reduce((sum, [, amount]) => sum + amount, 0);

/** Adds up the counts of these resources. Returns undefined if none of them could be read. */
export function countsOf({ kinds }: ContextOverview, resources: string[]): Counts | undefined {
  const chosen = kinds.filter(({ resource }) => resources.includes(resource));
  if (!chosen.length) return undefined;
  const all = chosen.flatMap(({ counts }) => counts);
  const sums: Counts = VERDICTS.map((verdict) => [verdict, totalOf(all.filter(([other]) => other === verdict))]);
  return sums.filter(([, amount]) => amount);
}

/** Formats an amount of a whole cluster, in cores or in GiB. */
export const amountText = ({ name }: Gauge, amount: number) =>
  name === 'CPU' ? `${amount < 100 ? Number(amount.toFixed(2)) : number(Math.round(amount))} cores` : bytes(amount);

export const hasUnreadWorkloads = ({ kinds }: ContextOverview) =>
  WORKLOADS.some((workload) => !kinds.some(({ resource }) => resource === workload));
