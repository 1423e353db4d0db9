<script lang="ts">
  import type { KubeObject, Target } from 'tauri-plugin-kubetend-api';
  import Unseen from '../insight/Unseen.svelte';
  import type { Insight } from '../state/insight.svelte.js';
  import AppMap from './AppMap.svelte';
  import Chapter from './Chapter.svelte';
  import { pairs } from 'tauri-plugin-kubetend-api/parts/shared/fields.js';
  import Gauge from './Gauge.svelte';
  import Labels from './Labels.svelte';
  import SecretValues from './SecretValues.svelte';
  import Texts from './Texts.svelte';

  interface Props {
    target: Target;
    object: KubeObject;
    insight: Insight<'summary'>;
    isGone: boolean;
  }
  let { target, object, insight, isGone }: Props = $props();
  const { health, gauges = [], usageNote, map = [], chapters = [] } = $derived(insight.parts);
  const [first, ...others] = $derived(chapters);
  const annotations = $derived(pairs(object.metadata, 'annotations'));
  const isNoise = ([key, value]: [string, string]) => key.endsWith('last-applied-configuration') || value.length > 300;
  const blank = $derived(target.resource === 'secrets' ? 'Hidden if it holds a copy of the values, else empty' : '–');
</script>

<Unseen {insight} isQuiet />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div class="sheet stack" tabindex="0">
  {#if health}<p class="health prose {health.tone}" role="status">{health.value}</p>{/if}
  {#if first}
    <Chapter chapter={first} />
    {#if gauges.length}
      <section class="stack" aria-label="Usage">
        {#each gauges as gauge (gauge.name)}<Gauge {gauge} />{/each}
        {#if usageNote}<p class="prose muted">{usageNote}.</p>{/if}
      </section>
    {/if}
    {#if target.resource === 'secrets' && !isGone}
      {#key object.metadata.resourceVersion}<SecretValues context={target.context} secret={object} />{/key}
    {/if}
    {#each others as chapter, index (`${chapter.title}${others.findIndex(({ title }) => title === chapter.title) < index ? index : ''}`)}<Chapter
        {chapter}
      />{/each}
    {#if map.length}<AppMap {map} {target} />{/if}
    {#if target.resource === 'configmaps'}
      <Texts title="Data" entries={pairs(object, 'data')} />
      <Texts title="Binary data" entries={pairs(object, 'binaryData')} isBinary />
    {/if}
    {#if object.metadata.labels}<Labels {target} labels={pairs(object.metadata, 'labels')} />{/if}
    <Texts title="Annotations" entries={annotations.filter((entry) => !isNoise(entry))} {blank} />
    {#if annotations.some(isNoise)}
      <details>
        <summary class="muted">Long annotations</summary>
        <Texts title="" entries={annotations.filter(isNoise)} {blank} />
      </details>
    {/if}
  {/if}
</div>

<style>
  .health {
    padding: var(--s2) var(--s3);
    border-left: 3px solid var(--tone, var(--muted));
    border-radius: 0 var(--radius) var(--radius) 0;
    background: color-mix(in srgb, var(--tone, var(--muted)) 9%, transparent);
    color: var(--text);
    font-weight: 600;
  }
  .sheet :global(summary) {
    cursor: pointer;
  }
</style>
