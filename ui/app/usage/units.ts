import type { ChartKind } from 'tauri-plugin-kubetend-api';
import { bytes } from 'tauri-plugin-kubetend-api/svelte';

const significant = (value: number) => String(Number(value.toPrecision(3)));
const cores = (value: number) => (value >= 1 ? significant(value) : `${significant(value * 1000)}m`);
const size = (value: number) => bytes(Math.round(value)).replace('.0 ', ' ');
const rate = (value: number) => `${size(value)}/s`;

/** `isBinary` puts the axis' ticks at powers of two. */
export const CHARTS: Record<ChartKind, { title: string; format: (value: number) => string; isBinary?: boolean }> = {
  cpu: { title: 'CPU', format: cores },
  memory: { title: 'Memory', format: size, isBinary: true },
  throttling: { title: 'CPU throttling', format: (share) => `${significant(share * 100)}%` },
  network: { title: 'Network', format: rate, isBinary: true },
  disk: { title: 'Disk', format: rate, isBinary: true },
  volume: { title: 'Volume', format: size, isBinary: true },
};
