// The way from an empty ledger to the first merge.
import type {ComponentChildren, JSX} from 'preact';
import {useQuery} from '../../api/query';
import type {Counts, Doctor} from '../../api/types';
import {addProject} from '../../shell/add_project';
import {useProjects} from '../../shell/context';
import {remembered, useStore} from '../../store';
import {addTask} from '../../task/editor';
import {Button} from '../../ui/button';
import {Icon} from '../../ui/icon';
import {Panel} from '../../ui/parts';
import {Loaded} from '../../ui/states';
import {Findings} from '../doctor';

const dismissed = remembered('checklist');

function Step({
  done,
  title,
  children,
}: {
  done: boolean;
  title: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <Icon name={done ? 'passed' : 'ring'} tone={done ? 'good' : 'plain'} />
      <div class="grow stack tight">
        <span class={done ? 'faint' : 'strong'}>
          {title}
          {done && <span class="unseen">: done</span>}
        </span>
        {children}
      </div>
    </li>
  );
}

function Health({project}: {project?: string}): JSX.Element {
  const query = useQuery<Doctor>('doctor', {project}, {version: ''});
  const troubles = query.data?.checks.filter((check) => check.status !== 'ok');
  return (
    <Step done={query.data?.healthy ?? false} title="Have an agent ready on this machine">
      {troubles?.length !== 0 && (
        <Loaded query={query}>
          {() => (
            <>
              <Findings checks={troubles ?? []} />
              <div>
                <Button onClick={query.reload}>Check again</Button>
              </div>
            </>
          )}
        </Loaded>
      )}
    </Step>
  );
}

export function Checklist({counts}: {counts: Counts}): JSX.Element | null {
  const project = useProjects()[0]?.name;
  const hasTask = Object.keys(counts).length > 0;
  if (useStore(dismissed) || counts.DONE) return null;
  return (
    <Panel
      title="Get to your first merge"
      tools={
        <Button look="quiet" onClick={() => dismissed.set('yes')}>
          Hide
        </Button>
      }
    >
      <ol class="lines">
        <Step done={project !== undefined} title="Add a project">
          {!project && (
            <div>
              <Button look="primary" onClick={addProject}>
                Choose a repository
              </Button>
            </div>
          )}
        </Step>
        <Health project={project} />
        <Step done={hasTask} title="Give it a task">
          {project && !hasTask && (
            <div>
              <Button look="primary" onClick={() => addTask()}>
                Write the first task
              </Button>
            </div>
          )}
        </Step>
        <Step done={false} title="Accept the change">
          <span class="faint">
            Once your checks pass it appears on this page, and nothing merges until you decide.
          </span>
        </Step>
      </ol>
    </Panel>
  );
}
