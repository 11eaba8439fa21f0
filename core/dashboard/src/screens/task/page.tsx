// One Task: what it waits for, and all that has happened to it.
import type {JSX} from 'preact';
import {useQuery} from '../../api/query';
import type {Task} from '../../api/types';
import {sentence} from '../../format';
import {address, queryValue, setQuery} from '../../router';
import {Actions} from '../../task/actions';
import {Changes} from '../../task/changes';
import {awaitsPerson, Decision} from '../../task/decision';
import {editTask} from '../../task/editor';
import {StateBadge} from '../../task/state';
import {Button} from '../../ui/button';
import {Switcher} from '../../ui/form';
import {Markdown} from '../../ui/markdown';
import {Panel, Screen, Time} from '../../ui/parts';
import {Empty, Loaded} from '../../ui/states';
import {Facts} from './facts';
import {Log} from './log';
import {Questions} from './questions';
import {Reviews} from './reviews';
import {Timeline} from './timeline';

const tabs: [string, string][] = [
  ['log', 'Log'],
  ['diff', 'Diff'],
  ['review', 'Audit'],
  ['ask', 'Q&A'],
  ['timeline', 'Timeline'],
];

function Tab({name, task}: {name: string; task: Task}): JSX.Element {
  if (name === 'timeline') return <Timeline id={task.id} />;
  if (name === 'ask') return <Questions task={task} />;
  if (name === 'review') return <Reviews task={task} />;
  if (name === 'diff')
    return task.changes.length > 0 ? (
      <Changes task={task} />
    ) : (
      <Empty icon="branch" title="It has no branch yet" />
    );
  if (task.sessions.length > 0) return <Log id={task.id} sessions={task.sessions} />;
  return (
    <Empty icon="terminal" title="It has not run yet">
      What its agent says and does will appear here as it happens.
    </Empty>
  );
}

function Work({task}: {task: Task}): JSX.Element {
  const tab = queryValue('tab', 'log');
  return (
    <div class="stack loose">
      {awaitsPerson(task) ? (
        <section class="card" aria-label="Decision">
          <Decision task={task} />
        </section>
      ) : (
        task.reason && <p class="notice verbatim">{sentence(task.reason)}</p>
      )}
      {(task.description || task.acceptance_criteria.length > 0) && (
        <Panel title="Description">
          <Markdown text={task.description} />
          <div class="prose">
            <ul>
              {task.acceptance_criteria.map((text) => (
                <li key={text}>{text}</li>
              ))}
            </ul>
          </div>
        </Panel>
      )}
      <div class="stack">
        <Switcher
          look="tabs"
          label="View"
          value={tab}
          options={tabs}
          onChange={(name) => setQuery({tab: name})}
        />
        <Tab name={tab} task={task} />
      </div>
    </div>
  );
}

function Shown({task}: {task: Task}): JSX.Element {
  const about = (
    <>
      <StateBadge of={task} />
      <span>
        {task.id}
        {task.project && (
          <>
            {' '}
            in <a href={address('project', task.project)}>{task.project}</a>
          </>
        )}
        , added <Time at={task.created_at} />
      </span>
    </>
  );
  const tools = (
    <>
      <Button look="quiet" onClick={() => editTask(task)}>
        Edit
      </Button>
      <Actions
        task={task}
        offer={awaitsPerson(task) ? ['take'] : ['take', 'cancel', 'stop', 'run', 'queue', 'handback']}
      />
    </>
  );
  return (
    <Screen title={task.title} about={about} tools={tools}>
      <div class="split">
        <Work task={task} />
        <Facts task={task} />
      </div>
    </Screen>
  );
}

export function TaskPage({id}: {id: string}): JSX.Element {
  // Other Tasks decide what this one waits for, so all news concerns it.
  return <Loaded query={useQuery<Task>('task show', {id})}>{(task) => <Shown task={task} />}</Loaded>;
}
