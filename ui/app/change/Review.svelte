<!-- The last look before a change: each preview under the cluster that it goes to. -->
<script lang="ts">
  import { onDestroy, tick, type Snippet } from 'svelte';
  import type { ChangeRecord } from 'tauri-plugin-kubetend-api';
  import { chordOf, ContextName, count, Dialog, formatChord, live, Locked } from 'tauri-plugin-kubetend-api/svelte';
  import LastingFix from '../gitops/LastingFix.svelte';
  import { Pause } from '../gitops/pause.svelte.js';
  import { capitalised } from '../lib/format.js';
  import { focus } from '../shell/focus.js';
  import { changes } from '../state/changes.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { hasProduction, isLockedIn } from '../state/production.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import type { Batch } from './batch.svelte.js';
  import ItemView from './ItemView.svelte';
  import { isInProgress, tally, wasMade } from './outcomes.js';

  interface Props {
    batch: Batch;
    title: string;
    /** What the button says. */
    verb: string;
    /** Shown before there is a preview too. */
    contexts: string[];
    isDrastic?: boolean;
    /** Whether the table gets the focus once all is made. */
    focusesTable?: boolean;
    /** Previews again whatever has not been made. */
    onagain: () => void;
    onclose: () => void;
    /** The change's options. */
    children?: Snippet;
  }

  let {
    batch,
    title,
    verb,
    contexts,
    isDrastic = false,
    focusesTable = true,
    onagain,
    onclose,
    children,
  }: Props = $props();
  const { dock } = getWorkspace();
  const pause = new Pause();
  const mayCommit = $derived(batch.mayCommit && (!pause.isPending || pause.batch.mayCommit));
  const groups = $derived(
    // Those of the previews, which do not follow a rename.
    (batch.items.length ? [...new Set(batch.items.map(({ request }) => request.context))] : contexts).map(
      (context) => ({ context, items: batch.items.filter(({ request }) => request.context === context) }),
    ),
  );
  const mayRetry = $derived.by(() => {
    if (batch.isSending || batch.isChecking) return false;
    const canBeRetried = batch.items.some(
      ({ error }) => error && !['contextLocked', 'unknownContext'].includes(error.code),
    );
    return canBeRetried || !!batch.refusal || !batch.results.every(wasMade);
  });
  const objectCount = $derived(
    batch.previews.flatMap(({ objects }) => objects).filter(({ effect }) => effect !== 'evicted').length,
  );

  const status = $derived.by(() => {
    const { items, previews, results } = batch;
    if (batch.isSending) {
      const isOurs = ({ state, summary }: ChangeRecord) =>
        state === 'sending' && summary === items[0]?.preview?.summary;
      return `${changes.all.find(isOurs)?.progress?.message ?? 'Sending'}. You can close this; the change continues.`;
    }
    if (batch.record) {
      const leftOut = items.filter(({ position }) => position === undefined).length;
      const counts = items.length > 1 ? tally(results) : '';
      return leftOut ? `${counts}; ${count(leftOut, 'other')} left out` : counts;
    }
    if (batch.isStale || batch.refusal || !previews.length) return '';
    if (previews.length < items.length) return `${count(items.length - previews.length, 'other')} left out`;
    if (!previews.every(({ undoable }) => undoable)) return '';
    return previews.some(({ irreversible }) => irreversible.length) ? 'Can be partly undone' : 'Can be undone';
  });

  let isOpen = true;
  onDestroy(() => (isOpen = false));

  let form: HTMLFormElement | undefined;
  // A button that goes away or is disabled takes the focus along, and the keys would reach the window behind.
  $effect(() => {
    void [batch.items, batch.isStale, batch.isSending];
    const active = document.activeElement;
    if (!form?.contains(active) || active?.matches(':disabled')) form?.focus();
  });

  async function commit() {
    if (!mayCommit) return form?.querySelector<HTMLElement>('.confirmation input')?.focus();
    // The user may close the dialog before the reply comes, and its properties are gone then.
    const sent = batch;
    if (pause.isPending) {
      const paused = await pause.batch.commit();
      if (!isOpen && paused) notices.warn(`Only the pause was sent, since the dialog was closed: ${paused.summary}`);
      if (!isOpen || !pause.batch.isComplete) return;
    }
    const record = await sent.commit();
    if (!isOpen) return record ? changes.announce(record) : notices.showError(sent.refusal);
    if (!record) return;
    if (isInProgress(record)) dock.show('changes');
    // Anything but a plain success stays on screen. After a pause, so does the patch that is still to be committed.
    if (!sent.isComplete || pause.isChosen || record.objects.some(({ warning }) => warning)) return;
    const movesFocus = focusesTable;
    onclose();
    if (record.state !== 'unknown') changes.announce(record);
    await tick();
    if (movesFocus && !dock.drafts.some(dock.isShowing)) focus('table');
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
        {#if children}<fieldset class="stack" disabled={batch.isCommitted}>{@render children()}</fieldset>{/if}
      </header>
      <div class={['groups', { stale: batch.isStale }]} aria-busy={batch.isStale}>
        {#each groups as { context, items }, index (context)}
          {const info = $derived(live.byId.get(context))}
          {const server = $derived(items.find(({ preview }) => preview)?.preview?.server ?? info?.server)}
          {const namespaces = $derived(items.flatMap((item) => item.namespaces))}
          <section aria-label={live.labelOf(context)}>
            <div class="where bar" data-colour={info?.mark.colour}>
              {#if hasProduction(context, namespaces)}<span class="production">Production</span>{/if}
              <strong><ContextName id={context} /></strong>
              <span class="clip muted" title={server}>{server}</span>
            </div>
            <Locked
              {context}
              namespace={namespaces.find((it) => isLockedIn(context, it)) ?? namespaces[0]}
              onunlock={batch.isSending || batch.isChecking || batch.isComplete ? undefined : onagain}
            />
            {#if index === 0}<LastingFix {batch} {pause} />{/if}
            <ul>
              {#each items as item (item)}<ItemView {batch} {item} />{/each}
            </ul>
          </section>
        {/each}
      </div>
      {#if batch.refusal}
        <p class="closing prose bad" role="alert">{capitalised(batch.refusal.message)}</p>
      {:else if batch.isChecking}
        <p class="closing warning" role="status">
          Do not send it again. Once the cluster shows what happened, you see it here and under Changes.
        </p>
      {:else if batch.confirmation && !batch.isStale}
        {const { phrase, names } = $derived(batch.confirmation)}
        <label class="closing confirmation stack">
          {#if names.length}<span class="names prose bad">
              These changes cannot be fully undone: {names.join(', ')}
            </span>{/if}
          <span class="prose">Type <strong>{phrase}</strong> to go on</span>
          <input aria-label="Type {phrase}" spellcheck="false" autocomplete="off" bind:value={batch.typed} />
        </label>
      {/if}
      <footer class="bar">
        <span class="grow muted" role="status">{status}</span>
        {#if mayRetry}
          <button type="button" disabled={batch.isStale} onclick={onagain}>Preview again</button>
        {/if}
        <button type="button" onclick={onclose}>{batch.isCommitted ? 'Close' : 'Cancel'}</button>
        {#if !batch.record}
          <button class={['primary', { bad: isDrastic }]} disabled={!mayCommit} title={formatChord('Mod+Enter')}>
            {pause.isPending ? `Pause, and ${verb.toLowerCase()}` : verb}{batch.items.length > 1 && objectCount
              ? ` ${count(objectCount, 'object')}`
              : ''}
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
    max-height: 40vh;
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
    filter: grayscale(1);
    font-style: italic;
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
  .confirmation {
    gap: var(--s1);
    align-items: stretch;
  }
  .confirmation strong {
    font-weight: 600;
  }
  .names {
    max-height: 4.2em;
    overflow: auto;
  }
  .closing + footer {
    padding-top: 0;
    border: 0;
  }
  .closing,
  footer {
    flex: none;
    padding: var(--s3) var(--s4);
    border-top: 1px solid var(--line);
  }
</style>
