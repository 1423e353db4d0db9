<script lang="ts">
  import type { KubeObject, Target } from 'tauri-plugin-kubetend-api';
  import OwnerChain from '../gitops/OwnerChain.svelte';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import type { LiveInsight } from '../state/insight.svelte.js';
  import ActionButtons from './ActionButtons.svelte';
  import Conditions from './Conditions.svelte';
  import Fields from './Fields.svelte';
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
  const {
    health,
    verdict,
    gauges = [],
    usageNote,
    map = [],
    chapters = [],
    conditions = [],
    isGeneric,
    largeIntegers = [],
    podSelector,
    valueSizes = {},
    actions = [],
  } = $derived(insight.partialAnswer);
  const [firstSection, ...otherSections] = $derived(chapters);
  /** The cluster's own message follows on further lines. */
  const [headline, ...details] = $derived(health?.value.split('\n') ?? []);
  const hasBadCondition = $derived(conditions.some(({ tone }) => tone === 'bad' || tone === 'warning'));
  const isSuspended = $derived(
    pairs(object, 'spec').some(([field, value]) => field === 'suspend' && value === 'true') ||
      !!object.metadata.labels?.['kubetend/paused'],
  );
  const holdsData = $derived(['configmaps', 'secrets'].includes(target.resource));
  let showsAllFields = $state(false);
  const id = $derived({ context: target.context, namespace: target.namespace, name: target.name });
  const annotations = $derived(pairs(object.metadata, 'annotations'));
  const isLongAnnotation = ([key, value]: [string, string]) =>
    key.endsWith('last-applied-configuration') || value.length > 300;
  const emptyText = $derived(target.resource === 'secrets' ? 'Empty or hidden (may contain Secret data)' : '–');

  /** A section's key is its title, followed by its index if an earlier section has the same title. */
  function sectionKey(title: string, index: number): string {
    const isRepeated = otherSections.findIndex((section) => section.title === title) < index;
    return isRepeated ? `${title}${index}` : title;
  }
</script>

<SourceWarnings {insight} hidesContextBanners />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div class="sheet stack" tabindex="0">
  <div class={['stack', health && `status ${health.tone}`]}>
    {#if health}
      <div role="status">
        {#if verdict}<p class="verdict">{verdictLabel(verdict, health.tone)}</p>{/if}
        <div class="health">
          <p class="prose">{headline}</p>
          {#if details.length}<p class="prose">{details.join('\n')}</p>{/if}
        </div>
      </div>
    {/if}
    {#if !isGone && firstSection}<ActionButtons {id} hasPods={!!podSelector} {isSuspended} ruleActions={actions} />{/if}
  </div>
  {#if firstSection}
    <SummarySection chapter={firstSection} />
    {#if !isGone}<OwnerChain {target} {object} />{/if}
    {#if gauges.length}
      <section class="stack" aria-label="Usage">
        <h3>Usage</h3>
        <dl class="facts">
          {#each gauges as gauge (gauge.name)}<Gauge {gauge} isNode={target.resource === 'nodes'} />{/each}
        </dl>
        {#if usageNote}<p class="prose muted">{usageNote}.</p>{/if}
      </section>
    {/if}
    {#if hasBadCondition}<Conditions {conditions} />{/if}
    {#if target.resource === 'secrets' && !isGone}
      {#key object.metadata.resourceVersion}<SecretValues
          context={target.context}
          secret={object}
          sizes={valueSizes}
        />{/key}
    {/if}
    {#each otherSections as chapter, index (sectionKey(chapter.title, index))}<SummarySection {chapter} />{/each}
    {#if conditions.length && !hasBadCondition}<Conditions {conditions} />{/if}
    {#if isGeneric}
      <section class="stack" aria-label="Fields">
        <h3>Fields</h3>
        <Fields context={target.context} {object} {largeIntegers} openLevels={4} />
      </section>
    {/if}
    {#if map.length}<AppMap {map} {target} />{/if}
    {#if target.resource === 'configmaps'}
      <KeyValueList title="Data" entries={pairs(object, 'data')} />
      <KeyValueList title="Binary data" entries={pairs(object, 'binaryData')} isBinary />
    {/if}
    {#if object.metadata.labels}<Labels {target} labels={pairs(object.metadata, 'labels')} />{/if}
    <KeyValueList title="Annotations" entries={annotations.filter((entry) => !isLongAnnotation(entry))} {emptyText} />
    {#if annotations.some(isLongAnnotation)}
      <details>
        <summary><h3>Long annotations</h3></summary>
        <KeyValueList title="" entries={annotations.filter(isLongAnnotation)} {emptyText} />
      </details>
    {/if}
    {#if !isGeneric && !holdsData}
      <details bind:open={showsAllFields}>
        <summary><h3>All fields</h3></summary>
        {#if showsAllFields}<Fields context={target.context} {object} {largeIntegers} openLevels={1} />{/if}
      </details>
    {/if}
  {/if}
</div>

<style>
  .sheet {
    --label-width: 148px;
  }
  .status {
    padding: var(--s3);
    border-left: 3px solid var(--tone, var(--muted));
    border-radius: 0 var(--radius) var(--radius) 0;
    background: color-mix(in srgb, var(--tone, var(--muted)) 8%, transparent);
  }
  .verdict {
    font-size: 1.15em;
    font-weight: 600;
  }
  .health {
    color: var(--text);
  }
  .facts {
    grid-template-columns: var(--label-width) minmax(0, 1fr);
    gap: var(--s2);
  }
  .sheet :global(h3) {
    color: var(--text);
    font-size: 1em;
  }
  .sheet :global(summary) {
    cursor: pointer;
  }
  .sheet :global(summary h3) {
    display: inline;
  }
  .sheet :global(details[open] > summary:has(h3)) {
    margin-bottom: var(--s2);
  }
</style>
