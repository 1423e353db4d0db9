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
</script>

<dialog class={{ wide }} aria-label={label} {onclose} onkeydown={(event) => event.stopPropagation()} {@attach modal}>
  {@render children()}
</dialog>
