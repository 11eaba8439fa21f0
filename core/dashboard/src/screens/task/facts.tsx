// The side of a Task's page: its figures, the Tasks that it is tied to, and its Sessions.
import type {ComponentChildren, JSX} from 'preact';
import {useQuery} from '../../api/query';
import type {Session, Task} from '../../api/types';
import {compact, cost, duration, words} from '../../format';
import {address} from '../../router';
import {StateIcon, stateName, TaskLink} from '../../task/state';
import {Icon} from '../../ui/icon';
import {Badge, OutsideLink, Panel} from '../../ui/parts';

const mostRelated = 12;

function Entry({name, children}: {name: string; children: ComponentChildren}): JSX.Element {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Related({id}: {id: string}): JSX.Element {
  const task = useQuery<Task>('task show', {id}, {task: id}).data;
  return (
    <li>
      {task ? <StateIcon of={task} /> : <Icon name="ring" />}
      <div class="grow">
        <TaskLink task={task ?? {id, title: id}} />
        <small>{task && `${id} · ${stateName(task)}`}</small>
      </div>
    </li>
  );
}

function Relation({title, ids}: {title: string; ids: string[]}): JSX.Element | null {
  if (ids.length === 0) return null;
  return (
    <Panel title={title}>
      <ul class="lines">
        {ids.slice(0, mostRelated).map((id) => (
          <Related key={id} id={id} />
        ))}
      </ul>
      {ids.length > mostRelated && (
        <div class="row">
          {ids.slice(mostRelated).map((id) => (
            <a key={id} href={address('task', id)}>
              {id}
            </a>
          ))}
        </div>
      )}
    </Panel>
  );
}

function SessionLine({session}: {session: Session}): JSX.Element {
  const {outcome, kind, harness, model} = session;
  const notes = [words(outcome), duration(session.seconds), model, session.cost_usd > 0 && cost(session)];
  return (
    <li>
      {outcome === 'finished' ? (
        <Icon name="passed" tone="good" />
      ) : outcome === 'working' ? (
        <Icon name="half" tone="active" />
      ) : (
        <Icon name="alert" tone="bad" />
      )}
      <div class="grow">
        {words(kind)}
        {harness && ` with ${harness}`}
        <small>{notes.filter(Boolean).join(' · ')}</small>
      </div>
    </li>
  );
}

export function Facts({task}: {task: Task}): JSX.Element {
  return (
    <aside class="stack loose">
      <Panel title="Details">
        <dl>
          <Entry name="Cost">{cost(task)}</Entry>
          <Entry name="Tokens">{compact(task.tokens ?? 0)}</Entry>
          <Entry name="Attempts">{task.attempts}</Entry>
          <Entry name="Priority">P{task.priority}</Entry>
          {task.tags.length > 0 && (
            <Entry name="Labels">
              <div class="row">
                {task.tags.map((tag) => (
                  <Badge>{tag}</Badge>
                ))}
              </div>
            </Entry>
          )}
          {task.changes.map(({repository, branch, base_branch: base, head, merged}) => (
            <>
              {repository !== '.' && <Entry name="Repository">{repository}</Entry>}
              <Entry name="Branch">
                <span class="mono">{branch}</span>
              </Entry>
              <Entry name={merged ? 'Merged as' : 'Head'}>
                <span class="mono">{(merged ?? head).slice(0, 8)}</span> {merged ? 'into' : 'for'} {base}
              </Entry>
            </>
          ))}
          {task.issue && (
            <Entry name="Issue">
              <OutsideLink href={task.issue}>#{task.issue.split('/').at(-1)}</OutsideLink>
            </Entry>
          )}
          {task.pull_requests.map((url) => (
            <Entry name="Pull request">
              <OutsideLink href={url}>#{url.split('/').at(-1)}</OutsideLink>
            </Entry>
          ))}
        </dl>
      </Panel>
      <Relation title="Depends on" ids={task.depends_on} />
      <Relation title="Blocks" ids={task.blocks} />
      <Relation title="Part of" ids={task.parent ? [task.parent] : []} />
      <Relation title="Parts" ids={task.children} />
      {task.sessions.length > 0 && (
        <Panel title="Sessions">
          <ul class="lines">
            {task.sessions.map((session) => (
              <SessionLine key={session.id} session={session} />
            ))}
          </ul>
        </Panel>
      )}
    </aside>
  );
}
