<!-- Shown in a tab that has no context. It suggests one, or says where Kubetend looked for a kubeconfig. -->
<script lang="ts">
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import { kubeconfigProblems } from '../state/problems.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';

  const tab = getTab();
  const { sources, contexts, currentContext } = $derived(live.list);
  const problems = $derived(kubeconfigProblems());
  const suggested = $derived(live.byId.get(currentContext) ?? contexts[0]);
  const hasKubeconfig = $derived(sources.some(({ exists }) => exists));
</script>

<div class="empty">
  {#if suggested}
    <h1>Choose a context</h1>
    <p>Click one on the left, or tick several for one merged table. No cluster is contacted until you do.</p>
    <button class="primary" onclick={() => tab.chooseContext(suggested.id)}>
      <span class="clip">Open {suggested.label}</span>
    </button>
  {:else}
    <h1>{hasKubeconfig ? 'Your kubeconfig has no contexts' : 'No kubeconfig found'}</h1>
    <p>Kubetend watches these paths, and loads a file as soon as it is written:</p>
    {#each sources as source, index (index)}<code class="prose">{source.path}</code>{/each}
    {#if hasKubeconfig && problems[0]}<p class="prose"><span class="bad">{problems[0].message}</span></p>{/if}
    <button onclick={() => shell.showManager('contexts')}>Import or add a kubeconfig…</button>
  {/if}
</div>

<style>
  button {
    max-width: 100%;
    margin-top: var(--s2);
  }
</style>
