<!-- Shows the context, namespace and object that a dialog, an editor or a terminal acts on. -->
<script lang="ts">
  import { ContextName } from 'tauri-plugin-kubetend-api/svelte';
  import ObjectName from '../dock/ObjectName.svelte';
  import { hasProduction } from '../state/production.js';

  let { context, namespace, name = '' }: { context: string; namespace: string; name?: string } = $props();
  const path = $derived([namespace, name].flatMap((part) => (part ? `/ ${part}` : [])).join(' '));
</script>

<div class="bar">
  {#if hasProduction(context, [namespace])}<span class="production">Production</span>{/if}
  <ContextName id={context} />
  <span class="path muted" title={name || undefined}><ObjectName name={path} /></span>
</div>

<style>
  div {
    min-width: 0;
  }
  div > :global(.context-name) {
    flex: none;
    max-width: 220px;
  }
  .path {
    min-width: 0;
    overflow: hidden;
    white-space: pre;
  }
  .path > :global(.clip) {
    white-space: pre;
  }
</style>
