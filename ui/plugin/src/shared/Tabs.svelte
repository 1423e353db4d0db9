<script lang="ts">
  let { tabs, current = $bindable(), label }: { tabs: string[]; current: string; label: string } = $props();

  function moveOnArrowKey(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    const index = (tabs.indexOf(current) + step + tabs.length) % tabs.length;
    current = tabs[index] ?? current;
    event.currentTarget.parentElement?.querySelectorAll('button')[index]?.focus();
  }
</script>

<div class="tabs" role="tablist" aria-label={label}>
  {#each tabs as tab (tab)}
    <button
      role="tab"
      aria-selected={tab === current}
      tabindex={tab === current ? 0 : -1}
      onclick={() => (current = tab)}
      onkeydown={moveOnArrowKey}
    >
      {tab}
    </button>
  {/each}
</div>
