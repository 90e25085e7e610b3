import clsx from "clsx";
import { FileUp } from "lucide-react";
import { type ChangeEvent, type ComponentProps, type ReactNode, useId } from "react";
import { toast } from "sonner";
import { decodeUtf8, megabytes, messageOf } from "@/server/engine/base";
import { buttonClass } from "./button";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  optional?: boolean;
  action?: ReactNode;
  className?: string;
  children(control: { id: string; "aria-describedby"?: string; required: boolean }): ReactNode;
}

export function Field({ label, hint, optional = false, action, className, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className={className}>
      <div className="mb-1 flex items-end justify-between gap-2 text-sm">
        <span>
          <label htmlFor={id} className="font-medium">
            {label}
          </label>
          {optional && <span className="ml-1.5 text-muted">optional</span>}
        </span>
        {action}
      </div>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined, required: !optional })}
      {hint && (
        <p id={`${id}-hint`} className="mt-1 text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

type FileButtonProps = ComponentProps<"input"> & { tone?: "quiet"; onFile(file: File): void };

export function FileButton({ tone, className, onFile, children, ...input }: FileButtonProps): ReactNode {
  function choose({ target }: ChangeEvent<HTMLInputElement>): void {
    if (target.files?.[0]) onFile(target.files[0]);
    target.value = "";
  }
  const look = clsx("relative cursor-pointer focus-within:outline-2 focus-within:outline-accent", className);
  return (
    <label className={buttonClass({ tone, small: true }, look)}>
      <FileUp className="size-3.5" />
      {children}
      <input {...input} type="file" className="sr-only" onChange={choose} />
    </label>
  );
}

/** Fills a text field from a file. */
export function LoadFile({
  what,
  limit,
  onLoad,
}: {
  what: string;
  limit: number;
  onLoad(text: string, name: string): void;
}): ReactNode {
  async function load(file: File): Promise<void> {
    try {
      if (file.size > limit) toast.error(`${file.name} is over the limit of ${megabytes(limit)}.`);
      else onLoad(decodeUtf8(new Uint8Array(await file.arrayBuffer()), file.name), file.name);
    } catch (error) {
      toast.error(messageOf(error));
    }
  }
  return (
    <FileButton tone="quiet" className="-my-1" aria-label={`Load a file as the ${what}`} onFile={load}>
      Load a file
    </FileButton>
  );
}
