<!-- One section of an object's summary: its fields, a card for one of its parts, or a list of other objects. -->
<script lang="ts">
  import type { Chapter, Fact, Link } from 'tauri-plugin-kubetend-api';
  import { number, timestamp } from 'tauri-plugin-kubetend-api/svelte';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import Age from './Age.svelte';
  import CutName from './CutName.svelte';
  import Meter from './Meter.svelte';

  let { chapter }: { chapter: Chapter } = $props();
  const { title, isFolded, layout, facts, more, link } = $derived(chapter);
  const workspace = getWorkspace();
  const linkHandler = (link: Link) => (event: MouseEvent) => workspace.tabFor(event).openLink(link);
  /** Whether the text is a single name, which is cut instead of wrapped. */
  const isName = (text: string) => /^[^\s=]+$/.test(text);
  /** Keeps a line from breaking between a number and its word. */
  const keepCountsWhole = (text: string) => text.replace(/(\d) (?=\w)/g, '$1\u00a0');
</script>

{#snippet text(value: string)}
  {#if isName(value)}<CutName name={value} />{:else}<span class="prose">{value}</span>{/if}
{/snippet}

{#snippet factValue({ name, value, tone, at, link, ratio }: Fact)}
  {#if link}
    <button class={['link', { broken: tone === 'bad' }]} onclick={linkHandler(link)}>{@render text(value)}</button>
  {:else if ratio !== null}
    <div class="prose">{keepCountsWhole(value)}</div>
    <Meter label={name} {ratio} {tone} />
  {:else if at && value}
    <span class="prose {tone}">{value}</span> <span class="muted">· <Age {at} /></span>
  {:else if at}
    <Age {at} /> <span class="exact muted">{timestamp(at)}</span>
  {:else}
    <div class={tone}>{@render text(value)}</div>
  {/if}
{/snippet}

{#snippet content()}
  {#if layout === 'list'}
    <ul>
      {#each facts as { name, value, tone, link }, index (index)}
        <li>
          <div class="grow">
            {#if link}<button class="link" onclick={linkHandler(link)}>
                {@render text(name)}
              </button>{:else}{@render text(name)}{/if}
          </div>
          <span class={['prose', tone === 'plain' ? 'muted' : tone]}>{value}</span>
        </li>
      {/each}
    </ul>
  {:else}
    <dl class="facts">
      {#each facts as fact, index (index)}
        <dt>{@render text(fact.name)}</dt>
        <dd>{@render factValue(fact)}</dd>
      {/each}
    </dl>
  {/if}
  {#if more}<p class="muted">and {number(more)} more</p>{/if}
{/snippet}

{#if isFolded}
  <details class={{ card: layout === 'card' }}>
    <summary><h3>{title}</h3></summary>
    {@render content()}
  </details>
{:else}
  <section class={['stack', { card: layout === 'card' }]} aria-label={title || 'Facts'}>
    {#if title}
      <div class="bar">
        <h3 class="grow clip" {title}>{title}</h3>
        {#if link}<button class="link" onclick={linkHandler(link)}>Show in the table</button>{/if}
      </div>
    {/if}
    {@render content()}
  </section>
{/if}

<style>
  .facts {
    grid-template-columns: var(--label-width) minmax(0, 1fr);
    column-gap: var(--s2);
  }
  .card .facts {
    grid-template-columns: calc(var(--label-width) - var(--s3) - 1px) minmax(0, 1fr);
  }
  :is(dd, li) .link {
    display: block;
    width: 100%;
    text-align: left;
  }
  .broken {
    color: var(--bad);
    text-decoration: underline;
  }
  .exact {
    font-size: 0.92em;
    white-space: nowrap;
  }
  li {
    display: flex;
    gap: var(--s3);
    padding: 3px 0;
    border-top: 1px solid var(--line);
  }
  li > span {
    max-width: 50%;
    text-align: right;
  }
</style>
