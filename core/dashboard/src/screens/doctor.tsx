// What `drudge doctor` finds.
import type {JSX} from 'preact';
import {useQuery} from '../api/query';
import type {Doctor} from '../api/types';
import {sentence} from '../format';
import {DialogButtons} from '../ui/dialog';
import {Icon} from '../ui/icon';
import {Loaded} from '../ui/states';

const looks = {ok: ['passed', 'good'], warn: ['alert', 'attention'], fail: ['failed', 'bad']} as const;

export function Findings({checks}: Pick<Doctor, 'checks'>): JSX.Element {
  return (
    <ul class="lines">
      {checks.map(({name, status, detail, remedy}) => (
        <li>
          <Icon name={looks[status][0]} tone={looks[status][1]} />
          <div class="grow">
            <strong>{name}</strong>
            <span class="unseen">, {status}:</span> {detail}
            {remedy && <small>{sentence(remedy)}</small>}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function HealthCheck({project}: {project?: string}): JSX.Element {
  return (
    <>
      <Loaded query={useQuery<Doctor>('doctor', {project}, {version: ''})}>
        {({checks}) => <Findings checks={checks} />}
      </Loaded>
      <DialogButtons>{null}</DialogButtons>
    </>
  );
}
