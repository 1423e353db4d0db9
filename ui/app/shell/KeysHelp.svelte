<script lang="ts">
  import Dialog from '$plugin/shared/Dialog.svelte';
  import { shell } from '../state/shell.svelte.js';
  import { BINDINGS } from './keys.js';

  let { onclose }: { onclose: () => void } = $props();
  const keys = [
    { shown: '↑ ↓', does: 'Move in a list; also Home, End and the page keys' },
    { shown: 'Enter', does: 'Open what is selected' },
    ...BINDINGS.map(({ key, shown, does }) => ({ shown: shown ?? key, does })),
  ];
</script>

<Dialog label="Keys" {onclose}>
  <div class="stack">
    <h2>Keys</h2>
    <dl class="facts">
      {#each keys as { shown, does } (shown)}
        <dt><kbd>{shown}</kbd></dt>
        <dd>{does}</dd>
      {/each}
    </dl>
    <div class="bar">
      <span class="grow muted">Kubetend {shell.version}</span><button onclick={onclose}>Close</button>
    </div>
  </div>
</Dialog>
