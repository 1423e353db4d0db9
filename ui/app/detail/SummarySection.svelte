<!-- One section of an object's summary, drawn as a list or as pairs of name and value. -->
<script lang="ts">
  import type { Chapter, Link } from 'tauri-plugin-kubetend-api';
  import { age, now, number } from 'tauri-plugin-kubetend-api/svelte';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { chapter }: { chapter: Chapter } = $props();
  const { title, isFolded, isList, facts, more, link } = $derived(chapter);
  const workspace = getWorkspace();
  const linkHandler = (link: Link) => (event: MouseEvent) => workspace.tabFor(event).openLink(link);
</script>

{#snippet content()}
  {#if isList}
    <ul>
      {#each facts as { name, value, tone, link }, index (index)}
        <li>
          {#if link}<button class="link" onclick={linkHandler(link)}>{name}</button>{:else}<span class="prose">
              {name}
            </span>{/if}
          <span class={['prose', tone === 'plain' ? 'muted' : tone]}>{value}</span>
        </li>
      {/each}
    </ul>
  {:else}
    <dl class="facts">
      {#each facts as { name, value, tone, at, link }, index (index)}
        <dt class="prose">{name}</dt>
        <dd class="prose">
          {#if link}<button class={['link', { broken: tone === 'bad' }]} onclick={linkHandler(link)}>
              {value}
            </button>{:else}<span class={tone}>
              {value}
            </span>{/if}{#if at}<span class={{ muted: value }} title={new Date(at).toString()}>
              {`${value && ' · '}${age(now() - at)} ago`}
            </span>{/if}
        </dd>
      {/each}
    </dl>
  {/if}
  {#if more}<p class="muted">and {number(more)} more</p>{/if}
{/snippet}

{#if isFolded}
  <details>
    <summary><h3>{title}</h3></summary>
    {@render content()}
  </details>
{:else}
  <section class="stack" aria-label={title || 'Facts'}>
    {#if title}
      <div class="bar">
        <h3 class="grow prose">{title}</h3>
        {#if link}<button class="link" onclick={linkHandler(link)}>Show in the table</button>{/if}
      </div>
    {/if}
    {@render content()}
  </section>
{/if}

<style>
  section {
    gap: var(--s1);
  }
  summary {
    color: var(--muted);
  }
  summary h3 {
    display: inline;
  }
  .facts {
    grid-template-columns: 96px minmax(0, 1fr);
    column-gap: var(--s2);
  }
  dt {
    overflow-wrap: break-word;
  }
  :is(dd, li) .link {
    max-width: 100%;
    overflow-wrap: anywhere;
    text-align: left;
    white-space: normal;
  }
  .broken {
    color: var(--bad);
    text-decoration: underline;
  }
  li {
    display: flex;
    flex-wrap: wrap;
    gap: 0 var(--s2);
    justify-content: space-between;
    padding: 2px 0;
  }
</style>
