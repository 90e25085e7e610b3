"use client";

import { AlertDialog } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "./button";

interface ConfirmProps {
  open: boolean;
  title: string;
  action: string;
  tone?: "primary" | "danger";
  onConfirm(): void;
  onClose(): void;
  children: ReactNode;
}

/** For the few steps that can't be taken back. */
export function Confirm({
  open,
  title,
  action,
  tone = "primary",
  onConfirm,
  onClose,
  children,
}: ConfirmProps): ReactNode {
  return (
    <AlertDialog.Root open={open} onOpenChange={(isOpen) => isOpen || onClose()}>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="fixed inset-0 z-40 bg-[#000]/45" />
        <AlertDialog.Content className="fixed inset-x-4 top-1/4 z-50 mx-auto max-w-md rounded-xl border bg-panel p-5 shadow-xl">
          <AlertDialog.Title className="text-[15px] font-semibold wrap-anywhere">{title}</AlertDialog.Title>
          <AlertDialog.Description className="mt-2 text-sm leading-5 text-muted">{children}</AlertDialog.Description>
          <div className="mt-5 flex justify-end gap-2">
            <AlertDialog.Cancel asChild>
              <Button>Cancel</Button>
            </AlertDialog.Cancel>
            <AlertDialog.Action asChild>
              <Button tone={tone} onClick={onConfirm}>
                {action}
              </Button>
            </AlertDialog.Action>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
