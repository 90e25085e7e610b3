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
