import { type ChildProcess, spawn } from 'node:child_process'

// The subshell waits for our end of its stdin to close, as it does however we die, and then kills its own process group.
const WATCHDOG = 'exec 3<&0; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null'

export interface Tethered {
  readonly child: ChildProcess
  readonly pid: number
  /** The exit code, or null after a signal. */
  readonly exited: Promise<number | null>
  /** SIGTERM, then SIGKILL once the grace period is over. */
  stop(this: void, graceMs?: number): Promise<number | null>
  kill(this: void): Promise<number | null>
}

/** Starts a program that cannot outlive this process, and that the terminal's Ctrl-C does not reach. */
export function spawnTethered(
  command: readonly string[],
  { output, env }: { output: 'pipe' | number; env?: NodeJS.ProcessEnv },
): Tethered {
  const child = spawn('/bin/sh', ['-c', WATCHDOG, 'sh', ...command], {
    detached: true,
    stdio: ['pipe', output, output],
    env,
  })
  const exited = new Promise<number | null>((resolve, reject) => child.once('close', resolve).once('error', reject))
  const kill = (): Promise<number | null> => {
    child.kill('SIGKILL')
    return exited
  }
  const stop = (graceMs = 20_000): Promise<number | null> => {
    child.kill('SIGTERM')
    const timer = setTimeout(() => child.kill('SIGKILL'), graceMs)
    return exited.finally(() => clearTimeout(timer))
  }
  return { child, pid: child.pid!, exited, stop, kill }
}
