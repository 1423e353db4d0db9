<!-- What surrounds the component of every element but the panel. -->
<script lang="ts">
  import type { Component } from 'svelte';
  import { failureOf } from '../api/call.js';
  import { setHost } from '../shared/host.js';
  import { live } from '../shared/live.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import Unusable from '../shared/Unusable.svelte';
  import type { Link } from './base.js';

  let { Inner, props, ...link }: { Inner: Component<Link>; props: object | string } & Link = $props();
  const logIn = (context: string) => link.emit('kubetend-login', context);
  setHost({
    fail: (error) => link.emit('kubetend-error', failureOf(error)),
    tell: (text) => link.emit('kubetend-notice', text),
    get logIn() {
      return link.offers.includes('login') ? logIn : undefined;
    },
  });
</script>

<div class="page" tabindex="-1">
  {#if live.failure}
    <Unusable />
  {:else if typeof props === 'string'}
    <div class="empty"><p><Slot>{props}</Slot></p></div>
  {:else}
    <Inner {...props} {...link} />
  {/if}
</div>

<style>
  .page {
    outline: none;
  }
</style>
