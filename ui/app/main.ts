import { mount } from 'svelte';
import 'tauri-plugin-kubetend-api/svelte/style.css';
import './app.css';
import './appearance.css';
import App from './App.svelte';
import { start } from './state/start.js';

// Linux gets generic font families, because WebKitGTK takes milliseconds to find that a font is missing, and repeats
// that for each size and weight.
if (navigator.userAgent.includes('Linux')) document.documentElement.classList.add('linux');

// Do not use a top-level `await` here. With one, WebKit resolves a second `import()` of a module before that module has
// run.
void start().then((workspace) => mount(App, { target: document.body, props: { workspace } }));
