<script lang="ts">
  import type { Snippet } from 'svelte';

  let {
    label,
    onclose,
    children,
    wide = false,
  }: { label: string; onclose: () => void; children: Snippet; wide?: boolean } = $props();

  function modal(dialog: HTMLDialogElement) {
    const active = document.activeElement;
    const opener = active?.shadowRoot?.activeElement ?? active;
    dialog.showModal();
    dialog.querySelector('input')?.select();
    // Removing the dialog drops the focus on the body. The opener gets it back, unless another element has taken it.
    const restoreFocus = () => {
      if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
    };
    return () => queueMicrotask(restoreFocus);
  }

  /** Handles Escape at once. The `close` event comes a frame later, and would close what the next key has opened. */
  function oncancel(event: Event) {
    if (event.target !== event.currentTarget || !event.cancelable) return;
    event.preventDefault();
    onclose();
  }
</script>

<dialog
  class={{ wide }}
  aria-label={label}
  {oncancel}
  {onclose}
  onkeydown={(event) => event.stopPropagation()}
  {@attach modal}
>
  {@render children()}
</dialog>
