<script lang="ts">
  import { on, type ContextsChanged } from '../api/index.js';
  import Picker from '../contexts/Picker.svelte';

  interface Props {
    chosen: string[];
    multiple: boolean;
    onchange: (change: (ids: string[]) => string[]) => void;
  }

  let { chosen, multiple, onchange }: Props = $props();
  const toggle = (id: string) => onchange((ids) => (ids.includes(id) ? ids.filter((it) => it !== id) : [...ids, id]));

  function follow({ renamed, removed }: ContextsChanged) {
    const fate = (id: string) => renamed.find(({ from }) => from === id)?.to ?? (removed.includes(id) ? [] : id);
    onchange((ids) => ids.flatMap(fate));
  }

  $effect(() => {
    const listening = on('contexts-changed', follow);
    return () => void listening.then((stop) => stop());
  });
</script>

<div class="page">
  <Picker {chosen} onchoose={(id) => onchange(() => [id])} ontoggle={multiple ? toggle : undefined} />
</div>

<style>
  div {
    padding-top: var(--s2);
  }
</style>
