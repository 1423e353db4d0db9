<script lang="ts">
  import Icon from '$plugin/shared/Icon.svelte';
  import { kinds } from '../state/kinds.svelte.js';
  import { navigation } from '../state/navigation.svelte.js';
  import { grouped, kindLabel } from './groups.js';

  const OPEN_AT_FIRST = ['Workloads', 'Cluster'];
  let toggled = $state<Record<string, boolean>>({});
  const isCurrent = ({ resource }: { resource: string }) => resource === navigation.place.resource;

  function step(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const buttons = [...(event.currentTarget.closest('section')?.querySelectorAll('button') ?? [])];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    buttons[buttons.findIndex((button) => button === event.currentTarget) + by]?.focus();
  }
</script>

<section aria-label="Kinds">
  {#each grouped(kinds.all) as group (group.name)}
    {const open = $derived(toggled[group.name] ?? (OPEN_AT_FIRST.includes(group.name) || group.kinds.some(isCurrent)))}
    <button class="quiet group" aria-expanded={open} onclick={() => (toggled[group.name] = !open)} onkeydown={step}>
      <Icon name={open ? 'down' : 'forward'} /><span class="clip">{group.name}</span>
    </button>
    {#each open ? group.kinds : [] as kind (kind.resource)}
      <button
        class="quiet kind"
        title={kind.resource}
        tabindex="-1"
        aria-current={isCurrent(kind) && 'page'}
        onclick={() => navigation.openKind(kind)}
        onkeydown={step}
      >
        <span class="clip">{kindLabel(kind)}</span>
      </button>
    {/each}
  {:else}
    <p class="muted">A cluster's kinds appear here once it has answered.</p>
  {/each}
  {#if kinds.brokenGroups.length}<p class="prose warning">Not answering: {kinds.brokenGroups.join(', ')}</p>{/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    padding: var(--s1) var(--s2) var(--s2);
    overflow: auto;
  }
  button {
    justify-content: flex-start;
    height: 26px;
  }
  .group {
    margin-top: var(--s1);
    color: var(--muted);
    font-size: 0.92em;
    font-weight: 600;
  }
  button.kind {
    padding-left: 26px;
  }
  button.kind[aria-current='page'] {
    background: var(--chosen);
    font-weight: 600;
  }
  p {
    padding: var(--s2);
  }
</style>
