// What the scheduler is doing, and the means to hold it.
import type {JSX} from 'preact';
import {call} from '../api/client';
import {connected} from '../api/live';
import {counted, sentence} from '../format';
import {useStore} from '../store';
import {Button} from '../ui/button';
import {confirmFirst} from '../ui/dialog';
import {Icon} from '../ui/icon';
import {tell} from '../ui/toast';
import {useShared} from './context';

function stopAll(): void {
  confirmFirst(
    'Stop everything?',
    'Every agent ends now, and drudge pauses. All work so far is kept.',
    'Stop everything',
    async () => {
      const {stopped} = await call<{stopped: string[]}>('stop', {all: true});
      tell(`Stopped ${counted(stopped.length, 'task')}, and paused`);
    },
  );
}

// The buttons need no answer from `status`, so they are there even when it fails.
export function Controls(): JSX.Element {
  const {data} = useShared().overview;
  const isConnected = useStore(connected);
  const {IN_PROGRESS: working = 0, READY: queued = 0} = data?.tasks_by_status ?? {};
  const [tone, state] = !isConnected
    ? ['bad', 'Offline']
    : data?.draining
      ? ['attention', 'Draining']
      : data?.paused
        ? ['attention', 'Paused']
        : working > 0
          ? ['good', 'Running']
          : ['plain', 'Idle'];
  return (
    <>
      <span class="grow clip">
        {data && (
          <>
            <i class={`dot ${tone}`} />
            <strong>{state}</strong>
            <span class="faint wide counts">
              {working} in progress · {queued.toLocaleString('en')} queued
            </span>
          </>
        )}
      </span>
      {data?.paused ? (
        <Button icon="play" label="Unpause" onClick={() => call('unpause')}>
          <span class="wide">Unpause</span>
        </Button>
      ) : (
        <Button icon="pause" label="Pause" onClick={() => call('pause')}>
          <span class="wide">Pause</span>
        </Button>
      )}
      <Button look="danger" icon="stop" label="Stop all" onClick={stopAll}>
        <span class="wide">Stop all</span>
      </Button>
    </>
  );
}

export function Banners(): JSX.Element {
  const {data} = useShared().overview;
  return (
    <>
      {!useStore(connected) && (
        <div class="notice bad" role="alert">
          <Icon name="alert" />
          <p>
            <strong>Disconnected.</strong> This is what the page last saw, and it keeps trying. Running agents
            go on. If the daemon has stopped, run <code>drudge daemon start</code>
          </p>
        </div>
      )}
      {data?.needs_login.map((text) => (
        <div key={text} class="notice bad">
          <Icon name="alert" />
          <p>{sentence(text)}</p>
        </div>
      ))}
    </>
  );
}
