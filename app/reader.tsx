import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import { createTanstackQueryUtils } from "@orpc/tanstack-query";
import { dehydrate, type FetchQueryOptions, HydrationBoundary, QueryClient } from "@tanstack/react-query";
import type { Metadata } from "next";
import { headers } from "next/headers";
import { createLoader } from "nuqs/server";
import { type ComponentType, cache, type ReactNode } from "react";
import type { client } from "@/components/api";
import { CHOICE, choiceOf } from "@/components/grade/leaderboard/choice";
import { handleApiRequest } from "@/server/main";

/** Asks the API as the page's reader, with no network between. */
export const reader: typeof client = createORPCClient(
  new RPCLink({
    url: "http://bugsmith/api/rpc",
    headers: async () => ({ cookie: (await headers()).get("cookie") ?? "" }),
    fetch: (request) => handleApiRequest(request),
  }),
);

export const api = createTanstackQueryUtils(reader);

// One for each request, so that a page and its link preview share their answers.
const answers = cache(() => new QueryClient({ defaultOptions: { queries: { staleTime: "static" } } }));

/** Keeps the answer for the browser. Undefined if it is refused: the page then asks again, and shows why. */
export function ask<Data>(query: FetchQueryOptions<Data>): Promise<Data | undefined> {
  return answers()
    .fetchQuery(query)
    .catch(() => undefined);
}

/** Renders its children with all that was asked for, and hands that to the browser. */
export function Answered({ children }: { children: ReactNode }): ReactNode {
  return <HydrationBoundary state={dehydrate(answers())}>{children}</HydrationBoundary>;
}

/** A page's title, and what a link to it shows elsewhere. */
export function preview(title: string, description?: string): Metadata {
  return {
    title,
    ...(description && { description }),
    openGraph: { title, description, images: "/preview.png" },
    twitter: { card: "summary" },
  };
}

export interface PageProps<Params = object> {
  params: Promise<Params>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

/** A page that is drawn with the answers that its link preview asked for. */
export function answeredPage<Params>(
  describe: (props: PageProps<Params>) => Promise<Metadata>,
  draw: (params: Params) => ReactNode,
): (props: PageProps<Params>) => Promise<ReactNode> {
  return async (props) => {
    await describe(props);
    return <Answered>{draw(await props.params)}</Answered>;
  };
}

/** The board and the slice that a page's address names. */
export async function readChoice({ searchParams }: PageProps): Promise<ReturnType<typeof choiceOf>> {
  const boards = await ask(api.boards.list.queryOptions());
  return choiceOf(await createLoader(CHOICE)(searchParams), boards ?? []);
}

/** A page about the thing whose number is in its address. */
export function numberedPage(
  Page: ComponentType<{ id: number }>,
): (props: PageProps<{ id: string }>) => Promise<ReactNode> {
  return async ({ params }) => {
    const { id } = await params;
    return <Page key={id} id={Number(id)} />;
  };
}
