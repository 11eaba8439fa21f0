import type {JSX} from 'preact';

const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5';
const paths = {
  inbox: 'M2 9l1.7-6h8.6L14 9v4H2zM2 9h3.5l1 1.75h3l1-1.75H14',
  board: 'M2 2.5h3.2v11H2zM6.4 2.5h3.2v7H6.4zM10.8 2.5H14v9h-3.2z',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.4 10.4L14 14',
  clock: `${ring}M8 4.75V8l2.25 1.5`,
  drudger: 'M3 5.5h10v8H3zM8 5.5v-3M6 9v1M10 9v1M1 8.5v2M15 8.5v2',
  cost: 'M8 1.5v13M11 4.5H6.75a1.75 1.75 0 0 0 0 3.5h2.5a1.75 1.75 0 0 1 0 3.5H5',
  chart: 'M2 2v12h12M5 10l2.5-3 2.5 2 3.5-4.5',
  prompt: 'M2 3h12v8H7.5l-3 2.5V11H2zM5 6h6M5 8.25h3.5',
  record: 'M3.5 1.75h6l3 3v9.5h-9zM6 8h4M6 10.75h4',
  terminal: 'M1.75 2.75h12.5v10.5H1.75zM4.5 6l2 2-2 2M8.5 10.25h3',
  settings:
    'M2 4.5h6M11 4.5h3M2 11.5h3M8 11.5h6M9.5 3a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M6.5 10a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3',
  plus: 'M8 3v10M3 8h10',
  check: 'M3 8.5l3.25 3.25L13 4.5',
  cross: 'M4 4l8 8M12 4l-8 8',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M5 3v10l8-5z',
  stop: 'M4 4h8v8H4z',
  alert: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01',
  question: `${ring}M6.25 6.5A1.75 1.75 0 1 1 8 8.25V9M8 11.25v.01`,
  passed: `${ring}M5.25 8.25l2 2 3.5-4`,
  failed: `${ring}M6 6l4 4M10 6l-4 4`,
  none: `${ring}M5.5 8h5`,
  ring,
  half: `${ring}M8 4.75a3.25 3.25 0 0 1 0 6.5zM9.4 6v4`,
  branch:
    'M4.5 2v8.5M4.5 10.5a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5M11.5 2.5a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5M11.5 6c0 3-7 1-7 4.5',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  right: 'M3 8h10M9 4l4 4-4 4',
  chevron: 'M6 4l4 4-4 4',
  menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  theme: 'M13.5 9.5A5.75 5.75 0 0 1 6.5 2.5a5.75 5.75 0 1 0 7 7',
  leave: 'M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3',
  download: 'M8 2v8M4.75 7L8 10.25 11.25 7M2.5 13.5h11',
  upload: 'M8 10.5v-8M4.75 5.5L8 2.25l3.25 3.25M2.5 13.5h11',
};

export type IconName = keyof typeof paths;
export type Tone = 'plain' | 'good' | 'attention' | 'bad' | 'active' | 'review';

export function Icon({name, tone}: {name: IconName; tone?: Tone}): JSX.Element {
  return (
    <svg class={`icon ${tone ?? ''}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
