// A read-only Session's answer, or why there is none.
import type {ComponentChildren, JSX} from 'preact';
import type {Pass} from '../../api/types';
import {sentence} from '../../format';
import {Loading} from '../../ui/states';

export function Answered<T>({
  pass,
  children,
}: {
  pass: Pass<T>;
  children: (answer: T) => ComponentChildren;
}): JSX.Element {
  if (pass.state === 'working') return <Loading />;
  if (!pass.answer) return <p class="bad verbatim">{sentence(pass.error)}</p>;
  return (
    <>
      {children(pass.answer)}
      {!pass.current && <small>The work has changed since.</small>}
      {pass.truncated && <small>The agent saw only a part of the diff.</small>}
    </>
  );
}
