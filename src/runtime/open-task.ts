import type { TaskContext } from '../api/index.ts'
import type { Plan } from './plan/plan.ts'
import { SinkTask } from './sink/sink-task.ts'
import { SourceTask } from './source/source-task.ts'
import { openStages } from './stages.ts'
import type { Task, TaskScope } from './task.ts'

export async function openTask(plan: Plan, scope: TaskScope): Promise<Task> {
  const { id, log, host } = scope
  const stages = await openStages(plan, host.planner.registry, { connector: id.connector, log }, (resource) =>
    scope.own(resource),
  )
  const context = taskContext(plan, scope)
  const { settings } = plan.connector
  return plan.type === 'sink'
    ? new SinkTask(plan, scope, stages, scope.own(await plan.connector.plugin.open(settings, context)))
    : new SourceTask(plan, scope, stages, scope.own(await plan.connector.plugin.open(settings, context)))
}

export function taskContext(plan: Plan, { id, log, stats }: Pick<TaskScope, 'id' | 'log' | 'stats'>): TaskContext {
  const counter: TaskContext['counter'] = (name, help) => stats.counter(name, help)
  return { connector: id.connector, log, taskIndex: id.task, taskCount: plan.common['tasks.max'], counter }
}
