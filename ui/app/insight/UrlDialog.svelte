<!-- Follows a URL from its route to its pods, and marks the step that breaks. -->
<script lang="ts">
  import { ContextName, Dialog } from 'tauri-plugin-kubetend-api/svelte';
  import SummarySection from '../detail/SummarySection.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import SourceWarnings from './SourceWarnings.svelte';

  let { initialUrl, onclose }: { initialUrl: string; onclose: () => void } = $props();
  const { sources } = getWorkspace().tab.visit;
  let url = $derived(initialUrl);
  let typedUrl = $derived(initialUrl);
  const insight = new LiveInsight<'url'>(() => (url ? { about: 'url', url, sources } : null));
  const { paths = [] } = $derived(insight.partialAnswer);

  function trace(event: SubmitEvent) {
    event.preventDefault();
    const text = typedUrl.trim();
    url = !text || text.includes('://') ? text : `http://${text}`;
  }
</script>

<Dialog label="Trace a URL" {onclose} wide>
  <div class="stack">
    <h2>Trace a URL</h2>
    <form class="bar" onsubmit={trace}>
      <input
        class="grow"
        aria-label="URL"
        placeholder="https://shop.example.com/cart"
        spellcheck="false"
        bind:value={typedUrl}
      />
      <button type="submit">Trace</button>
      <button type="button" onclick={onclose}>Close</button>
    </form>
    <SourceWarnings {insight} />
    {#each paths as { context, steps }, index (index)}
      <div class="path stack">
        <ContextName id={context} />
        <SummarySection chapter={steps} onnavigate={onclose} />
      </div>
    {:else}
      {#if url && !insight.failure}
        <p role="status">
          {insight.isLoading
            ? 'Loading…'
            : 'No Ingress or HTTPRoute that can be seen in the chosen namespaces takes this URL.'}
        </p>
      {/if}
    {/each}
    <p class="prose muted">
      This reads the cluster's objects. It sends no request, and checks neither DNS nor the load balancer.
    </p>
  </div>
</Dialog>

<style>
  .path {
    gap: var(--s1);
    padding-top: var(--s2);
    border-top: 1px solid var(--line);
  }
  .path :global(dl.facts) {
    grid-template-columns: 128px minmax(0, 1fr);
  }
</style>
