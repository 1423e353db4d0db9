<script lang="ts">
  import Icon from 'tauri-plugin-kubetend-api/parts/shared/Icon.svelte';
  import { shell } from '../state/shell.svelte.js';

  let { part }: { part: 'pane' | 'dock' } = $props();
  const isOn = $derived(shell.maximised === part);
  const label = $derived(`${isOn ? 'Restore' : 'Maximise'} the ${part}`);
</script>

<button
  class="quiet small"
  aria-label={label}
  title="{label} (f)"
  onclick={() => (shell.maximised = isOn ? undefined : part)}
>
  <Icon name={isOn ? 'shrink' : 'grow'} />
</button>
