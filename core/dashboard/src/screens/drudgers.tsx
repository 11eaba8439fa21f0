// The Drudgers' health, and the vendors' limits.
import type {JSX} from 'preact';
import {call} from '../api/client';
import {useQuery} from '../api/query';
import type {Limits} from '../api/types';
import {counted, relative, words} from '../format';
import {address} from '../router';
import {useShared} from '../shell/context';
import {Gauges} from '../shell/gauges';
import {ProjectPicker, useChosenProject} from '../shell/project_picker';
import {Button} from '../ui/button';
import {confirmFirst, openDialog} from '../ui/dialog';
import {Badge, Panel, Screen, Time} from '../ui/parts';
import {Empty, Loaded} from '../ui/states';
import {tell} from '../ui/toast';
import {HealthCheck} from './doctor';

interface Drudger extends Record<'sandbox_health' | 'workspace_health' | 'agent_health', string> {
  project: string;
  slot: number;
  task_id: string | null;
  harness: string;
  sandbox: string;
  checked_at: number | null;
}

function Health({name, state, of}: {name: string; state: string; of?: string}): JSX.Element {
  const tone = state === 'usable' || state === 'ready' ? 'good' : state === 'unchecked' ? 'plain' : 'bad';
  return (
    <div class="row">
      <span class="grow">
        {name} <span class="faint">{of}</span>
      </span>
      <Badge tone={tone}>{words(state)}</Badge>
    </div>
  );
}

function Slot({drudger}: {drudger: Drudger}): JSX.Element {
  const {project, slot, task_id: task} = drudger;
  const nuke = (): void =>
    confirmFirst(
      `Nuke Drudger ${slot} of ${project}?`,
      'Its workspace and sandbox are deleted, after what they hold is saved. The next task makes them anew.',
      'Nuke it',
      () => call('drudger nuke', {project, slot}),
    );
  return (
    <Panel
      title={`${project} ${slot}`}
      tools={task ? <a href={address('task', task)}>Works on {task}</a> : <Badge>Idle</Badge>}
    >
      <Health name="Agent" of={drudger.harness} state={drudger.agent_health} />
      <Health name="Sandbox" of={drudger.sandbox} state={drudger.sandbox_health} />
      <Health name="Workspace" state={drudger.workspace_health} />
      <div class="row">
        <small class="grow">
          {drudger.checked_at !== null && (
            <>
              Seen <Time at={drudger.checked_at} />
            </>
          )}
        </small>
        <Button look="quiet" onClick={nuke}>
          Nuke
        </Button>
      </div>
    </Panel>
  );
}

function Usage({limits: {gauges, latches}}: {limits: Limits}): JSX.Element {
  return (
    <Panel title="Vendors' limits">
      {latches.map(({harness, kind, message, until}) => (
        <div key={harness} class="notice bad">
          <p class="grow">
            <strong>
              {harness}: {words(kind)}.
            </strong>{' '}
            {message} The next try is {relative(until)}.
          </p>
          <Button onClick={() => call('limit clear', {harness})}>Try now</Button>
        </div>
      ))}
      {gauges.length === 0 ? (
        <p class="faint">No agent has reported how much of its limits is used.</p>
      ) : (
        <div class="grid">
          <Gauges gauges={gauges} />
        </div>
      )}
    </Panel>
  );
}

export function Drudgers(): JSX.Element {
  const project = useChosenProject();
  const toCheck = useChosenProject(true);
  const query = useQuery<{drudgers: Drudger[]}>('drudger list', {project, limit: 0});
  async function reclaim(): Promise<void> {
    const {reclaimed} = await call<{reclaimed: number[]}>('drudger reclaim', {project});
    tell(reclaimed.length > 0 ? `Freed ${counted(reclaimed.length, 'Drudger')}` : 'No Drudger was stuck');
  }
  const tools = (
    <>
      <ProjectPicker />
      <Button
        onClick={() =>
          openDialog(`Health of ${toCheck ?? 'this machine'}`, <HealthCheck project={toCheck} />)
        }
      >
        Check health
      </Button>
      <Button onClick={reclaim}>Reclaim</Button>
    </>
  );
  return (
    <Screen
      title="Drudgers"
      about="Each has a workspace and a sandbox, and works on one task at a time."
      tools={tools}
    >
      <Loaded query={query}>
        {({drudgers}) =>
          drudgers.length === 0 ? (
            <Empty icon="drudger" title="There are no Drudgers yet">
              The first task that runs makes one.
            </Empty>
          ) : (
            <div class="grid">
              {drudgers.map((drudger) => (
                <Slot key={`${drudger.project}/${drudger.slot}`} drudger={drudger} />
              ))}
            </div>
          )
        }
      </Loaded>
      <Loaded query={useShared().limits}>{(limits) => <Usage limits={limits} />}</Loaded>
    </Screen>
  );
}
