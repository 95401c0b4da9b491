const MAX_NESTING = 50

/** A place in the text of a path. Patterns given to it must be sticky. */
export class Scanner {
  private at = 0
  private depth = 0

  constructor(private readonly text: string) {}

  get done(): boolean {
    return this.at === this.text.length
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at
    return pattern.test(this.text)
  }

  /** Moves past the pattern and gives its text, if it comes next. */
  take(pattern: RegExp): string | undefined {
    const start = this.at
    if (!this.sees(pattern)) return undefined
    this.at = pattern.lastIndex
    return this.text.slice(start, this.at)
  }

  need(pattern: RegExp, what: string): string {
    return this.take(pattern) ?? this.fail(`Expected ${what}`)
  }

  /** Reads one or more items with the separator between them. */
  list<T>(separator: RegExp, read: () => T): T[] {
    const items = [read()]
    while (this.take(separator)) items.push(read())
    return items
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) this.fail(`The path is nested deeper than ${MAX_NESTING} levels`)
    const result = read()
    this.depth--
    return result
  }

  fail(problem: string): never {
    throw new Error(`${problem} (at ${this.done ? 'the end' : `"${this.text.slice(this.at, this.at + 20)}"`})`)
  }
}

export const COMMA = /\s*,\s*/y
