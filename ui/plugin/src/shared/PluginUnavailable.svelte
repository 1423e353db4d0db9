<script lang="ts">
  import { live } from './live.svelte.js';
</script>

<div class="empty" role="alert">
  <h2>This window cannot use Kubetend</h2>
  <p>Register the plugin, and give the window the permissions kubetend:default and core:event:default.</p>
  <p>{live.failure}</p>
</div>
