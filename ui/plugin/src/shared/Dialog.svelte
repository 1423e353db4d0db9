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
    // The dialog is gone by now, and the focus with it, unless something has taken it since.
    return () =>
      queueMicrotask(() => document.activeElement === document.body && opener instanceof HTMLElement && opener.focus());
  }
</script>

<dialog class={{ wide }} aria-label={label} {onclose} onkeydown={(event) => event.stopPropagation()} {@attach modal}>
  {@render children()}
</dialog>
