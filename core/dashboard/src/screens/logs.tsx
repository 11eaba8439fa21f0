// The scheduler's log, as it is written.
import type {JSX} from 'preact';
import {useState} from 'preact/hooks';
import {address, queryValue, setQuery} from '../router';
import {Search, Switcher} from '../ui/form';
import {useLines} from '../ui/lines';
import {Screen} from '../ui/parts';
import {Empty, Loading, Problem} from '../ui/states';
import {Tail} from '../ui/tail';

interface LogLine {
  level: 'debug' | 'info' | 'warn' | 'error';
  time: string;
  task_id: string | null;
  message: string;
}

const tones = {debug: 'faint', info: '', warn: 'attention', error: 'bad'};
const clock = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: '2-digit',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

function draw({level, time, task_id: task, message}: LogLine, key: number): JSX.Element {
  return (
    <p key={key} class={`entry ${tones[level]}`}>
      <span class="faint">{clock.format(new Date(time))}</span>
      <span>{task && <a href={address('task', task)}>{task}</a>}</span>
      <span>{message}</span>
    </p>
  );
}

export function Logs(): JSX.Element {
  const level = queryValue('level', 'debug');
  const [search, setSearch] = useState('');
  const {lines, isReady, error} = useLines({
    command: 'logs',
    parameters: {level, lines: '1000'},
    draw,
    repeats: true,
  });
  const shown = lines.filter(({item}) =>
    `${item.task_id ?? ''} ${item.message}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <Screen title="Logs">
      <div class="row">
        <Search label="Filter these lines" value={search} onChange={setSearch} />
        <Switcher
          label="Level"
          value={level}
          options={[
            ['debug', 'All'],
            ['warn', 'Warnings'],
            ['error', 'Errors'],
          ]}
          onChange={(chosen) => setQuery({level: chosen})}
        />
      </div>
      {error ? (
        <Problem refusal={error} />
      ) : !isReady ? (
        <Loading />
      ) : shown.length === 0 ? (
        <Empty icon="terminal" title="There are no such lines" />
      ) : (
        <Tail label="The scheduler's log">{shown.map((line) => line.element)}</Tail>
      )}
    </Screen>
  );
}
