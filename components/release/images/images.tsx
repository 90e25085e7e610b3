import { Hammer } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAction, useFormAction, usePolled } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { CopyButton, Progress, TextLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { FileButton } from "@/components/ui/field";
import { FormError, Loaded, Skeleton } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { plural } from "@/server/engine/base";
import { isOpen, splitSchema } from "@/server/platform/rules";
import type { ImageBuildsView, ImageView, ReleaseView } from "@/server/release";

const SHOWN = 8;
const FIRST: readonly ImageView["state"][] = ["failed", "running", "cancelled", "queued", "paused", "done"];

const isUnderWay = (builds?: ImageBuildsView): boolean => builds?.images.some(({ state }) => isOpen(state)) ?? false;

function Row({ image: { image, instance_id, state, error, job_id } }: { image: ImageView }): ReactNode {
  return (
    <li className="flex items-start gap-2 px-4 py-2 text-sm">
      <div className="min-w-0 flex-1 pt-0.5">
        <TextLink href={`/jobs/${job_id}`} className="font-mono text-xs wrap-anywhere">
          {image}
        </TextLink>
        {error && state !== "done" && <p className="text-xs text-muted wrap-anywhere">{error}</p>}
      </div>
      <span className="pt-1">
        <Status state={state === "done" ? "built" : state} />
      </span>
      <CopyButton text={image} what={`the image name of ${instance_id}`} />
    </li>
  );
}

function ImageList({ builds }: { builds: ImageBuildsView }): ReactNode {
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
      <List of={inOrder.slice(0, SHOWN)}>{(image) => <Row key={image.instance_id} image={image} />}</List>
    </>
  );
}

/** The newest builds from a release or a file. Each leads to its log. */
function Builds({ source, empty }: { source: string; empty?: ReactNode }): ReactNode {
  const query = usePolled(api.images.get.queryOptions({ input: { source } }), isUnderWay);
  return (
    <Loaded query={query}>{(builds) => (builds.images.length > 0 ? <ImageList builds={builds} /> : empty)}</Loaded>
  );
}

export function FileImages(): ReactNode {
  const upload = useFormAction(api.images.upload);
  return (
    <Card
      title="Images from a download"
      actions={
        <FileButton accept=".jsonl,.parquet" onFile={(file) => upload.mutate({ file })}>
          Build from a file…
        </FileButton>
      }
    >
      {upload.isIdle && (
        <p className="px-4 py-3 text-sm text-muted">
          Choose the JSONL or Parquet file of a release that was published elsewhere. Its Dockerfiles are built in the
          server's container engine, so choose only one that you trust.
        </p>
      )}
      {upload.isPending && <Skeleton />}
      <div className="p-3 empty:hidden">
        <FormError error={upload.error} />
      </div>
      {upload.data && <Builds source={upload.data.source} />}
    </Card>
  );
}

export function ReleaseImages({ release: { name, splits } }: { release: ReleaseView }): ReactNode {
  const build = useAction(api.images.build);
  if (!useMay("curator")) return null;
  const hasBothSplits = splits.train.instances > 0 && splits.test.instances > 0;
  return (
    <Card
      title="Images"
      note="Built in the server's container engine from the exported Dockerfiles, for SWE-bench's harness and agents."
      actions={
        <>
          {hasBothSplits &&
            splitSchema.options.map((split) => (
              <Button key={split} small disabled={build.isPending} onClick={() => build.mutate({ name, split })}>
                Build {split}
              </Button>
            ))}
          <Button small icon={Hammer} busy={build.isPending} onClick={() => build.mutate({ name })}>
            Build all
          </Button>
        </>
      }
    >
      <Builds
        source={`release:${name}`}
        empty={
          <p className="px-4 py-3 text-sm text-muted">
            None has been built here. On another machine, run <code>bugsmith images</code> on a downloaded file.
          </p>
        }
      />
    </Card>
  );
}
