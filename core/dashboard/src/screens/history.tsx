// Every Task, newest first.
import type {JSX} from 'preact';
import {useEffect, useState} from 'preact/hooks';
import type {Parameters} from '../api/client';
import {useQuery} from '../api/query';
import type {TaskPage} from '../api/types';
import {cost, words} from '../format';
import {queryValue, setQuery} from '../router';
import {ProjectPicker, useChosenProject} from '../shell/project_picker';
import {StateBadge, statuses, TaskLink} from '../task/state';
import {Button} from '../ui/button';
import {Search, Select} from '../ui/form';
import {Screen, Table, Time} from '../ui/parts';
import {Empty, Loaded} from '../ui/states';

function Results({filter}: {filter: Parameters}): JSX.Element {
  // Where each page after the first begins.
  const [starts, setStarts] = useState<string[]>([]);
  const query = useQuery<TaskPage>('task list', {...filter, order: 'newest', after: starts.at(-1)});
  return (
    <Loaded query={query}>
      {({tasks, next_after: next}) =>
        tasks.length === 0 ? (
          <Empty icon="search" title="There are no such tasks" />
        ) : (
          <>
            <Table label="Tasks" headings={['Task', 'Title', 'State', 'Project', 'Cost', 'Changed']}>
              {tasks.map((task) => (
                <tr key={task.id}>
                  <td class="faint">{task.id}</td>
                  <td class="main">
                    <TaskLink task={task} />
                  </td>
                  <td>
                    <StateBadge of={task} />
                  </td>
                  <td>{task.project}</td>
                  <td>{task.cost_usd > 0 && cost(task)}</td>
                  <td class="faint">
                    <Time at={task.updated_at} />
                  </td>
                </tr>
              ))}
            </Table>
            <div class="row">
              {starts.length > 0 && <Button onClick={() => setStarts(starts.slice(0, -1))}>Newer</Button>}
              {next && <Button onClick={() => setStarts([...starts, next])}>Older</Button>}
            </div>
          </>
        )
      }
    </Loaded>
  );
}

export function History(): JSX.Element {
  const project = useChosenProject();
  const [typed, setTyped] = useState(queryValue('q'));
  const filter = {project, all: !project, status: queryValue('status') || undefined, search: queryValue('q')};
  useEffect(() => {
    const timer = setTimeout(() => setQuery({q: typed, focus: ''}), 120);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(
    () => void (queryValue('focus') && document.querySelector<HTMLElement>('input[type=search]')?.focus()),
    [],
  );
  return (
    <Screen title="History">
      <div class="row">
        <Search label="Search titles, descriptions and labels" value={typed} onChange={setTyped} />
        <Select
          label="Status"
          value={queryValue('status')}
          onChange={(status) => setQuery({status})}
          options={[
            ['', 'Any status'],
            ...statuses.map((status): [string, string] => [status, words(status)]),
          ]}
        />
        <ProjectPicker />
      </div>
      <Results key={JSON.stringify(filter)} filter={filter} />
    </Screen>
  );
}
