// What goes on without a person.
import type {ComponentChildren, JSX} from 'preact';
import {useQuery} from '../../api/query';
import type {Overview, TaskLine, TaskPage} from '../../api/types';
import {cost, duration} from '../../format';
import {StateIcon, stateName, TaskLink} from '../../task/state';
import {Panel, Time} from '../../ui/parts';
import {Loaded} from '../../ui/states';

function Line({task, children}: {task: TaskLine; children: ComponentChildren}): JSX.Element {
  return (
    <li>
      <StateIcon of={task} />
      <div class="grow">
        <TaskLink task={task} />
        <small>
          {task.id} · {children}
          {task.cost_usd > 0 && ` · ${cost(task)}`}
        </small>
      </div>
    </li>
  );
}

export function Activity({overview}: {overview: Overview}): JSX.Element {
  const done = useQuery<TaskPage>('task list', {all: true, status: 'DONE', order: 'changed', limit: 6});
  return (
    <aside class="stack loose">
      <Panel title="In progress">
        {overview.in_progress.length === 0 && <p class="faint">No agent is at work.</p>}
        <ul class="lines">
          {overview.in_progress.map((task) => {
            const session = overview.sessions.findLast(
              (one) => one.task_id === task.id && one.outcome === 'working',
            );
            return (
              <Line key={task.id} task={task}>
                {stateName(task)}
                {session && ` for ${duration(session.seconds)}`}
              </Line>
            );
          })}
        </ul>
      </Panel>
      <Panel title="Recently done">
        <Loaded query={done}>
          {({tasks}) =>
            tasks.length === 0 ? (
              <p class="faint">Nothing is done yet.</p>
            ) : (
              <ul class="lines">
                {tasks.map((task) => (
                  <Line key={task.id} task={task}>
                    {stateName(task)} <Time at={task.updated_at} />
                  </Line>
                ))}
              </ul>
            )
          }
        </Loaded>
      </Panel>
    </aside>
  );
}
