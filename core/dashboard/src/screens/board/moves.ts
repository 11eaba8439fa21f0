// The board's two ordered columns, and the moves within and between them.
import {useRef} from 'preact/hooks';
import {call} from '../../api/client';
import {type Query, useQuery} from '../../api/query';
import type {TaskLine, TaskPage} from '../../api/types';
import {complain} from '../../ui/toast';

export type Lane = 'INBOX' | 'READY';

export interface Moves {
  lanes: Record<Lane, Query<TaskPage>>;
  // Puts the Task at this place among the lane's other Tasks; with none, where the queue's order has it.
  move: (task: TaskLine, to: Lane, place?: number) => void;
}

export function useMoves(project: string, limit: number): Moves {
  const lanes = {
    INBOX: useQuery<TaskPage>('task list', {project, status: 'INBOX', order: 'queue', limit}),
    READY: useQuery<TaskPage>('task list', {project, status: 'READY', order: 'queue', limit}),
  };
  // Quick moves reach the daemon in the order in which they were made.
  const last = useRef(Promise.resolve());

  function move(task: TaskLine, to: Lane, place?: number): void {
    const others = (lane: Lane): TaskLine[] => lanes[lane].data?.tasks.filter(({id}) => id !== task.id) ?? [];
    const [before, after] = place === undefined ? [] : [others(to)[place], others(to)[place - 1]];
    // Moving down, it follows the Task that it passed, and so keeps clear of the next priority.
    const isDown = task.status === to && (lanes[to].data?.tasks.indexOf(task) ?? 0) < (place ?? 0);
    const beside = after && (isDown || !before) ? {after: after.id} : before && {before: before.id};
    last.current = last.current
      .then(async () => {
        // It gets its place first, since the scheduler may start it the moment that it is queued.
        if (beside) await call('task move', {id: task.id, ...beside});
        if (task.status !== to) await call('task queue', {ids: [task.id]});
      })
      .catch(complain);

    const moved = task.status === to ? task : {...task, status: to, phase: 'queued'};
    for (const lane of new Set([task.status as Lane, to])) {
      const tasks = lane === to ? others(to).toSpliced(place ?? Infinity, 0, moved) : others(lane);
      lanes[lane].expect({tasks, next_after: lanes[lane].data?.next_after ?? null}, last.current);
    }
  }

  return {lanes, move};
}
