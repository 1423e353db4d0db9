<!-- Compares the objects of one kind across the ticked contexts, with a column for each context. -->
<script lang="ts">
  import type { DriftRow, Sameness } from 'tauri-plugin-kubetend-api';
  import { ContextName, number } from 'tauri-plugin-kubetend-api/svelte';
  import CutName from '../detail/CutName.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { matchesFilter } from './filter.js';
  import InsightLayout from './InsightLayout.svelte';

  const BADGES: Record<Sameness, { label: string; tone: string }> = {
    different: { label: 'Differs', tone: 'warning' },
    missing: { label: 'Missing', tone: 'warning' },
    unknown: { label: 'Not known', tone: 'done' },
    same: { label: 'Same', tone: 'good' },
  };
  const PAGE_SIZE = 200;
  const tab = getTab();
  const { visit, place } = tab;
  const insight = new LiveInsight<'drift'>(() => ({
    about: 'drift',
    resource: place.resource,
    sources: visit.sources,
  }));
  const { contexts = [], rows = [], total = 0 } = $derived(insight.partialAnswer);
  const filteredRows = $derived(
    rows.filter(({ namespace, name, aspects, sameness }) =>
      matchesFilter(visit.filter, [namespace, name, BADGES[sameness].label, ...aspects]),
    ),
  );
  const hasNamespaces = $derived(rows.some(({ namespace }) => namespace));
  const totalText = $derived.by(() => {
    const countRows = (...states: Sameness[]) =>
      filteredRows.filter(({ sameness }) => states.includes(sameness)).length;
    const differing = countRows('different', 'missing');
    const unknown = countRows('unknown');
    const compared = filteredRows.length < rows.length ? filteredRows.length : total;
    const differingText = (differing || !unknown) && `${number(differing)} of ${number(compared)} differ`;
    return [differingText, unknown && `${number(unknown)} not known`].filter(Boolean).join(', ');
  });
  let rowLimit = $state(PAGE_SIZE);

  /**
   * Compares the object in column `chosen` with the first one that differs from it, or else with any other. By default
   * `chosen` is the first object that is not the most common variant. An object that exists in only one context is
   * opened instead.
   */
  function compare(
    { name, cells }: DriftRow,
    chosen = cells.findIndex(({ exists, variant }) => exists && variant > 0),
  ) {
    const present = cells.flatMap(({ exists }, column) => (exists ? column : []));
    const right = chosen < 0 ? present.at(-1) : chosen;
    const others = present.filter((column) => column !== right);
    const left = others.find((column) => cells[column]?.variant !== cells[right ?? 0]?.variant) ?? others[0];
    // The object would be in the same namespace as the one that it is compared with.
    const fallbackNamespace = cells[left ?? 0]?.namespace ?? '';
    const target = (column = 0) => ({
      context: contexts[column] ?? '',
      resource: place.resource,
      namespace: cells[column]?.namespace || fallbackNamespace,
      name,
    });
    if (left === undefined) tab.openLink(target(right));
    else shell.openComparison(target(Math.min(left, right ?? 0)), target(Math.max(left, right ?? 0)));
  }

  /** Variants are labelled A to Z, and by number after that. */
  const variantLabel = (variant: number) => (variant < 26 ? String.fromCharCode(65 + variant) : variant + 1);
  /** Drops the registry and the path from each image in a cell's text. */
  const shortenImages = (text: string) => text.replace(/[^\s,]*\//g, '');
</script>

<InsightLayout {insight} total={totalText}>
  {#snippet controls()}<button onclick={() => tab.openKind(place)}>Show the table</button>{/snippet}
  {#if contexts.length === 1}
    <div class="empty"><h2>Tick another context to compare with</h2></div>
  {:else if filteredRows.length}
    <table>
      <thead>
        <tr>
          {#if hasNamespaces}<th>Namespace</th>{/if}
          <th>Name</th><th>State</th><th>Differences</th>
          {#each contexts as id (id)}<th><ContextName {id} /></th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each filteredRows.slice(0, rowLimit) as row (`${row.namespace}/${row.name}`)}
          <tr>
            {#if hasNamespaces}<td><CutName name={row.namespace} maxWidth="14vw" /></td>{/if}
            <td>
              <button class="link" data-stop onclick={() => compare(row)}>
                <CutName name={row.name} maxWidth="24vw" />
              </button>
            </td>
            <td><span class="state {BADGES[row.sameness].tone}">{BADGES[row.sameness].label}</span></td>
            <td><div class="clip" title={row.aspects.join(', ')}>{row.aspects.join(', ')}</div></td>
            {#each row.cells as { exists, variant, text }, column (column)}
              <td>
                {#if exists === null}<span class="muted">not seen</span>
                {:else if !exists}
                  <button class="link warning" title="Compare, and promote it" onclick={() => compare(row, column)}>
                    missing
                  </button>
                {:else if row.sameness === 'different'}
                  <button class="quiet small" title={text} onclick={() => compare(row, column)}>
                    <span class="tag {variant ? 'warning' : 'muted'}">
                      {variantLabel(variant)}
                    </span>
                    <span class="clip">{shortenImages(text)}</span>
                  </button>
                {:else}<span class="muted">present</span>{/if}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
    {#if filteredRows.length > rowLimit}<p>
        <button class="link" onclick={() => (rowLimit += PAGE_SIZE)}>
          {number(filteredRows.length - rowLimit)} more
        </button>
      </p>{/if}
    {#if total > rows.length}<p class="muted">These are the first {number(rows.length)} of {number(total)}.</p>{/if}
  {:else if !insight.isLoading}
    <div class="empty">
      <h2>
        {rows.length
          ? 'Nothing matches'
          : insight.isComplete
            ? 'None of these contexts has an object of this kind'
            : 'Nothing could be read'}
      </h2>
    </div>
  {/if}
</InsightLayout>

<style>
  .clip {
    max-width: 260px;
  }
  th > :global(.context-name) {
    display: flex;
  }
  td > button.small {
    margin-left: calc(-1 * var(--s2));
  }
  p {
    padding: var(--s2) var(--s4);
  }
</style>
