// A bar for each day.
import type {JSX} from 'preact';
import {useLayoutEffect, useRef} from 'preact/hooks';
import UPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import {useStore} from '../store';
import {isDark} from './theme';

const day = 86_400;
const height = 220;

interface Props {
  label: string;
  // By the daemon's local day, such as 2026-10-22.
  values: Record<string, number>;
  // How many days to show up to today; 0 for all that there are.
  days: number;
  format: (value: number) => string;
  // What the axis may count in.
  steps?: number[];
}

// Days are counted in UTC here, where each is as long as any other.
function seriesOf({values, days}: Props): [number[], number[]] {
  const known = Object.keys(values).map((name) => Date.parse(name) / 1000);
  const now = new Date();
  const last = Math.max(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()) / 1000, ...known);
  const first = Math.min(last - (Math.max(days, 7) - 1) * day, ...known);
  const times = Array.from({length: (last - first) / day + 1}, (_, index) => first + index * day);
  return [times, times.map((time) => values[new Date(time * 1000).toISOString().slice(0, 10)] ?? 0)];
}

function dayName(time: number): string {
  return new Date(time * 1000).toLocaleDateString('en', {month: 'short', day: 'numeric', timeZone: 'UTC'});
}

function optionsOf({label, format, steps}: Props, box: HTMLElement): UPlot.Options {
  // A canvas cannot read the theme's variables, so the box wears the three colours.
  const {color, borderTopColor, outlineColor, fontFamily} = getComputedStyle(box);
  const axis = {stroke: color, font: `12px ${fontFamily}`, ticks: {show: false}};
  return {
    width: box.clientWidth,
    height,
    padding: [12, 16, 0, 0],
    cursor: {y: false, points: {show: false}, drag: {x: false}},
    scales: {
      x: {time: false, range: (_plot, min, max) => [min - day / 2, max + day / 2]},
      y: {range: (_plot, _min, max) => [0, max * 1.1 || 1]},
    },
    axes: [
      {
        ...axis,
        grid: {show: false},
        size: 30,
        space: 70,
        values: (_plot, times) => times.map(dayName),
        incrs: [1, 2, 7, 14, 28, 91, 364].map((count) => count * day),
      },
      {
        ...axis,
        grid: {stroke: borderTopColor, width: 1},
        size: 60,
        space: 40,
        ...(steps && {incrs: steps}),
        values: (_plot, values) => values.map(format),
      },
    ],
    series: [
      {label: 'Day', value: (_plot, time: number | null) => (time === null ? '–' : dayName(time))},
      {
        label,
        fill: outlineColor,
        width: 0,
        points: {show: false},
        paths: UPlot.paths.bars?.({size: [0.7, 36], radius: 0.15}),
        value: (_plot, value: number | null) => (value === null ? '–' : format(value)),
      },
    ],
  };
}

export function DailyChart(props: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const dark = useStore(isDark);
  const series = seriesOf(props);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const plot = new UPlot(optionsOf(props, box), series, box);
    const observer = new ResizeObserver(() => plot.setSize({width: box.clientWidth, height}));
    observer.observe(box);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(series), dark]);
  const summary = `${props.label} by day, at most ${props.format(Math.max(...series[1]))}`;
  return <div class="chart" ref={element} role="img" aria-label={summary} />;
}
