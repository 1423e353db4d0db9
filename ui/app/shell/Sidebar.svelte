<script lang="ts">
  import ContextList from './ContextList.svelte';
  import KindList from './KindList.svelte';
</script>

<nav aria-label="Contexts and kinds">
  <ContextList />
  <KindList />
</nav>

<style>
  nav {
    display: flex;
    flex-direction: column;
    overflow: hidden;
    border-right: 1px solid var(--line);
    background: var(--surface);
  }
</style>
