<!-- The Restart and Stop buttons for some watchers, one context or everything, as far as the window is permitted. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import type { Action } from '../shared/action.svelte.js';
  import { live } from '../shared/live.svelte.js';
  import { single } from '../shared/clicks.js';

  interface Props {
    action: Action;
    scope: 'watcher' | 'context' | 'all';
    ids: string[];
    name: string;
    /** Whether the buttons show the name too. */
    showsName?: boolean;
    disabled?: boolean;
  }

  const VERBS = [
    { verb: 'Restart', watcher: api.restartWatcher, context: api.restartContext, all: api.restartAll },
    { verb: 'Stop', watcher: api.stopWatcher, context: api.stopContext, all: api.stopAll },
  ];
  let { action, scope, ids, name, showsName = false, disabled = false }: Props = $props();
  const permitted = $derived(VERBS.filter(({ verb }) => live.isPermitted(`${verb.toLowerCase()}_${scope}`)));
</script>

{#each permitted as { verb, ...commands } (verb)}
  <button
    class={['small', { quiet: !showsName }]}
    aria-label="{verb} {name}"
    {disabled}
    onclick={single(() => action.run(() => Promise.all(ids.map((id) => commands[scope](id)))))}
  >
    {showsName ? `${verb} ${name}` : verb}
  </button>
{/each}
