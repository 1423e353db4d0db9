<script lang="ts">
  import { count, Icon } from 'tauri-plugin-kubetend-api/svelte';
  import { notices, type Notice } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';

  function undo(notice: Notice) {
    notice.undo?.();
    notices.dismiss(notice);
  }

  const MAX_SHOWN = 4;
  let showsAll = $state(false);
  const olderCount = $derived(notices.all.length - MAX_SHOWN);
</script>

<div class={['notices stack', { above: shell.managerPage }]} role="status">
  {#if olderCount > 0}
    <div class="notice bar">
      <p class="grow">{count(olderCount, 'earlier message')}</p>
      <button class="quiet small" onclick={() => (showsAll = !showsAll)}>
        <strong>{showsAll ? 'Hide' : 'Show'}</strong>
      </button>
    </div>
  {/if}
  {#each showsAll ? notices.all : notices.all.slice(-MAX_SHOWN) as notice (notice)}
    <div class="notice bar">
      <p class="prose grow">{notice.text}</p>
      {#if notice.undo}
        <button class="quiet small" onclick={() => undo(notice)}>
          <strong>Undo</strong>
        </button>
      {/if}
      <button class="quiet small" aria-label="Dismiss" onclick={() => notices.dismiss(notice)}>
        <Icon name="close" />
      </button>
    </div>
  {/each}
</div>

<style>
  .notices {
    position: fixed;
    bottom: 36px;
    left: 50%;
    z-index: 5;
    width: max-content;
    max-width: min(560px, 90vw);
    max-height: 80vh;
    overflow-y: auto;
    transform: translateX(-50%);
  }
  /* The context manager has its Undo button at the bottom, where a notice would cover it. */
  .above {
    top: var(--s2);
    bottom: auto;
  }
  .notice {
    padding: var(--s2) var(--s2) var(--s2) var(--s4);
    border-radius: var(--radius);
    background: var(--text);
    color: var(--bg);
  }
</style>
