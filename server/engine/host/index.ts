export { download, downloadFailure, downloadFile } from "./download";
export { flush, hashOfFile, isMissing } from "./durable";
export { tryLockAlone } from "./file-lock";
export { fetch, fetchWhole, reasonOf, routeRequests, TimedOut, type WholeAnswer } from "./http";
export { type ProcessResult, runProcess } from "./process";
export { ownFolder, sweepFolders, withTemporaryFolder } from "./temporary-folder";
export { complaintIn, redactCredentials } from "./tool-errors";
