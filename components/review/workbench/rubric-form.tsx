import { ToggleGroup, Tooltip } from "radix-ui";
import { type KeyboardEvent, memo, type ReactNode, useRef } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Key } from "@/components/ui/bits";
import { Select } from "@/components/ui/form";
import { QUESTION_NAMES, QUESTIONS, type Rubric } from "@/server/review/rules";

type Name = keyof Rubric;

/** A score is typed as itself, and any other answer as its place in the list. */
const keyOf = (value: string | number, position: number): string =>
  String(typeof value === "number" ? value : position + 1);

function Meanings({ name }: { name: Name }): ReactNode {
  const { question, answers } = QUESTIONS[name];
  return (
    <Tooltip.Content
      side="left"
      align="start"
      sideOffset={24}
      className="z-40 rounded-lg border bg-panel p-3 text-sm shadow-lg max-lg:hidden"
    >
      <p className="mb-1.5 font-medium">{question}</p>
      {answers.map(([value, , meaning], position) => (
        <p key={value} className="flex items-center gap-2 py-0.5 text-muted">
          <Key>{keyOf(value, position)}</Key> {meaning}
        </p>
      ))}
    </Tooltip.Content>
  );
}

interface AnswersProps {
  name: Name;
  chosen: Rubric[Name];
  onChoose(value: Rubric[Name]): void;
}

function Answers({ name, chosen, onChoose }: AnswersProps): ReactNode {
  const { question, answers } = QUESTIONS[name];
  const choose = (text: string | null): void =>
    onChoose(answers.find(([value]) => String(value) === text)?.[0] ?? null);
  if (name === "component") {
    const options = Object.fromEntries(answers.map(([value, short]) => [value, short]));
    const value = chosen === null ? null : String(chosen);
    return <Select label={question} value={value} options={options} none="–" className="h-7" onChange={choose} />;
  }
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={question}
      value={String(chosen ?? "")}
      onValueChange={choose}
      className="flex h-7 rounded-md border bg-sunken p-0.5"
    >
      {answers.map(([value, short, meaning]) => (
        <ToggleGroup.Item
          key={value}
          value={String(value)}
          aria-label={`${short}: ${meaning}`}
          className="flex-auto rounded text-xs font-medium whitespace-nowrap text-muted hover:text-ink aria-checked:bg-accent-fill aria-checked:text-on-accent"
        >
          {short}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

interface RubricFormProps {
  rubric: Rubric;
  onChange(rubric: Rubric): void;
}

/** F goes to the first question. There, a digit answers and moves to the next. */
export const RubricForm = memo(function RubricForm({ rubric, onChange }: RubricFormProps): ReactNode {
  const form = useRef<HTMLDivElement>(null);
  const focusOn = (row: number): void =>
    form.current?.children[row]?.querySelector<HTMLElement>("[aria-checked=true], select, button")?.focus();
  useShortcut({ keys: "f", label: "Fill in the rubric", group: "Review" }, () => focusOn(0));

  function answerByKey(event: KeyboardEvent, name: Name, row: number): void {
    if (event.key === "Escape") (event.target as HTMLElement).blur();
    if (!/^\d$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const answer = QUESTIONS[name].answers.find(([value], position) => keyOf(value, position) === event.key);
    if (!answer) return;
    onChange({ ...rubric, [name]: answer[0] });
    (event.target as HTMLElement).blur();
    focusOn(row + 1);
  }

  return (
    <Tooltip.Provider delayDuration={400} disableHoverableContent>
      <div ref={form} className="space-y-1">
        {QUESTION_NAMES.map((name, row) => (
          <Tooltip.Root key={name}>
            <Tooltip.Trigger asChild onKeyDown={(event) => answerByKey(event, name, row)}>
              <div className="grid grid-cols-[4.75rem_minmax(0,1fr)] items-center gap-2">
                <span className="text-xs text-muted">{QUESTIONS[name].label}</span>
                <Answers
                  name={name}
                  chosen={rubric[name]}
                  onChoose={(value) => onChange({ ...rubric, [name]: value })}
                />
              </div>
            </Tooltip.Trigger>
            <Tooltip.Portal>
              <Meanings name={name} />
            </Tooltip.Portal>
          </Tooltip.Root>
        ))}
      </div>
    </Tooltip.Provider>
  );
});
