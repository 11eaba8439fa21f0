// How a Task's state looks.
import type {JSX} from 'preact';
import type {State, Status, TaskLine} from '../api/types';
import {words} from '../format';
import {address} from '../router';
import {Icon, type IconName, type Tone} from '../ui/icon';
import {Badge} from '../ui/parts';

const looks: Record<Status, [IconName, Tone]> = {
  INBOX: ['inbox', 'plain'],
  READY: ['ring', 'plain'],
  IN_PROGRESS: ['half', 'active'],
  REVIEW: ['branch', 'review'],
  ACCEPTED: ['half', 'good'],
  DONE: ['passed', 'good'],
  BLOCKED: ['alert', 'bad'],
  CANCELLED: ['failed', 'plain'],
};

const phases: Record<string, string> = {
  waiting_dependency: 'Waits for a task',
  waiting_scope: 'Waits for its scope',
  waiting_limit: 'Waits for a limit',
  waiting_budget: 'Waits for budget',
  waiting_blocker: 'Waits for a task',
  waiting_forge: 'Waits for the forge',
  waiting_checkout: 'Waits for your checkout',
  awaiting_decision: 'In review',
  budget: 'Out of budget',
  tool: 'Tool failed',
  dependency: 'Dependency gone',
  aborted: 'Cancelled',
};

export const statuses = Object.keys(looks) as Status[];

export function lookOf({status, phase}: State): [IconName, Tone] {
  return phase === 'question' ? ['question', 'attention'] : looks[status];
}

export function stateName({status, phase}: State): string {
  return phase ? (phases[phase] ?? words(phase)) : words(status);
}

export function StateIcon({of}: {of: State}): JSX.Element {
  const [name, tone] = lookOf(of);
  return <Icon name={name} tone={tone} />;
}

export function StateBadge({of}: {of: State}): JSX.Element {
  return (
    <Badge tone={lookOf(of)[1]}>
      <StateIcon of={of} />
      {stateName(of)}
    </Badge>
  );
}

export function TaskLink({task}: {task: Pick<TaskLine, 'id' | 'title'>}): JSX.Element {
  return (
    <a class="title" href={address('task', task.id)}>
      {task.title}
    </a>
  );
}
