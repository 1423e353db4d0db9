<!-- A context's alias, favourite flag, colour, production setting and lock. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import { timeOfDay } from '../shared/time.svelte.js';
  import Icon from '../shared/Icon.svelte';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import Production from './Production.svelte';

  const COLOURS = ['amber', 'green', 'blue', 'purple', null] as const;
  let { context }: { context: api.ContextInfo } = $props();
  // Red is reserved for production.
  const colours = $derived(context.production ? (['red', ...COLOURS] as const) : COLOURS);
  const aliasAction = new Action();
  const markAction = new Action();
  let lastSave: Promise<unknown> = Promise.resolve();

  /** `setMark` replaces the whole mark, so each change waits for the previous one and builds on its result. */
  function updateMark(change: (mark: api.Mark) => Partial<api.Mark>) {
    const { id } = context;
    const save = async () => {
      const mark = live.byId.get(id)?.mark ?? { favourite: false, colour: null };
      await api.setMark(id, { ...mark, ...change(mark) });
      await live.refreshContexts();
    };
    lastSave = lastSave.then(() => markAction.run(save));
  }
</script>

{#if live.isPermitted('set_alias')}
  <label>
    <span class="muted">Alias</span>
    <input
      class="grow"
      aria-label="Alias"
      placeholder="A name for this app only"
      spellcheck="false"
      value={context.alias ?? ''}
      onchange={({ currentTarget }) => aliasAction.run(() => api.setAlias(context.id, currentTarget.value))}
    />
  </label>
  <Outcome action={aliasAction} />
{/if}
{#if context.alias !== null && context.alias !== context.label}
  <p class="warning">The alias is not shown, because another context has that name.</p>
{/if}

{#if live.isPermitted('set_mark')}
  <div class="bar wrap">
    <button
      class={['star', { on: context.mark.favourite }]}
      aria-pressed={context.mark.favourite}
      onclick={() => updateMark(({ favourite }) => ({ favourite: !favourite }))}
    >
      <Icon name="star" />Favourite
    </button>
    <span class="bar">
      {#each colours as colour (colour)}
        <button
          class="colour"
          data-colour={colour}
          aria-label={colour ?? 'No colour'}
          title={colour ?? 'No colour'}
          aria-pressed={context.mark.colour === colour}
          onclick={() => updateMark(() => ({ colour }))}
        ></button>
      {/each}
    </span>
  </div>
{/if}

{#if live.isPermitted('set_production')}<Production {context} />{/if}

{#if live.isPermitted('set_lock')}
  <label>
    <input
      type="checkbox"
      disabled={context.lock === 'readOnly'}
      bind:checked={() => !!context.lock, (locked) => markAction.run(() => api.setLock(context.id, locked))}
    />Locked against changes and shells{context.lock === 'production' && context.productionNamespaces.length
      ? ' in production'
      : ''}
    {#if context.unlockedUntil}<span class="muted">again at {timeOfDay(context.unlockedUntil)}</span>{/if}
  </label>
{/if}
<Outcome action={markAction} />
