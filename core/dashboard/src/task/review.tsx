// A change, and the decision about it. Accept names the heads whose diff is on the page.
import type {ComponentChildren, JSX} from 'preact';
import {useState} from 'preact/hooks';
import {call} from '../api/client';
import type {Task} from '../api/types';
import {useDraft} from '../store';
import {Button} from '../ui/button';
import {Diff} from '../ui/diff';
import {Markdown} from '../ui/markdown';
import {Loaded} from '../ui/states';
import {tell} from '../ui/toast';
import {GiveUp} from './actions';
import {headsOf, usePatch} from './changes';
import {Evidence} from './evidence';
import {Reply} from './reply';

async function accept(task: Task): Promise<void> {
  await call('task decide', {ids: [task.id], decision: 'accept', head: headsOf(task), detach: true});
  tell(`Accepted ${task.id}`);
}

function Buttons({task, isShown}: {task: Task; isShown: boolean}): JSX.Element {
  const [draft] = useDraft(`reply:${task.id}`);
  const [replying, setReplying] = useState(draft !== '');
  const mayReply = task.actions.includes('retry');
  if (replying && mayReply)
    return (
      <Reply task={task} focus={draft === ''}>
        <Button look="quiet" onClick={() => setReplying(false)}>
          Back
        </Button>
      </Reply>
    );
  return (
    <div class="row">
      {task.phase === 'merging' ? (
        <span class="good">Accepted, and on its way into the base branch</span>
      ) : (
        <Button look="primary" icon="check" disabled={!isShown} onClick={() => accept(task)}>
          {task.status === 'ACCEPTED' ? 'Try the merge again' : 'Accept'}
        </Button>
      )}
      {mayReply && <Button onClick={() => setReplying(true)}>Request changes</Button>}
      <GiveUp task={task} />
    </div>
  );
}

function DiffAndButtons({task}: {task: Task}): JSX.Element {
  const query = usePatch(task);
  return (
    <>
      <Loaded query={query}>{(patch) => <Diff patch={patch} room={24} />}</Loaded>
      <Buttons task={task} isShown={query.data !== undefined} />
    </>
  );
}

export function Review({task, reason}: {task: Task; reason: ComponentChildren}): JSX.Element {
  const [title = '', ...body] = task.summary.trim().split('\n');
  return (
    <>
      {task.summary && <Markdown text={body.join('\n').trim() || title} />}
      <Evidence task={task} />
      {reason}
      {task.changes.length > 0 ? <DiffAndButtons task={task} /> : <Buttons task={task} isShown />}
    </>
  );
}
