<!-- The changes in the journal, newest first. -->
<script lang="ts">
  import { Banner, count } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import { changes } from '../state/changes.svelte.js';
  import { journalProblem } from '../state/problems.js';
  import { isInProgress } from './outcomes.js';
  import RecordView from './RecordView.svelte';

  let { isShown }: { isShown: boolean } = $props();
  const PAGE = 50;
  const RELOAD_INTERVAL_MS = 3000;
  let newest = $state(PAGE);
  const shown = $derived(changes.all.filter((record, index) => index < newest || isInProgress(record)));
  const problem = $derived(journalProblem());

  // The changes of another process, such as `kubetend run`, bring no event.
  $effect(() => {
    if (!isShown) return;
    changes.reload();
    const timer = setInterval(changes.reload, RELOAD_INTERVAL_MS);
    return () => clearInterval(timer);
  });
</script>

{#if problem}<Banner tone="warning" headline="The journal has a problem" detail={capitalised(problem.message)} />{/if}
{#if shown.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
  <ul aria-label="Changes, newest first" tabindex="0">
    {#each shown as record (record.id)}<RecordView {record} />{/each}
    {#if shown.length < changes.all.length}
      <li>
        <button class="link" onclick={() => (newest += PAGE)}>
          {count(changes.all.length - shown.length, 'earlier change')}
        </button>
      </li>
    {/if}
  </ul>
{:else}
  <div class="empty">
    <h2>No changes are recorded</h2>
    <p>Each change that you make is listed here with its progress and its undo, also after a restart.</p>
  </div>
{/if}

<style>
  ul {
    flex: 1;
    overflow: auto;
  }
  li {
    padding: var(--s2) var(--s4);
  }
</style>
