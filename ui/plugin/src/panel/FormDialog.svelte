<!-- A dialog with one submit button. If the submission fails, the dialog stays open and shows the error. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Action } from '../shared/action.svelte.js';
  import Dialog from '../shared/Dialog.svelte';
  import Outcome from '../shared/Outcome.svelte';

  interface Props {
    title: string;
    verb: string;
    /** The dialog closes when this succeeds, unless it resolves to false. */
    submit: () => Promise<unknown>;
    onclose: () => void;
    children: Snippet;
    ready?: boolean;
    dangerous?: boolean;
    wide?: boolean;
  }

  let { title, verb, submit, onclose, children, ready = true, dangerous = false, wide = false }: Props = $props();
  const action = new Action();

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void action.run(async () => {
      const result = await submit();
      if (result !== false) return onclose();
    });
  }
</script>

<Dialog label={title} {onclose} {wide}>
  <form class="stack" {onsubmit}>
    <h2 class="prose">{title}</h2>
    {@render children()}
    <Outcome {action} />
    <footer class="bar">
      <button type="button" onclick={onclose}>Cancel</button>
      <button class={['primary', { bad: dangerous }]} disabled={action.busy || !ready}>{verb}</button>
    </footer>
  </form>
</Dialog>
