<!-- What surrounds the component of every element but the panel. -->
<script lang="ts">
  import type { Component } from 'svelte';
  import { KubetendError } from '../api/index.js';
  import { messageOf } from '../shared/format.js';
  import { setHost } from '../shared/host.js';
  import { live } from '../shared/live.svelte.js';
  import Unusable from '../shared/Unusable.svelte';
  import type { Emit } from './base.js';

  let { Inner, emit, props }: { Inner: Component<{ emit: Emit }>; emit: Emit; props: () => object | undefined } =
    $props();
  setHost({
    fail: (error) =>
      emit('kubetend-error', {
        code: error instanceof KubetendError ? error.code : 'internal',
        message: messageOf(error),
      }),
    tell: (text) => emit('kubetend-notice', text),
  });
</script>

{#await live.start() then}
  {#if live.failure}
    <Unusable />
  {:else if props()}
    <div class="page"><Inner {...props()} {emit} /></div>
  {/if}
{/await}
