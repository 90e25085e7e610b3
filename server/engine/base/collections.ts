/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** A copy with only these fields, in this order. */
export function pick<Item extends object, Field extends keyof Item>(item: Item, ...fields: Field[]): Pick<Item, Field> {
  return Object.fromEntries(fields.map((field) => [field, item[field]])) as Pick<Item, Field>;
}

interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** Works each key's value out once. With a WeakMap as the store, a value goes when its key does. */
export function memoised<Key, Value>(
  work: (key: Key) => Value,
  store: Store<Key, NoInfer<Value>> = new Map(),
): (key: Key) => Value {
  return (key) => {
    if (!store.has(key)) store.set(key, work(key));
    return store.get(key) as Value;
  };
}
