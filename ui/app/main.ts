import { mount } from 'svelte';
import '$plugin/shared/theme.css';
import './app.css';
import App from './App.svelte';
import { start } from './state/start.js';

await start();
mount(App, { target: document.body });
