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
    spelled?: boolean;
    disabled?: boolean;
  }

  const VERBS = [
    { verb: 'Restart', watcher: api.restartWatcher, context: api.restartContext, all: api.restartAll },
    { verb: 'Stop', watcher: api.stopWatcher, context: api.stopContext, all: api.stopAll },
  ];
  let { action, scope, ids, name, spelled = false, disabled = false }: Props = $props();
</script>

{#each VERBS.filter(({ verb }) => live.may(`${verb.toLowerCase()}_${scope}`)) as { verb, ...commands } (verb)}
  <button
    class={['small', { quiet: !spelled }]}
    aria-label="{verb} {name}"
    {disabled}
    onclick={single(() => action.run(() => Promise.all(ids.map((id) => commands[scope](id)))))}
  >
    {spelled ? `${verb} ${name}` : verb}
  </button>
{/each}
