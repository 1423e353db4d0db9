<script lang="ts">
  import type { Status } from '../api/index.js';
  import { stateOf } from './format.js';

  let { status }: { status: Status } = $props();
  const { word, tone } = $derived(stateOf(status));
</script>

<span class="state {tone}">{word}</span>
