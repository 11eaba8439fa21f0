// The first screen: what needs a person now.
import type {JSX} from 'preact';
import {useQuery} from '../../api/query';
import type {Need, Overview, Status, Task} from '../../api/types';
import {counted, sentence} from '../../format';
import {address} from '../../router';
import {useShared} from '../../shell/context';
import {Decision} from '../../task/decision';
import {StateBadge, TaskLink} from '../../task/state';
import {Guard} from '../../ui/guard';
import {Icon} from '../../ui/icon';
import {Screen, Time} from '../../ui/parts';
import {Empty, Loaded} from '../../ui/states';
import {Activity} from './activity';
import {Checklist} from './checklist';

function Card({need}: {need: Need}): JSX.Element {
  const query = useQuery<Task>('task show', {id: need.id}, {task: need.id});
  const task = query.data;
  return (
    <article class="card stack" aria-label={need.id}>
      <header>
        <div class="grow">
          <h3>
            <TaskLink task={need} />
          </h3>
          <small>
            {need.id}
            {task && (
              <>
                {' '}
                · {task.project} · <Time at={task.updated_at} />
              </>
            )}
          </small>
        </div>
        <StateBadge of={need} />
      </header>
      <Loaded query={query}>
        {(loaded) => (
          <Guard>
            <Decision task={loaded} />
          </Guard>
        )}
      </Loaded>
    </article>
  );
}

// On this page a link does the command's job.
const adrHint = '; see: drudge adr list';
const groups = ['Questions', 'Changes to accept', 'Stuck'];

function groupOf({status, phase}: Need): string | undefined {
  return groups[phase === 'question' ? 0 : status === 'REVIEW' ? 1 : 2];
}

function Rest({
  overview,
  status,
  name,
}: {
  overview: Overview;
  status: Status;
  name: string;
}): JSX.Element | null {
  const all = overview.tasks_by_status[status] ?? 0;
  const shown = overview.needs_you.filter((need) => need.status === status).length;
  if (all <= shown) return null;
  return (
    <a href={address('history', '', {status})}>
      See all {counted(all, 'task')} {name}
    </a>
  );
}

function Needs({overview}: {overview: Overview}): JSX.Element {
  const {needs_you: needs, warnings} = overview;
  return (
    <>
      {warnings.slice(0, 5).map((text) => (
        <div key={text} class="notice attention">
          <Icon name="alert" />
          {text.endsWith(adrHint) ? (
            <p>
              <a href={address('adrs')}>{text.slice(0, -adrHint.length)}</a>
            </p>
          ) : (
            <p>{sentence(text)}</p>
          )}
        </div>
      ))}
      {needs.length === 0 && (
        <Empty icon="passed" title="Nothing needs you">
          Questions from agents and changes to accept will appear here.
        </Empty>
      )}
      {groups.map((group) => {
        const members = needs.filter((need) => groupOf(need) === group);
        return (
          members.length > 0 && (
            <section key={group} class="stack">
              <h2 class="label">
                {group} <span class="count">{members.length}</span>
              </h2>
              {members.map((need) => (
                <Card key={need.id} need={need} />
              ))}
            </section>
          )
        );
      })}
      <Rest overview={overview} status="REVIEW" name="in review" />
      <Rest overview={overview} status="BLOCKED" name="blocked" />
    </>
  );
}

export function Home(): JSX.Element {
  return (
    <Screen title="Needs you">
      <Loaded query={useShared().overview}>
        {(overview) => (
          <div class="split">
            <div class="stack loose">
              <Checklist counts={overview.tasks_by_status} />
              <Needs overview={overview} />
            </div>
            <Activity overview={overview} />
          </div>
        )}
      </Loaded>
    </Screen>
  );
}
