<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import Dialog from 'tauri-plugin-kubetend-api/parts/shared/Dialog.svelte';
  import { messageOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { toggled } from 'tauri-plugin-kubetend-api/parts/shared/lists.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import Chooser from '../shell/Chooser.svelte';
  import { rank } from '../palette/rank.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const [ALL, OWN] = ['All namespaces', "Each context's own"];
  const { tab } = getWorkspace();
  const hasOwn = tab.place.contexts.length > 1 && tab.place.contexts.some((id) => live.byId.get(id)?.namespace);
  let { onclose }: { onclose: () => void } = $props();
  let search = $state('');
  let note = $state('');
  const inView = tab.visit.sources.flatMap(({ namespace }) => namespace ?? []);
  let ticked = $state.raw([...new Set(inView)]);
  let known = $state.raw([...inView, ...tab.place.contexts.flatMap((id) => live.byId.get(id)?.namespace || [])]);

  for (const context of tab.place.contexts.filter((id) => !live.isStopped(id))) {
    api.listNamespaces(context).then(
      (names) => (known = [...known, ...names]),
      (error: api.KubetendError) =>
        (note =
          error.code === 'forbidden'
            ? `You may not list the namespaces of ${live.name(context)}. Type a name.`
            : messageOf(error)),
    );
  }

  const typed = $derived(search.trim());
  const items = $derived.by(() => {
    const names = rank(
      [ALL, ...(hasOwn ? [OWN] : []), ...new Set([...known, ...ticked].sort())].map((name) => ({ names: [name] })),
      search,
    ).flatMap(({ names }) => names);
    return /^[a-z0-9-]+$/.test(typed) && !names.includes(typed) ? [...names, typed] : names;
  });

  function show(namespaces: string[] | null) {
    onclose();
    tab.chooseNamespaces(namespaces);
  }

  function choose(name: string, also: boolean) {
    if (name === ALL || name === OWN) show(name === ALL ? [] : null);
    else if (also) ticked = toggled(ticked, name);
    else show([name]);
  }
</script>

<Dialog label="Namespaces" {onclose}>
  <div class="stack">
    <Chooser label="Find or type a namespace" bind:search {items} onchoose={choose}>
      {#snippet item(name)}
        {#if name !== ALL && name !== OWN}<input
            type="checkbox"
            tabindex="-1"
            aria-label="Include {name}"
            checked={ticked.includes(name)}
          />{/if}
        <span class="clip grow">{name}</span>
        {#if name === typed && !known.includes(name)}<span class="muted">as typed</span>{/if}
      {/snippet}
    </Chooser>
    {#if note}<p class="prose warning" role="status">{note}</p>{/if}
    <div class="bar">
      <p class="grow muted"><kbd>Enter</kbd> shows one · <kbd>Shift Enter</kbd> ticks</p>
      <button class="primary" disabled={!ticked.length} onclick={() => show(ticked)}>Show ticked</button>
    </div>
  </div>
</Dialog>
