import type { Tone, Verdict } from 'tauri-plugin-kubetend-api';

/** A healthy object has a warning if it works now, but something that its next pod needs is missing. */
export function verdictLabel(verdict: Verdict, tone: Tone): string {
  return verdict === 'Healthy' && tone === 'warning' ? 'Healthy, at risk' : verdict;
}

const TONES: Record<Verdict, Tone> = {
  Degraded: 'bad',
  Progressing: 'warning',
  Suspended: 'done',
  Unknown: 'done',
  Healthy: 'good',
};

export const toneOf = (verdict: Verdict) => TONES[verdict];
