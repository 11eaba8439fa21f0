// Why a Task waits for a person, and the means to move it on.
import type {JSX} from 'preact';
import {useState} from 'preact/hooks';
import type {Task} from '../api/types';
import {sentence} from '../format';
import {useDraft} from '../store';
import {Button} from '../ui/button';
import {Markdown} from '../ui/markdown';
import {Actions} from './actions';
import {Changes} from './changes';
import {Evidence} from './evidence';
import {Output} from './output';
import {Reply} from './reply';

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

function GiveUp({task}: {task: Task}): JSX.Element {
  return (
    <span class="aside-buttons">
      <Actions task={task} offer={['rerun', 'cancel']} />
    </span>
  );
}

function Review({task, withDiff}: {task: Task; withDiff?: boolean}): JSX.Element {
  const [draft] = useDraft(`reply:${task.id}`);
  const [replying, setReplying] = useState(draft !== '');
  const [title = '', ...body] = task.summary.trim().split('\n');
  return (
    <>
      {task.summary && <Markdown text={body.join('\n').trim() || title} />}
      <Evidence task={task} />
      <Reason task={task} />
      {withDiff && task.changes.length > 0 && <Changes task={task} room={24} />}
      {replying && task.actions.includes('retry') ? (
        <Reply task={task} focus={draft === ''}>
          <Button look="quiet" onClick={() => setReplying(false)}>
            Back
          </Button>
        </Reply>
      ) : (
        <div class="row">
          <Actions task={task} offer={['accept']} />
          {task.actions.includes('retry') && (
            <Button onClick={() => setReplying(true)}>Request changes</Button>
          )}
          <GiveUp task={task} />
        </div>
      )}
    </>
  );
}

export function awaitsPerson(task: Task): boolean {
  return task.actions.includes('accept') || task.actions.includes('retry');
}

export function Decision({task, withDiff}: {task: Task; withDiff?: boolean}): JSX.Element {
  return (
    <div class="stack">
      {!task.actions.includes('accept') && <Reason task={task} />}
      {task.actions.includes('accept') ? (
        <Review task={task} withDiff={withDiff} />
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
