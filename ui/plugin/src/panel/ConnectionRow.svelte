<!-- The row of a connection that is not a watcher, such as a terminal or a port forward. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import type { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import { age, bytes, connectionName, count } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import State from '../shared/State.svelte';
  import { single } from '../shared/clicks.js';

  let { connection, ended, action }: { connection: api.ConnectionInfo; ended: boolean; action: Action } = $props();
  const name = $derived(connectionName(connection));
  const refusals = $derived(connection.loan?.refused ? `${count(connection.loan.refused, 'request')} refused` : '');
  const note = $derived(
    connection.error?.message ?? (connection.earlierCredentials ? 'Opened with earlier credentials' : refusals),
  );
</script>

<tr class={ended ? 'ended' : 'task'}>
  <td></td>
  <td class="what clip" title={name}>{name}</td>
  <td>
    {#if ended || !connection.traffic}
      <span class="state {ended ? 'done' : 'good'}">{ended ? 'Stopped' : 'Running'}</span>
    {:else if connection.state === 'live' && connection.following === 0}
      <span class="state done" title="No container is being read; it is waiting for pods">Waiting</span>
    {:else}
      <State status={connection} />
    {/if}
  </td>
  <td class="who clip muted">
    {connection.forward?.pod ?? (connection.loan ? (connection.loan.program ?? 'not used yet') : 'this app')}
  </td>
  <td class="figure">{age(now() - connection.startedAt)}</td>
  <td class="figure" colspan="2" title="Sent and received">
    {#if connection.traffic}↑{bytes(connection.traffic.sent)} ↓{bytes(connection.traffic.received)}{/if}
  </td>
  <td class="optional" colspan="2"></td>
  <td>
    {#if live.isPermitted('stop_connection')}
      <button
        class="small quiet"
        aria-label="Stop {name} of {live.labelOf(connection.context)}"
        disabled={ended}
        onclick={single(() => action.run(() => api.stopConnection(connection.id)))}
      >
        Stop
      </button>
    {/if}
  </td>
</tr>
{#if note && !ended}
  <tr class="note">
    <td></td>
    <td class={['prose', connection.error ? 'bad' : 'warning']} colspan="9">{note}</td>
  </tr>
{/if}
