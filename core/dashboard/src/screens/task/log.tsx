// What a Task's agents and checks say and do, as it happens.
import type {JSX} from 'preact';
import {useState} from 'preact/hooks';
import {download} from '../../api/client';
import type {Session} from '../../api/types';
import {words} from '../../format';
import {Output} from '../../task/output';
import {Button} from '../../ui/button';
import {useLines} from '../../ui/lines';
import {Loading, Problem} from '../../ui/states';
import {Tail} from '../../ui/tail';

const bytesAtFirst = 2 ** 20;
const longestLine = 4000;
// eslint-disable-next-line no-control-regex -- Colours and the like begin with an escape.
const terminalCodes = /\x1b\[[\d;]*[A-Za-z]/g;

type AgentEvent =
  | {type: 'start'; session: number; kind: string; harness?: string | null}
  | {type: 'outcome'; session: number; outcome: string; error: string}
  | {type: 'text' | 'notice'; text: string}
  | {type: 'tool'; name: string; input: string}
  | {type: 'step'; stage: string; command: string}
  | {type: 'refusal'; kind: string; message: string};

function clipped(text: string, most = longestLine): string {
  const plain = text.slice(0, most).replaceAll(terminalCodes, '').trimEnd();
  return text.length > most ? `${plain}…` : plain;
}

function draw(id: string, event: AgentEvent, key: number): JSX.Element | null {
  switch (event.type) {
    case 'start':
      return (
        <p key={key} class="start">
          Session {event.session}: {event.kind}
          {event.harness && ` with ${event.harness}`}
        </p>
      );
    case 'text':
      return <p key={key}>{clipped(event.text)}</p>;
    case 'notice':
      return (
        <p key={key} class="attention">
          {clipped(event.text)}
        </p>
      );
    case 'refusal':
      return (
        <p key={key} class="bad">
          Refused ({event.kind}): {clipped(event.message)}
        </p>
      );
    case 'tool':
      return (
        <p key={key} class="faint">
          <b class="active">{event.name}</b> {clipped(event.input, 400)}
        </p>
      );
    case 'step':
      if (!event.command || event.stage === 'agent') return null;
      return (
        <p key={key} class="faint">
          <b class="active">{event.stage}</b> {event.command}
        </p>
      );
    case 'outcome':
      return (
        <div key={key}>
          <p class={event.outcome === 'finished' ? 'good' : 'bad'}>
            {words(event.outcome)}
            {event.error && `: ${clipped(event.error)}`}
          </p>
          {event.outcome !== 'finished' && <Output id={id} session={event.session} />}
        </div>
      );
    default:
      return null;
  }
}

// It starts with the end of the last agent's Session, until someone asks for earlier ones.
export function Log({id, sessions}: {id: string; sessions: Session[]}): JSX.Element {
  const [first, setFirst] = useState(sessions.findLast(({kind}) => kind !== 'check')?.number ?? 1);
  const {lines, isReady, isCut, error} = useLines<AgentEvent>({
    command: 'task runlog',
    parameters: {id, session: String(first), tail: String(bytesAtFirst)},
    draw: (event, key) => draw(id, event, key),
  });
  if (error) return <Problem refusal={error} />;
  if (!isReady) return <Loading />;
  return (
    <>
      <Tail label="Log">
        {isCut && <p class="faint">Earlier lines are in the download.</p>}
        {lines.map((line) => line.element)}
      </Tail>
      <div class="row">
        {first > 1 && (
          <Button look="quiet" icon="up" onClick={() => setFirst(1)}>
            Show earlier sessions
          </Button>
        )}
        <Button look="quiet" icon="download" onClick={() => download('task runlog', {id}, `${id}.log`)}>
          Download the whole log
        </Button>
      </div>
    </>
  );
}
