<!-- Follows a URL from its route to its pods, and marks the step that breaks. -->
<script lang="ts">
  import type { Fact, Link, Tone } from 'tauri-plugin-kubetend-api';
  import { ContextName, Dialog } from 'tauri-plugin-kubetend-api/svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import SourceWarnings from './SourceWarnings.svelte';

  const MARKS: Record<Tone, { symbol: string; label: string }> = {
    good: { symbol: '✓', label: 'Passes' },
    plain: { symbol: '?', label: 'Unknown' },
    warning: { symbol: '!', label: 'Warning' },
    bad: { symbol: '✕', label: 'Breaks' },
    done: { symbol: '✕', label: 'Breaks' },
  };
  let { initialUrl, onclose }: { initialUrl: string; onclose: () => void } = $props();
  const workspace = getWorkspace();
  const { sources } = workspace.tab.visit;
  let url = $derived(initialUrl);
  let typedUrl = $derived(initialUrl);
  const insight = new LiveInsight<'url'>(() => (url ? { about: 'url', url, sources } : null));
  const { paths = [] } = $derived(insight.partialAnswer);
  const hasRead = $derived(insight.sources.some(({ status }) => status.state === 'live'));
  const isBroken = (tone: Tone) => tone !== 'good' && tone !== 'plain';

  function outcome(steps: Fact[]): string {
    const broken = steps.find(({ tone }) => isBroken(tone));
    if (broken) return `check the step ${broken.name}`;
    return steps.every(({ tone }) => tone === 'good') ? 'every step passes' : 'no step is known to break';
  }

  function open(event: MouseEvent, link: Link) {
    workspace.tabFor(event).openLink(link);
    onclose();
  }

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
      <section class="stack" aria-label={steps.title}>
        <div class="bar">
          <h3 class="grow">{steps.title}: {outcome(steps.facts)}</h3>
          <ContextName id={context} />
        </div>
        <ol>
          {#each steps.facts as { name, value, tone, link }, index (index)}
            <li class={isBroken(tone) ? ['broken', tone] : []}>
              <span class={['mark', tone]} role="img" aria-label={MARKS[tone].label}>{MARKS[tone].symbol}</span>
              <span class="muted">{name}</span>
              {#if link}<button class="link" onclick={(event) => open(event, link)}>{value}</button>{:else}<span
                  class="prose"
                >
                  {value}
                </span>{/if}
            </li>
          {/each}
        </ol>
      </section>
    {:else}
      {#if url && insight.isLoading}<p role="status">Loading…</p>
      {:else if hasRead}<p role="status">
          No Ingress or HTTPRoute that could be read in the chosen namespaces matches this URL. For a Service, write
          http://name.namespace.svc.
        </p>{/if}
    {/each}
    <p class="prose muted">
      This reads the cluster's objects. It sends no request, and checks neither DNS nor the load balancer.
    </p>
  </div>
</Dialog>

<style>
  section {
    gap: var(--s1);
    padding-top: var(--s2);
    border-top: 1px solid var(--line);
  }
  li {
    display: grid;
    grid-template-columns: 16px 120px minmax(0, 1fr);
    column-gap: var(--s1);
    padding: 2px 0;
  }
  .broken {
    font-weight: 600;
  }
  .broken .link {
    color: inherit;
    text-decoration: underline;
  }
  li .link {
    justify-self: start;
    font-weight: inherit;
    text-align: left;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
