export type Resource = "core" | "search";

const WINDOW_SECONDS = { core: 3600, search: 60 };

interface Budget {
  limit: number;
  remaining: number;
  /** In seconds, by the real clock. */
  reset: number;
}

/** The primary rate limits. */
export class Budgets {
  private readonly current: Partial<Record<Resource, Budget>> = {};

  constructor(private readonly limits: Record<Resource, number>) {}

  of(resource: Resource): Budget {
    const budget = this.current[resource];
    if (budget && Date.now() < budget.reset * 1000) return budget;
    return this.set(resource, this.limits[resource], WINDOW_SECONDS[resource]);
  }

  set(resource: Resource, remaining: number, resetIn: number): Budget {
    const budget = { limit: this.limits[resource], remaining, reset: Math.ceil(Date.now() / 1000 + resetIn) };
    this.current[resource] = budget;
    return budget;
  }

  headers(resource: Resource): Record<string, string> {
    const budget = this.of(resource);
    const values = { ...budget, used: budget.limit - budget.remaining, resource };
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [`x-ratelimit-${name}`, String(value)]));
  }
}
