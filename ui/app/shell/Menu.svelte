<!-- The window's popup menu. It is a modal dialog, so that a click outside it only closes it. -->
<script lang="ts">
  import { flushSync, untrack } from 'svelte';
  import { refreshActions, buildMenu } from '../actions/index.js';
  import { shell, type Menu, type MenuItem } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import MenuList from './MenuList.svelte';

  let { menu }: { menu: Menu } = $props();
  const workspace = getWorkspace();
  // The menu is built once, so a click acts on the rows that were selected when it opened, even if the table changes.
  const { label, content, x, y } = untrack(() => menu);
  const sections = typeof content === 'string' ? buildMenu(content, workspace) : content;
  if (content === 'app' || content === 'rows' || content === 'changes') refreshActions(workspace);
  let dialog: HTMLDialogElement;
  /** The `close` event comes a frame later, when another menu may be open. */
  let isClosed = false;

  function close(chosen?: MenuItem) {
    isClosed = true;
    dialog.close();
    flushSync(() => (shell.menu = undefined));
    chosen?.run?.();
  }
</script>

<dialog
  bind:this={dialog}
  aria-label={label}
  onclose={() => isClosed || close()}
  onkeydown={(event) => event.stopPropagation()}
  onpointerdown={(event) => event.target === dialog && close()}
  {@attach (dialog) => dialog.showModal()}
>
  <MenuList {label} {sections} {x} {y} onchoose={close} onleave={() => close()} />
</dialog>

<style>
  dialog {
    width: 100vw;
    max-width: none;
    height: 100vh;
    max-height: none;
    margin: 0;
    padding: 0;
    border: 0;
    outline: none;
    background: none;
    box-shadow: none;
  }
  dialog::backdrop {
    background: none;
  }
</style>
