import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { Refusal } from "../server/domain/errors";

/**
 * Applies the migrations that the database lacks; `user_version` counts those it has. Drizzle's own migrator
 * is not used: it can't be started by two processes at once, and its table rebuilds can cascade deletes.
 */
export function migrate(sqlite: Sqlite.Database, migrationsFolder: string, dataDir: string): void {
  const migrations = readMigrationFiles({ migrationsFolder });
  const applied = (): number => sqlite.pragma("user_version", { simple: true }) as number;
  const found = applied();
  if (found > migrations.length) {
    throw new Refusal("bad_input", `${dataDir} was written by a newer Bugsmith. Upgrade Bugsmith to open it.`);
  }

  if (found < migrations.length) {
    if (found > 0) sqlite.prepare("VACUUM INTO ?").run(join(dataDir, `before-migration-${found}-${Date.now()}.db`));
    sqlite.pragma("foreign_keys = OFF");
    const applyAll = sqlite.transaction(() => {
      for (const migration of migrations.slice(applied())) sqlite.exec(migration.sql.join("\n"));
      if ((sqlite.pragma("foreign_key_check") as unknown[]).length > 0) {
        throw new Error("A migration would break references between rows, so nothing was changed.");
      }
      sqlite.pragma(`user_version = ${migrations.length}`);
    });
    applyAll.immediate();
  }
  sqlite.pragma("foreign_keys = ON");
}
