/** `deployed` is not green, since it says nothing about the health of the release's objects. */
export function toneOfRelease(status: string): string {
  if (status === 'failed') return 'bad';
  // Helm's transitional statuses are `pending-…` and `uninstalling`.
  return status.includes('ing') ? 'warning' : 'done';
}

export const isPending = (status: string) => status.startsWith('pending');
