<!-- The last look before a change: each preview under the cluster that it goes to. -->
<script lang="ts">
  import { tick, type Snippet } from 'svelte';
  import type { ChangeRecord } from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import Dialog from 'tauri-plugin-kubetend-api/parts/shared/Dialog.svelte';
  import { capitalised, count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { chordOf, shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
  import { focus } from '../shell/focus.js';
  import { changes, goesOn } from '../state/changes.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { isProduction } from '../state/production.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import type { Batch } from './batch.svelte.js';
  import ItemView from './ItemView.svelte';
  import Locked from 'tauri-plugin-kubetend-api/parts/shared/Locked.svelte';

  interface Props {
    batch: Batch;
    title: string;
    /** What the button says. */
    verb: string;
    /** Shown before there is a preview too. */
    contexts: string[];
    isDrastic?: boolean;
    /** Previews again whatever has not been made. */
    onagain: () => void;
    /** Everything was made. */
    ondone?: () => void;
    onclose: () => void;
    /** The change's options. */
    children?: Snippet;
  }

  let { batch, title, verb, contexts, isDrastic = false, onagain, ondone, onclose, children }: Props = $props();
  const { dock } = getWorkspace();
  const groups = $derived(
    // Those of the previews, which do not follow a rename.
    (batch.items.length ? [...new Set(batch.items.map(({ request }) => request.context))] : contexts).map(
      (context) => ({ context, items: batch.items.filter(({ request }) => request.context === context) }),
    ),
  );
  const failed = $derived(batch.items.filter(({ error }) => error));
  const made = $derived(batch.items.filter(({ record }) => record).length);
  const mayRetry = $derived(
    failed.some(({ error }) => !['contextLocked', 'unknownContext'].includes(error?.code ?? '')),
  );
  const [wanted, isOver] = $derived([batch.ready.length, batch.isSpent && !batch.isSending]);

  let form: HTMLFormElement | undefined;
  // A button that goes away or is disabled takes the focus along, and the keys would reach the window behind.
  $effect(() => {
    void [batch.items, batch.isStale, batch.isSending];
    const active = document.activeElement;
    if (!form?.contains(active) || active?.matches(':disabled')) form?.focus();
  });

  async function commit() {
    if (!batch.mayCommit) form?.querySelector<HTMLElement>('li input')?.focus();
    const records = await batch.commit();
    if (!records.length) return;
    // An outcome that is known only in part stays on screen.
    if (!failed.length) {
      onclose();
      ondone?.();
    }
    if (records.some(goesOn)) dock.show('changes');
    if (failed.length) return;
    announce(records);
    await tick();
    if (!dock.drafts.some(dock.shows)) focus('table');
  }

  function announce(records: ChangeRecord[]) {
    const [first, undoable] = [records[0], records.filter(({ undoable }) => undoable)];
    const what =
      first && records.length === 1
        ? `${first.summary}, in ${live.name(first.context)}`
        : count(records.length, 'change');
    // The dock has the progress and the Undo of one that goes on.
    if (records.some(goesOn)) notices.confirm(`Sent: ${what}`);
    else notices.tell(`Done: ${what}`, undoable.length ? () => changes.undo(undoable) : undefined);
  }

  function onkeydown(event: KeyboardEvent) {
    if (chordOf(event) !== 'Mod+Enter') return;
    event.preventDefault();
    if (!event.repeat) void commit();
  }
</script>

<div class="review">
  <Dialog label={title} {onclose}>
    <!-- svelte-ignore a11y_no_noninteractive_element_interactions, a11y_autofocus (no key that was typed ahead may press a button) -->
    <form bind:this={form} tabindex="-1" autofocus {onkeydown} onsubmit={(event) => (event.preventDefault(), commit())}>
      <header class="stack">
        <h2 class="prose">{title}</h2>
        {#if children}<fieldset class="stack" disabled={batch.isSpent}>{@render children()}</fieldset>{/if}
      </header>
      <div class={['groups', { stale: batch.isStale }]} aria-busy={batch.isStale}>
        {#each groups as { context, items } (context)}
          {const info = $derived(live.byId.get(context))}
          {const server = $derived(items.find(({ preview }) => preview)?.preview?.server ?? info?.server)}
          <section aria-label={live.name(context)}>
            <div class="where bar" data-colour={info?.mark.colour}>
              {#if isProduction(context)}<span class="production">Production</span>{/if}
              <strong><ContextName id={context} /></strong>
              <span class="clip muted" title={server}>{server}</span>
            </div>
            <Locked {context} onunlock={onagain} />
            <ul>
              {#each items as item (item)}<ItemView {item} isAlone={batch.items.length === 1} />{/each}
            </ul>
          </section>
        {/each}
      </div>
      <footer class="bar">
        <span class="grow muted" role="status">
          {#if isOver}
            {batch.items.length > 1 ? `${made} done, ${failed.length} not` : ''}
          {:else if !batch.isStale && wanted && wanted < batch.items.length}
            {capitalised(count(batch.items.length - wanted, 'other'))} left out
          {:else if !batch.isStale && wanted && batch.ready.every(({ preview }) => preview?.undoable)}
            It can be undone{batch.ready.some(({ preview }) => preview?.irreversible.length) ? ' in part' : ''}
          {/if}
        </span>
        {#if mayRetry && !batch.isSending}
          <button type="button" disabled={batch.isStale} onclick={onagain}>Preview again</button>
        {/if}
        <button type="button" onclick={onclose}>{batch.isSpent ? 'Close' : 'Cancel'}</button>
        {#if !isOver}
          <button class={['primary', { bad: isDrastic }]} disabled={!batch.mayCommit} title={shown('Mod+Enter')}>
            {verb}{batch.items.length > 1 && wanted ? ` ${count(wanted, 'object')}` : ''}
          </button>
        {/if}
      </footer>
    </form>
  </Dialog>
</div>

<style>
  .review :global(dialog) {
    width: min(820px, 94vw);
    max-height: none;
    margin-top: 6vh;
    padding: 0;
    overflow: hidden;
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: 86vh;
    outline: none;
  }
  header {
    flex: none;
    gap: var(--s3);
    padding: var(--s4) var(--s4) var(--s3);
  }
  fieldset {
    min-width: 0;
    max-height: 34vh;
    margin: 0;
    padding: 0;
    overflow: auto;
    border: 0;
  }
  .groups {
    min-height: 96px;
    padding: 0 var(--s4);
    overflow: auto;
  }
  .stale ul {
    opacity: 0.55;
  }
  .where {
    position: sticky;
    top: 0;
    z-index: 1;
    padding: var(--s2);
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--colour, var(--muted)) 13%, var(--bg));
  }
  .where + :global(.banner) {
    margin-top: var(--s2);
  }
  .where strong {
    display: flex;
    min-width: 0;
    font-weight: 600;
  }
  .where .clip {
    flex-shrink: 20;
  }
  footer {
    padding: var(--s3) var(--s4);
    border-top: 1px solid var(--line);
  }
</style>
