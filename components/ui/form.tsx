import clsx from "clsx";
import { ToggleGroup } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import type { Split } from "@/server/platform/rules";
import { Field } from "./field";

interface SelectProps<Value extends string> {
  label: string;
  value: Value | null;
  options: Readonly<Partial<Record<Value, string>>>;
  /** What choosing nothing is called. Without it, something is always chosen. */
  none?: string;
  className?: string;
  onChange(value: Value | null): void;
}

export function Select<Value extends string>({
  label,
  value,
  options,
  none,
  className,
  onChange,
}: SelectProps<Value>): ReactNode {
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={(event) => onChange((event.target.value as Value) || null)}
      className={clsx("control truncate", none && value && "border-accent bg-accent-soft", className)}
    >
      {none && <option value="">{none}</option>}
      {Object.entries(options).map(([option, text]) => (
        <option key={option} value={option}>
          {text as string}
        </option>
      ))}
    </select>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  options: Readonly<Record<Value, string>>;
  onChange(value: Value): void;
}

export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
      className="inline-flex h-8 shrink-0 rounded-md border bg-sunken p-0.5"
    >
      {Object.entries<string>(options).map(([option, text]) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="rounded px-2.5 text-sm font-medium whitespace-nowrap text-muted hover:text-ink data-[state=on]:bg-panel data-[state=on]:text-ink data-[state=on]:ring-1 data-[state=on]:ring-strong-line"
        >
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

interface FormProps extends ComponentProps<"form"> {
  onSend(field: (name: string) => string, form: HTMLFormElement): void;
}

export function Form({ className = "space-y-4", onSend, ...props }: FormProps): ReactNode {
  return (
    // Sent before the page's scripts have loaded, a GET would put the password in the address.
    <form
      {...props}
      method="post"
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSend((name) => String(data.get(name) ?? ""), event.currentTarget);
      }}
    />
  );
}

type Labelled = Omit<ComponentProps<typeof Field>, "children">;
type Typed<Tag extends "input" | "textarea"> = Labelled & ComponentProps<Tag> & { onValue?(value: string): void };

export function TextField({ label, hint, optional, action, className, onValue, ...input }: Typed<"input">): ReactNode {
  const look = clsx("control", input.readOnly && "bg-sunken");
  return (
    <Field label={label} hint={hint} optional={optional} action={action} className={className}>
      {(control) => (
        <input {...control} onChange={({ target }) => onValue?.(target.value)} {...input} className={look} />
      )}
    </Field>
  );
}

/** Several lines, which are set as code unless `look` gives other classes. */
export function TextArea(props: Typed<"textarea"> & { look?: string }): ReactNode {
  const {
    label,
    hint,
    optional,
    action,
    className,
    onValue,
    look = "block font-mono text-xs leading-5",
    ...area
  } = props;
  return (
    <Field label={label} hint={hint} optional={optional} action={action} className={className}>
      {(control) => (
        <textarea
          {...control}
          onChange={({ target }) => onValue?.(target.value)}
          {...area}
          className={clsx("control", look)}
        />
      )}
    </Field>
  );
}

interface ChoiceFieldProps<Value> extends Labelled, Pick<ComponentProps<"select">, "name" | "defaultValue"> {
  value?: Value;
  /** An option is its value, or [value, label]. */
  options: readonly (Value | readonly [string, string])[];
  onChange?(value: Value): void;
}

export function ChoiceField<Value extends string>(props: ChoiceFieldProps<Value>): ReactNode {
  const { label, hint, optional, className, options, onChange, ...select } = props;
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Field label={label} hint={hint} optional={optional} className={className}>
      {({ required: _always, ...control }) => (
        <select
          {...control}
          {...select}
          onChange={({ target }) => onChange?.(target.value as Value)}
          className="control"
        >
          {pairs.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Tick({
  onChange,
  children,
  ...box
}: Omit<ComponentProps<"input">, "onChange"> & { onChange?(checked: boolean): void }): ReactNode {
  const { className = "text-sm", ...input } = box;
  return (
    <label className={clsx("flex items-baseline gap-2 [&>input]:translate-y-0.5", className)}>
      <input type="checkbox" {...input} onChange={({ target }) => onChange?.(target.checked)} />
      {children}
    </label>
  );
}

export const asOptions = (values: readonly string[] = []): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, value]));

type InputProps = ComponentProps<"input"> & { label: string; onValue(value: string): void };

/** One line of text, whose label is only read aloud. */
export function Input({ label, onValue, className, ...input }: InputProps): ReactNode {
  const look = clsx("control", className);
  return <input aria-label={label} className={look} onChange={({ target }) => onValue(target.value)} {...input} />;
}

export const SearchBox = (props: InputProps): ReactNode => <Input type="search" placeholder={props.label} {...props} />;

type DayInputProps = { value?: string | null; className: string; onChange(day: string | null): void };

export function DayInput({ value, className, onChange, ...input }: DayInputProps): ReactNode {
  const shared = { type: "date", max: "9999-12-31", value: value ?? "", className: clsx("control", className) };
  return <input {...shared} onChange={({ target }) => onChange(target.value || null)} {...input} />;
}

type SplitPickerProps = { split?: Split | null; all?: string; onChange(split: Split | null): void };

export function SplitPicker({ split, all = "Whole release", onChange }: SplitPickerProps): ReactNode {
  const options = { all, train: "Train", test: "Test" };
  const choose = (chosen: keyof typeof options): void => onChange(chosen === "all" ? null : chosen);
  return <Segmented label="Split" value={split ?? "all"} options={options} onChange={choose} />;
}
