<script lang="ts">
  import type { DriftRow, Sameness } from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { number } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { Insight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { passes } from './filter.js';
  import Page from './Page.svelte';

  const WORDS: Record<Sameness, [string, string]> = {
    different: ['Differs', 'warning'],
    missing: ['Missing', 'warning'],
    unknown: ['Not known', 'done'],
    same: ['Same', 'good'],
  };
  const AT_FIRST = 200;
  const tab = getTab();
  const { visit, place } = tab;
  const insight = new Insight<'drift'>(() => ({ about: 'drift', resource: place.resource, sources: visit.sources }));
  const { contexts = [], rows = [], total = 0 } = $derived(insight.parts);
  const found = $derived(
    rows.filter(({ namespace, name, aspects, sameness }) =>
      passes(visit.filter, [namespace, name, WORDS[sameness][0], ...aspects]),
    ),
  );
  const hasNamespaces = $derived(rows.some(({ namespace }) => namespace));
  const tally = $derived.by(() => {
    const amount = (...states: Sameness[]) => rows.filter(({ sameness }) => states.includes(sameness)).length;
    const [differing, unknown] = [amount('different', 'missing'), amount('unknown')];
    const known = (differing || !unknown) && `${number(differing)} of ${number(total)} differ`;
    return [known, unknown && `${number(unknown)} not known`].filter(Boolean).join(', ');
  });
  let most = $state(AT_FIRST);

  /** With the commonest, or with the first that is not like this one. */
  function compare(
    { name, cells }: DriftRow,
    chosen = cells.findIndex(({ exists, variant }) => exists && variant > 0),
  ) {
    const present = cells.flatMap(({ exists }, at) => (exists ? at : []));
    const right = chosen < 0 ? present.at(-1) : chosen;
    const others = present.filter((at) => at !== right);
    const left = others.find((at) => cells[at]?.variant !== cells[right ?? 0]?.variant) ?? others[0];
    const target = (at = 0) => ({
      context: contexts[at] ?? '',
      resource: place.resource,
      namespace: cells[at]?.namespace ?? '',
      name,
    });
    if (left === undefined) tab.follow(target(right));
    else shell.openComparison(target(Math.min(left, right ?? 0)), target(Math.max(left, right ?? 0)));
  }
</script>

<Page {insight} total={tally}>
  {#snippet controls()}<button onclick={() => tab.openKind(place)}>Show the table</button>{/snippet}
  {#if contexts.length === 1}
    <div class="empty"><h2>Tick another context to compare with</h2></div>
  {:else if found.length}
    <table>
      <thead>
        <tr>
          {#if hasNamespaces}<th>Namespace</th>{/if}
          <th>Name</th><th>State</th><th>Where</th>
          {#each contexts as id (id)}<th><ContextName {id} /></th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each found.slice(0, most) as row (`${row.namespace}/${row.name}`)}
          <tr>
            {#if hasNamespaces}<td>{row.namespace}</td>{/if}
            <td>
              <button class="link" data-stop onclick={() => compare(row)}>
                <span class="clip" title={row.name}>{row.name}</span>
              </button>
            </td>
            <td><span class="state {WORDS[row.sameness][1]}">{WORDS[row.sameness][0]}</span></td>
            <td><div class="clip" title={row.aspects.join(', ')}>{row.aspects.join(', ')}</div></td>
            {#each row.cells as { exists, variant, text }, at (at)}
              <td>
                {#if !exists}
                  <span class={exists === null ? 'muted' : 'warning'}>{exists === null ? 'not seen' : 'missing'}</span>
                {:else if row.sameness === 'different'}
                  <button class="quiet small" title={text} onclick={() => compare(row, at)}>
                    <span class="tag {variant ? 'warning' : 'muted'}">
                      {variant < 26 ? String.fromCharCode(65 + variant) : variant + 1}
                    </span>
                    <span class="clip">{text.replace(/[^\s,]*\//g, '')}</span>
                  </button>
                {:else}<span class="muted">present</span>{/if}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
    {#if found.length > most}<p>
        <button class="link" onclick={() => (most += AT_FIRST)}>{number(found.length - most)} more</button>
      </p>{/if}
    {#if total > rows.length}<p class="muted">These are the first {number(rows.length)} of {number(total)}.</p>{/if}
  {:else if !insight.isLoading}
    <div class="empty">
      <h2>
        {rows.length ? 'Nothing matches' : insight.isWhole ? 'None of these contexts has any' : 'Nothing can be seen'}
      </h2>
    </div>
  {/if}
</Page>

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
