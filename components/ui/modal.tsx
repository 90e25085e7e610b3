import clsx from "clsx";
import { X } from "lucide-react";
import { AlertDialog, Dialog, DropdownMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "./button";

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

type ConfirmButtonProps = ButtonProps &
  Pick<ConfirmProps, "action" | "onConfirm"> & { question: string; warning: ReactNode };

/** Asks before a step that takes something away. */
export function ConfirmButton({ question, action, warning, onConfirm, ...button }: ConfirmButtonProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)} />
      <Confirm
        open={isAsking}
        title={question}
        action={action}
        tone="danger"
        onConfirm={onConfirm}
        onClose={() => setAsking(false)}
      >
        {warning}
      </Confirm>
    </>
  );
}

interface ModalProps {
  title: string;
  /** Without a visible title or padding. */
  bare?: boolean;
  className?: string;
  onClose(): void;
  /** Called once it is gone and the focus is back. */
  afterClose?(): void;
  children: ReactNode;
}

/** A dialog that is open while it is mounted, and gives the focus back to whatever had it. */
export function Modal({ title, bare, className, onClose, afterClose, children }: ModalProps): ReactNode {
  const [hadFocus] = useState(() => document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <div className="pointer-events-auto fixed inset-0 z-50 bg-[#000]/45" />
        <Dialog.Content
          aria-describedby={undefined}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (hadFocus instanceof HTMLElement) hadFocus.focus({ preventScroll: true });
            afterClose?.();
          }}
          className={clsx(
            "fixed inset-x-4 top-[8dvh] z-50 mx-auto flex max-h-[84dvh] flex-col overflow-hidden rounded-xl border bg-panel shadow-xl outline-none",
            className,
          )}
        >
          <Dialog.Title className={bare ? "sr-only" : "border-b py-3 pr-12 pl-5 text-[15px] font-semibold"}>
            {title}
          </Dialog.Title>
          {bare ? (
            children
          ) : (
            <>
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it has the focus first, so that the arrows scroll it */}
              <div tabIndex={0} className="relative min-h-0 overflow-y-auto overscroll-contain p-5 outline-none">
                {children}
              </div>
              <Dialog.Close asChild>
                <Button tone="quiet" small icon={X} aria-label="Close" className="absolute top-2.5 right-3" />
              </Dialog.Close>
            </>
          )}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface MenuProps
  extends DropdownMenu.DropdownMenuContentProps,
    Pick<DropdownMenu.DropdownMenuProps, "open" | "onOpenChange"> {
  button: ReactNode;
}

export function Menu({ button, open, onOpenChange, className, ...content }: MenuProps): ReactNode {
  const look = clsx("rounded-lg border bg-panel p-1 shadow-lg", className);
  return (
    <DropdownMenu.Root open={open} onOpenChange={onOpenChange} modal={false}>
      <DropdownMenu.Trigger asChild>{button}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} className={look} {...content} />
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

type ModalButtonProps = Omit<ModalProps, "onClose"> & Pick<ButtonProps, "icon" | "small"> & { label: ReactNode };

export function ModalButton({ label, icon, small, ...modal }: ModalButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={icon} small={small} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && <Modal {...modal} onClose={() => setOpen(false)} />}
    </>
  );
}
