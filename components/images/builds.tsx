"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { isOpen } from "@/server/domain/states";
import { plural } from "@/server/domain/text";
import type { ImageBuildsView, ImageView } from "@/server/views/downloads";
import { api, pollWhile } from "../api";
import { Progress } from "../ui/bits";
import { CopyButton } from "../ui/copy-button";
import { Loaded } from "../ui/loaded";
import { Status } from "../ui/status";

const SHOWN = 8;
const FIRST: readonly ImageView["state"][] = ["failed", "running", "cancelled", "queued", "paused", "done"];

const isUnderWay = (builds?: ImageBuildsView): boolean => builds?.images.some(({ state }) => isOpen(state)) ?? false;

function Row({ image: { image, instance_id, state, error, job_id } }: { image: ImageView }): ReactNode {
  return (
    <li className="flex items-start gap-2 px-4 py-2 text-sm">
      <div className="min-w-0 flex-1 pt-0.5">
        <Link href={`/jobs/${job_id}`} className="link font-mono text-xs wrap-anywhere">
          {image}
        </Link>
        {error && state !== "done" && <p className="text-xs text-muted wrap-anywhere">{error}</p>}
      </div>
      <span className="pt-1">
        <Status state={state === "done" ? "built" : state} />
      </span>
      <CopyButton text={image} what={`the image name of ${instance_id}`} />
    </li>
  );
}

function List({ builds }: { builds: ImageBuildsView }): ReactNode {
  const { built, failed, images } = builds;
  const inOrder = images.toSorted((a, b) => FIRST.indexOf(a.state) - FIRST.indexOf(b.state));
  return (
    <>
      <div className="flex items-center gap-4 border-b px-4 py-2.5 text-sm">
        <p role="status" className="tabular-nums">
          <span className="font-medium">
            Built {built} of {plural(images.length, "image")}
          </span>
          <span className="text-muted">
            {failed > 0 && ` · ${failed} not built`}
            {images.length > SHOWN && ` · showing ${SHOWN}, failures first`}
          </span>
        </p>
        {isUnderWay(builds) && <Progress value={(built + failed) / images.length} label="Images" className="flex-1" />}
      </div>
      <ul className="divide-y">
        {inOrder.slice(0, SHOWN).map((image) => (
          <Row key={image.instance_id} image={image} />
        ))}
      </ul>
    </>
  );
}

/** The newest builds from a release or a file. Each leads to its log. */
export function Builds({ source, empty }: { source: string; empty?: ReactNode }): ReactNode {
  const query = useQuery(
    api.images.get.queryOptions({
      input: { source },
      refetchInterval: ({ state }) => pollWhile(isUnderWay(state.data)),
    }),
  );
  return <Loaded query={query}>{(builds) => (builds.images.length > 0 ? <List builds={builds} /> : empty)}</Loaded>;
}
