/** The distinct names in a list that a person typed. */
export function splitNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim())
  return [...new Set(names)].filter((name) => name !== '')
}
