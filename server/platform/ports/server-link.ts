import type { BlobStore } from "../../engine/ports";
import type { CallAnswer, CallName, CallRequest } from "../rules/workers/protocol";

/** One job's blobs, on a machine that shares no disk with the server. */
export interface BorrowedBlobs {
  /** What it can read without waiting is what was fetched or put. */
  store: BlobStore;
  fetch(hashes: readonly string[]): Promise<void>;
  /** Sends the server all that was put. */
  upload(): Promise<void>;
}

/** What a worker on another machine has in place of the database. A wrong token or version is a `Refusal`. */
export interface ServerLink {
  /** One try. */
  ask<Name extends CallName>(name: Name, request: CallRequest<Name>): Promise<CallAnswer<Name>>;
  /** Tries until the server answers or the signal stops it. So do a job's blobs. */
  insist<Name extends CallName>(name: Name, request: CallRequest<Name>, signal: AbortSignal): Promise<CallAnswer<Name>>;
  blobsFor(signal: AbortSignal): BorrowedBlobs;
}
