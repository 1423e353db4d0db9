<!-- A workload's history. The chosen revision is the one to go back to. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { age } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised, messageOf } from '../lib/format.js';
  import Diff from './Diff.svelte';
  import type { Options } from './options.js';

  let { resource, row, onchange }: Options = $props();
  const { context, namespace, name } = untrack(() => row);
  let [chosen, opened] = $state<(number | undefined)[]>([]);
  const loading = api.listRevisions(context, { resource: untrack(() => resource), namespace, name });
  loading.then(
    (all) => (chosen = all.find(({ current }) => !current)?.number),
    () => {},
  );

  $effect(() => onchange(chosen === undefined ? undefined : { revision: chosen }));
</script>

{#await loading}
  <p class="muted">Loading revisions…</p>
{:then revisions}
  <ul role="radiogroup" aria-label="Revisions">
    {#each revisions as { number, createdAt, images, cause, current, diff }, index (index)}
      <li role="presentation" class={{ chosen: number === chosen }}>
        <div class="bar">
          <label class="grow">
            <input type="radio" name="revision" aria-label="Revision {number}" value={number} bind:group={chosen} />
            <strong>{number}</strong>
            <span class="clip" title={images.join('\n')}>{images.join(', ')}</span>
            {#if current}<span class="tag good">current</span>{/if}
            <span class="cause clip muted" title={cause}>{cause}</span>
          </label>
          {#if createdAt}<span class="muted">{age(Date.now() - createdAt)} ago</span>{/if}
          <button
            type="button"
            class="link"
            aria-expanded={opened === number}
            aria-label="{index + 1 < revisions.length ? 'Diff' : 'YAML'} of revision {number}"
            onclick={() => (opened = opened === number ? undefined : number)}
          >
            {index + 1 < revisions.length ? 'Diff' : 'YAML'}
          </button>
        </div>
        {#if opened === number}<Diff {diff} />{/if}
      </li>
    {/each}
  </ul>
  {#if revisions.every(({ current }) => current)}<p class="muted">There is no earlier revision to roll back to.</p>{/if}
{:catch error}
  <p class="prose bad" role="alert">{capitalised(messageOf(error))}</p>
{/await}

<style>
  li {
    padding: 0 var(--s2);
    border-radius: var(--radius);
  }
  .chosen > .bar strong {
    color: var(--accent);
  }
  input[type='radio'] {
    flex: none;
    width: 14px;
    height: 14px;
    margin: 0;
    padding: 0;
    border-color: var(--muted);
    border-radius: 50%;
    appearance: none;
  }
  input[type='radio']:checked {
    border: 4px solid var(--accent);
  }
  label {
    height: 28px;
  }
  strong {
    min-width: 2ch;
    font-weight: 600;
  }
  .cause {
    flex: 1 20 0;
    min-width: 20%;
  }
  .link {
    width: 36px;
  }
</style>
