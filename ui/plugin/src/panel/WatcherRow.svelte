<script lang="ts">
  import type { WatcherInfo } from '../api/index.js';
  import type { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import { age, bytes, count, describe, number } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import State from '../shared/State.svelte';
  import StopRestart from './StopRestart.svelte';

  interface Props {
    watcher: WatcherInfo;
    /** Whether the watcher has stopped. The row then shows its last known values. */
    ended: boolean;
    action: Action;
    selected: boolean;
    ontoggle: () => void;
  }

  let { watcher, ended, action, selected, ontoggle }: Props = $props();
  const description = $derived(describe(watcher));
  const name = $derived(`${description} of ${live.labelOf(watcher.context)}`);
  const subscribers = $derived([...watcher.subscriberNames, ...(watcher.pinned ? ['pinned'] : [])].join(', '));
  // If the window may list logins, the context's own row shows the login instead.
  const login = $derived(live.isPermitted('list_logins') ? null : watcher.login);
  const peak = $derived(Math.max(4, ...watcher.activity));
  const points = $derived(
    watcher.activity.map((events, index) => `${index * 2 + 1},${15 - (14 * events) / peak}`).join(' '),
  );
  const eventCount = $derived(watcher.activity.reduce((sum, events) => sum + events, 0));
  const activityLabel = $derived(`${count(eventCount, 'event')} in the last minute`);
</script>

<tr class={ended ? 'ended' : 'watcher'}>
  <td>
    <label class="bar">
      <input type="checkbox" aria-label="Select {name}" checked={selected} disabled={ended} onchange={ontoggle} />
    </label>
  </td>
  <td class="what clip" title="{description} ({watcher.shape})">{description}</td>
  <td class="status">
    {#if ended}<span class="state done">Stopped</span>{:else}<State status={watcher} />{/if}
  </td>
  <td class="who clip muted" title={subscribers}>
    {ended ? '' : watcher.idleStopAt ? `idle, stops in ${age(watcher.idleStopAt - now())}` : subscribers}
  </td>
  <td class="figure">{age(now() - watcher.startedAt)}</td>
  <td class="figure">{number(watcher.objects)}</td>
  <td class="figure">{bytes(watcher.bytes)}</td>
  <td class="optional" title={activityLabel}>
    <svg class="sparkline" viewBox="0 0 60 16" role="img" aria-label={activityLabel}><polyline {points} /></svg>
  </td>
  <td class="figure optional">{watcher.reconnects}</td>
  <td><StopRestart {action} scope="watcher" ids={[watcher.id]} {name} disabled={ended} /></td>
</tr>
{#if login || watcher.lastError}
  <tr class={['note', { ended }]}>
    <td></td>
    <td class="prose {watcher.error ? 'bad' : 'muted'}" colspan="9">
      {login
        ? `${login.command}: ${login.output || 'running'}`
        : `${watcher.error ? '' : 'Last error: '}${watcher.lastError?.message}`}{watcher.nextRetryAt
        ? ` · next try in ${age(watcher.nextRetryAt - now())}`
        : ''}
    </td>
  </tr>
{/if}
