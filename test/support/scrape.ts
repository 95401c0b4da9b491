interface Series {
  name: string
  labels: Record<string, string>
  value: number
}

/** The lines of a scrape. */
export class Scrape {
  readonly series: Series[]

  constructor(readonly text: string) {
    this.series = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
      name: name!,
      labels: Object.fromEntries(
        [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, key, quoted]) => [key, JSON.parse(quoted!)]),
      ),
      value: Number(value),
    }))
  }

  /** The series of that name that have at least these labels. */
  find(name: string, labels: Record<string, string> = {}): Series[] {
    const wanted = Object.entries(labels)
    return this.series.filter((one) => one.name === name && wanted.every(([key, value]) => one.labels[key] === value))
  }

  /** Their sum, or undefined if there are none. */
  value(name: string, labels?: Record<string, string>): number | undefined {
    const found = this.find(name, labels)
    return found.length === 0 ? undefined : found.reduce((sum, { value }) => sum + value, 0)
  }
}
