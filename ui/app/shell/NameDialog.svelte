<!-- Asks for the name under which a view or a group is saved. -->
<script lang="ts">
  import { Dialog } from 'tauri-plugin-kubetend-api/svelte';

  interface Props {
    title: string;
    /** Explains what will be saved. */
    note: string;
    /** The saved items. Reusing the name of one replaces it. */
    taken: { name: string }[];
    onsave: (name: string) => void;
    onclose: () => void;
  }

  let { title, note, taken, onsave, onclose }: Props = $props();
  let nameInput = $state('');
  const name = $derived(nameInput.trim());
  const isTaken = $derived(taken.some((other) => other.name === name));

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    onsave(name);
    onclose();
  }
</script>

<Dialog label={title} {onclose}>
  <form class="stack" {onsubmit}>
    <h2>{title}</h2>
    <input aria-label="Name" placeholder="Name" maxlength="80" spellcheck="false" bind:value={nameInput} />
    <p class={['prose', isTaken ? 'warning' : 'muted']}>
      {isTaken ? 'This name is in use. Saving replaces what it has now.' : note}
    </p>
    <div class="bar">
      <span class="grow"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!name}>{isTaken ? 'Replace' : 'Save'}</button>
    </div>
  </form>
</Dialog>
