/** An error goes under `err`, which keeps only its type, message and stack. */
export type LogFields = Record<string, unknown>;

/** The operator's log. A message is a fixed phrase, and whatever varies is a field. */
export interface Logger {
  debug(fields: LogFields, message: string): void;
  info(fields: LogFields, message: string): void;
  warn(fields: LogFields, message: string): void;
  error(fields: LogFields, message: string): void;
}

/** For commands, which speak to their user in other ways. */
export const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };
