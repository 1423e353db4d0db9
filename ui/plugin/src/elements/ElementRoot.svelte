<!-- The root component of every element except the panel. It provides the `Host` and draws the element's content. -->
<script lang="ts">
  import type { Component } from 'svelte';
  import { failureOf } from '../api/call.js';
  import { setHost } from '../shared/host.js';
  import { live } from '../shared/live.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import PluginUnavailable from '../shared/PluginUnavailable.svelte';
  import type { ElementProps } from './base.js';

  let { Content, props, ...elementProps }: { Content: Component<ElementProps>; props: object | string } & ElementProps =
    $props();
  const logIn = (context: string) => elementProps.emit('kubetend-login', context);
  setHost({
    showError: (error) => elementProps.emit('kubetend-error', failureOf(error)),
    showNotice: (text) => elementProps.emit('kubetend-notice', text),
    get logIn() {
      return elementProps.offers.includes('login') ? logIn : undefined;
    },
  });
</script>

<div class="page" tabindex="-1">
  {#if live.failure}
    <PluginUnavailable />
  {:else if typeof props === 'string'}
    <div class="empty"><p><Slot>{props}</Slot></p></div>
  {:else}
    <Content {...props} {...elementProps} />
  {/if}
</div>

<style>
  .page {
    outline: none;
  }
</style>
