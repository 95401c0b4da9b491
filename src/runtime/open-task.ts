import type { TaskContext } from '../api/index.ts'
import type { Plan } from './plan/plan.ts'
import { SinkTask } from './sink/sink-task.ts'
import { SourceTask } from './source/source-task.ts'
import { openStages } from './stages.ts'
import type { Task, TaskScope } from './task.ts'

export async function openTask(plan: Plan, scope: TaskScope): Promise<Task> {
  const { id, log, stats, host } = scope
  const stages = await openStages(plan, host.planner.registry, { connector: id.connector, log }, (resource) =>
    scope.own(resource),
  )
  const context: TaskContext = {
    connector: id.connector,
    log,
    taskIndex: id.task,
    taskCount: plan.common['tasks.max'],
    counter: (name, help) => stats.counter(name, help),
  }
  const { settings } = plan.connector
  return plan.type === 'sink'
    ? new SinkTask(plan, scope, stages, scope.own(await plan.connector.plugin.open(settings, context)))
    : new SourceTask(plan, scope, stages, scope.own(await plan.connector.plugin.open(settings, context)))
}
