// The small pieces that screens are made of.
import type {ComponentChildren, JSX} from 'preact';
import {relative} from '../format';
import type {Tone} from './icon';

interface Titled {
  title: ComponentChildren;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export function Screen({title, about, tools, children}: Titled & {about?: ComponentChildren}): JSX.Element {
  return (
    <>
      <header class="heading">
        <div class="grow">
          <h1>{title}</h1>
          {about && <div class="faint row">{about}</div>}
        </div>
        {tools && <div class="row">{tools}</div>}
      </header>
      {children}
    </>
  );
}

export function Panel({title, tools, children}: Titled): JSX.Element {
  return (
    <section class="panel">
      <header>
        <h2 class="grow">{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Badge({tone = 'plain', children}: {tone?: Tone; children: ComponentChildren}): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Time({at}: {at: number}): JSX.Element {
  const date = new Date(at * 1000);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {relative(at)}
    </time>
  );
}

export function Figure({label, value, note}: {label: string; value: string; note?: string}): JSX.Element {
  return (
    <div class="figure">
      <span class="faint">{label}</span>
      <strong>{value}</strong>
      <small>{note}</small>
    </div>
  );
}

interface MeterProps {
  label: string;
  value: string;
  share: number;
  tone?: Tone;
  note?: ComponentChildren;
}

export function Meter({label, value, share, tone = 'good', note}: MeterProps): JSX.Element {
  return (
    <div class="meter">
      <div class="row">
        <span class="grow clip">{label}</span>
        <span class="number">{value}</span>
      </div>
      <div class={`bar ${tone}`}>
        <i style={{width: `${Math.min(share, 1) * 100}%`}} />
      </div>
      {note && <small>{note}</small>}
    </div>
  );
}

// An address from a forge or an agent is a link only if it leads to the web.
export function OutsideLink({href, children}: {href: string; children: ComponentChildren}): JSX.Element {
  return /^https?:\/\//i.test(href) ? (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <>{children}</>
  );
}

export function Table({
  label,
  headings,
  children,
}: {
  label: string;
  headings: string[];
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="table" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
