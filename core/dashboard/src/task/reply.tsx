// Sends a Task back to its agent, with an answer or with instructions.
import type {ComponentChildren, JSX} from 'preact';
import {useLayoutEffect, useRef} from 'preact/hooks';
import {call} from '../api/client';
import type {Task} from '../api/types';
import {useDraft} from '../store';
import {type Entries, Form} from '../ui/form';
import {tell} from '../ui/toast';

interface Props {
  task: Task;
  focus?: boolean;
  // Further buttons.
  children?: ComponentChildren;
}

export function Reply({task, focus, children}: Props): JSX.Element | null {
  const [draft, setDraft] = useDraft(`reply:${task.id}`);
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (focus && box.current?.focus()), [focus]);
  if (!task.actions.includes('retry')) return null;
  const isQuestion = task.phase === 'question';
  const isReview = task.status === 'REVIEW';

  async function send(entries: Entries): Promise<void> {
    const now = entries.text('when') === 'now';
    await (now
      ? call('task resume', {id: task.id, message: draft, detach: true})
      : call('task decide', {ids: [task.id], decision: 'retry', reason: draft}));
    setDraft('');
    tell(now ? `Resumed ${task.id}` : `${task.id} is back in the queue`);
  }

  const label = isQuestion
    ? 'Your answer'
    : isReview
      ? 'What should change?'
      : 'Instructions for the agent, if any';
  return (
    <Form onSubmit={send}>
      <textarea
        ref={box}
        rows={2}
        aria-label={label}
        placeholder={label}
        required={isQuestion || isReview}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      <div class="row">
        <button class="button primary">
          {isQuestion ? 'Send answer' : isReview ? 'Send back' : 'Retry'}
        </button>
        <button class="button" name="when" value="now" title="Starts at once, even during a pause">
          Resume now
        </button>
        {children}
      </div>
    </Form>
  );
}
