// For the tests: reports which commands this window is told that it may call, and which of those in the URL it can.
const { invoke } = window.__TAURI_INTERNALS__;

const listed = await invoke('plugin:kubetend|permitted_commands');
const ran = [];
for (const command of location.hash.slice(1).split(',')) {
  // Only Tauri's own refusal is bare text. A command that runs and lacks its arguments gives `{code, message}`.
  const isRefused = await invoke(`plugin:kubetend|${command}`).then(
    () => false,
    (error) => typeof error === 'string',
  );
  if (!isRefused) ran.push(command);
}
await invoke('plugin:event|emit', { event: 'probed', payload: { listed, ran } });
