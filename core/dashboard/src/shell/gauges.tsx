// How much of each vendor's limit is used.
import type {JSX} from 'preact';
import type {Gauge} from '../api/types';
import {percent, relative} from '../format';
import {Meter} from '../ui/parts';

const tones = {ok: 'good', warning: 'attention', critical: 'bad'} as const;

export function Gauges({gauges, brief}: {gauges: Gauge[]; brief?: boolean}): JSX.Element {
  return (
    <>
      {gauges.map(({harness, window, used, level, reset_at}) => (
        <Meter
          key={harness + window}
          label={`${harness} · ${window.replaceAll('_', ' ')}`}
          value={percent(used)}
          share={used}
          tone={tones[level]}
          note={!brief && reset_at !== null && `Resets ${relative(reset_at)}`}
        />
      ))}
    </>
  );
}
