import type {
  ConverterPlugin,
  PredicatePlugin,
  Settings,
  SettingsDeclaration,
  SinkPlugin,
  SourcePlugin,
  TransformPlugin,
} from '../../api/index.ts'
import type { Scrub } from '../../config/secrets.ts'
import type { ClientOptions, ConsumerOptions, ProducerOptions, TopicSpec } from '../../kafka/index.ts'
import type { CommonSettings, SinkSettings, SourceSettings } from './connector-settings.ts'

/** A plugin with its checked settings. */
export interface Configured<P> {
  readonly plugin: P
  readonly settings: Settings<SettingsDeclaration>
}

export interface Step extends Configured<TransformPlugin> {
  readonly alias: string
  readonly predicate?: Configured<PredicatePlugin>
  readonly negate: boolean
}

export type Converters = Readonly<Record<'key' | 'value' | 'header', Configured<ConverterPlugin>>>

/** The options that settings give a client. The task adds the rest. */
type Tuning<O extends ClientOptions> = Partial<O> & Pick<O, 'brokers'>

/** A config that has passed every check, with providers resolved: all that a task needs to start. */
interface BasePlan {
  readonly name: string
  readonly common: CommonSettings
  readonly converters: Converters
  readonly steps: readonly Step[]
  readonly producer: Tuning<ProducerOptions>
  readonly admin: Tuning<ClientOptions>
  /** Says which security settings the task's clients lack, for when they cannot connect. */
  readonly clientHint?: string
  readonly scrub: Scrub
}

export interface SinkPlan extends BasePlan {
  readonly type: 'sink'
  readonly connector: Configured<SinkPlugin>
  readonly sink: SinkSettings
  readonly consumer: Tuning<ConsumerOptions> & Pick<ConsumerOptions, 'group' | 'offsetReset' | 'readCommitted'>
}

export interface SourcePlan extends BasePlan {
  readonly type: 'source'
  readonly connector: Configured<SourcePlugin>
  readonly source: SourceSettings
  /** How to create a topic, if that is not left to the broker. */
  readonly topicSpec?: (topic: string) => TopicSpec
}

export type Plan = SinkPlan | SourcePlan
