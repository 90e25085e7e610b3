export const secondsOf = (time: string): number => Math.floor(Date.parse(time) / 1000);

/** As GitHub writes times: in UTC, to the second. */
export const timeOf = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(".000", "");
