// A button for each action that `task show` says a Task allows.
import type {JSX} from 'preact';
import {call} from '../api/client';
import type {Action, Task} from '../api/types';
import {Button} from '../ui/button';
import {confirmFirst} from '../ui/dialog';
import {tell} from '../ui/toast';

async function take(id: string): Promise<void> {
  const {branch} = await call<{branch: string | null}>('task take', {id});
  tell(`${id} is yours until you hand it back`, branch ? `its branch is ${branch}` : undefined);
}

function button(action: Action, task: Task): JSX.Element | null {
  const {id} = task;
  switch (action) {
    case 'queue':
      return (
        <Button look="primary" onClick={() => call('task queue', {ids: [id]})}>
          Queue
        </Button>
      );
    case 'run':
      return (
        <Button icon="play" onClick={() => call('task run', {id, detach: true})}>
          Run now
        </Button>
      );
    case 'stop':
      return (
        <Button icon="stop" onClick={() => call('stop', {id})}>
          Stop
        </Button>
      );
    case 'take':
      return (
        <Button look="quiet" onClick={() => take(id)}>
          Take over
        </Button>
      );
    case 'handback':
      return (
        <Button look="primary" onClick={() => call('task handback', {id})}>
          Hand back
        </Button>
      );
    case 'rerun':
      return (
        <Button
          look="quiet"
          onClick={() =>
            confirmFirst(
              `Start ${id} over?`,
              'The agent begins a new conversation on a new branch. The old branch is kept.',
              'Start over',
              () => call('task rerun', {id, detach: true}),
            )
          }
        >
          Start over
        </Button>
      );
    case 'cancel':
      return (
        <Button
          look="quiet"
          onClick={() =>
            confirmFirst(
              `Cancel ${id}?`,
              'Its work is kept, and tasks that depend on it are blocked. It cannot be taken up again.',
              'Cancel the task',
              () => call('task abort', {id}),
            )
          }
        >
          Cancel task
        </Button>
      );
    default:
      return null;
  }
}

export function Actions({task, offer}: {task: Task; offer: Action[]}): JSX.Element {
  const allowed = offer.filter((action) => task.actions.includes(action));
  return (
    <>
      {allowed.map((action) => (
        <span class="contents" key={action}>
          {button(action, task)}
        </span>
      ))}
    </>
  );
}

export function GiveUp({task}: {task: Task}): JSX.Element {
  return (
    <span class="aside-buttons">
      <Actions task={task} offer={['rerun', 'cancel']} />
    </span>
  );
}
