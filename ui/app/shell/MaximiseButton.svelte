<script lang="ts">
  import { Icon } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { shell } from '../state/shell.svelte.js';

  let { part }: { part: 'pane' | 'dock' } = $props();
  const isMaximised = $derived(shell.maximised === part);
  const label = $derived(`${isMaximised ? 'Restore' : 'Maximise'} the ${part}`);
</script>

<button
  class="quiet small"
  aria-label={label}
  title="{label} ({shortcutLabel('f')})"
  onclick={() => (shell.maximised = isMaximised ? undefined : part)}
>
  <Icon name={isMaximised ? 'shrink' : 'grow'} />
</button>
