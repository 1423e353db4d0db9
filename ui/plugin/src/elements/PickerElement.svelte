<script lang="ts">
  import { on, resumeContext, type ContextsChanged } from '../api/index.js';
  import Picker from '../contexts/Picker.svelte';
  import { toggled } from '../shared/lists.js';
  import { live } from '../shared/live.svelte.js';
  import { report } from '../shared/report.svelte.js';
  import type { Link } from './base.js';

  interface Props extends Link {
    chosen: string[];
    multiple: boolean;
    onchange: (change: (ids: string[]) => string[]) => void;
  }

  let { chosen, multiple, onchange, emit }: Props = $props();
  let search = $state('');

  function onchoose(context: string, toggles: boolean, input: Event) {
    if (!emit('kubetend-choose', { context, toggles, input })) return;
    const isUnticked = toggles && chosen.includes(context);
    onchange((ids) => (toggles ? toggled(ids, context) : [context]));
    if (!isUnticked && live.may('resume_context')) resumeContext(context).catch(console.error);
  }

  function follow({ renamed, removed }: ContextsChanged) {
    const fate = (id: string) => renamed.find(({ from }) => from === id)?.to ?? (removed.includes(id) ? [] : id);
    onchange((ids) => ids.flatMap(fate));
  }

  $effect(() => {
    const listening = on('contexts-changed', follow);
    return () => void listening.then((stop) => stop());
  });

  report(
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
