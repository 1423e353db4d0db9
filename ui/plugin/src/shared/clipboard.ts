/** Call this in the click itself, even if the text is still to come: WebKit allows no later write. */
export async function copy(text: string | Promise<string>): Promise<string> {
  const blob = Promise.resolve(text).then((text) => new Blob([text], { type: 'text/plain' }));
  await navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })]);
  return 'Copied';
}
