// A Task's events, in words.
import type {JSX} from 'preact';
import {useQuery} from '../../api/query';
import type {LedgerEvent, Status} from '../../api/types';
import {sentence, words} from '../../format';
import {StateIcon, stateName} from '../../task/state';
import {Icon} from '../../ui/icon';
import {Time} from '../../ui/parts';
import {Loaded} from '../../ui/states';

const names: Record<string, string> = {
  'task.created': 'Added',
  'task.updated': 'Edited',
  'operator.accept': 'Accepted',
  'operator.retry': 'Sent back',
  'operator.cancel': 'Cancelled',
  'merge.conflict': 'Conflicts with its base',
  'pull.opened': 'Pull request opened',
  'pull.pushed': 'Pushed',
  'pull.rerun': 'A check was run again',
  'pull.feedback': 'Review feedback',
};

// An event that neither has a name above nor changes the phase is bookkeeping.
function entriesOf(events: LedgerEvent[]): JSX.Element[] {
  let status: Status = 'INBOX';
  return events.flatMap(({seq, type, created, data}) => {
    const {phase, reason} = data.changes ?? {};
    status = data.changes?.status ?? status;
    const state = {status, phase: phase ?? null};
    const started = type === 'session.started' && data.kind && `${words(data.kind)} session started`;
    const title =
      started || (type === 'task.updated' && phase ? undefined : names[type]) || (phase && stateName(state));
    if (!title) return [];
    const detail = data.reason || reason || data.url;
    return (
      <li key={seq}>
        {phase ? <StateIcon of={state} /> : <Icon name="clock" tone="plain" />}
        <div class="grow">
          <strong>{title}</strong>
          {data.harness && ` with ${data.harness}`}
          {data.actor && ` by ${data.actor}`}
          {detail && <p class="faint verbatim">{sentence(detail.slice(0, 2000))}</p>}
        </div>
        <small>
          <Time at={created} />
        </small>
      </li>
    );
  });
}

export function Timeline({id}: {id: string}): JSX.Element {
  const query = useQuery<{events: LedgerEvent[]}>('events', {task: id, limit: 0}, {task: id});
  return <Loaded query={query}>{({events}) => <ol class="lines timeline">{entriesOf(events)}</ol>}</Loaded>;
}
