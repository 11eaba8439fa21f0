// A column whose Tasks move by drag, by keyboard and by button.
import type {JSX} from 'preact';
import {useLayoutEffect, useState} from 'preact/hooks';
import type {TaskLine} from '../../api/types';
import {Button} from '../../ui/button';
import type {Lane, Moves} from './moves';
import {Tile} from './tile';

let dragged: TaskLine | undefined;
// A tile that has moved is a new element, or has lost the focus on its way.
let toFocus: string | undefined;

function placeUnder(list: HTMLElement, y: number): number {
  const others = [...list.querySelectorAll<HTMLElement>('.tile')].filter(
    (tile) => tile.dataset.task !== dragged?.id,
  );
  return others.filter((tile) => tile.getBoundingClientRect().top + tile.offsetHeight / 2 < y).length;
}

export function MovableTiles({
  lane,
  tasks,
  move,
}: {
  lane: Lane;
  tasks: TaskLine[];
  move: Moves['move'];
}): JSX.Element {
  const [dropAt, setDropAt] = useState<number>();
  const others = tasks.filter((task) => task.id !== dragged?.id);
  const takes = (): boolean => dragged !== undefined && (dragged.status === lane || lane === 'READY');

  useLayoutEffect(() => {
    if (!tasks.some((task) => task.id === toFocus)) return;
    document.querySelector<HTMLElement>(`[data-lane=${lane}] [data-task="${toFocus}"] a`)?.focus();
    toFocus = undefined;
  });

  function onKey(event: KeyboardEvent, task: TaskLine, place: number): void {
    if (!event.shiftKey) return;
    if (event.key === 'ArrowUp' && place > 0) move(task, lane, place - 1);
    else if (event.key === 'ArrowDown' && place < tasks.length - 1) move(task, lane, place + 1);
    else if (event.key === 'ArrowRight' && lane === 'INBOX') move(task, 'READY');
    else return;
    event.preventDefault();
    toFocus = task.id;
  }

  return (
    <ul
      class={`tiles ${dropAt === others.length ? 'drop-last' : ''}`}
      data-lane={lane}
      onDragOver={(event) => {
        if (!takes()) return;
        event.preventDefault();
        setDropAt(placeUnder(event.currentTarget, event.clientY));
      }}
      onDragLeave={() => setDropAt(undefined)}
      onDrop={(event) => {
        event.preventDefault();
        setDropAt(undefined);
        const place = placeUnder(event.currentTarget, event.clientY);
        const task = tasks.find(({id}) => id === dragged?.id) ?? dragged;
        if (task && takes() && tasks.indexOf(task) !== place) move(task, lane, place);
        dragged = undefined;
      }}
    >
      {tasks.map((task, place) => (
        <Tile
          key={task.id}
          task={task}
          draggable
          data-drop={dropAt !== undefined && others[dropAt] === task}
          onKeyDown={(event) => onKey(event, task, place)}
          onDragStart={(event) => {
            dragged = task;
            event.dataTransfer?.setData('text/plain', task.id);
            event.dataTransfer?.setDragImage(event.currentTarget, 20, 20);
          }}
          onDragEnd={() => (dragged = undefined)}
        >
          <div class="handles">
            <Button
              look="quiet"
              icon="up"
              label={`Move ${task.id} up`}
              disabled={place === 0}
              onClick={() => move(task, lane, place - 1)}
            />
            <Button
              look="quiet"
              icon="down"
              label={`Move ${task.id} down`}
              disabled={place === tasks.length - 1}
              onClick={() => move(task, lane, place + 1)}
            />
            {lane === 'INBOX' && (
              <Button
                look="quiet"
                icon="right"
                label={`Queue ${task.id}`}
                onClick={() => move(task, 'READY')}
              />
            )}
          </div>
        </Tile>
      ))}
    </ul>
  );
}
