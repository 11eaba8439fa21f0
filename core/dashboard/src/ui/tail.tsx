// A box of lines that stays at its end as they come, unless its reader has scrolled up.
import type {ComponentChildren, JSX} from 'preact';
import {useLayoutEffect, useRef, useState} from 'preact/hooks';
import {Button} from './button';

export function Tail({label, children}: {label: string; children: ComponentChildren}): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [follows, setFollows] = useState(true);
  useLayoutEffect(() => {
    if (follows) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  function onScroll({
    currentTarget: {scrollTop, scrollHeight, clientHeight},
  }: JSX.TargetedEvent<HTMLElement>): void {
    if (scrollHeight - scrollTop - clientHeight < 8) setFollows(true);
    else if (scrollTop < lastTop.current) setFollows(false);
    lastTop.current = scrollTop;
  }
  return (
    <div class="tail">
      <div ref={box} role="log" aria-label={label} tabIndex={0} onScroll={onScroll}>
        {children}
      </div>
      {!follows && (
        <Button icon="down" onClick={() => setFollows(true)}>
          Follow
        </Button>
      )}
    </div>
  );
}
