// Why a Task waits for a person, and the means to move it on.
import type {JSX} from 'preact';
import type {Task} from '../api/types';
import {sentence} from '../format';
import {Markdown} from '../ui/markdown';
import {Actions, GiveUp} from './actions';
import {Output} from './output';
import {Reply} from './reply';
import {Review} from './review';

function Reason({task}: {task: Task}): JSX.Element {
  if (task.phase === 'question')
    return (
      <div class="question">
        <Markdown text={task.reason} />
      </div>
    );
  const [first = '', ...output] = task.reason.trim().split('\n');
  const last = task.sessions.at(-1);
  return (
    <>
      {first && (
        <p class={task.phase === 'awaiting_decision' ? 'faint' : ''}>
          {sentence(first)
            .split('`')
            .map((part, index) => (index % 2 ? <code>{part}</code> : part))}
        </p>
      )}
      {last?.outcome === 'failed' && <Output key={last.id} id={task.id} session={last.number} />}
      {output.length > 0 && (
        <pre class="output" tabIndex={0}>
          {output.join('\n')}
        </pre>
      )}
      {task.refused_hosts.map(({host, setting}) => (
        <p key={host} class="attention">
          The sandbox refused {host}. To allow it, set <code>{setting}</code>
        </p>
      ))}
    </>
  );
}

export function awaitsPerson(task: Task): boolean {
  return task.actions.includes('accept') || task.actions.includes('retry');
}

export function Decision({task}: {task: Task}): JSX.Element {
  return (
    <div class="stack">
      {!task.actions.includes('accept') && <Reason task={task} />}
      {task.actions.includes('accept') ? (
        <Review task={task} reason={<Reason task={task} />} />
      ) : awaitsPerson(task) ? (
        <Reply task={task}>
          <GiveUp task={task} />
        </Reply>
      ) : (
        <div class="row">
          <Actions task={task} offer={['stop']} />
        </div>
      )}
    </div>
  );
}
