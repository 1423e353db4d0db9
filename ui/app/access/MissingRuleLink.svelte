<!-- Links a message to the rule that is missing. It draws nothing unless the message is an RBAC refusal. -->
<script lang="ts">
  import { explainForbidden } from './explain.js';
  import { parseRefusal } from './refusal.js';

  let { context, message }: { context: string; message: string } = $props();
</script>

{#if parseRefusal(message)}
  <button type="button" class="link" onclick={() => explainForbidden(context, message)}>Which rule is missing?</button>
{/if}
