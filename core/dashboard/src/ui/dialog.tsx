// The one dialog that is open.
import type {ComponentChildren, JSX} from 'preact';
import {useLayoutEffect, useRef} from 'preact/hooks';
import {Store, useStore} from '../store';
import {Button} from './button';
import {Form} from './form';

const open = new Store<{title: string; body: JSX.Element} | null>(null);

export function openDialog(title: string, body: JSX.Element): void {
  open.set({title, body});
}

export function closeDialog(): void {
  open.set(null);
}

export function DialogButtons({children}: {children: ComponentChildren}): JSX.Element {
  return (
    <div class="row end">
      {children}
      <Button look="quiet" onClick={closeDialog}>
        Close
      </Button>
    </div>
  );
}

export function confirmFirst(
  title: string,
  effect: string,
  verb: string,
  work: () => Promise<unknown>,
): void {
  openDialog(
    title,
    <Form onSubmit={() => work().then(closeDialog)}>
      <p>{effect}</p>
      <DialogButtons>
        <button class="button danger solid">{verb}</button>
      </DialogButtons>
    </Form>,
  );
}

export function Dialog(): JSX.Element {
  const shown = useStore(open);
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => (shown ? element.current?.showModal() : element.current?.close()), [shown]);
  return (
    <dialog
      ref={element}
      aria-label={shown?.title}
      onClose={(event) => event.currentTarget.open || closeDialog()}
    >
      {shown && (
        <div class="stack" key={shown}>
          <h2>{shown.title}</h2>
          {shown.body}
        </div>
      )}
    </dialog>
  );
}
