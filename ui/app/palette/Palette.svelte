<!-- The command palette. It searches contexts, kinds, saved views, actions and cached objects. -->
<script lang="ts">
  import { flushSync, onDestroy, tick, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { ContextName, Dialog, formatChord, live } from 'tauri-plugin-kubetend-api/svelte';
  import { scopeOf } from '../actions/action.js';
  import { iconOf } from '../shell/kind-icons.js';
  import LucideIcon from '../shell/LucideIcon.svelte';
  import SearchList from '../shell/SearchList.svelte';
  import { kinds } from '../state/kinds.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { refreshActions } from '../actions/index.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import {
    actionCommands,
    kindQueryCommands,
    objectCommand,
    namespaceCommands,
    navigationCommands,
    parseSearch,
    urlCommands,
    type Command,
  } from './commands.js';
  import { ObjectSearch } from './object-search.svelte.js';
  import { rank } from './rank.js';

  /** How many objects are listed above the offer to search the clusters, so that the offer stays visible. */
  const OBJECTS_ABOVE_OFFER = 5;
  let { onclose }: { onclose: () => void } = $props();
  const workspace = getWorkspace();
  refreshActions(workspace);
  const { tab } = workspace;
  // Actions work on the rows that were selected when the palette opened, even if the table changes meanwhile.
  const actionsAtOpen = actionCommands(scopeOf(workspace));
  let search = $state(shell.paletteSearch);
  let cacheMatches = $state.raw<{ text: string; objects: api.Found[] }>();
  let objectSearch = $state.raw<ObjectSearch>();
  kinds.load(tab.place.contexts, true);
  onDestroy(() => objectSearch?.close());
  void tick().then(() => getSelection()?.collapseToEnd());

  const commands = $derived([...navigationCommands(tab), ...actionsAtOpen]);
  /** A user of k9s may type the colon again. */
  const typed = $derived(search.replace(/^\s*:/, ''));
  const { kind, query } = $derived(parseSearch(tab, typed));
  const choosesNamespace = $derived(kind?.resource === 'namespaces');
  const loadedObjectCount = $derived(objectSearch?.objectCount);
  $effect(() => {
    const text = query;
    // The cache is searched again whenever a running search has loaded more objects.
    void loadedObjectCount;
    if (text.length < 2) return;
    api.findCached(text).then((objects) => {
      if (text === query) cacheMatches = { text, objects };
    }, notices.showError);
  });

  /** The namespaces of all ticked contexts. It stays undefined until every context has listed its own. */
  let namespaces = $state.raw<Set<string>>();
  const mayBeNamespace = $derived(!!kind?.namespaced || choosesNamespace);
  $effect(() => {
    const { contexts } = tab.place;
    if (!mayBeNamespace || untrack(() => namespaces || kinds.reachable(contexts).length < contexts.length)) return;
    Promise.all(contexts.map(api.listNamespaces)).then(
      (lists) => (namespaces = new Set(lists.flat())),
      () => {},
    );
  });

  /** The command that starts an `ObjectSearch`, unless the current one already covers what the user has typed. */
  const searchOffer: Command[] = $derived.by(() => {
    const { contexts } = tab.place;
    if (query.length < 2 || !contexts.length) return [];
    const isAlreadySearched =
      objectSearch && (kind ? objectSearch.resources.includes(kind.resource) : objectSearch.resources.length > 1);
    if (isAlreadySearched) return [];
    const contextNames =
      contexts.length > 1 ? `the ${contexts.length} ticked contexts` : contexts.map(live.labelOf).join();
    const run = () => {
      objectSearch?.close();
      objectSearch = new ObjectSearch(tab, kind);
    };
    const hint = kind ? kinds.label(kind.resource) : 'workloads, Services and more';
    return [{ names: [`Look for ${query} in ${contextNames}`], hint, run, keepsOpen: true }];
  });
  const objects = $derived(
    cacheMatches?.text === query
      ? cacheMatches.objects.filter(({ resource }) => !kind || resource === kind.resource)
      : [],
  );
  const items = $derived([
    ...urlCommands(tab, typed),
    ...(choosesNamespace ? namespaceCommands(query, namespaces) : []),
    ...rank(commands, typed),
    ...(kind ? kindQueryCommands(kind, query, namespaces) : []),
    ...objects.slice(0, OBJECTS_ABOVE_OFFER).map(objectCommand),
    ...searchOffer,
    ...objects.slice(OBJECTS_ABOVE_OFFER).map(objectCommand),
  ]);

  const report = $derived(objectSearch?.report);

  function choose(command: Command, isToggle: boolean, event: MouseEvent | KeyboardEvent) {
    if (command.unavailable) return;
    if (!command.keepsOpen) flushSync(onclose);
    if (isToggle && command.toggle) command.toggle(tab);
    else if (command.navigate) command.navigate(workspace.tabFor(event));
    else command.run?.();
  }
</script>

<Dialog label="Commands" {onclose} wide>
  <div class="stack">
    <SearchList label="Go to a context, a kind, an object or an action" bind:search {items} onchoose={choose}>
      {#snippet item({ names, hint, context, resource, isObject, key, unavailable })}
        <span class="symbol bar muted">
          {#if resource}<LucideIcon icon={iconOf(resource)} />{/if}
        </span>
        {#if context && !isObject}
          <ContextName id={context} />
        {:else}
          <span class={['name clip', { muted: unavailable }]}>{names[0]}</span>
        {/if}
        <span class="hint clip muted">{unavailable ?? hint}</span>
        {#if context && isObject}<ContextName id={context} />{/if}
        {#if key}<kbd>{key}</kbd>{/if}
      {/snippet}
    </SearchList>
    {#if report}<p class={['prose', objectSearch?.failedSources.length ? 'warning' : 'muted']} role="status">
        {report}
      </p>{/if}
    <p class="muted">
      <kbd>Enter</kbd> opens · <kbd>{formatChord('Mod+Enter')}</kbd> in a new tab · <kbd>Shift Enter</kbd> ticks a context
      or group
    </p>
  </div>
</Dialog>

<style>
  .symbol {
    width: 14px;
  }
  .name {
    flex: none;
    max-width: 62%;
  }
  .hint {
    flex-shrink: 100;
    margin-left: auto;
  }
</style>
