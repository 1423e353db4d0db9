<!-- Whether the contexts of a view take changes. -->
<script lang="ts">
  import { Icon, live, now } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { lockMenu } from './locks.js';

  let { contexts }: { contexts: string[] } = $props();
  const present = $derived(contexts.flatMap((id) => live.byId.get(id) ?? []));
  const locked = $derived(present.filter(({ lock }) => lock));
  const closes = $derived(Math.max(0, ...present.map(({ unlockedUntil }) => unlockedUntil ?? 0)));
  const words = $derived.by(() => {
    if (locked[0]?.lock === 'readOnly') return 'Read-only';
    if (closes) return `Unlocked for ${Math.max(1, Math.round((closes - now()) / 60_000))} min`;
    return locked.length < present.length ? locked.length && `${locked.length} locked` : 'Locked';
  });
</script>

{#if present.length}
  <button
    class={['quiet small', closes ? 'bad' : 'muted']}
    data-locks
    aria-haspopup="menu"
    aria-label={words || 'Not locked'}
    title="A lock blocks changes and new shells ({shortcutLabel('Shift+u')})"
    onclick={(event) => lockMenu(contexts, event.currentTarget)}
  >
    <Icon name={locked.length && !closes ? 'locked' : 'unlocked'} /><span class={{ brief: !closes }}>
      {words || ''}
    </span>
  </button>
{/if}

<style>
  button.small {
    padding: 0 var(--s1);
  }
  span:empty {
    display: none;
  }
  @media (width < 1100px) {
    .brief {
      display: none;
    }
  }
</style>
