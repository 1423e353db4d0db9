<script lang="ts">
  import type { KubeObject, Target } from 'tauri-plugin-kubetend-api';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import type { LiveInsight } from '../state/insight.svelte.js';
  import AppMap from './AppMap.svelte';
  import SummarySection from './SummarySection.svelte';
  import { pairs } from '../lib/fields.js';
  import { verdictLabel } from '../lib/verdict.js';
  import Gauge from './Gauge.svelte';
  import Labels from './Labels.svelte';
  import SecretValues from './SecretValues.svelte';
  import KeyValueList from './KeyValueList.svelte';

  interface Props {
    target: Target;
    object: KubeObject;
    insight: LiveInsight<'summary'>;
    isGone: boolean;
  }
  let { target, object, insight, isGone }: Props = $props();
  const { health, verdict, gauges = [], usageNote, map = [], chapters = [] } = $derived(insight.partialAnswer);
  const [firstSection, ...otherSections] = $derived(chapters);
  const annotations = $derived(pairs(object.metadata, 'annotations'));
  const isLongAnnotation = ([key, value]: [string, string]) =>
    key.endsWith('last-applied-configuration') || value.length > 300;
  const emptyText = $derived(
    target.resource === 'secrets' ? 'Hidden if it holds a copy of the values, else empty' : '–',
  );

  /** A section's key is its title, followed by its index if an earlier section has the same title. */
  function sectionKey(title: string, index: number): string {
    const isRepeated = otherSections.findIndex((section) => section.title === title) < index;
    return isRepeated ? `${title}${index}` : title;
  }
</script>

<SourceWarnings {insight} hidesContextBanners />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div class="sheet stack" tabindex="0">
  {#if health}
    <div class="status {health.tone}" role="status">
      {#if verdict}<p class="verdict">{verdictLabel(verdict, health.tone)}</p>{/if}
      <p class="health prose">{health.value}</p>
    </div>
  {/if}
  {#if firstSection}
    <SummarySection chapter={firstSection} />
    {#if gauges.length}
      <section class="stack" aria-label="Usage">
        {#each gauges as gauge (gauge.name)}<Gauge {gauge} />{/each}
        {#if usageNote}<p class="prose muted">{usageNote}.</p>{/if}
      </section>
    {/if}
    {#if target.resource === 'secrets' && !isGone}
      {#key object.metadata.resourceVersion}<SecretValues context={target.context} secret={object} />{/key}
    {/if}
    {#each otherSections as chapter, index (sectionKey(chapter.title, index))}<SummarySection {chapter} />{/each}
    {#if map.length}<AppMap {map} {target} />{/if}
    {#if target.resource === 'configmaps'}
      <KeyValueList title="Data" entries={pairs(object, 'data')} />
      <KeyValueList title="Binary data" entries={pairs(object, 'binaryData')} isBinary />
    {/if}
    {#if object.metadata.labels}<Labels {target} labels={pairs(object.metadata, 'labels')} />{/if}
    <KeyValueList title="Annotations" entries={annotations.filter((entry) => !isLongAnnotation(entry))} {emptyText} />
    {#if annotations.some(isLongAnnotation)}
      <details>
        <summary class="muted">Long annotations</summary>
        <KeyValueList title="" entries={annotations.filter(isLongAnnotation)} {emptyText} />
      </details>
    {/if}
  {/if}
</div>

<style>
  .status {
    padding: var(--s2) var(--s3);
    border-left: 3px solid var(--tone, var(--muted));
    border-radius: 0 var(--radius) var(--radius) 0;
    background: color-mix(in srgb, var(--tone, var(--muted)) 9%, transparent);
  }
  .verdict {
    font-weight: 600;
  }
  .health {
    color: var(--text);
  }
  .sheet :global(summary) {
    cursor: pointer;
  }
</style>
