import { mount } from 'svelte';
import 'tauri-plugin-kubetend-api/parts/shared/theme.css';
import 'tauri-plugin-kubetend-api/parts/shared/parts.css';
import './app.css';
import App from './App.svelte';
import { start } from './state/start.js';

// WebKitGTK takes milliseconds to find that a font is missing, and does so for each size and weight.
if (navigator.userAgent.includes('Linux')) document.documentElement.classList.add('linux');

// No `await` here: with one, WebKit hands a second `import()` of a file its exports before the file has run.
void start().then((workspace) => mount(App, { target: document.body, props: { workspace } }));
