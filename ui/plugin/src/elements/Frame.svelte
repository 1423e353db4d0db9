<!-- What surrounds the component of every element but the panel. -->
<script lang="ts">
  import type { Component } from 'svelte';
  import { failureOf } from '../api/call.js';
  import { setHost } from '../shared/host.js';
  import { live } from '../shared/live.svelte.js';
  import Unusable from '../shared/Unusable.svelte';
  import type { Emit } from './base.js';

  let { Inner, emit, props }: { Inner: Component<{ emit: Emit }>; emit: Emit; props: () => object | string } = $props();
  const wanted = $derived(props());
  setHost({
    fail: (error) => emit('kubetend-error', failureOf(error)),
    tell: (text) => emit('kubetend-notice', text),
  });
</script>

{#await live.start() then}
  {#if live.failure}
    <Unusable />
  {:else if typeof wanted === 'string'}
    <div class="empty"><p><svelte:element this={'slot'}>{wanted}</svelte:element></p></div>
  {:else}
    <div class="page"><Inner {...wanted} {emit} /></div>
  {/if}
{/await}
