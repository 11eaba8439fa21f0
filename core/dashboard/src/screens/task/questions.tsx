// Questions about a Task, which an agent answers without changing anything.
import type {JSX} from 'preact';
import {call} from '../../api/client';
import type {Task} from '../../api/types';
import {useDraft} from '../../store';
import {Form} from '../../ui/form';
import {Markdown} from '../../ui/markdown';
import {Answered} from './pass';

export function Questions({task}: {task: Task}): JSX.Element {
  const [question, setQuestion] = useDraft(`ask:${task.id}`);
  return (
    <>
      {task.passes.questions.map((pass) => (
        <div class="card stack">
          <p class="strong verbatim">{pass.question}</p>
          <Answered pass={pass}>{({text}) => <Markdown text={text} />}</Answered>
        </div>
      ))}
      <Form
        onSubmit={() => call('task ask', {id: task.id, question, detach: true}).then(() => setQuestion(''))}
      >
        <textarea
          rows={2}
          required
          aria-label="Your question"
          value={question}
          placeholder="Ask about this task or its diff. The agent only reads."
          onInput={(event) => setQuestion(event.currentTarget.value)}
        />
        <div>
          <button class="button primary">Ask</button>
        </div>
      </Form>
    </>
  );
}
