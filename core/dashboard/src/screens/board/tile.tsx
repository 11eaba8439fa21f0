import type {ComponentChildren, JSX} from 'preact';
import type {TaskLine} from '../../api/types';
import {cost} from '../../format';
import {StateBadge, TaskLink} from '../../task/state';
import {Badge} from '../../ui/parts';

type Props = {task: TaskLine; children?: ComponentChildren} & JSX.HTMLAttributes<HTMLLIElement>;

export function Tile({task, children, ...attributes}: Props): JSX.Element {
  const isPlain = task.phase === null || ['queued', 'paused', 'merged'].includes(task.phase);
  return (
    <li class="tile" data-task={task.id} {...attributes}>
      <TaskLink task={task} />
      <div class="row">
        <small>
          {task.id}
          {task.cost_usd > 0 && ` · ${cost(task)}`}
        </small>
        {task.priority !== 2 && (
          <Badge tone={task.priority === 1 ? 'attention' : 'plain'}>P{task.priority}</Badge>
        )}
        {task.tags.slice(0, 3).map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
        {!isPlain && <StateBadge of={task} />}
      </div>
      {children}
    </li>
  );
}
