<!-- A connection that is not a watcher. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import type { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import { age, bytes, connectionName } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import State from '../shared/State.svelte';
  import { single } from '../shared/clicks.js';

  let { task, ended, action }: { task: api.ConnectionInfo; ended: boolean; action: Action } = $props();
  const name = $derived(connectionName(task));
  const note = $derived(task.error?.message ?? (task.earlierCredentials && 'Opened with earlier credentials'));
</script>

<tr class={ended ? 'ended' : 'task'}>
  <td></td>
  <td class="what clip" title={name}>{name}</td>
  <td>
    {#if ended || !task.traffic}
      <span class="state {ended ? 'done' : 'good'}">{ended ? 'Stopped' : 'Running'}</span>
    {:else if task.state === 'live' && task.following === 0}
      <span class="state done" title="It reads no container, and only watches for its pods">Waiting</span>
    {:else}
      <State status={task} />
    {/if}
  </td>
  <td class="who clip muted">{task.forward?.pod ?? 'this app'}</td>
  <td class="figure">{age(now() - task.startedAt)}</td>
  <td class="figure" colspan="2" title="Sent and received">
    {#if task.traffic}↑{bytes(task.traffic.sent)} ↓{bytes(task.traffic.received)}{/if}
  </td>
  <td class="optional" colspan="2"></td>
  <td>
    {#if live.may('stop_connection')}
      <button
        class="small quiet"
        aria-label="Stop {name} of {live.name(task.context)}"
        disabled={ended}
        onclick={single(() => action.run(() => api.stopConnection(task.id)))}
      >
        Stop
      </button>
    {/if}
  </td>
</tr>
{#if note && !ended}
  <tr class="note">
    <td></td>
    <td class={['prose', task.error ? 'bad' : 'warning']} colspan="9">{note}</td>
  </tr>
{/if}
