<script lang="ts">
  import type { ConditionRow } from 'tauri-plugin-kubetend-api';
  import Age from './Age.svelte';

  let { conditions }: { conditions: ConditionRow[] } = $props();
</script>

<section class="stack" aria-label="Conditions">
  <h3>Conditions</h3>
  <table>
    <thead>
      <tr><th>Type</th><th class="status">Status</th><th>Reason</th><th class="time">Last transition</th></tr>
    </thead>
    {#each conditions as { type, status, reason, message, tone, at }, index (index)}
      <tbody>
        <tr>
          <th class="clip" scope="row" title={type}>{type}</th>
          <td class={tone}>{status}</td>
          <td class="clip" title={reason}>{reason}</td>
          <td class="time muted">
            {#if at}<Age {at} />{/if}
          </td>
        </tr>
        {#if message}<tr><td class="message prose muted" colspan="4">{message}</td></tr>{/if}
      </tbody>
    {/each}
  </table>
</section>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  tbody {
    border-top: 1px solid var(--line);
  }
  th,
  td {
    padding: 3px var(--s2) 3px 0;
    font-weight: 400;
    text-align: left;
  }
  thead th {
    color: var(--muted);
    font-size: 0.92em;
  }
  .status {
    width: 64px;
  }
  .time {
    width: 76px;
    padding-right: 0;
    text-align: right;
  }
  .message {
    padding-top: 0;
    font-size: 0.92em;
  }
</style>
