// What stands in for content that is missing, late or refused.
import type {ComponentChildren, JSX} from 'preact';
import type {Refusal} from '../api/client';
import type {Query} from '../api/query';
import {sentence} from '../format';
import {Icon, type IconName} from './icon';

export function Problem({refusal, retry}: {refusal: Refusal; retry?: () => void}): JSX.Element {
  return (
    <div class="notice bad" role="alert">
      <Icon name="alert" />
      <div class="grow">
        {sentence(refusal.message)}
        {refusal.hint && <p class="faint">{sentence(refusal.hint)}</p>}
      </div>
      {retry && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <div>{children}</div>
    </div>
  );
}

export function Loading(): JSX.Element {
  return (
    <div class="loading" role="progressbar" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Loaded<T>({
  query,
  children,
}: {
  query: Query<T>;
  children: (data: T) => ComponentChildren;
}): JSX.Element {
  // The shell says when no answer comes.
  const problem = query.error?.status ? <Problem refusal={query.error} retry={query.reload} /> : null;
  if (query.data !== undefined)
    return (
      <>
        {problem}
        {children(query.data)}
      </>
    );
  return query.error ? <Problem refusal={query.error} retry={query.reload} /> : <Loading />;
}
