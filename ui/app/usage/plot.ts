/** Draws one chart with uPlot, whose times are in milliseconds here. */

import type { Chart } from 'tauri-plugin-kubetend-api';
import { dateOf, timeOfDay, type TimeRange } from 'tauri-plugin-kubetend-api/svelte';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { MARK_STYLES, type Mark } from './marks.js';
import { CHARTS } from './units.js';

export const HEIGHT = 150;
const DAY_MS = 86_400_000;
/** A shorter drag, in pixels, is a click. */
const MIN_DRAG = 4;
const POWERS_OF_TWO = Array.from({ length: 56 }, (_, power) => 2 ** power);
/** These read well on both the light and the dark background. */
const SERIES_COLOURS = ['#12a594', '#8e6bd8', '#d6811f', '#3e8fe0', '#d6589f', '#6a9f2b', '#a0785a', '#7c8894'];

export const seriesColour = (index: number) => SERIES_COLOURS[index % SERIES_COLOURS.length] ?? '';

interface PlotInput {
  chart: Chart;
  times: number[];
  marks: Mark[];
  /** Receives the index of the point under the pointer. */
  onhover: (index: number | null) => void;
  ondrag: (range: TimeRange) => void;
}

export function createPlot(parent: HTMLElement, { chart, times, marks, onhover, ondrag }: PlotInput): uPlot {
  const style = getComputedStyle(parent);
  const colour = (variable: string) => style.getPropertyValue(variable);
  const { format, isBinary } = CHARTS[chart.kind];
  const isLong = (times.at(-1) ?? 0) - (times[0] ?? 0) > 2 * DAY_MS;
  const tickLabel = (at: number) => (isLong ? dateOf(at).slice(5) : timeOfDay(at).replace(/:00$/, ''));
  const axis = { stroke: () => colour('--muted'), font: `11px ${style.fontFamily}`, ticks: { show: false }, gap: 2 };
  const grid = { stroke: () => colour('--line'), width: 1 };
  const highestThreshold = Math.max(0, ...chart.thresholds.map(({ value }) => value));

  function drawLines(plot: uPlot) {
    const { left, top, width, height } = plot.bbox;
    for (const { name, value } of chart.thresholds) {
      const y = plot.valToPos(value, 'y', true);
      stroke(plot.ctx, colour(name === 'request' ? '--muted' : '--bad'), [6, 4], [left, y], [left + width, y]);
    }
    for (const { at, kind } of marks) {
      const x = plot.valToPos(at, 'x', true);
      stroke(plot.ctx, colour(MARK_STYLES[kind].colour), [2, 3], [x, top], [x, top + height]);
    }
  }

  function select(plot: uPlot) {
    const { left, width } = plot.select;
    if (width < MIN_DRAG) return;
    ondrag({ from: Math.floor(plot.posToVal(left, 'x')), to: Math.ceil(plot.posToVal(left + width, 'x')) });
  }

  const options: uPlot.Options = {
    width: parent.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: true, y: false, setScale: false } },
    scales: { y: { range: (_, __, highest) => [0, Math.max(highest ?? 0, highestThreshold) * 1.08 || 1] } },
    axes: [
      { ...axis, grid: { show: false }, size: 22, space: 70, values: (_, ticks) => ticks.map(tickLabel) },
      {
        ...axis,
        grid,
        size: 72,
        space: 26,
        incrs: isBinary ? POWERS_OF_TWO : undefined,
        values: (_, ticks) => ticks.map(format),
      },
    ],
    series: [{}, ...chart.series.map((_, index) => ({ stroke: seriesColour(index), width: 1.5, points: { size: 3 } }))],
    hooks: { draw: [drawLines], setSelect: [select], setCursor: [(plot) => onhover(plot.cursor.idx ?? null)] },
  };
  return new uPlot(options, [times, ...chart.series.map(({ values }) => values)], parent);
}

function stroke(
  canvas: CanvasRenderingContext2D,
  colour: string,
  dash: number[],
  from: [number, number],
  to: [number, number],
) {
  canvas.save();
  canvas.strokeStyle = colour;
  canvas.lineWidth = uPlot.pxRatio;
  canvas.setLineDash(dash.map((length) => length * uPlot.pxRatio));
  canvas.beginPath();
  canvas.moveTo(...from);
  canvas.lineTo(...to);
  canvas.stroke();
  canvas.restore();
}
