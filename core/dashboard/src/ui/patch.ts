// Reads a unified diff.

export interface Line {
  kind: 'same' | 'added' | 'removed' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface FileDiff {
  path: string;
  // Such as "new file" or "renamed".
  note: string;
  lines: Line[];
  added: number;
  removed: number;
}

// Git quotes a path with unusual bytes as C would.
function pathIn(text: string): string {
  const unquoted = text
    .replace(/\t.*/, '')
    .replace(/^"(.*)"$/, (_all, inside: string) =>
      inside.replaceAll(
        /(?:\\[0-7]{3})+|\\(["\\])/g,
        (escapes, plain?: string) =>
          plain ??
          new TextDecoder().decode(
            Uint8Array.from(escapes.split('\\').slice(1), (octal) => parseInt(octal, 8)),
          ),
      ),
    );
  return unquoted.replace(/^[ab]\//, '');
}

function readHeader(file: FileDiff, text: string): void {
  if (/^(---|\+\+\+) (?!\/dev\/null)/.test(text)) file.path = pathIn(text.slice(4));
  else if (text.startsWith('rename from ')) file.note = `was ${text.slice('rename from '.length)}`;
  else if (/^(new|deleted) file/.test(text)) file.note = text.split(' ')[0] ?? '';
  else if (/^(new mode|Binary files) /.test(text)) file.lines.push({kind: 'note', text});
}

export function parsePatch(patch: string): FileDiff[] {
  const files: FileDiff[] = [];
  let place: {before: number; after: number} | undefined;
  for (const text of patch.split('\n')) {
    let file = files.at(-1);
    if (text.startsWith('diff --git ') || (!file && text)) {
      file = {path: pathIn(/ ("?b\/.*)$/s.exec(text)?.[1] ?? ''), note: '', lines: [], added: 0, removed: 0};
      files.push(file);
      place = undefined;
    }
    if (!file || !text) continue;
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) place = {before: Number(hunk[1]), after: Number(hunk[2])};
    if (!place) {
      readHeader(file, text);
    } else if (text.startsWith('+')) {
      file.added++;
      file.lines.push({kind: 'added', text: text.slice(1), after: place.after++});
    } else if (text.startsWith('-')) {
      file.removed++;
      file.lines.push({kind: 'removed', text: text.slice(1), before: place.before++});
    } else if (text.startsWith(' ')) {
      file.lines.push({kind: 'same', text: text.slice(1), before: place.before++, after: place.after++});
    } else {
      file.lines.push({kind: 'note', text});
    }
  }
  return files;
}
