<!-- Says why a terminal's session has ended, and offers to reconnect or to add a debug container. -->
<script lang="ts">
  import { live } from '../shared/live.svelte.js';
  import Banner from '../shared/Banner.svelte';
  import Locked from '../shared/Locked.svelte';
  import { lockIn } from '../shared/production.js';
  import type { Session } from './session.svelte.js';

  interface Props {
    session: Session;
    context: string;
    namespace: string;
    isDebug?: boolean;
    isPodGone?: boolean;
    onreconnect: () => void;
    ondebug?: () => void;
  }

  let { session, context, namespace, isDebug, isPodGone, onreconnect, ondebug }: Props = $props();
  const { status, exitCode } = $derived(session.progress);
  const info = $derived(live.byId.get(context));
  const hasNoShell = $derived(status.error?.code === 'noProgram');
  const {
    headline,
    detail = '',
    tone = 'done',
  } = $derived.by((): { headline: string; detail?: string; tone?: string } => {
    const name = live.labelOf(context);
    if (isPodGone && exitCode !== 0) return { headline: 'The pod was deleted', tone: 'warning' };
    if (exitCode !== null)
      return { headline: `The process exited with code ${exitCode}`, tone: exitCode ? 'warning' : 'done' };
    if (hasNoShell)
      return {
        headline: 'This image has no shell',
        detail: "A debug container has its own shell, and can see this container's processes.",
        tone: 'warning',
      };
    switch (status.stopReason) {
      case 'user':
        return { headline: 'You stopped this terminal' };
      case 'contextRemoved':
        if (status.renamedTo) return { headline: `Its context was renamed to ${name}, which ended it` };
        return {
          headline: live.byId.has(context) ? `${name} was removed, and is back` : live.missingReason(context),
        };
      case 'contextChanged':
        return {
          headline: `${name} now points to another server`,
          detail: 'Reconnect goes to that one.',
          tone: 'warning',
        };
      case 'cut':
        return {
          headline: 'The connection was lost',
          detail: 'The process may still be running in the container.',
          tone: 'warning',
        };
      default:
        return { headline: 'The terminal could not be opened', detail: status.error?.message, tone: 'bad' };
    }
  });
</script>

{#if status.error?.code === 'contextLocked' && info && lockIn(info, namespace)}
  <Locked {context} {namespace} onunlock={onreconnect} />
{:else}
  <Banner {tone} {headline} {detail}>
    {#if isPodGone}
      <!-- There is no button. Reconnect returns if a pod of the same name appears. -->
    {:else if (hasNoShell || (isDebug && exitCode !== null)) && ondebug}
      <button onclick={ondebug}>Add a debug container…</button>
    {:else if live.byId.has(context)}
      <button onclick={onreconnect}>Reconnect</button>
    {/if}
  </Banner>
{/if}
