<script lang="ts">
  import Icon from '$plugin/shared/Icon.svelte';
  import { shell } from '../state/shell.svelte.js';
</script>

<div class="notices stack" role="status">
  {#each shell.notices as notice (notice)}
    <div class="notice bar">
      <p class="prose grow">{notice.text}</p>
      <button class="quiet small" aria-label="Dismiss" onclick={() => shell.dismiss(notice)}>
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
    transform: translateX(-50%);
  }
  .notice {
    padding: var(--s2) var(--s2) var(--s2) var(--s4);
    border-radius: var(--radius);
    background: var(--text);
    color: var(--bg);
  }
</style>
