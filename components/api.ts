import { createORPCClient, ORPCError } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import { createTanstackQueryUtils, type ProcedureUtils } from "@orpc/tanstack-query";
import {
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ApiClient } from "@/server/main";
import type { Split } from "@/server/platform/rules";

export const client: ApiClient = createORPCClient(new RPCLink({ url: () => `${window.location.origin}/api/rpc` }));

export const api = createTanstackQueryUtils(client);

/** How often a page asks again while something on it is under way, and while nothing is. */
export const POLL_MS = { busy: 1000, idle: 5000 } as const;

export function pollWhile(busy: boolean | undefined): number {
  return busy ? POLL_MS.busy : POLL_MS.idle;
}

/** A query that is asked again and again, and more often while its answer shows work under way. */
export function usePolled<Data>(
  query: UseQueryOptions<Data>,
  isBusy?: (data: Data) => boolean | undefined,
): UseQueryResult<Data> {
  return useQuery({ ...query, refetchInterval: ({ state: { data } }) => pollWhile(data && isBusy?.(data)) });
}

export type Procedure<Input, Output> = ProcedureUtils<Record<never, never>, Input, Output, Error>;

interface ActionOptions<Input, Output> extends UseMutationOptions<Output, Error, Input> {
  /** The address of the page that shows the result. */
  opens?(output: Output): string;
}

/** A change made through the API. Its error is shown as a toast, and afterwards every query is asked again. */
export function useAction<Input, Output>(
  procedure: Procedure<Input, Output>,
  { opens, ...options }: ActionOptions<Input, Output> = {},
): UseMutationResult<Output, Error, Input> {
  const router = useRouter();
  const opening = opens && { onSuccess: (output: Output) => router.push(opens(output)) };
  return useMutation({ ...procedure.mutationOptions(), ...opening, ...options });
}

/** An action whose form shows the error itself. */
export const useFormAction: typeof useAction = (procedure, options) =>
  useAction(procedure, { ...options, meta: { showsItsError: true, ...options?.meta } });

/** For a form that changes who is signed in. It loads a page afresh, so that nothing of the last reader's is kept. */
export const RELOADS = { quiet: true, showsItsError: true };

export function isRefusal(error: unknown): error is ORPCError<string, unknown> {
  return error instanceof ORPCError && error.status < 500;
}

export const isSignedOut = (error: unknown): boolean => isRefusal(error) && error.status === 401;

/** What a refused request would have replaced. It goes through once it is sent with `replace`. */
export function lossIn(error: unknown): string | undefined {
  return isRefusal(error) ? (error.data as { would_replace?: string } | undefined)?.would_replace : undefined;
}

export function explain(error: Error): string {
  const isUnreachable = error instanceof TypeError && /fetch|network|load failed/i.test(error.message);
  return isUnreachable ? "The server doesn't answer. Check that Bugsmith is still running." : error.message;
}

export function blobUrl(hash: string, name?: string): string {
  return `/api/v1/blobs/${hash}${name ? `?name=${encodeURIComponent(name)}` : ""}`;
}

export function releaseUrl(release: string, file: "export" | "template", split?: Split | null): string {
  return `/api/v1/releases/${release}/${file}${split ? `?split=${split}` : ""}`;
}

/** The instance as it was when this verification ran, whatever has happened to it since. */
export function pinnedInstanceUrl({
  instance_id,
  verification_id,
}: {
  instance_id: string | null;
  verification_id: number | null;
}): string {
  return `/review/${instance_id}?verification=${verification_id}`;
}

/** Hands the reader a file that the page made. */
export function saveAs(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A page's address has null or nothing for what is not chosen, which the API wants left out. */
export function withoutBlanks<Values extends object>(values: Values): { [Name in keyof Values]?: Values[Name] & {} } {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value)) as object;
}
