import { type Admin, type TopicSpec, createAdmin, isTopicName } from '../../kafka/index.ts'
import { taskClient } from '../clients.ts'
import type { SourcePlan } from '../plan/plan.ts'
import { retrying } from '../retry.ts'
import type { TaskScope } from '../task.ts'

/** Creates a source's topics on first use, as its `topic.creation.*` settings say. */
export class TopicCreator {
  private readonly present = new Set<string>()
  private readonly admin: Admin

  constructor(
    private readonly specOf: (topic: string) => TopicSpec,
    plan: SourcePlan,
    private readonly scope: TaskScope,
  ) {
    this.admin = scope.own(createAdmin({ ...taskClient('adminclient', scope, plan), ...plan.admin }))
  }

  async ensure(topic: string): Promise<void> {
    // The producer refuses a record with an illegal topic name, and only that record.
    if (this.present.has(topic) || !isTopicName(topic)) return
    const create = async (): Promise<void> => {
      if (!(await this.admin.partitionCount(topic))) await this.admin.createTopic(this.specOf(topic))
      this.present.add(topic)
    }
    await retrying('topic creation', create, this.scope, this.scope.closed)
  }
}
