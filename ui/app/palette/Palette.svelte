<script lang="ts">
  import { flushSync, onDestroy, tick, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import Dialog from 'tauri-plugin-kubetend-api/parts/shared/Dialog.svelte';
  import { scopeOf } from '../actions/action.js';
  import { shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import Chooser from '../shell/Chooser.svelte';
  import { kinds } from '../state/kinds.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { askAccess } from '../actions/index.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { actions, narrowed, objectCommand, places, split, type Command } from './commands.js';
  import { Look } from './look.svelte.js';
  import { rank } from './rank.js';

  /** So that the offer to look further stays in sight. */
  const BEFORE_OFFER = 5;
  let { onclose }: { onclose: () => void } = $props();
  const workspace = getWorkspace();
  askAccess(workspace);
  const { tab } = workspace;
  // An action works on the rows that were chosen when the palette opened, however they move meanwhile.
  const fixed = actions(scopeOf(workspace));
  let search = $state(shell.typed);
  let found = $state.raw<{ text: string; objects: api.Found[] }>();
  let look = $state.raw<Look>();
  kinds.load(tab.place.contexts, true);
  onDestroy(() => look?.close());
  void tick().then(() => getSelection()?.collapseToEnd());

  const commands = $derived([...places(tab), ...fixed]);
  const { kind, rest } = $derived(split(tab, search));
  const cached = $derived(look?.objects);
  $effect(() => {
    const text = rest;
    void cached;
    if (text.length > 1)
      api.findCached(text).then((objects) => text === rest && (found = { text, objects }), notices.fail);
  });

  /** Those of all the ticked contexts, if all have said. */
  let namespaces = $state.raw<Set<string>>();
  const mayBeNamespace = $derived(!!kind?.namespaced);
  $effect(() => {
    const { contexts } = tab.place;
    if (!mayBeNamespace || untrack(() => namespaces || kinds.reachable(contexts).length < contexts.length)) return;
    Promise.all(contexts.map(api.listNamespaces)).then(
      (lists) => (namespaces = new Set(lists.flat())),
      () => {},
    );
  });

  const offer: Command[] = $derived.by(() => {
    const { contexts } = tab.place;
    if (
      rest.length < 2 ||
      !contexts.length ||
      (look && (kind ? look.resources.includes(kind.resource) : look.resources.length > 1))
    )
      return [];
    const where = contexts.length > 1 ? `the ${contexts.length} ticked contexts` : contexts.map(live.name).join();
    const run = () => {
      look?.close();
      look = new Look(tab, kind);
    };
    const hint = kind ? kinds.label(kind.resource) : 'workloads, services and more';
    return [{ names: [`Look for ${rest} in ${where}`], hint, run, stays: true }];
  });
  const objects = $derived(
    found?.text === rest ? found.objects.filter(({ resource }) => !kind || resource === kind.resource) : [],
  );
  const items = $derived([
    ...rank(commands, search),
    ...(kind ? narrowed(kind, rest, namespaces) : []),
    ...objects.slice(0, BEFORE_OFFER).map(objectCommand),
    ...offer,
    ...objects.slice(BEFORE_OFFER).map(objectCommand),
  ]);

  const report = $derived(look?.report);

  function choose(command: Command, also: boolean, event: MouseEvent | KeyboardEvent) {
    if (command.unavailable) return;
    if (!command.stays) flushSync(onclose);
    if (also && command.tick) command.tick(tab);
    else if (command.go) command.go(workspace.tabFor(event));
    else command.run?.();
  }
</script>

<Dialog label="Commands" {onclose} wide>
  <div class="stack">
    <Chooser label="Go to a context, a kind, an object or an action" bind:search {items} onchoose={choose}>
      {#snippet item({ names, hint, context, isObject, key, unavailable })}
        {#if context && !isObject}
          <ContextName id={context} />
        {:else}
          <span class={['name clip', { muted: unavailable }]}>{names[0]}</span>
        {/if}
        <span class="hint clip muted">{unavailable ?? hint}</span>
        {#if context && isObject}<ContextName id={context} />{/if}
        {#if key}<kbd>{key}</kbd>{/if}
      {/snippet}
    </Chooser>
    {#if report}<p class={['prose', look?.unseen.length ? 'warning' : 'muted']} role="status">{report}</p>{/if}
    <p class="muted">
      <kbd>Enter</kbd> opens · <kbd>{shown('Mod+Enter')}</kbd> in a new tab · <kbd>Shift Enter</kbd> ticks a context or group
    </p>
  </div>
</Dialog>

<style>
  .name {
    flex: none;
    max-width: 62%;
  }
  .hint {
    margin-left: auto;
  }
</style>
