import type {JSX} from 'preact';
import {type Query, useQuery} from '../api/query';
import type {Task} from '../api/types';
import {Diff} from '../ui/diff';
import {Loaded} from '../ui/states';

export function headsOf(task: Task): string {
  return task.changes.map((change) => change.head).join();
}

// The diff of the heads that `task` names, or of the branch as it grows while an agent works. With new heads
// it has no data until their diff has come.
export function usePatch(task: Task): Query<string> {
  const options = task.status === 'IN_PROGRESS' ? {task: task.id} : {version: task.status + headsOf(task)};
  return useQuery<string>('task diff', {id: task.id}, options);
}

export function Changes({task}: {task: Task}): JSX.Element {
  return <Loaded query={usePatch(task)}>{(patch) => <Diff patch={patch} />}</Loaded>;
}
