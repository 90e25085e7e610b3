export { download, downloadFailure } from "./download";
export { downloadFile } from "./download-file";
export { flush, hashOfFile, isMissing } from "./durable";
export { tryLockAlone } from "./file-lock";
export { fetch, fetchWhole, reasonOf, routeRequests, TimedOut, type WholeAnswer } from "./http";
export { type ProcessResult, runProcess } from "./process";
export { ownFolder, sweepFolders, withTemporaryFolder } from "./temporary-folder";
export { complaintIn, redactCredentials } from "./tool-errors";
