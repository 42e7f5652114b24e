export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (value: From, key: string) => To,
): Record<string, To> {
  const result: Record<string, To> = {};
  for (const key in record) result[key] = convert(record[key], key);
  return result;
}
