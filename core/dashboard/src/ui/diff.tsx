import type {ComponentChild, JSX} from 'preact';
import {useMemo, useState} from 'preact/hooks';
import {counted} from '../format';
import {Button} from './button';
import {Icon} from './icon';
import {Badge} from './parts';
import {type FileDiff, parsePatch} from './patch';

const linesAtOnce = 500;
const filesAtOnce = 50;
const signs = {same: ' ', added: '+', removed: '−', note: ' '};

// Characters that reorder or hide text would let a line look like other code than it is.
function revealed(text: string): ComponentChild[] {
  return text
    .split(/([\u200b\u202a-\u202e\u2066-\u2069])/)
    .map((part, index) =>
      index % 2 ? <mark>U+{part.charCodeAt(0).toString(16).toUpperCase()}</mark> : part,
    );
}

function File({file, opened}: {file: FileDiff; opened: boolean}): JSX.Element {
  const [open, setOpen] = useState(opened);
  const [shown, setShown] = useState(linesAtOnce);
  return (
    <details class="file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="mono path">{revealed(file.path)}</span>
        {file.note && <Badge>{file.note}</Badge>}
        <span class="grow" />
        <span class="good number">+{file.added}</span>
        <span class="bad number">−{file.removed}</span>
      </summary>
      {open &&
        file.lines.slice(0, shown).map((line) => (
          <div class={`line ${line.kind}`}>
            <i>{line.before}</i>
            <i>{line.after}</i>
            <b>{signs[line.kind]}</b>
            <code>{revealed(line.text)}</code>
          </div>
        ))}
      {open && file.lines.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown * 4)}>
          Show more of {counted(file.lines.length, 'line')}
        </Button>
      )}
    </details>
  );
}

// Files start open while they fit in `room` lines.
export function Diff({patch, room = 2000}: {patch: string; room?: number}): JSX.Element {
  const [shown, setShown] = useState(filesAtOnce);
  const files = useMemo(() => parsePatch(patch), [patch]);
  if (files.length === 0) return <p class="faint">There is no difference.</p>;
  let left = room;
  return (
    <div class="diff">
      {files.slice(0, shown).map((file, index) => {
        const size = Math.min(file.lines.length, linesAtOnce);
        const fits = size <= left;
        if (fits) left -= size;
        return <File key={`${index} ${file.path}`} file={file} opened={fits} />;
      })}
      {files.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown * 4)}>
          Show more of {counted(files.length, 'file')}
        </Button>
      )}
    </div>
  );
}
