<!-- Lists each action's shortcut. A click on one waits for the keys that will replace it. -->
<script lang="ts">
  import { chordOf, formatChord } from 'tauri-plugin-kubetend-api/svelte';
  import { BUILT_IN_ACTIONS } from '../actions/index.js';
  import { changeChord, currentChord, RESERVED_CHORD, resetChords, shortcutLabel } from '../actions/keys.js';
  import { matchesFilter } from '../insight/filter.js';
  import { preferences } from '../state/preferences.svelte.js';

  const MODIFIERS = ['Shift', 'Control', 'Alt', 'AltGraph', 'Meta', 'CapsLock', 'Dead'];

  /** Actions for different kinds may share a shortcut, and then change together. */
  const shortcuts = [...new Set(BUILT_IN_ACTIONS.map(({ keys }) => keys[0]))]
    .filter((chord) => !RESERVED_CHORD.test(chord))
    .map((chord) => ({ chord, name: namesOf(BUILT_IN_ACTIONS.filter(({ keys }) => keys[0] === chord)) }));
  let search = $state('');
  /** The default chord of the shortcut that waits for keys. */
  let editing = $state<string>();
  let refusal = $state('');
  const shown = $derived(shortcuts.filter(({ name }) => matchesFilter(search, [name])));

  const buttonText = (chord: string) => (editing === chord ? 'Press a key…' : shortcutLabel(chord));

  function namesOf(actions: typeof BUILT_IN_ACTIONS): string {
    return actions.map(({ name }) => name.replace('…', '')).join(', ');
  }

  function whyRefused(chord: string, from: string): string {
    if (RESERVED_CHORD.test(chord)) return `${formatChord(chord)} is reserved. Press another key.`;
    const users = BUILT_IN_ACTIONS.filter(({ keys }) =>
      keys.some((key) => key !== from && currentChord(key) === chord),
    );
    return users.length ? `${formatChord(chord)} is taken by “${namesOf(users)}”. Press another key.` : '';
  }

  function stopEditing() {
    editing = undefined;
    refusal = '';
  }

  function onkeydown(event: KeyboardEvent) {
    if (!editing || event.key === 'Tab' || MODIFIERS.includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') return stopEditing();
    refusal = whyRefused(chordOf(event), editing);
    if (refusal) return;
    changeChord(editing, chordOf(event));
    stopEditing();
  }
</script>

<section class="stack" aria-label="Keys">
  <div class="bar">
    <input class="grow" type="search" aria-label="Find an action" placeholder="Find an action" bind:value={search} />
    <button disabled={!preferences.keys.value.changed.length} onclick={resetChords}>Reset all</button>
  </div>
  <ul>
    {#each shown as { chord, name } (chord)}
      <li class="bar">
        <span class="grow clip">{name}</span>
        {#if currentChord(chord) !== chord}<span class="muted">default {formatChord(chord)}</span>{/if}
        <button
          class="small"
          aria-label="{name}: {buttonText(chord)}"
          aria-pressed={editing === chord}
          onclick={({ currentTarget }) => {
            // Safari does not focus a button that is clicked.
            currentTarget.focus();
            editing = chord;
          }}
          onblur={stopEditing}
          {onkeydown}
        >
          {buttonText(chord)}
        </button>
      </li>
    {:else}
      <li class="muted">No action matches.</li>
    {/each}
  </ul>
  <p class={refusal ? 'bad' : 'muted'} role="status">{refusal || 'Click a shortcut, then press its new keys.'}</p>
</section>

<style>
  section,
  ul {
    flex: 1;
    min-height: 0;
  }
  ul {
    border: 1px solid var(--line);
    border-radius: var(--radius);
    overflow: auto;
  }
  li {
    padding: 3px var(--s2);
  }
  li button {
    min-width: 110px;
  }
</style>
