import type { JSX } from 'preact'
import { api } from '../api/index.ts'
import type { Config, DeadLetter } from '../api/types.ts'
import { useIsAdmin } from '../hooks.ts'
import { announce } from '../parts/toast.tsx'
import { useDraft } from './draft.ts'
import { Editor } from './editor.tsx'

interface Props {
  name: string
  stored: Config
  letters: readonly DeadLetter[]
  onSaved: (config: Config) => void
}

export function ConfigTab({ name, stored, letters, onSaved }: Props): JSX.Element {
  const draft = useDraft(name, stored)
  const save = async (): Promise<void> => {
    onSaved(await api.patch(name, draft.changes))
    draft.discard()
    announce(`Saved ${name}`)
  }
  if (useIsAdmin()) return <Editor draft={draft} name={name} letters={letters} save={save} />
  return (
    <table class="card settings">
      <thead>
        <tr>
          <th>Setting</th>
          <th>Value</th>
        </tr>
      </thead>
      <tbody>
        {[...stored.keys()].sort().map((key) => (
          <tr key={key}>
            <th scope="row">{key}</th>
            <td>{stored.get(key)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}
