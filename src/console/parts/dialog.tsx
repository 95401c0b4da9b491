import type { JSX } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import { useAction } from '../hooks.ts'
import { Button, Failure, Form, type Parent } from './basics.tsx'

interface Props extends Parent {
  title: string
  verb: string
  danger?: boolean
  /** The dialog closes when this resolves, unless with `false`. It shows what this throws. */
  act: () => Promise<unknown>
  onClose: () => void
}

/** Asks before an action. The browser keeps the focus inside, and gives it back afterwards. */
export function Confirm({ title, verb, danger, act, onClose, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null)
  const action = useAction()
  const id = useId()
  useLayoutEffect(() => dialog.current?.showModal(), [])
  const close = (): void => dialog.current?.close()
  // Closing would not stop the action, and would hide how it ends.
  const holdOpen = (event: Event): void => {
    if (action.busy) event.preventDefault()
  }
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose} onCancel={holdOpen}>
      <Form class="stack" onSubmit={() => action.run(async () => (await act()) === false || close())}>
        <h2 id={id}>{title}</h2>
        {children}
        <Failure error={action.error} />
        <div class="row end">
          <Button onClick={close} off={action.busy}>
            Cancel
          </Button>
          <Button kind={danger ? 'danger' : 'primary'} off={action.busy}>
            {action.busy ? 'Working…' : verb}
          </Button>
        </div>
      </Form>
    </dialog>
  )
}
