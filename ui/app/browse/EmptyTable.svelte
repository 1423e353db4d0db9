<!-- Explains why a table has no rows, and what to do next. -->
<script lang="ts">
  import type { SourceStatus } from 'tauri-plugin-kubetend-api';
  import { age } from 'tauri-plugin-kubetend-api/svelte';
  import { focus } from '../shell/focus.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';

  let { sources }: { sources: SourceStatus[] } = $props();
  const tab = getTab();
  const { visit } = tab;
  const isAllLive = $derived(sources.every(({ status }) => status.state === 'live'));
  const soFar = $derived(isAllLive ? '' : ' so far');
  const pollInterval = $derived(Math.max(0, ...sources.map(({ status }) => status.pollInterval ?? 0)));
  const forbidden = $derived(sources.filter(({ status }) => status.error?.code === 'forbidden'));

  function clearFilters() {
    visit.filter = '';
    visit.selector = '';
    visit.problemsOnly = false;
    focus('table');
  }
</script>

{#if visit.problemsOnly && tab.table?.frame?.isJudged === false && sources.some(({ objects }) => objects)}
  <h2>This table cannot show the health of {tab.title}</h2>
  <p>The Problems page checks each object's status instead.</p>
  <div class="bar">
    <button onclick={() => tab.openInsight('problems')}>Open Problems</button>
    <button onclick={clearFilters}>Show all {tab.title}</button>
  </div>
{:else if sources.some(({ objects }) => objects)}
  <h2>{visit.problemsOnly && !visit.filter && !visit.selector ? 'No problems' : 'Nothing matches'}{soFar}</h2>
  {#if !isAllLive}<p>Not all of this view is live, so there may be more.</p>{/if}
  <button onclick={clearFilters}>Show all {tab.title}</button>
{:else if sources.some(({ status }) => status.state === 'starting' && !status.login)}
  <p>Loading {tab.title}…</p>
{:else if sources.some(({ status }) => status.state === 'live')}
  <h2>No {tab.title}{soFar}</h2>
  {#if !isAllLive}
    <p>Not all of this view is live, so there may be some.</p>
  {:else if pollInterval}
    <p>This view is polled every {age(pollInterval)}.</p>
  {:else}
    <p>New ones appear here as soon as they are created.</p>
  {/if}
{:else if visit.place.namespaced && forbidden.some(({ namespace }) => !namespace)}
  <p>You may have access to single namespaces.</p>
  <button onclick={() => (shell.dialog = 'namespaces')}>Choose a namespace</button>
{:else if forbidden.length}
  <p>Your role lacks the list verb for {tab.title} here. Rows appear once that is granted.</p>
{:else if sources.every(({ status }) => status.error?.code === 'unknownResource')}
  <p>Choose another kind on the left.</p>
{:else}
  <p>No rows are shown while this view is not live.</p>
{/if}
