/** Small inputs. */
import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon } from './Icon';

interface Props<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

/** The props that tie an input to a signal or a setting. */
export function bind<Value>(to: { value: Value }) {
  return { value: to.value, onChange: (value: Value) => void (to.value = value) };
}

/** Reports its text once typing pauses. */
export function SearchBox({ label, value, onChange }: Props<string>) {
  const [text, setText] = useState(value);
  // The value that it reported itself may come back after more has been typed.
  const reported = useRef(value);
  useEffect(() => {
    if (value !== reported.current) setText((reported.current = value));
  }, [value]);
  useEffect(() => {
    if (text === reported.current) return;
    const timer = setTimeout(() => onChange((reported.current = text)), 120);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <label class="search-box">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        maxLength={500}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </label>
  );
}

/** Reports its text on Enter or on leaving, but not on Esc. New values do not disturb typing. */
export function TextField(props: Props<string> & { placeholder?: string }) {
  const [draft, setDraft] = useState<string | null>(null);
  // Esc makes the field lose the focus before it is rendered again.
  const typed = useRef<string | null>(null);
  const type = (text: string | null) => setDraft((typed.current = text));
  const commit = () => {
    const text = typed.current;
    type(null);
    if (text !== null && text !== props.value) props.onChange(text);
  };
  return (
    <input
      type="text"
      aria-label={props.label}
      placeholder={props.placeholder}
      spellcheck={false}
      value={draft ?? props.value}
      onInput={(event) => type(event.currentTarget.value)}
      onBlur={commit}
      onClick={(event) => event.stopPropagation()}
      onKeyDown={({ key }) => {
        if (key === 'Enter') commit();
        else if (key === 'Escape') type(null);
      }}
    />
  );
}

export function Check({ label, value, onChange }: Props<boolean>) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

type Options<Value> = Props<Value> & { options: (readonly [Value, string])[] };

export function Select<Value>({ label, value, options, onChange }: Options<Value>) {
  return (
    <select
      aria-label={label}
      title={label}
      value={options.findIndex(([option]) => option === value)}
      onClick={(event) => event.stopPropagation()}
      onChange={(event) => {
        const chosen = options[event.currentTarget.selectedIndex];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {options.map(([, text], index) => (
        <option value={index}>{text}</option>
      ))}
    </select>
  );
}

/** A few options side by side. */
export function Choice<Value>({ label, value, options, onChange }: Options<Value>) {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Link(props: { onClick: () => void; title?: string; children: ComponentChildren }) {
  return <button class="link" {...props} />;
}

/**
 * For an element around buttons that give way to others when pressed: the second click of a double
 * click, or a key that is held, would press whichever has taken the place.
 */
export const IGNORING_REPEATS = {
  onClickCapture(event: MouseEvent): void {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest('button'))
      event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent): void {
    if (event.repeat && event.key === 'Enter') event.preventDefault();
  },
};
