/** Call this during the click event, even if the text is still a promise: WebKit refuses a later clipboard write. */
export async function copy(text: string | Promise<string>): Promise<string> {
  const blob = Promise.resolve(text).then((text) => new Blob([text], { type: 'text/plain' }));
  await navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })]);
  return 'Copied';
}
