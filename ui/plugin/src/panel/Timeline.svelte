<script lang="ts">
  import * as api from '../api/index.js';
  import ContextName from '../shared/ContextName.svelte';
  import { timeOfDay } from '../shared/time.svelte.js';

  let entries = $state.raw<api.HistoryEntry[]>();

  $effect(() => {
    const load = async () => {
      const latest = (await api.history()).reverse();
      if (!entries || latest[0]?.id !== entries[0]?.id) entries = latest;
    };
    void load();
    const timer = setInterval(load, 1000);
    return () => clearInterval(timer);
  });
</script>

{#if entries?.length === 0}
  <div class="empty">
    <h2>Nothing has happened yet</h2>
    <p>Changes to clusters and to the kubeconfig, and each start, failure and stop of a watcher, are listed here.</p>
  </div>
{:else}
  <ol class="timeline scroll" aria-label="Timeline, newest first">
    {#each entries ?? [] as entry (entry.id)}
      <li class="bar">
        <time class="muted">{timeOfDay(entry.at)}</time>
        <span class="where bar">
          {#if entry.context}<ContextName id={entry.context} />{/if}
        </span>
        <span class="prose grow">{entry.message}</span>
      </li>
    {/each}
  </ol>
{/if}
