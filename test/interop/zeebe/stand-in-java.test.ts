import { fileURLToPath } from 'node:url'
import { parseSettings } from '../../../src/config/settings.ts'
import { recordMapper } from '../../../src/connectors/zeebe/source/records.ts'
import { sourceSettings } from '../../../src/connectors/zeebe/source/settings.ts'
import { runJava } from '../../support/maven.ts'
import { writeBpmn } from '../../support/zeebe/bpmn.ts'
import { POLL, gatewayFor, standIn } from '../../support/zeebe/client.ts'
import type { ZeebeStandIn } from '../../support/zeebe/stand-in.ts'

function javaClient(zeebe: ZeebeStandIn, calls: object[]) {
  const source = fileURLToPath(new URL('../../support/zeebe/JavaClientDriver.java', import.meta.url))
  return runJava<any>({ source, coordinates: ['io.camunda:zeebe-client-java:8.4.0'], args: [zeebe.address] }, calls)
}

test("Camunda's Java client works against the stand-in", async () => {
  const zeebe = await standIn({ partitions: 5 })
  const [done, failed] = [4, 5].map((partition) => zeebe.createJob({ type: 'a', partition }).key)
  const xml = writeBpmn({ id: 'p', elementId: 't', step: { kind: 'task', type: 'b', headers: {}, retries: 2 } })
  const steps: [object, unknown][] = [
    [{ call: 'topology' }, 5],
    [{ call: 'publish', name: 'Paid' }, 'OK'],
    [{ call: 'publish', name: 'Paid' }, 'ALREADY_EXISTS'],
    [{ call: 'activate', name: 'a' }, [expect.stringContaining(done!), expect.stringContaining(failed!)]],
    [{ call: 'activate', name: 'a' }, []],
    [{ call: 'extend', key: done }, 'OK'],
    [{ call: 'complete', key: done }, 'OK'],
    [{ call: 'complete', key: done }, 'NOT_FOUND'],
    [{ call: 'fail', key: failed }, 'OK'],
    [{ call: 'complete', key: failed }, 'FAILED_PRECONDITION'],
    [{ call: 'deploy', name: 'p.bpmn', xml }, 'p'],
    [{ call: 'start', name: 'p' }, 1],
    [{ call: 'activate', name: 'b' }, [expect.stringContaining('"retries":2')]],
  ]
  const results = await javaClient(
    zeebe,
    steps.map(([call]) => call),
  )
  expect(results).toEqual(steps.map(([, result]) => result))
  expect(zeebe.messages).toMatchObject([{ name: 'Paid', timeToLive: 3_600_000, variables: '{"n":1}' }])
}, 240_000)

test("the default record value is the Java client's ActivatedJob.toJson(), byte for byte", async () => {
  const zeebe = await standIn({ partitions: 5 })
  const made = [
    '{}',
    '{"b":"north","a":[1,2.5,null,true,{"z":{}}],"2":0,"1":0}',
    '{"long":9007199254740993,"big":12345678901234567890,"double":1.0E10,"whole":10.0}',
    '{"text":"Zürich \\"東京\\" 😀 \\\\ / \\n\\t","__proto__":{"a":1}}',
  ].map((variables, index) => {
    const headers = { z: 'é "q"', 'kafka-topic': 'orders', a: '' }
    return zeebe.createJob({ type: 'kafka', headers, variables, partition: index + 2, bpmnProcessId: 'Prüfung' })
  })
  const [fromJava] = await javaClient(zeebe, [{ call: 'activate', name: 'kafka' }])
  const deadlines = made.map((job) => job.deadline)

  for (const job of made) zeebe.engine.jobs.fail(job.key, job.retries, '', 0)
  const toRecords = recordMapper(parseSettings(sourceSettings, {}).settings)
  const ours: unknown[] = []
  const gateway = await gatewayFor(zeebe.config)
  await gateway.activateJobs({ ...POLL, worker: 'java' }, (jobs) => {
    for (const job of jobs) ours.push(toRecords({ ...job, deadline: deadlines[ours.length]! })[0]!.value)
  })
  expect(fromJava).toHaveLength(made.length)
  expect(ours).toEqual(fromJava)
}, 240_000)
