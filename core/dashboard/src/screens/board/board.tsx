// A project's Tasks, in a column for each stretch of their way.
import type {ComponentChildren, JSX} from 'preact';
import {useState} from 'preact/hooks';
import {useQuery} from '../../api/query';
import type {Project, Status, TaskPage} from '../../api/types';
import {address} from '../../router';
import {useProjects} from '../../shell/context';
import {StateIcon} from '../../task/state';
import {Button} from '../../ui/button';
import {Screen} from '../../ui/parts';
import {Empty, Loaded} from '../../ui/states';
import {MovableTiles} from './lane';
import {type Lane, useMoves} from './moves';
import {Tile} from './tile';

const tilesAtOnce = 50;
const steps: Record<string, number> = {ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1};

function moveFocus(event: KeyboardEvent): void {
  const step = steps[event.key];
  const from = (event.target as Element).closest('.tile')?.querySelector('a');
  if (!step || !from || event.shiftKey || event.altKey || event.metaKey) return;
  const columns = [...document.querySelectorAll('.column')]
    .map((column) => [...column.querySelectorAll<HTMLAnchorElement>('.tile a')])
    .filter((links) => links.length > 0);
  const column = columns.findIndex((links) => links.includes(from));
  const row = columns[column]?.indexOf(from) ?? 0;
  const beside = columns[column + step];
  (/Up|Down/.test(event.key) ? columns[column]?.[row + step] : (beside?.[row] ?? beside?.at(-1)))?.focus();
  event.preventDefault();
}

interface ColumnProps {
  project: Project;
  title: string;
  statuses: [Status, ...Status[]];
  // What it says while it is empty.
  hint: string;
  children?: ComponentChildren;
}

function Tiles({project, status}: {project: string; status: Status}): JSX.Element {
  const query = useQuery<TaskPage>('task list', {
    project,
    status,
    order: 'changed',
    limit: status === 'DONE' ? 8 : tilesAtOnce,
  });
  return (
    <Loaded query={query}>
      {({tasks, next_after: more}) => (
        <>
          <ul class="tiles">
            {tasks.map((task) => (
              <Tile key={task.id} task={task} />
            ))}
          </ul>
          {more && (
            <a class="more" href={address('history', '', {project, status})}>
              See all
            </a>
          )}
        </>
      )}
    </Loaded>
  );
}

function Column({project, title, statuses, hint, children}: ColumnProps): JSX.Element {
  const counts = project.tasks_by_status;
  const count = statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
  return (
    <section class="column" aria-label={title}>
      <h2>
        <StateIcon of={{status: statuses[0], phase: null}} />
        {title}
        <span class="faint number">{count.toLocaleString('en')}</span>
      </h2>
      {count === 0 && <p class="hint">{hint}</p>}
      {children ??
        statuses.map(
          (status) => counts[status] && <Tiles key={status} project={project.name} status={status} />,
        )}
    </section>
  );
}

function Columns({project}: {project: Project}): JSX.Element {
  const [limit, setLimit] = useState(tilesAtOnce);
  const {lanes, move} = useMoves(project.name, limit);
  const movable = (lane: Lane): JSX.Element => (
    <Loaded query={lanes[lane]}>
      {({tasks, next_after: more}) => (
        <>
          <MovableTiles lane={lane} tasks={tasks} move={move} />
          {more && (
            <Button look="quiet" onClick={() => setLimit(limit * 4)}>
              Show more
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
  return (
    <div class="board" role="region" aria-label="Board" tabIndex={0} onKeyDown={moveFocus}>
      <Column
        project={project}
        title="Inbox"
        statuses={['INBOX']}
        hint="New tasks wait here until you queue them."
      >
        {movable('INBOX')}
      </Column>
      <Column
        project={project}
        title="Queue"
        statuses={['READY']}
        hint="Drag a task here. The top one starts first."
      >
        {movable('READY')}
      </Column>
      <Column
        project={project}
        title="In progress"
        statuses={['IN_PROGRESS', 'ACCEPTED']}
        hint="No agent is at work."
      />
      <Column
        project={project}
        title="Review"
        statuses={['REVIEW', 'BLOCKED']}
        hint="Nothing waits for you."
      />
      <Column project={project} title="Done" statuses={['DONE']} hint="Nothing is merged yet." />
    </div>
  );
}

export function Board({name}: {name: string}): JSX.Element {
  const project = useProjects().find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (!project)
    return (
      <Screen title={name}>
        <Empty icon="board" title="There is no such project" />
      </Screen>
    );
  const keys = (
    <small class="keys">
      <kbd>Shift</kbd> with <kbd>→</kbd> queues, with <kbd>↑</kbd> <kbd>↓</kbd> reorders
    </small>
  );
  return (
    <Screen title={project.name} tools={keys}>
      {project.missing ? (
        <Empty icon="alert" title="This project is not where it was">
          There is no drudge.toml in {project.path}
        </Empty>
      ) : (
        <Columns project={project} />
      )}
    </Screen>
  );
}
