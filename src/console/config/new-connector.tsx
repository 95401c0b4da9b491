import type { JSX } from 'preact'
import { api } from '../api/index.ts'
import type { Config } from '../api/types.ts'
import { useLoad } from '../hooks.ts'
import { Failure, Title } from '../parts/basics.tsx'
import { announce } from '../parts/toast.tsx'
import { LIST_LINK, connectorLink } from '../route.ts'
import { shortName } from '../words.ts'
import { edited, useDraft } from './draft.ts'
import { Editor } from './editor.tsx'

const NOTHING: Config = new Map()

export function NewConnector(): JSX.Element {
  const plugins = useLoad(api.plugins, '')
  const draft = useDraft('', NOTHING)
  const chosen = draft.config.get('connector.class')
  const create = async (): Promise<void> => {
    const { name } = await api.create(draft.config)
    draft.discard()
    announce(`Created ${name}`)
    location.assign(connectorLink(name))
  }
  return (
    <>
      <div>
        <a href={LIST_LINK}>Connectors</a>
        <Title text="New connector" />
      </div>
      <Failure error={plugins.error} />
      <div class="plugins" role="radiogroup" aria-label="Plugin">
        {plugins.data
          ?.filter(({ type }) => type === 'sink' || type === 'source')
          .map((plugin) => (
            <label key={plugin.class} class="card padded row" title={plugin.class}>
              <input
                type="radio"
                name="plugin"
                checked={plugin.class === chosen}
                onChange={() => draft.replace(edited(draft.config, 'connector.class', plugin.class))}
              />
              <strong>{shortName(plugin.class)}</strong> <span class="muted">{plugin.type}</span>
            </label>
          ))}
      </div>
      {draft.config.size > 0 && <Editor draft={draft} save={create} />}
    </>
  )
}
