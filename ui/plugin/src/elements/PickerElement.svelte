<script lang="ts">
  import { on, resumeContext, type ContextsChanged } from '../api/index.js';
  import Picker from '../contexts/Picker.svelte';
  import { toggled } from '../shared/lists.js';
  import { live } from '../shared/live.svelte.js';
  import { onValueChange } from '../shared/on-change.svelte.js';
  import type { ElementProps } from './base.js';

  interface Props extends ElementProps {
    chosen: string[];
    multiple: boolean;
    onchange: (change: (ids: string[]) => string[]) => void;
  }

  let { chosen, multiple, onchange, emit }: Props = $props();
  let search = $state('');

  function onchoose(context: string, toggles: boolean, input: Event) {
    if (!emit('kubetend-choose', { context, toggles, input })) return;
    const isDeselecting = toggles && chosen.includes(context);
    onchange((ids) => (toggles ? toggled(ids, context) : [context]));
    if (!isDeselecting && live.isPermitted('resume_context')) resumeContext(context).catch(console.error);
  }

  function onContextsChanged({ renamed, removed }: ContextsChanged) {
    const currentIds = (id: string) => {
      const rename = renamed.find(({ from }) => from === id);
      if (rename) return [rename.to];
      return removed.includes(id) ? [] : [id];
    };
    onchange((ids) => ids.flatMap(currentIds));
  }

  $effect(() => {
    const listening = on('contexts-changed', onContextsChanged);
    return () => void listening.then((stop) => stop());
  });

  onValueChange(
    () => (search ? live.search(search).map(({ id }) => id) : null),
    (found) => emit('kubetend-search', found),
  );
</script>

<Picker
  {chosen}
  {multiple}
  {onchoose}
  onmenu={(input, context) => emit('kubetend-menu', { input, context })}
  bind:search
/>
