<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { Dialog, live } from 'tauri-plugin-kubetend-api/svelte';
  import { messageOf } from '../lib/format.js';
  import { toggled } from '../lib/lists.js';
  import SearchList from '../shell/SearchList.svelte';
  import { rank } from '../palette/rank.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const ALL = 'All namespaces';
  const CONTEXT_DEFAULTS = "Each context's default namespace";
  const { tab } = getWorkspace();
  const offersContextDefaults =
    tab.place.contexts.length > 1 && tab.place.contexts.some((id) => live.byId.get(id)?.namespace);
  let { onclose }: { onclose: () => void } = $props();
  let search = $state('');
  let note = $state('');
  const shownNamespaces = tab.visit.sources.flatMap(({ namespace }) => namespace ?? []);
  let ticked = $state.raw([...new Set(shownNamespaces)]);
  let knownNamespaces = $state.raw([
    ...shownNamespaces,
    ...tab.place.contexts.flatMap((id) => live.byId.get(id)?.namespace || []),
  ]);

  for (const context of tab.place.contexts.filter((id) => !live.isStopped(id))) {
    api.listNamespaces(context).then(
      (names) => (knownNamespaces = [...knownNamespaces, ...names]),
      (error: api.KubetendError) => {
        note =
          error.code === 'forbidden'
            ? `You may not list the namespaces of ${live.labelOf(context)}. Type a name.`
            : messageOf(error);
      },
    );
  }

  const typedName = $derived(search.trim());
  const items = $derived.by(() => {
    const choices = [
      ALL,
      ...(offersContextDefaults ? [CONTEXT_DEFAULTS] : []),
      ...new Set([...knownNamespaces, ...ticked].sort()),
    ];
    const searchable = choices.map((name) => ({ names: [name] }));
    const matches = rank(searchable, search).flatMap(({ names }) => names);
    const isUnlistedName = /^[a-z0-9-]+$/.test(typedName) && !matches.includes(typedName);
    return isUnlistedName ? [...matches, typedName] : matches;
  });

  const isChecked = (name: string) => ([ALL, CONTEXT_DEFAULTS].includes(name) ? undefined : ticked.includes(name));

  function show(namespaces: string[] | null) {
    onclose();
    tab.chooseNamespaces(namespaces);
  }

  function choose(name: string, isToggle: boolean) {
    if (name === ALL || name === CONTEXT_DEFAULTS) show(name === ALL ? [] : null);
    else if (isToggle) ticked = toggled(ticked, name);
    else show([name]);
  }
</script>

<Dialog label="Namespaces" {onclose}>
  <div class="stack">
    <SearchList label="Find or type a namespace" bind:search {items} {isChecked} onchoose={choose}>
      {#snippet item(name)}
        {const checked = $derived(isChecked(name))}
        {#if checked !== undefined}<span class={['checkbox', { checked }]} data-name={name} aria-hidden="true"
          ></span>{/if}
        <span class="clip grow">{name}</span>
        {#if name === typedName && !knownNamespaces.includes(name)}<span class="muted">as typed</span>{/if}
      {/snippet}
    </SearchList>
    {#if note}<p class="prose warning" role="status">{note}</p>{/if}
    <div class="bar">
      <p class="grow muted"><kbd>Enter</kbd> shows one · <kbd>Shift Enter</kbd> ticks</p>
      <button class="primary" disabled={!ticked.length} onclick={() => show(ticked)}>Show ticked</button>
    </div>
  </div>
</Dialog>
