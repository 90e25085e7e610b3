/** This machine's processor, as the engines name it. */
const PROCESSOR = process.arch === "x64" ? "amd64" : process.arch;

export const MACHINE_PLATFORM = `${process.platform}/${PROCESSOR}`;
export const NATIVE_PLATFORM = `linux/${PROCESSOR}`;

/** The flag for a pull, a build or a run. An engine needs none for the machine's own processor. */
export const platformFlag = (platform: string | null | undefined): string[] =>
  platform && platform !== NATIVE_PLATFORM ? [`--platform=${platform}`] : [];
